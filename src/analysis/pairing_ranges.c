/* Spans that belong to no stack: ranges, and frames. */
#include <stdlib.h>
#include <string.h>

#include "analysis/pairing_walk.h"

/* How far one core's clock may be behind another's, so that a range seems to end before it starts. */
#define CLOCK_SKEW_NS 10000

static void end_span(struct walk *walk, struct span *span, int64_t time, bool finished, const struct place *place) {
    span->end = time;
    span->finished = finished;
    span->active = span->self = span->wall_once = span->active_once = time - span->start;
    if (walk->visitor.span_end && span_is_reported(walk, span))
        walk->visitor.span_end(walk->visitor.context, span, place);
}

static void end_range(struct walk *walk, uint32_t slot, int64_t time, bool finished, const struct place *place) {
    struct span *range = &walk->ranges.items[slot];
    walk->processes[walk->threads[range->track].process].awaited -= in_window(walk, range->start);
    end_span(walk, range, time, finished, place);
    range->finished = true;
    ARRAY_PUSH(walk->free_ranges, slot);
}

/* An end with no start waits a moment for one, and only then is a mistake. */
static void expire_early_ends(struct walk *walk, int64_t before) {
    for (; walk->first_early_end < walk->early_ends.count; walk->first_early_end++) {
        const struct early_end *end = &walk->early_ends.items[walk->first_early_end];
        if (end->time >= before)
            break;
        uint32_t process = walk->threads[end->track].process;
        walk->held_bytes -= sizeof *end;
        if (map_remove(&walk->early_ranges, process, end->range) != MAP_NONE && walk->visitor.mistake &&
            !walk->processes[process].allows_unknown)
            walk->visitor.mistake(walk->visitor.context, MISTAKE_UNKNOWN_RANGE, end->site, end->time,
                                  &(struct place){.track = end->track});
    }
    if (walk->first_early_end > walk->early_ends.count / 2) {
        walk->early_ends.count -= walk->first_early_end;
        memmove(walk->early_ends.items, walk->early_ends.items + walk->first_early_end,
                walk->early_ends.count * sizeof *walk->early_ends.items);
        walk->first_early_end = 0;
    }
}

void ranges_start(struct walk *walk, struct thread *thread, const struct trace_event *event) {
    uint32_t slot = (uint32_t)walk->ranges.count;
    if (walk->free_ranges.count) {
        slot = walk->free_ranges.items[--walk->free_ranges.count];
    } else {
        ARRAY_EXTEND(walk->ranges, walk->ranges.count + 1);
        walk->held_bytes += sizeof(struct span);
    }
    walk->ranges.items[slot] =
        (struct span){.kind = SPAN_RANGE, .site = event->site, .track = thread->place.track, .start = event->time};
    walk->processes[thread->process].awaited += in_window(walk, event->time);
    expire_early_ends(walk, event->time - CLOCK_SKEW_NS);
    if (map_remove(&walk->early_ranges, thread->process, event->operands[0]) != MAP_NONE)
        end_range(walk, slot, event->time, true, current_place(thread));
    else /* A range that this displaces can no longer end, and is unfinished at last. */
        map_put(&walk->range_slots, thread->process, event->operands[0], slot);
}

void ranges_end(struct walk *walk, struct thread *thread, const struct trace_event *event) {
    uint64_t range = event->operands[0];
    uint32_t slot = map_remove(&walk->range_slots, thread->process, range);
    if (slot != MAP_NONE) {
        end_range(walk, slot, event->time, true, current_place(thread));
        return;
    }
    expire_early_ends(walk, event->time - CLOCK_SKEW_NS);
    if (map_put(&walk->early_ranges, thread->process, range, 0) == MAP_NONE) {
        ARRAY_PUSH(walk->early_ends, (struct early_end){range, event->time, thread->place.track, thread->last_site});
        walk->held_bytes += sizeof(struct early_end);
    } else if (!walk->processes[thread->process].allows_unknown) {
        report_mistake(walk, thread, MISTAKE_UNKNOWN_RANGE, 0);
    }
}

static bool could_hide_boundary(const struct walk *walk, const struct thread *thread,
                                const struct frame_boundary *last) {
    return walk->processes[thread->process].paused_at > last->interruptions || thread->lost_at > last->interruptions ||
           walk->threads[last->track].lost_at > last->interruptions;
}

void frames_boundary(struct walk *walk, struct thread *thread, const struct trace_event *event) {
    struct frame_boundary boundary = {event->time, walk->interruptions, event->site, thread->place.track};
    uint32_t name = walk->trace->site_names.items[event->site];
    uint32_t slot = map_number(&walk->frame_slots, thread->process, name, walk->frames.count);
    if (slot == walk->frames.count) {
        ARRAY_PUSH(walk->frames, boundary);
        walk->held_bytes += sizeof boundary;
        return;
    }
    struct frame_boundary *last = &walk->frames.items[slot];
    struct span frame = {.kind = SPAN_FRAME, .site = last->site, .track = last->track, .start = last->time};
    if (!could_hide_boundary(walk, thread, last))
        end_span(walk, &frame, event->time, true, current_place(thread));
    *last = boundary;
}

/* One that began before the trace did is not known in whole. */
void frames_past(struct walk *walk, struct thread *thread, const struct trace_event *event) {
    uint64_t began = event->operands[0], ended = event->operands[1];
    if (ended > began || event->time < walk->trace->start || began > (uint64_t)(event->time - walk->trace->start))
        return;
    struct span frame = {.kind = SPAN_FRAME,
                         .site = event->site,
                         .track = thread->place.track,
                         .start = event->time - (int64_t)began,
                         .past = true};
    end_span(walk, &frame, event->time - (int64_t)ended, true, current_place(thread));
}

void ranges_finish(struct walk *walk) {
    expire_early_ends(walk, INT64_MAX);
    for (uint32_t slot = 0; slot < walk->ranges.count; slot++) {
        const struct span *range = &walk->ranges.items[slot];
        if (!range->finished)
            end_range(walk, slot, final_time(walk, walk->threads[range->track].process, range->start), false,
                      &(struct place){.track = range->track});
    }
}

void ranges_free(struct walk *walk) {
    free(walk->ranges.items);
    free(walk->free_ranges.items);
    free(walk->early_ends.items);
    free(walk->frames.items);
    map_free(&walk->range_slots);
    map_free(&walk->early_ranges);
    map_free(&walk->frame_slots);
}
