/* Decides what an export holds, so that every format holds what `stats` counts under the same filter. */
#ifndef ZONELINE_CONVERT_EXPORT_WALK_H
#define ZONELINE_CONVERT_EXPORT_WALK_H

#include "analysis/zone_data.h"
#include "convert/export.h"

/* Tells at a zone's begin whether it is kept. Under a window that depends on its end, which a first walk finds out. */
struct selection {
    const struct filter *filter;
    struct map too_long; /* the numbers of the zones that end after the window */
    uint64_t zones;      /* numbered so far */
};

/* Free it even after a failure. */
bool selection_init(struct selection *selection, struct export_job *job);
void selection_free(struct selection *selection);
/* Call it for every `span_begin` of one walk. */
bool selection_takes(struct selection *selection, const struct span *zone);

static inline bool export_keeps_span(const struct filter *filter, const struct span *span) {
    return filter_site(filter, span->site) && filter_track(filter, span->track);
}

static inline bool event_is_data(enum event_kind kind) {
    return kind >= EVENT_TEXT && kind <= EVENT_ARG_TEXT;
}

/* `in_kept_zone` is about the innermost zone. */
bool export_keeps_event(const struct filter *filter, const struct trace_event *event, uint32_t track,
                        bool in_kept_zone);

/* What is known of a kept span. Ids count from 1. */
struct export_span {
    uint64_t id;
    uint64_t parent; /* the nearest kept zone around it, or 0 */
    const struct zone_data *data;
    bool changed; /* it has got data since `changed` was last cleared */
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
    struct selection selection;
    struct zone_data_pool pool;
    ARRAY(struct open_span) open;
    ARRAY(uint32_t) free_handles;
    uint64_t spans;
};

bool export_walk(struct export_walk *walk, struct export_job *job, struct export_sink sink);

/* An open zone, by the handle that `zone_begin` got. It is valid until the callback returns. */
struct export_span *export_walk_zone(struct export_walk *walk, uint32_t handle);

#endif
