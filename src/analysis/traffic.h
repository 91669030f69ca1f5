/* The messages between ranks, added up. A process without a rank counts as one, and a rank goes by its first process.
 */
#ifndef ZONELINE_ANALYSIS_TRAFFIC_H
#define ZONELINE_ANALYSIS_TRAFFIC_H

#include "analysis/distribution.h"
#include "analysis/receipts.h"

struct rank_traffic {
    uint64_t sent, received, bytes_sent, bytes_received, unreceived;
    uint64_t waited, kept_waiting; /* for late senders; others, for this one */
};

struct rank_pair {
    uint32_t from, to;
    uint64_t bytes, waited;
    struct distribution transit; /* one for each message; the links of collective calls only add to `waited` */
};

struct waiting_zone {
    uint32_t site;
    uint64_t count, waited;
    const struct receipt *longest;
    uint32_t longest_track;
};

struct traffic {
    struct rank_traffic *ranks; /* by process */
    ARRAY(struct rank_pair) pairs;
    ARRAY(struct waiting_zone) zones; /* by name: where receivers waited */
};

static inline uint32_t rank_of_track(const struct trace *trace, uint32_t track) {
    return trace->process_ranks.items[trace->tracks.items[track].process];
}

/* A message counts if it arrives in the filter's window and a chosen zone, and either end is on a chosen thread. */
void traffic_make(struct traffic *traffic, const struct receipts *receipts, const struct filter *filter);
void traffic_free(struct traffic *traffic);

#endif
