/* Gathers the text, value, colour and arguments of zones while they are open. */
#ifndef ZONELINE_ANALYSIS_ZONE_DATA_H
#define ZONELINE_ANALYSIS_ZONE_DATA_H

#include "base/map.h"
#include "base/pool.h"
#include "trace/reader.h"

struct zone_argument {
    uint32_t name;        /* its key, in the trace's names */
    enum event_kind kind; /* one of EVENT_ARG_ */
    union {
        int64_t integer;
        uint64_t natural;
        double real;
    };
    char *text; /* valid UTF-8; null for a number */
};

/* A later value, colour or argument of the same key replaces the earlier. */
struct zone_data {
    ARRAY(char) text; /* the program's own bytes; several texts are joined by line breaks */
    bool has_value;
    int64_t value;
    uint32_t color; /* 0 for none */
    ARRAY(struct zone_argument) arguments;
};

/* Start from {.trace = ...}. A handle is 0 while its zone has no data, so `span->user` can serve as one. */
struct zone_data_pool {
    const struct trace *trace;
    POOL(struct zone_data) slots;
    struct map argument_positions;
};

/* Ignores an event that is not data. */
void zone_data_add(struct zone_data_pool *pool, uint64_t *handle, const struct trace_event *event);
/* Never null; valid until the pool next changes. */
const struct zone_data *zone_data_get(const struct zone_data_pool *pool, uint64_t handle);
void zone_data_release(struct zone_data_pool *pool, uint64_t handle);

void zone_data_pool_free(struct zone_data_pool *pool);

#endif
