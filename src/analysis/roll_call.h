/* Whether a run has each rank of its job exactly once. */
#ifndef ZONELINE_ANALYSIS_ROLL_CALL_H
#define ZONELINE_ANALYSIS_ROLL_CALL_H

#include "trace/reader.h"

/* Some ranks, and the first of them as people write them: `3, 5-8, ...`. */
struct rank_list {
    uint64_t count;
    char text[256];
};

struct roll_call {
    uint64_t size;             /* of the job: what its ranks state, and at least one more than the highest */
    struct rank_list missing;  /* none if the run is one rank's file */
    struct rank_list repeated; /* in several recordings */
    bool sizes_differ;
};

struct roll_call roll_call_take(const struct trace *trace);

#endif
