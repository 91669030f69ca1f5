/* Finds the messages that went from one file to another, without comparing two files' clocks. */
#ifndef ZONELINE_ANALYSIS_CROSSINGS_H
#define ZONELINE_ANALYSIS_CROSSINGS_H

#include "trace/reader.h"

/* A send that must have come before a receive, each at its time in the trace. */
struct crossing {
    uint32_t from, to; /* files */
    int64_t sent, received;
};

struct crossing_sink {
    void *context;
    void (*take)(void *context, struct crossing crossing);
};

struct crossing_options {
    size_t memory;                                   /* for sends and receives; the rest goes to a scratch file */
    int (*open_scratch)(struct error *error);        /* returns -1 on failure */
    void (*progress)(uint64_t done, uint64_t total); /* may be null */
};

struct crossings;

/* Reads every block once, on several threads. Returns null on failure. */
struct crossings *crossings_gather(const struct trace *trace, const struct crossing_options *options,
                                   struct error *error);
void crossings_destroy(struct crossings *crossings);

/* Gives all of them, in no order, and may be called again. */
bool crossings_replay(struct crossings *crossings, struct crossing_sink sink, struct error *error);

#endif
