#include "convert/export_walk.h"

#include <stdlib.h>

static bool is_candidate(const struct filter *filter, const struct span *zone) {
    return filter_time(filter, zone->start) && export_keeps_span(filter, zone);
}

static void note_begin(void *context, struct span *zone, const struct place *place) {
    (void)place;
    struct selection *selection = context;
    if (is_candidate(selection->filter, zone)) {
        zone->user = ++selection->zones;
        map_put(&selection->too_long, 0, zone->user, 0);
    }
}

static void note_end(void *context, const struct span *span, const struct place *place) {
    (void)place;
    if (span->user)
        map_remove(&((struct selection *)context)->too_long, 0, span->user);
}

bool selection_init(struct selection *selection, struct export_job *job) {
    *selection = (struct selection){.filter = job->filter};
    struct visitor visitor = {.context = selection, .span_begin = note_begin, .span_end = note_end};
    bool whole = job->filter->window.to == INT64_MAX || export_pair_events(job, visitor);
    selection->zones = 0;
    return whole;
}

void selection_free(struct selection *selection) {
    map_free(&selection->too_long);
}

bool selection_takes(struct selection *selection, const struct span *zone) {
    return is_candidate(selection->filter, zone) && map_get(&selection->too_long, 0, ++selection->zones) == MAP_NONE;
}

bool export_keeps_event(const struct filter *filter, const struct trace_event *event, uint32_t track,
                        bool in_kept_zone) {
    switch (event->kind) {
    case EVENT_TEXT ... EVENT_ARG_TEXT:
    case EVENT_FLOW:
        return in_kept_zone;
    case EVENT_NAMING_BEGIN:
    case EVENT_NAMING_END:
        return false;
    case EVENT_STALL:
    case EVENT_LOSS:
    case EVENT_PAUSE:
    case EVENT_RESUME:
        return filter_track(filter, track);
    case EVENT_SEND:
    case EVENT_RECEIVE:
        return in_kept_zone || (filter_track(filter, track) && filter_site(filter, 0));
    default:
        return filter_track(filter, track) && filter_site(filter, event->kind == EVENT_LOCK_NAME ? 0 : event->site);
    }
}

struct open_span {
    struct export_span span;
    uint64_t data;
};

/* A zone's `user` is the handle of the nearest kept zone, from 1, with this bit if that is itself. */
#define KEPT (UINT64_C(1) << 32)

static uint64_t nearest_id(const struct export_walk *walk, const struct place *place) {
    uint32_t handle = place->zone ? (uint32_t)place->zone->user : 0;
    return handle ? walk->open.items[handle - 1].span.id : 0;
}

struct export_span *export_walk_zone(struct export_walk *walk, uint32_t handle) {
    struct open_span *open = &walk->open.items[handle - 1];
    open->span.data = zone_data_get(&walk->pool, open->data);
    return &open->span;
}

static void on_span_begin(void *context, struct span *span, const struct place *place) {
    struct export_walk *walk = context;
    if (!selection_takes(&walk->selection, span)) {
        span->user = place->zone ? (uint32_t)place->zone->user : 0;
        return;
    }
    if (!walk->free_handles.count) {
        ARRAY_EXTEND(walk->open, walk->open.count + 1);
        ARRAY_PUSH(walk->free_handles, (uint32_t)walk->open.count);
    }
    uint32_t handle = walk->free_handles.items[--walk->free_handles.count];
    walk->open.items[handle - 1] = (struct open_span){.span = {.id = ++walk->spans, .parent = nearest_id(walk, place)}};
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
        ARRAY_PUSH(walk->free_handles, handle);
    } else if (span->kind != SPAN_ZONE && export_keeps_span(walk->selection.filter, span)) {
        struct export_span kept = {.id = ++walk->spans, .data = zone_data_get(&walk->pool, 0)};
        walk->sink.span_end(walk->sink.context, span, &kept, place);
    }
}

static void on_event(void *context, const struct trace_event *event, const struct place *place) {
    struct export_walk *walk = context;
    uint64_t user = place->zone ? place->zone->user : 0;
    if (!export_keeps_event(walk->selection.filter, event, place->track, user & KEPT))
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

bool export_walk(struct export_walk *walk, struct export_job *job, struct export_sink sink) {
    *walk = (struct export_walk){.sink = sink, .pool = {.trace = job->filter->trace}};
    struct visitor visitor = {.context = walk,
                              .span_begin = on_span_begin,
                              .span_end = on_span_end,
                              .event = on_event,
                              .task_event = on_task_event};
    bool whole = selection_init(&walk->selection, job) && export_pair_events(job, visitor);
    selection_free(&walk->selection);
    zone_data_pool_free(&walk->pool);
    free(walk->open.items);
    free(walk->free_handles.items);
    return whole;
}
