/* Tells the misuse of a lock or an address from the effect of events that are missing, and passes the former on. */
#ifndef ZONELINE_ANALYSIS_MISUSE_H
#define ZONELINE_ANALYSIS_MISUSE_H

#include "analysis/filter.h"

struct process_gaps {
    bool anywhere;   /* events were lost, at times that are not known here */
    uint32_t so_far; /* pauses, resumptions and losses that the walk has passed */
};

struct misuse {
    const struct filter *filter;
    struct process_gaps *processes;
    struct visitor sink; /* its `mistake` callback, if it has one, is told */
};

void misuse_init(struct misuse *misuse, const struct filter *filter);
void misuse_free(struct misuse *misuse);

static inline struct process_gaps *misuse_gaps(const struct misuse *misuse, uint32_t track) {
    return &misuse->processes[misuse->filter->trace->tracks.items[track].process];
}

/* Takes any event. */
static inline void misuse_add_event(struct misuse *misuse, const struct trace_event *event, uint32_t track) {
    if (event->kind == EVENT_PAUSE || event->kind == EVENT_RESUME || event->kind == EVENT_LOSS)
        misuse_gaps(misuse, track)->so_far++;
}

/* Whether missing events could explain that mistake at this point of the walk. */
bool misuse_is_excused(const struct misuse *misuse, enum mistake mistake, uint32_t track);
void misuse_report(const struct misuse *misuse, enum mistake mistake, uint32_t site, int64_t time, uint32_t track);

#endif
