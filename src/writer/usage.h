/* Samples what a process uses, from outside, into plots on a track of its own. */
#ifndef ZONELINE_WRITER_USAGE_H
#define ZONELINE_WRITER_USAGE_H

#include "os/tools/tools.h"
#include "writer/store.h"

enum usage_plot { USAGE_CPU, USAGE_MEMORY, USAGE_FAULTS, USAGE_SWITCHES, USAGE_READ, USAGE_WRITTEN, USAGE_PLOTS };

/* All zeros at first, as is the next. */
struct usage_sites {
    uint32_t ids[USAGE_PLOTS];
};

struct usage_sampler {
    struct track *track;
    struct os_usage last;
    int64_t last_time; /* 0 before the first reading, which only gives the next one something to differ from */
};

void usage_sample(struct usage_sampler *sampler, struct usage_sites *sites, struct store *store,
                  struct subject *subject, int32_t pid);

#endif
