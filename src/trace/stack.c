/* Follows what is open on one thread, so that each block can carry it. */
#include <string.h>

#include "trace/encoder.h"

static void push(struct trace_stack *stack, int64_t start, uint64_t task, uint32_t site) {
    if (stack->frames.count >= EVENT_MAX_DEPTH) {
        stack->excess += !task;
        return;
    }
    ARRAY_PUSH(stack->frames, (struct trace_frame){start, task, site, stack->innermost_task});
    if (task)
        stack->innermost_task = (uint32_t)stack->frames.count;
}

/* Returns false where the zone is not on this stack: it was too deep, or its task began it in an earlier phase. */
static bool pop_zone(struct trace_stack *stack) {
    if (stack->excess) {
        stack->excess--;
        return false;
    }
    if (stack->frames.count == stack->innermost_task)
        return false;
    stack->frames.count--;
    return true;
}

/* Moves the zone that has `inner` others inside it to the top. Returns false if it is not on this stack. */
static bool raise_zone(struct trace_stack *stack, uint64_t inner) {
    if (inner < stack->excess)
        return true;
    inner -= stack->excess;
    if (inner >= stack->frames.count - stack->innermost_task)
        return false;
    struct trace_frame *place = &stack->frames.items[stack->frames.count - 1 - inner], zone = *place;
    memmove(place, place + 1, inner * sizeof *place);
    place[inner] = zone;
    return true;
}

static void pop_task(struct trace_stack *stack) {
    stack->frames.count = stack->innermost_task - 1;
    stack->innermost_task = stack->frames.items[stack->frames.count].outer_task;
    stack->excess = 0;
}

static void apply_loss(struct trace_stack *stack, uint64_t tasks, uint64_t zones) {
    for (; tasks && stack->innermost_task; tasks--)
        pop_task(stack);
    for (; zones && (stack->excess || stack->frames.count > stack->innermost_task); zones--)
        pop_zone(stack);
}

static void apply(struct trace_stack *stack, uint32_t op, int64_t time, const uint64_t *operands,
                  trace_zone_ended *ended, void *context) {
    unsigned kind = event_op_kind(op);
    switch (kind) {
    case EVENT_BEGIN:
        push(stack, time, 0, event_op_site(op));
        break;
    case EVENT_END_OUTER:
    case EVENT_END:
    case EVENT_NEXT: {
        if (kind == EVENT_END_OUTER && !raise_zone(stack, operands[0]))
            break;
        bool begins = kind == EVENT_NEXT && stack->frames.count;
        if (pop_zone(stack) && ended) {
            const struct trace_frame *zone = &stack->frames.items[stack->frames.count];
            ended(context, zone->site, time - zone->start);
        }
        if (begins)
            push(stack, time, 0, event_op_site(op));
        break;
    }
    case EVENT_TASK_ENTER:
        if (operands[0])
            push(stack, time, operands[0], 0);
        break;
    case EVENT_TASK_SUSPEND:
    case EVENT_TASK_YIELD:
    case EVENT_TASK_FINISH:
        if (stack->innermost_task && stack->frames.items[stack->innermost_task - 1].task == operands[0])
            pop_task(stack);
        break;
    case EVENT_LOSS:
        apply_loss(stack, operands[1], operands[2]);
        break;
    default:
        break;
    }
}

/* Takes plain begins and ends from event `at` on, and returns the first event that needs more care. */
static size_t advance_zones(struct trace_stack *stack, const struct trace_events *events, size_t at) {
    const uint32_t *ops = events->ops.items;
    const int64_t *times = events->times.items;
    struct trace_frame *frames = stack->frames.items;
    size_t depth = stack->frames.count, floor = stack->innermost_task, count = events->ops.count;
    size_t ceiling = stack->frames.capacity < EVENT_MAX_DEPTH ? stack->frames.capacity : EVENT_MAX_DEPTH;
    for (; at < count; at++) {
        unsigned kind = event_op_kind(ops[at]);
        if (kind == EVENT_BEGIN && depth < ceiling)
            frames[depth++] = (struct trace_frame){times[at], 0, event_op_site(ops[at]), 0};
        else if (kind == EVENT_END && depth > floor)
            depth--;
        else
            break;
    }
    stack->frames.count = depth;
    return at;
}

void trace_stack_advance(struct trace_stack *stack, const struct trace_events *events, trace_zone_ended *ended,
                         void *context) {
    static const uint64_t none[EVENT_MAX_OPERANDS];
    const uint64_t *operands = events->operands.count ? events->operands.items : none;
    for (size_t at = 0; at < events->ops.count; at++) {
        if (!ended && !stack->excess && (at = advance_zones(stack, events, at)) == events->ops.count)
            break;
        uint32_t op = events->ops.items[at];
        apply(stack, op, events->times.items[at], operands, ended, context);
        operands += trace_operand_count(event_shape(event_op_kind(op)));
    }
}
