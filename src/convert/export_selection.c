#include "convert/export_selection.h"

#include <stdlib.h>

static bool is_candidate(const struct filter *filter, const struct span *zone) {
    return filter_time(filter, zone->start) && export_keeps_span(filter, zone);
}

static bool has_end(const struct filter *filter) {
    return filter->window.to != INT64_MAX;
}

static void note_begin(void *context, struct span *zone, const struct place *) {
    struct selection *selection = context;
    if (!is_candidate(selection->filter, zone))
        return;
    zone->user = ++selection->zones;
    if (has_end(selection->filter))
        map_put(&selection->too_long, 0, zone->user, 0);
}

static void note_end(void *context, const struct span *span, const struct place *place) {
    struct selection *selection = context;
    selection->deepest = span->depth > selection->deepest ? span->depth : selection->deepest;
    selection->has_unfinished |= !span->finished && span->kind == SPAN_ZONE;
    if (span->user && has_end(selection->filter))
        map_remove(&selection->too_long, 0, span->user);
    if (span->user && place->outliving) {
        ARRAY_EXTEND(selection->early, span->user / 8 + 1);
        selection->early.items[span->user / 8] |= (uint8_t)(1u << span->user % 8);
    }
}

static void note_event(void *context, const struct trace_event *event, const struct place *) {
    ((struct selection *)context)->kinds |= KIND_BIT(event->kind);
}

static void note_task(void *context, const struct trace_event *, struct task *, const struct task *,
                      const struct place *) {
    ((struct selection *)context)->has_tasks = true;
}

bool selection_init(struct selection *selection, struct export_job *job, bool survey) {
    *selection = (struct selection){.filter = job->filter};
    struct visitor visitor = {selection, note_begin, note_end, note_event, .task_event = note_task};
    bool whole = !(survey || has_end(job->filter)) || export_pair_events(job, visitor);
    selection->zones = 0;
    return whole;
}

void selection_free(struct selection *selection) {
    map_free(&selection->too_long);
    free(selection->early.items);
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
