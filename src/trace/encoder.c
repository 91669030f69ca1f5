#include "trace/encoder.h"

#include <assert.h>
#include <stdlib.h>

#include "base/map.h"
#include "trace/coding.h"
#include "trace/column.h"
#include "trace/layout.h"

#define RECENT_BITS 17
/* Lanes pay for their tables only in a block of this many events. This many are sampled to choose them. */
#define LANE_MIN_EVENTS 4096u
#define LANE_SAMPLE 2048u
#define LANES 4u

/* Op 0 does not exist, so zeros are an empty entry. */
struct recent_op {
    uint32_t op;
    uint32_t entry; /* its index in the table, plus the flags below */
};

#define ENTRY_INDEX 0xffffffu
#define ENTRY_OPERAND (1u << 24) /* once for each */
#define ENTRY_OPERANDS (7u * ENTRY_OPERAND)
#define ENTRY_UNTIMED (8u * ENTRY_OPERAND)

struct upper_tiers {
    byte_array low_bytes, large;
};

struct trace_encoder {
    struct column_codec codec;
    bool hurried;
    struct op_table table;
    struct map displaced; /* ops whose place in `recent` another has taken */
    uint8_t context_lanes[CONTEXTS], *lane_ends[LANES];
    struct upper_tiers code_tiers, step_tiers;
    byte_array codes, lanes[LANES], operands, scratch, block;
    struct recent_op recent[1u << RECENT_BITS];
};

struct trace_encoder *trace_encoder_create(void) {
    return memory_zeroed(1, sizeof(struct trace_encoder));
}

void trace_encoder_destroy(struct trace_encoder *encoder) {
    if (!encoder)
        return;
    column_codec_free(&encoder->codec);
    map_free(&encoder->displaced);
    for (unsigned lane = 0; lane < LANES; lane++)
        free(encoder->lanes[lane].items);
    op_table_free(&encoder->table);
    free(encoder->codes.items);
    free(encoder->code_tiers.low_bytes.items);
    free(encoder->code_tiers.large.items);
    free(encoder->step_tiers.low_bytes.items);
    free(encoder->step_tiers.large.items);
    free(encoder->operands.items);
    free(encoder->scratch.items);
    free(encoder->block.items);
    free(encoder);
}

void trace_encoder_hurry(struct trace_encoder *encoder, bool hurried) {
    encoder->hurried = hurried;
}

/* Neighbouring sites have neighbouring slots, so few pages of the array are ever touched. */
static struct recent_op *recent_slot(struct trace_encoder *encoder, uint32_t op) {
    return &encoder->recent[(event_op_site(op) + event_op_kind(op) * 81001u) & ((1u << RECENT_BITS) - 1)];
}

__attribute__((noinline, cold)) static uint32_t find_or_add_op(struct trace_encoder *encoder, uint32_t op) {
    struct recent_op *slot = recent_slot(encoder, op);
    uint32_t entry = map_get(&encoder->displaced, 0, op);
    if (entry == MAP_NONE) {
        struct event_shape shape = event_shape(event_op_kind(op));
        entry = (uint32_t)encoder->table.ops.count;
        entry |= trace_operand_count(shape) * ENTRY_OPERAND | (shape.traits & EVENT_HAS_TIME ? 0 : ENTRY_UNTIMED);
        op_table_add(&encoder->table, op, shape);
    }
    if (slot->op)
        map_put(&encoder->displaced, 0, slot->op, slot->entry);
    *slot = (struct recent_op){op, entry};
    return entry;
}

static inline uint32_t op_entry(struct trace_encoder *encoder, uint32_t op) {
    const struct recent_op *slot = recent_slot(encoder, op);
    return __builtin_expect(slot->op == op, 1) ? slot->entry : find_or_add_op(encoder, op);
}

static void reset(struct trace_encoder *encoder) {
    for (size_t i = 0; i < encoder->table.ops.count; i++)
        recent_slot(encoder, encoder->table.ops.items[i].op)->op = 0;
    map_free(&encoder->displaced);
    op_table_reset(&encoder->table);
    *recent_slot(encoder, EVENT_END) = (struct recent_op){EVENT_END, 0};
    encoder->codes.count = encoder->operands.count = encoder->block.count = 0;
    for (unsigned lane = 0; lane < LANES; lane++)
        encoder->lanes[lane].count = 0;
}

static inline uint8_t first_tier(uint64_t number) {
    if (number < TIER_MEDIUM)
        return (uint8_t)number;
    return number < SMALLEST_LARGE ? (uint8_t)(TIER_MEDIUM + ((number - TIER_MEDIUM) >> 8)) : TIER_LARGE;
}

/* There is room in both columns. */
static inline uint8_t add_to_upper_tiers(struct upper_tiers *tiers, uint64_t number) {
    if (number < SMALLEST_LARGE)
        tiers->low_bytes.items[tiers->low_bytes.count++] = (uint8_t)(number - TIER_MEDIUM);
    else
        tiers->large.count =
            (size_t)(store_varint(tiers->large.items + tiers->large.count, number) - tiers->large.items);
    return first_tier(number);
}

