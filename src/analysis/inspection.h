/* Gathers all the evidence that some rules need, in one walk over a trace. What no rule asks about costs nothing. */
#ifndef ZONELINE_ANALYSIS_INSPECTION_H
#define ZONELINE_ANALYSIS_INSPECTION_H

#include "analysis/flows.h"
#include "analysis/watch.h"

struct inspection {
    struct evidence *evidence;
    const struct rules *rules;
    struct visitor counter;
    struct watch watch;
    struct flows flows;
    bool follows_flows, follows_memory;
    ARRAY(int64_t) longest_open; /* by row */
};

/* Walk the whole trace with the visitor, and then finish, even if the walk failed. */
struct visitor inspection_begin(struct inspection *inspection, struct evidence *evidence, const struct rules *rules,
                                bool with_memory);
void inspection_finish(struct inspection *inspection);

#endif
