/* What many flows add up to: their latencies, where that time went, their messages, and the slowest of them. */
#ifndef ZONELINE_ANALYSIS_FLOW_SUMMARY_H
#define ZONELINE_ANALYSIS_FLOW_SUMMARY_H

#include "analysis/distribution.h"
#include "analysis/flows.h"
#include "base/intern.h"

/* A phase by one site with its name, or any send, or any receive. */
struct step_label {
    enum step_kind kind;
    uint32_t site;
};

/* The time of finished flows in phases of one name, or in the gaps between steps of two labels. */
struct split_row {
    bool gap;
    struct step_label step, next;
    struct distribution times; /* one for each flow that has it */
    double offsets;            /* the sum of how far into those flows it first came */
    int64_t current;           /* private: of the flow that is being added, plus one */
};

/* Where a message was sent or received: one process and zone with the row's names. */
struct route_end {
    bool known;
    uint32_t process, site;
};

/* Messages never received have no `to`, and receives of nothing that was sent have no `from`. */
struct route_row {
    struct route_end from, to;
    uint64_t count, bytes;
    uint64_t early; /* received before they were sent; their transit counts as 0 */
    struct distribution transit;
};

struct ranked_flow {
    int64_t latency;
    uint32_t number;
};

struct flow_summary {
    struct distribution latency; /* of the finished flows */
    uint64_t unfinished;
    ARRAY(struct split_row) split;     /* in the order in which a flow tends to meet them */
    ARRAY(struct route_row) routes;    /* as first met */
    ARRAY(struct ranked_flow) slowest; /* the slowest first */
    ARRAY(uint32_t) with_unreceived;   /* the flows that have a send without a receive */
};

/* After the walk. */
void flow_summary_make(struct flow_summary *summary, const struct flows *flows, uint64_t slowest);
void flow_summary_free(struct flow_summary *summary);

static inline struct step_label step_label(const struct flow_step *step) {
    return (struct step_label){step->kind, step->kind == STEP_PHASE ? step->site : 0};
}

#endif
