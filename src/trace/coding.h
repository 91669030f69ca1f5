/* What the encoder and the decoder of an events block agree on. docs/format.md gives the reasons. */
#ifndef ZONELINE_TRACE_CODING_H
#define ZONELINE_TRACE_CODING_H

#include <stdlib.h>

#include "trace/bytes.h"
#include "trace/model.h"

/* Each event has a code, its index in the block's table of ops, and each timed one a step, the time since the event
 * before. Both are nearly always small, and are stored in tiers: one byte below TIER_MEDIUM is the number itself; one
 * below TIER_LARGE is its high part, with the low byte in a second column; TIER_LARGE leaves it to a varint in a third.
 */
#define TIER_MEDIUM 192u
#define TIER_LARGE 255u
#define SMALLEST_LARGE (TIER_MEDIUM + (TIER_LARGE - TIER_MEDIUM) * 256u)

/* A shape's byte holds the traits, and above them the number of operands. */
#define SHAPE_TRAIT_BITS 4
#define SHAPE_MAX_OPERANDS 7u

/* An entry of the table. Each operand is stored as its difference from the op's previous one. */
struct table_op {
    uint32_t op;
    uint32_t previous; /* where those are, in an array of their own */
    struct event_shape shape;
};

struct op_table {
    ARRAY(struct table_op) ops;
    ARRAY(uint64_t) previous;
    bool has_untimed, has_unknown;
};

static inline void op_table_add(struct op_table *table, uint32_t op, struct event_shape shape) {
    ARRAY_PUSH(table->ops, (struct table_op){op, (uint32_t)table->previous.count, shape});
    ARRAY_EXTEND(table->previous, table->previous.count + trace_operand_count(shape));
    table->has_untimed |= !(shape.traits & EVENT_HAS_TIME);
    table->has_unknown |= !shape.known;
}

/* Entry 0 is always END. */
static inline void op_table_reset(struct op_table *table) {
    table->ops.count = table->previous.count = 0;
    table->has_untimed = table->has_unknown = false;
    op_table_add(table, EVENT_END, event_shape(EVENT_END));
}

static inline void op_table_free(struct op_table *table) {
    free(table->ops.items);
    free(table->previous.items);
}

static inline uint8_t shape_byte(struct event_shape shape) {
    return (uint8_t)(shape.operands << SHAPE_TRAIT_BITS | shape.traits);
}

/* Steps are dealt into lanes by their context, a hash of the code bytes of the event and the three before it. */
#define MAX_LANES 8u
#define CONTEXTS 256u

static inline uint32_t history_add(uint32_t history, uint32_t code) {
    return history << 8 | code;
}

static inline uint32_t history_context(uint32_t history) {
    return history * 0x9e3779b1u >> 24;
}

#endif
