/* Stacks of zones, and the times of each zone that ends. */
#include <stdlib.h>

#include "analysis/pairing_walk.h"

#define HOT static inline __attribute__((always_inline))

/* Below this depth a namesake is found by search; from it on, through the stack's map. */
#define SEARCHED_DEPTH 16u

HOT uint64_t name_bit(uint32_t name) {
    return UINT64_C(1) << (name & 63);
}

static uint32_t find_namesake(struct zone_stack *stack, uint32_t depth, uint32_t name) {
    if (depth >= SEARCHED_DEPTH) {
        uint32_t deep = map_put(&stack->deep_names, 0, name, depth);
        if (deep != MAP_NONE)
            return deep;
        depth = SEARCHED_DEPTH;
    }
    while (depth-- && stack->zones[depth].name_bits & name_bit(name))
        if (stack->zones[depth].name == name)
            return depth;
    return NO_ZONE;
}

static void forget_deep_name(struct zone_stack *stack, const struct open_zone *zone) {
    if (zone->namesake != NO_ZONE && zone->namesake >= SEARCHED_DEPTH)
        map_put(&stack->deep_names, 0, zone->name, zone->namesake);
    else
        map_remove(&stack->deep_names, 0, zone->name);
}

HOT void push(struct walk *walk, struct zone_stack *stack, struct place *place, uint32_t depth, uint32_t site,
              int64_t time, int64_t clock, bool windowed) {
    struct open_zone *zone = &stack->zones[depth];
    uint32_t name = walk->trace->site_names.items[site];
    uint64_t outer_bits = depth ? zone[-1].name_bits : 0;
    zone->span.kind = SPAN_ZONE;
    zone->span.site = site;
    zone->span.track = place->track;
    zone->span.depth = depth;
    zone->span.start = time;
    zone->span.user = 0;
    zone->span.active = clock;
    zone->span.self = zone->span.wall_once = zone->span.active_once = 0;
    zone->name_bits = outer_bits | name_bit(name);
    zone->name = name;
    zone->namesake = NO_ZONE;
    if (__builtin_expect(outer_bits & name_bit(name) || depth >= SEARCHED_DEPTH, 0))
        zone->namesake = find_namesake(stack, depth, name);
    if (windowed)
        *stack->awaited += in_window(walk, time);
    if (walk->visitor.span_begin && (!windowed || time <= walk->window.to)) {
        place->zone = depth ? &zone[-1].span : NULL;
        walk->visitor.span_begin(walk->visitor.context, &zone->span, place);
    }
}

/* `depth` is the zone's own. */
HOT void pop(struct walk *walk, struct zone_stack *stack, struct place *place, uint32_t depth, int64_t time,
             int64_t clock, bool finished, bool windowed) {
    struct open_zone *zone = &stack->zones[depth];
    struct span *span = &zone->span, *parent = depth ? &zone[-1].span : NULL;
    int64_t wall = time - span->start, active = clock - span->active;
    if (__builtin_expect(zone->namesake != NO_ZONE, 0)) {
        struct span *namesake = &stack->zones[zone->namesake].span;
        namesake->wall_once += finished ? wall : span->wall_once;
        namesake->active_once += finished ? active : span->active_once;
    }
    if (__builtin_expect(depth >= SEARCHED_DEPTH, 0))
        forget_deep_name(stack, zone);
    if (parent)
        parent->self += active;
    span->end = time;
    span->finished = finished;
    span->active = active;
    span->self = active - span->self;
    span->wall_once = wall - span->wall_once;
    span->active_once = active - span->active_once;
    if (windowed)
        *stack->awaited -= in_window(walk, span->start);
    if (walk->visitor.span_end && (!windowed || span_is_reported(walk, span))) {
        place->zone = parent;
        walk->visitor.span_end(walk->visitor.context, span, place);
    }
}

HOT size_t run(struct walk *walk, struct thread *thread, const struct trace_events *events, size_t first,
               bool windowed) {
    struct zone_stack *stack = running_stack(thread);
    if (stack->excess)
        return first;
    const uint32_t *ops = events->ops.items;
    const int64_t *times = events->times.items;
    int64_t lag = thread->stalled + stack->lag;
    uint32_t depth = stack->depth;
    size_t at = first;
    for (size_t count = events->ops.count; at < count; at++) {
        uint32_t op = ops[at];
        if (op == EVENT_END && depth) {
            thread->last_site = stack->zones[--depth].span.site;
            pop(walk, stack, &thread->place, depth, times[at], times[at] - lag, true, windowed);
        } else if (event_op_kind(op) == EVENT_BEGIN && depth < stack->capacity) {
            push(walk, stack, &thread->place, depth++, event_op_site(op), times[at], times[at] - lag, windowed);
        } else {
            break;
        }
    }
    stack->depth = depth;
    if (at > first)
        thread->now = times[at - 1];
    return at;
}

size_t zones_run(struct walk *walk, struct thread *thread, const struct trace_events *events, size_t at) {
    return walk->windowed ? run(walk, thread, events, at, true) : run(walk, thread, events, at, false);
}

void zones_begin(struct walk *walk, struct thread *thread, uint32_t site) {
    struct zone_stack *stack = running_stack(thread);
    if (stack->depth == EVENT_MAX_DEPTH) {
        stack->excess++;
        report_mistake(walk, thread, MISTAKE_TOO_DEEP, site);
        return;
    }
    if (stack->depth == stack->capacity) {
        uint32_t added = stack->capacity ? stack->capacity : 1;
        stack->capacity += added;
        stack->zones = memory_resize(stack->zones, stack->capacity, sizeof *stack->zones);
        walk->held_bytes += added * sizeof *stack->zones;
    }
    push(walk, stack, &thread->place, stack->depth++, site, thread->now, stack_clock(thread, stack, thread->now),
         walk->windowed);
}

bool zones_end(struct walk *walk, struct thread *thread, bool for_next) {
    struct zone_stack *stack = running_stack(thread);
    if (stack->excess) {
        stack->excess--;
        return true;
    }
    if (stack->depth) {
        thread->last_site = innermost_zone(stack)->site;
        pop(walk, stack, &thread->place, --stack->depth, thread->now, stack_clock(thread, stack, thread->now), true,
            walk->windowed);
        return true;
    }
    if (!stack->incomplete && !(for_next && walk->trace->processes.items[thread->process].joined_late))
        report_mistake(walk, thread, MISTAKE_STRAY_END, 0);
    return stack->incomplete && thread->place.task;
}

void zones_unwind(struct walk *walk, struct zone_stack *stack, struct place *place, uint32_t keep, int64_t time,
                  int64_t clock, bool finished) {
    stack->excess = 0;
    while (stack->depth > keep)
        pop(walk, stack, place, --stack->depth, time, clock, finished, walk->windowed);
}

/* Leaves an empty stack that can be used again. */
void zones_free(struct walk *walk, struct zone_stack *stack) {
    walk->held_bytes -= stack->capacity * sizeof *stack->zones;
    free(stack->zones);
    map_free(&stack->deep_names);
    stack->zones = NULL;
    stack->depth = stack->capacity = 0;
}