static void reserve_upper_tiers(struct upper_tiers *tiers, size_t count) {
    put_room(&tiers->low_bytes, count);
    put_room(&tiers->large, count * VARINT_MAX);
}

/* Contexts whose steps are of about one size share a lane, and so an entropy table. Returns the number of lanes. */
static unsigned choose_lanes(struct trace_encoder *encoder, const struct trace_events *events) {
    memset(encoder->context_lanes, 0, CONTEXTS);
    if (events->ops.count < LANE_MIN_EVENTS)
        return 1;
    uint32_t sums[CONTEXTS] = {}, counts[CONTEXTS] = {}, history = 0;
    const int64_t *times = events->times.items;
    for (size_t i = (events->ops.count - LANE_SAMPLE) / 2, end = i + LANE_SAMPLE; i < end; i++) {
        history = history_add(history, first_tier(op_entry(encoder, events->ops.items[i]) & ENTRY_INDEX));
        uint64_t step = (uint64_t)times[i] - (uint64_t)times[i - 1];
        sums[history_context(history)] += step < UINT8_MAX ? (uint32_t)step : UINT8_MAX;
        counts[history_context(history)]++;
    }
    /* The least mean step is about the cost of an annotation, with no work between two events. */
    uint32_t least = UINT8_MAX;
    for (unsigned context = 0; context < CONTEXTS; context++)
        if (counts[context] >= LANE_SAMPLE / CONTEXTS && sums[context] < least * counts[context])
            least = sums[context] / counts[context];
    const uint32_t bounds[LANES - 1] = {least * 3 / 2 + 2, least * 4 + 8, TIER_MEDIUM};
    for (unsigned context = 0; context < CONTEXTS; context++) {
        uint8_t lane = 0;
        while (lane < LANES - 1 && sums[context] > bounds[lane] * counts[context])
            lane++;
        encoder->context_lanes[context] = lane;
    }
    return LANES;
}

static inline uint8_t *code_operand(uint8_t *out, uint64_t operand, uint64_t *previous) {
    uint64_t difference = zigzag(operand - *previous);
    *previous = operand;
    if (__builtin_expect(difference >= 0x80, 0))
        return store_varint(out, difference);
    *out = (uint8_t)difference;
    return out + 1;
}

static inline void add_to_summary(struct trace_block *summary, unsigned kind, uint64_t amount) {
    if (kind == EVENT_LOSS)
        summary->lost_events = add_saturating(summary->lost_events, amount);
    else
        summary->stalled_ns = add_saturating(summary->stalled_ns, amount);
}

/* What passes from one event to the next. */
struct coding {
    int64_t now;
    uint32_t history;
    const uint64_t *operands;
    uint8_t *out;
};

static inline void deal_step(struct trace_encoder *encoder, uint32_t history, uint8_t step) {
    *encoder->lane_ends[encoder->context_lanes[history_context(history)]]++ = step;
}

/* Returns the event's code byte. */
static inline uint8_t code_any(struct trace_encoder *encoder, struct coding *coding, uint32_t entry, int64_t time,
                               struct trace_block *summary) {
    uint32_t code = entry & ENTRY_INDEX;
    if (entry & ENTRY_OPERANDS) {
        const struct table_op *op = &encoder->table.ops.items[code];
        uint64_t *previous = encoder->table.previous.items + op->previous;
        if (__builtin_expect(op->op == EVENT_LOSS || op->op == EVENT_STALL, 0))
            add_to_summary(summary, op->op, *coding->operands);
        uint32_t left = entry & ENTRY_OPERANDS;
        do
            coding->out = code_operand(coding->out, *coding->operands++, previous++);
        while (left -= ENTRY_OPERAND);
    }
    if (code >= TIER_MEDIUM)
        code = add_to_upper_tiers(&encoder->code_tiers, code);
    coding->history = history_add(coding->history, code);
    if (!(entry & ENTRY_UNTIMED)) {
        uint64_t step = time > coding->now ? (uint64_t)time - (uint64_t)coding->now : 0;
        coding->now = time > coding->now ? time : coding->now;
        deal_step(encoder, coding->history,
                  step < TIER_MEDIUM ? (uint8_t)step : add_to_upper_tiers(&encoder->step_tiers, step));
    }
    return (uint8_t)code;
}

