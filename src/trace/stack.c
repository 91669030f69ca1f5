/* Follows what is open on one thread, so that each block can carry it. */
#include <string.h>

#include "trace/encoder.h"

#define INLINE static inline __attribute__((always_inline))
#define SLICE 64

/* There is room for it. */
INLINE void push(struct trace_stack *stack, int64_t start, uint64_t task, uint32_t site) {
    if (__builtin_expect(stack->frames.count >= EVENT_MAX_DEPTH, 0)) {
        stack->excess += !task;
        return;
    }
    stack->frames.items[stack->frames.count++] = (struct trace_frame){start, task, site, stack->innermost_task};
    if (task)
        stack->innermost_task = (uint32_t)stack->frames.count;
}

/* Returns false where the zone is not on this stack: it was too deep, or its task began it in an earlier phase. */
INLINE bool pop_zone(struct trace_stack *stack) {
    if (__builtin_expect(stack->excess != 0, 0)) {
        stack->excess--;
        return false;
    }
    if (__builtin_expect(stack->frames.count == stack->innermost_task, 0))
        return false;
    stack->frames.count--;
    return true;
}

/* Moves the zone that has `inner` others inside it to the top. Returns false if it is not on this stack. */
INLINE bool raise_zone(struct trace_stack *stack, uint64_t inner) {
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

INLINE void pop_task(struct trace_stack *stack) {
    stack->frames.count = stack->innermost_task - 1;
    stack->innermost_task = stack->frames.items[stack->frames.count].outer_task;
    stack->excess = 0;
}

INLINE void apply_loss(struct trace_stack *stack, uint64_t tasks, uint64_t zones) {
    for (; tasks && stack->innermost_task; tasks--)
        pop_task(stack);
    for (; zones && (stack->excess || stack->frames.count > stack->innermost_task); zones--)
        pop_zone(stack);
}

INLINE void end_zone(struct trace_stack *stack, const int64_t *time, trace_zone_ended *ended, void *context) {
    if (pop_zone(stack) && ended) {
        const struct trace_frame *zone = &stack->frames.items[stack->frames.count];
        ended(context, zone->site, *time - zone->start);
    }
}

/* Returns where the next event's operands are. The kinds stand in the order of their frequency. */
INLINE const uint64_t *apply(struct trace_stack *stack, uint32_t op, const int64_t *time, const uint64_t *operands,
                             trace_zone_ended *ended, void *context) {
    static const uint64_t leaving = 1ull << EVENT_TASK_SUSPEND | 1ull << EVENT_TASK_YIELD | 1ull << EVENT_TASK_FINISH;
    unsigned kind = event_op_kind(op);
    if (kind == EVENT_BEGIN) {
        push(stack, *time, 0, event_op_site(op));
        return operands;
    }
    if (kind == EVENT_END) {
        end_zone(stack, time, ended, context);
        return operands;
    }
    if (kind == EVENT_TASK_ENTER) {
        if (operands[0])
            push(stack, *time, operands[0], 0);
    } else if (kind < 64 && leaving >> kind & 1) {
        if (stack->innermost_task && stack->frames.items[stack->innermost_task - 1].task == operands[0])
            pop_task(stack);
    } else if (kind == EVENT_NEXT) {
        bool begins = stack->frames.count;
        end_zone(stack, time, ended, context);
        if (begins)
            push(stack, *time, 0, event_op_site(op));
    } else if (kind == EVENT_END_OUTER) {
        if (raise_zone(stack, operands[0]))
            end_zone(stack, time, ended, context);
    } else if (kind == EVENT_LOSS) {
        apply_loss(stack, operands[1], operands[2]);
    }
    return operands + trace_operand_count(event_shape(kind));
}

/* Room is made a slice at a time, so that a copy of the stack's fields can stay in registers. */
INLINE void advance(struct trace_stack *stack, const struct trace_events *events, trace_zone_ended *ended,
                    void *context) {
    static const uint64_t none[EVENT_MAX_OPERANDS];
    const uint64_t *operands = events->operands.count ? events->operands.items : none;
    const uint32_t *ops = events->ops.items;
    const int64_t *times = events->times.items;
    for (size_t at = 0, count = events->ops.count; at < count;) {
        size_t end = count - at < SLICE ? count : at + SLICE;
        ARRAY_RESERVE(stack->frames, stack->frames.count + end - at);
        struct trace_stack copy = *stack;
        for (; at < end; at++) {
            /* A zone with nothing inside it leaves the stack as it was. */
            while (!ended && at + 2 < end && ops[at + 1] == EVENT_END && event_op_kind(ops[at]) == EVENT_BEGIN)
                at += 2;
            operands = apply(&copy, ops[at], times + at, operands, ended, context);
        }
        *stack = copy;
    }
}

void trace_stack_advance(struct trace_stack *stack, const struct trace_events *events, trace_zone_ended *ended,
                         void *context) {
    if (ended)
        advance(stack, events, ended, context);
    else
        advance(stack, events, nullptr, nullptr);
}
