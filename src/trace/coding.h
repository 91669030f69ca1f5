/* What the encoder and the decoder of an events block agree on. docs/format.md gives the reasons. */
#ifndef ZONELINE_TRACE_CODING_H
#define ZONELINE_TRACE_CODING_H

#include "trace/bytes.h"
#include "wire/events.h"

/* Each event has one byte, its code: an index into the block's table of ops, whose entry 0 is always END. */
#define CODE_ESCAPE 255u

/* A shape's byte holds the traits, and above them the number of operands. */
#define SHAPE_TRAIT_BITS 4
#define SHAPE_MAX_OPERANDS 7u

struct table_op {
    uint32_t op;
    struct event_shape shape;
    uint64_t previous[SHAPE_MAX_OPERANDS + 1]; /* each operand is stored as its difference from these */
};

static inline uint8_t shape_byte(struct event_shape shape) {
    return (uint8_t)(shape.operands << SHAPE_TRAIT_BITS | shape.traits);
}

/* Each timed event has one byte, its step. A step below STEP_MEDIUM is the time since the event before. One below
 * STEP_LONG is the high part of that time, and STEP_LONG leaves it all to a varint. */
#define STEP_MEDIUM 192u
#define STEP_LONG 255u
#define STEP_LONG_TIME (STEP_MEDIUM + (STEP_LONG - STEP_MEDIUM) * 256u)

/* Steps are dealt into lanes by their context, a hash of the codes of the event and the three before it. */
#define MAX_LANES 8u
#define CONTEXTS 256u

static inline uint32_t history_add(uint32_t history, uint32_t code) {
    return history << 8 | code;
}

static inline uint32_t history_context(uint32_t history) {
    return history * 0x9e3779b1u >> 24;
}

#endif
