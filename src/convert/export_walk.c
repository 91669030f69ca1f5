#include "convert/export_walk.h"

#include <stdlib.h>

struct open_span {
    struct export_span span;
    uint64_t data;
};

/* A kept zone's `user` is its handle, from 1, with this bit. Any other's is the id of the nearest kept zone. */
#define KEPT (UINT64_C(1) << 63)

static uint64_t nearest_id(const struct export_walk *walk, const struct place *place) {
    uint64_t user = place->zone ? place->zone->user : 0;
    return user & KEPT ? walk->open.items[(uint32_t)user - 1].span.id : user;
}

struct export_span *export_walk_zone(struct export_walk *walk, uint32_t handle) {
    struct open_span *open = &walk->open.items[handle - 1];
    open->span.data = zone_data_get(&walk->pool, open->data);
    return &open->span;
}

struct export_span *export_walk_innermost(struct export_walk *walk, const struct place *place) {
    return export_walk_zone(walk, (uint32_t)place->zone->user);
}

static void on_span_begin(void *context, struct span *span, const struct place *place) {
    struct export_walk *walk = context;
    if (!selection_takes(walk->selection, span)) {
        span->user = nearest_id(walk, place);
        return;
    }
    uint32_t handle = POOL_TAKE(walk->open);
    walk->open.items[handle - 1] = (struct open_span){.span = {.id = ++walk->spans,
                                                               .parent = nearest_id(walk, place),
                                                               .ends_early = selection_ends_early(walk->selection)}};
    span->user = KEPT | handle;
    if (walk->sink.zone_begin)
        walk->sink.zone_begin(walk->sink.context, span, handle, place);
}

static void on_span_end(void *context, const struct span *span, const struct place *place) {
    struct export_walk *walk = context;
    if (span->user & KEPT) {
        uint32_t handle = (uint32_t)span->user;
        walk->sink.span_end(walk->sink.context, span, export_walk_zone(walk, handle), place);
        zone_data_release(&walk->pool, walk->open.items[handle - 1].data);
        POOL_GIVE_BACK(walk->open, handle);
    } else if (span->kind != SPAN_ZONE && export_keeps_span(walk->selection->filter, span)) {
        struct export_span kept = {.id = ++walk->spans, .data = zone_data_get(&walk->pool, 0)};
        walk->sink.span_end(walk->sink.context, span, &kept, place);
    }
}

static void on_event(void *context, const struct trace_event *event, const struct place *place) {
    struct export_walk *walk = context;
    uint64_t user = place->zone ? place->zone->user : 0;
    if (!export_keeps_event(walk->selection->filter, event, place->track, user & KEPT))
        return;
    if (event_is_data(event->kind)) {
        struct open_span *open = &walk->open.items[(uint32_t)user - 1];
        zone_data_add(&walk->pool, &open->data, event);
        open->span.changed = true;
    } else {
        walk->sink.event(walk->sink.context, event, nearest_id(walk, place), place);
    }
}

static void on_task_event(void *context, const struct trace_event *event, struct task *task, const struct task *before,
                          const struct place *place) {
    struct export_walk *walk = context;
    walk->sink.task_event(walk->sink.context, event, task, before, nearest_id(walk, place), place);
}

bool export_walk(struct export_walk *walk, struct export_job *job, struct selection *selection,
                 struct export_sink sink) {
    *walk = (struct export_walk){.sink = sink, .selection = selection, .pool = {.trace = job->filter->trace}};
    struct visitor visitor = {.context = walk,
                              .span_begin = on_span_begin,
                              .span_end = on_span_end,
                              .event = on_event,
                              .task_event = on_task_event};
    selection->zones = 0;
    bool whole = export_pair_events(job, visitor);
    zone_data_pool_free(&walk->pool);
    POOL_FREE(walk->open);
    return whole;
}