/* One pass fills all the columns. The inner loop takes the events that have just a small code and a small step. */
__attribute__((noinline)) static void code_events(struct trace_encoder *encoder, const struct trace_events *events,
                                                  struct trace_block *summary) {
    size_t count = events->ops.count;
    uint8_t *codes = put_room(&encoder->codes, count);
    for (unsigned lane = 0; lane < LANES; lane++)
        encoder->lane_ends[lane] = put_room(&encoder->lanes[lane], count);
    reserve_upper_tiers(&encoder->code_tiers, count);
    reserve_upper_tiers(&encoder->step_tiers, count);

    const uint32_t *ops = events->ops.items;
    const int64_t *times = events->times.items;
    struct coding coding = {times[0], 0, events->operands.items,
                            put_room(&encoder->operands, events->operands.count * VARINT_MAX)};
    for (size_t i = 0; i < count; i++) {
        uint32_t entry;
        uint64_t step;
        while ((entry = op_entry(encoder, ops[i])) < TIER_MEDIUM &&
               (step = (uint64_t)times[i] - (uint64_t)coding.now) < TIER_MEDIUM && i + 1 < count) {
            coding.now = times[i];
            coding.history = history_add(coding.history, entry);
            codes[i++] = (uint8_t)entry;
            deal_step(encoder, coding.history, (uint8_t)step);
        }
        codes[i] = code_any(encoder, &coding, entry, times[i], summary);
    }
    summary->first_time = times[0];
    summary->last_time = coding.now;
    encoder->codes.count = count;
    encoder->operands.count = (size_t)(coding.out - encoder->operands.items);
    for (unsigned lane = 0; lane < LANES; lane++)
        encoder->lanes[lane].count = (size_t)(encoder->lane_ends[lane] - encoder->lanes[lane].items);
}

static void put_column(struct trace_encoder *encoder, const byte_array *column, enum column_content content) {
    column_put(&encoder->codec, &encoder->block, column->items, column->count, content);
}

static void put_upper_tiers(struct trace_encoder *encoder, struct upper_tiers *tiers, enum column_content content) {
    put_column(encoder, &tiers->low_bytes, content);
    put_column(encoder, &tiers->large, content);
    tiers->low_bytes.count = tiers->large.count = 0;
}

static void put_stack(struct trace_encoder *encoder, const struct trace_stack *stack, int64_t time) {
    encoder->scratch.count = 0;
    for (size_t i = stack->frames.count; i--;) {
        const struct trace_frame *frame = &stack->frames.items[i];
        int64_t start = frame->start < time ? frame->start : time;
        put_varint(&encoder->scratch, (uint64_t)time - (uint64_t)start);
        put_varint(&encoder->scratch, frame->task);
        put_varint(&encoder->scratch, frame->site);
        time = start;
    }
    put_varint(&encoder->block, stack->frames.count);
    put_column(encoder, &encoder->scratch, COLUMN_REPETITIVE);
}

static void put_table(struct trace_encoder *encoder) {
    encoder->scratch.count = 0;
    int64_t site = 0;
    for (size_t i = 1; i < encoder->table.ops.count; i++) {
        const struct table_op *entry = &encoder->table.ops.items[i];
        ARRAY_PUSH(encoder->scratch, (uint8_t)event_op_kind(entry->op));
        ARRAY_PUSH(encoder->scratch, shape_byte(entry->shape));
        if (entry->shape.traits & EVENT_HAS_SITE) {
            put_signed(&encoder->scratch, event_op_site(entry->op) - site);
            site = event_op_site(entry->op);
        }
    }
    put_column(encoder, &encoder->scratch, COLUMN_REPETITIVE);
}

static void put_events(struct trace_encoder *encoder, const struct trace_events *events, unsigned lanes) {
    put_table(encoder);
    put_column(encoder, &encoder->codes, COLUMN_REPETITIVE);
    put_upper_tiers(encoder, &encoder->code_tiers, COLUMN_REPETITIVE);
    put_varint(&encoder->block, lanes);
    if (lanes > 1)
        column_put(&encoder->codec, &encoder->block, encoder->context_lanes, CONTEXTS, COLUMN_NOISY);
    for (unsigned lane = 0; lane < lanes; lane++)
        put_column(encoder, &encoder->lanes[lane], COLUMN_NOISY);
    put_upper_tiers(encoder, &encoder->step_tiers, COLUMN_NOISY);
    put_column(encoder, &encoder->operands, COLUMN_REPETITIVE);
    column_put(&encoder->codec, &encoder->block, events->text.items, events->text.count,
               encoder->hurried ? COLUMN_HURRIED : COLUMN_REPETITIVE);
}

struct trace_encoded trace_encode(struct trace_encoder *encoder, uint32_t track, const struct trace_stack *stack,
                                  const struct trace_events *events, int64_t empty_time) {
    assert(events->ops.count <= TRACE_BLOCK_EVENTS);
    reset(encoder);
    struct trace_block summary = {
        .track = track, .first_time = empty_time, .last_time = empty_time, .event_count = (uint32_t)events->ops.count};
    unsigned lanes = 0;
    if (summary.event_count) {
        lanes = choose_lanes(encoder, events);
        code_events(encoder, events, &summary);
    }
    size_t start = block_begin(&encoder->block);
    summary_put(&encoder->block, &summary);
    put_stack(encoder, stack, summary.first_time);
    if (summary.event_count)
        put_events(encoder, events, lanes);
    block_end(&encoder->block, start, BLOCK_EVENTS);
    return (struct trace_encoded){encoder->block.items, encoder->block.count};
}
