/* Stacks of zones, and the times of each zone that ends. */
#include <stdlib.h>
#include <string.h>

#include "analysis/pairing_walk.h"

#define HOT static inline __attribute__((always_inline))

#define BUCKETS_PER_ZONE 8u
#define BYTES_PER_ZONE (sizeof(struct open_zone) + BUCKETS_PER_ZONE * sizeof(uint32_t))

HOT uint32_t *bucket_of(const struct zone_stack *stack, uint32_t name) {
    return &stack->buckets[name & (stack->capacity * BUCKETS_PER_ZONE - 1)];
}

/* A search passes a whole recursion in one step, so it is short at any depth. */
static void find_namesake(const struct open_zone *zones, struct open_zone *zone) {
    uint32_t at = zone->bucket_next;
    zone->bucket_other = zones[at].name == zone->name ? zones[at].bucket_other : at;
    while (at != NO_ZONE && zones[at].name != zone->name)
        at = zones[at].bucket_other;
    zone->namesake = at;
}

HOT void add_to_bucket(struct zone_stack *stack, struct open_zone *zone, uint32_t depth, uint32_t name) {
    uint32_t *bucket = bucket_of(stack, name), next = *bucket;
    *bucket = depth;
    zone->name = name;
    zone->namesake = zone->bucket_other = NO_ZONE;
    zone->bucket_next = next;
    if (__builtin_expect(next != NO_ZONE, 0))
        find_namesake(stack->zones, zone);
}

static void grow(struct walk *walk, struct zone_stack *stack) {
    uint32_t added = stack->capacity ? stack->capacity : 1;
    walk->held_bytes += added * BYTES_PER_ZONE;
    stack->capacity += added;
    stack->zones = memory_resize(stack->zones, stack->capacity, BYTES_PER_ZONE);
    stack->buckets = (uint32_t *)(stack->zones + stack->capacity);
    memset(stack->buckets, 0xff, sizeof *stack->buckets * BUCKETS_PER_ZONE * stack->capacity);
    for (uint32_t depth = 0; depth < stack->depth; depth++)
        add_to_bucket(stack, &stack->zones[depth], depth, stack->zones[depth].name);
}

HOT void push(struct walk *walk, struct zone_stack *stack, struct place *place, uint32_t depth, uint32_t site,
              int64_t time, int64_t clock, bool windowed) {
    struct open_zone *zone = &stack->zones[depth];
    zone->span.kind = SPAN_ZONE;
    zone->span.site = site;
    zone->span.track = place->track;
    zone->span.depth = depth;
    zone->span.start = time;
    zone->span.user = 0;
    zone->span.active = clock;
    zone->span.self = zone->span.wall_once = zone->span.active_once = 0;
    add_to_bucket(stack, zone, depth, walk->trace->site_names.items[site]);
    if (windowed)
        *stack->awaited += in_window(walk, time);
    if (walk->visitor.span_begin && (!windowed || time <= walk->window.to)) {
        place->zone = depth ? &zone[-1].span : nullptr;
        walk->visitor.span_begin(walk->visitor.context, &zone->span, place);
    }
}

HOT bool is_counted(const struct walk *walk, const struct span *zone) {
    return !walk->visitor.counted_tracks || walk->visitor.counted_tracks[zone->track];
}

/* `depth` is the zone's own. */
HOT void pop(struct walk *walk, struct zone_stack *stack, struct place *place, uint32_t depth, int64_t time,
             int64_t clock, bool finished, bool windowed) {
    struct open_zone *zone = &stack->zones[depth];
    struct span *span = &zone->span, *parent = depth ? &zone[-1].span : nullptr;
    int64_t wall = time - span->start, active = clock - span->active;
    if (__builtin_expect(zone->namesake != NO_ZONE, 0)) {
        struct span *namesake = &stack->zones[zone->namesake].span;
        bool counted = finished && is_counted(walk, span);
        namesake->wall_once += counted ? wall : span->wall_once;
        namesake->active_once += counted ? active : span->active_once;
    }
    *bucket_of(stack, zone->name) = zone->bucket_next;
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
        unsigned kind = event_op_kind(op);
        int64_t time = times[at];
        if ((kind == EVENT_END || kind == EVENT_NEXT) && depth) {
            thread->last_site = stack->zones[--depth].span.site;
            pop(walk, stack, &thread->place, depth, time, time - lag, true, windowed);
            if (kind == EVENT_END)
                continue;
        } else if (kind != EVENT_BEGIN || depth == stack->capacity) {
            break;
        }
        push(walk, stack, &thread->place, depth++, event_op_site(op), time, time - lag, windowed);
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
    if (stack->depth == stack->capacity)
        grow(walk, stack);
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

/* `heir` outlives the nearest zone of its name around it, and will report the time that they shared. */
static void hand_over_recursion(struct zone_stack *stack, const struct open_zone *heir, int64_t time, int64_t clock) {
    struct open_zone *ending = &stack->zones[heir->namesake];
    int64_t wall = time - heir->span.start, active = clock - heir->span.active;
    ending->span.wall_once += wall;
    ending->span.active_once += active;
    if (ending->namesake != NO_ZONE) {
        stack->zones[ending->namesake].span.wall_once -= wall;
        stack->zones[ending->namesake].span.active_once -= active;
    }
}

/* The zones inside move one level out. Up to now their time belongs to the zone that ends, and from now on to its
 * parent, which will be given all of it when they end and so gives that part back here. */
void zones_end_outer(struct walk *walk, struct thread *thread, uint64_t inner) {
    struct zone_stack *stack = running_stack(thread);
    if (inner < stack->excess || !inner) {
        zones_end(walk, thread, false);
        return;
    }
    inner -= stack->excess;
    if (inner >= stack->depth) {
        if (!stack->incomplete)
            report_mistake(walk, thread, MISTAKE_STRAY_END, 0);
        return;
    }
    uint32_t top = stack->depth - 1, depth = top - (uint32_t)inner;
    struct open_zone *zones = stack->zones, *zone = &zones[depth];
    int64_t clock = stack_clock(thread, stack, thread->now);
    if (inner) {
        zone->span.self += clock - zone[1].span.active;
        if (depth)
            zone[-1].span.self -= clock - zone[1].span.active;
    }
    for (uint32_t at = top; at > depth; at--) {
        *bucket_of(stack, zones[at].name) = zones[at].bucket_next;
        if (zones[at].namesake == depth)
            hand_over_recursion(stack, &zones[at], thread->now, clock);
    }
    thread->last_site = zone->span.site;
    thread->place.outliving = (uint32_t)inner;
    pop(walk, stack, &thread->place, depth, thread->now, clock, true, walk->windowed);
    thread->place.outliving = 0;
    memmove(zone, zone + 1, inner * sizeof *zone);
    for (stack->depth = top; depth < top; depth++)
        add_to_bucket(stack, &zones[depth], depth, zones[depth].name);
}

const struct span *span_outliving(const struct span *zone, uint32_t number) {
    return &((const struct open_zone *)zone)[number].span;
}

void zones_unwind(struct walk *walk, struct zone_stack *stack, struct place *place, uint32_t keep, int64_t time,
                  int64_t clock, bool finished) {
    stack->excess = 0;
    while (stack->depth > keep)
        pop(walk, stack, place, --stack->depth, time, clock, finished, walk->windowed);
}

/* Leaves an empty stack that can be used again. */
void zones_free(struct walk *walk, struct zone_stack *stack) {
    walk->held_bytes -= stack->capacity * BYTES_PER_ZONE;
    free(stack->zones);
    stack->zones = nullptr;
    stack->depth = stack->capacity = 0;
}
