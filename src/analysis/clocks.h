/* Puts the files of a run on one clock, from the messages between them. docs/distributed.md gives the method. */
#ifndef ZONELINE_ANALYSIS_CLOCKS_H
#define ZONELINE_ANALYSIS_CLOCKS_H

#include "analysis/crossings.h"

/* Sets each file's alignment and moves the trace's times. Does nothing to a trace that is aligned already. */
bool clocks_align(struct trace *trace, const struct crossing_options *options, struct error *error);

/* What a file's clocks were ahead of its reference's when it began, and how fast it gained on them overall. */
struct clock_difference {
    int64_t wall, monotonic;
    double drift;
};

struct clock_difference clocks_difference(const struct trace *trace, uint32_t file);

#endif
