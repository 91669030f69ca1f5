/* What a run lacks. Every report shows this, so that nobody takes part of a run for all of it. */
#ifndef ZONELINE_ANALYSIS_HEALTH_H
#define ZONELINE_ANALYSIS_HEALTH_H

#include "analysis/roll_call.h"

/* All zeros describes no trace. It outlives the traces that were added. */
struct health {
    uint64_t lost_events, stalled_ns, damaged_streams, unrecorded_processes;
    uint32_t sample_rate;
    bool wrapped;
    size_t truncated_files;
    struct file_label first_truncated;
    bool first_truncated_grows;
    struct roll_call ranks;  /* of the first trace in which something is amiss with them */
    size_t wall_clock_files; /* lined up with the others by wall clocks, for want of messages both ways */
    struct file_label first_on_wall_clock;
    uint64_t early_messages; /* that no setting of the clocks could put after their sending */
};

void health_add(struct health *health, const struct trace *trace);

/* One sentence for each thing that is amiss. */
struct notices {
    size_t count;
    char lines[11][512];
};

struct notices health_notices(const struct health *health);

#endif
