/* What a run lacks. Every report shows this, so that nobody takes part of a run for all of it. */
#ifndef ZONELINE_ANALYSIS_HEALTH_H
#define ZONELINE_ANALYSIS_HEALTH_H

#include "trace/reader.h"

/* All zeros describes no trace. It outlives the traces that were added. */
struct health {
    uint64_t lost_events, stalled_ns, damaged_streams, unrecorded_processes;
    uint32_t sample_rate;
    bool wrapped;
    size_t truncated_files;
    char first_truncated[256]; /* its path */
    bool first_truncated_grows;
};

void health_add(struct health *health, const struct trace *trace);

/* One sentence for each thing that is amiss. */
struct notices {
    size_t count;
    char lines[6][512];
};

struct notices health_notices(const struct health *health);

#endif
