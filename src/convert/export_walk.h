/* Walks what an export keeps, with each zone's data gathered and its parent known. */
#ifndef ZONELINE_CONVERT_EXPORT_WALK_H
#define ZONELINE_CONVERT_EXPORT_WALK_H

#include "analysis/zone_data.h"
#include "base/pool.h"
#include "convert/export_selection.h"

/* What is known of a kept span. Ids count from 1. */
struct export_span {
    uint64_t id;
    uint64_t parent; /* the nearest kept zone around it, or 0 */
    const struct zone_data *data;
    bool changed;    /* it has got data since `changed` was last cleared */
    bool ends_early; /* before a zone inside it; known only after a survey */
    uint32_t lane;   /* the sink's own */
};

/* Like a visitor, for what is kept. `zone` is the id of the innermost kept zone, or 0. Only `zone_begin` may be null.
 */
struct export_sink {
    void *context;
    void (*zone_begin)(void *context, const struct span *span, uint32_t handle, const struct place *place);
    void (*span_end)(void *context, const struct span *span, struct export_span *kept, const struct place *place);
    /* Neither data, which is gathered, nor naming scopes. */
    void (*event)(void *context, const struct trace_event *event, uint64_t zone, const struct place *place);
    /* On every thread, since a kept zone can move to one that the filter leaves out. */
    void (*task_event)(void *context, const struct trace_event *event, struct task *task, const struct task *before,
                       uint64_t zone, const struct place *place);
};

/* Private. */
struct export_walk {
    struct export_sink sink;
    struct selection *selection;
    struct zone_data_pool pool;
    POOL(struct open_span) open;
    uint64_t spans;
};

bool export_walk(struct export_walk *walk, struct export_job *job, struct selection *selection,
                 struct export_sink sink);

/* An open zone, by the handle that `zone_begin` got. It is valid until the callback returns. */
struct export_span *export_walk_zone(struct export_walk *walk, uint32_t handle);
/* The innermost zone there, which must be a kept one. */
struct export_span *export_walk_innermost(struct export_walk *walk, const struct place *place);

#endif
