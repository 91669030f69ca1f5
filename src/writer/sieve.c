#include "writer/sieve.h"

#include <stdlib.h>

#include "trace/encoder.h"

static enum site_class class_of(const struct functions *functions, uint32_t op) {
    return event_op_kind(op) == EVENT_BEGIN ? functions->classes[event_op_site(op)] : NO_FUNCTION;
}

/* Returns whether the zone was skipped. */
static bool end_innermost(struct sieve *sieve) {
    if (!sieve->skipped.count)
        return false;
    return sieve->skipped.items[--sieve->skipped.count];
}

/* The same for the zone that has `*inner` others inside it. That becomes the number of those that are kept. */
static bool end_outer(struct sieve *sieve, uint64_t *inner) {
    if (*inner >= sieve->skipped.count)
        return false;
    size_t count = *inner;
    bool *zone = &sieve->skipped.items[--sieve->skipped.count - count], skipped = *zone;
    for (size_t i = 0; i < count; i++) {
        zone[i] = zone[i + 1];
        *inner -= zone[i];
    }
    return skipped;
}

/* For events other than plain begins and ends, which it may change. Returns whether this one stays. */
static bool follow(struct sieve *sieve, uint32_t *op, uint64_t *operands) {
    unsigned kind = event_op_kind(*op);
    if (kind == EVENT_NEXT && sieve->skipped.count) {
        if (end_innermost(sieve))
            *op = event_op(EVENT_BEGIN, event_op_site(*op));
        ARRAY_PUSH(sieve->skipped, false);
    } else if (kind == EVENT_LOSS) {
        for (uint64_t ended = operands[2]; ended && sieve->skipped.count; ended--)
            operands[2] -= end_innermost(sieve);
    }
    return kind != EVENT_END_OUTER || !end_outer(sieve, operands);
}

/* A call that holds anything that is kept stays too, however short it is. */
static void sift(struct sieve *sieve, const struct functions *functions, struct trace_events *events) {
    uint32_t *ops = events->ops.items;
    int64_t *times = events->times.items;
    size_t kept = sieve->sifted, operands_read = 0, operands_kept = 0;
    for (size_t at = kept; at < events->ops.count; at++) {
        uint32_t op = ops[at];
        bool stays;
        if (event_op_kind(op) == EVENT_BEGIN) {
            stays = class_of(functions, op) != SKIPPED_FUNCTION;
            ARRAY_PUSH(sieve->skipped, !stays);
        } else if (op == EVENT_END) {
            stays = !end_innermost(sieve);
            if (stays && kept && class_of(functions, ops[kept - 1]) == KEPT_FUNCTION &&
                times[at] - times[kept - 1] < functions->least_duration) {
                stays = false;
                kept--;
            }
        } else {
            size_t count = trace_operand_count(event_shape(event_op_kind(op)));
            uint64_t *operands = events->operands.items + operands_kept;
            memmove(operands, events->operands.items + operands_read, count * sizeof *operands);
            stays = follow(sieve, &op, operands);
            operands_read += count;
            operands_kept += stays ? count : 0;
        }
        ops[kept] = op;
        times[kept] = times[at];
        kept += stays;
    }
    events->ops.count = events->times.count = kept;
    events->operands.count = operands_kept;
}

size_t sieve_sift(struct sieve *sieve, const struct functions *functions, struct trace_events *events, int64_t now,
                  size_t most_held) {
    size_t before = events->ops.count;
    sift(sieve, functions, events);
    size_t gone = before - events->ops.count;
    while (events->ops.count && sieve->held.count < most_held) {
        uint32_t op = events->ops.items[events->ops.count - 1];
        int64_t start = events->times.items[events->ops.count - 1];
        if (class_of(functions, op) != KEPT_FUNCTION || now - start >= functions->least_duration)
            break;
        ARRAY_PUSH(sieve->held, (struct held_call){event_op_site(op), start});
        events->times.count = --events->ops.count;
    }
    return gone;
}

void sieve_put_back(struct sieve *sieve, struct trace_events *events) {
    for (sieve->sifted = sieve->held.count; sieve->held.count;) {
        struct held_call call = sieve->held.items[--sieve->held.count];
        trace_events_add(events, &(struct trace_event){.kind = EVENT_BEGIN, .site = call.site, .time = call.start});
    }
}

void sieve_free(struct sieve *sieve) {
    free(sieve->skipped.items);
    free(sieve->held.items);
}
