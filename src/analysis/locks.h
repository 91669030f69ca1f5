/* Follows who holds each lock and who waits for it, at a fixed cost per event however many wait. Walk a trace with
 * `locks_visitor`, or call the two `locks_add` functions from a visitor of your own; then call `locks_finish`.
 *
 * Walk the whole trace even if the filter has a window, or the names and holders from before it are unknown. */
#ifndef ZONELINE_ANALYSIS_LOCKS_H
#define ZONELINE_ANALYSIS_LOCKS_H

#include "analysis/lock_totals.h"
#include "analysis/misuse.h"

/* A hold or a wait that had not ended when its process or the recording did. */
struct open_claim {
    struct lock_label label;
    uint32_t zone, track; /* where it began */
    int64_t since;
    bool shared, waiting;
};

/* The rest is private. The filter's name may be a lock's or a zone's. */
struct locks {
    struct lock_totals totals;
    ARRAY(struct open_claim) open;
    struct misuse misuse; /* set its `sink` to hear of mistakes */
    ARRAY(struct lock_state) states;
    ARRAY(struct claim) claims;
    uint32_t spare_claim;
    struct map state_numbers, claim_numbers, process_numbers, holds_outside_zones;
};

/* The filter must outlive the locks. */
void locks_init(struct locks *locks, const struct filter *filter);
void locks_free(struct locks *locks);

struct visitor locks_visitor(struct locks *locks);
/* For a visitor's `event` and `span_end`. Both take anything; only the names of some holders need the second. */
void locks_add_event(struct locks *locks, const struct trace_event *event, const struct place *place);
void locks_add_span(struct locks *locks, const struct span *span, const struct place *place);
void locks_finish(struct locks *locks);

#endif
