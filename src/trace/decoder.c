/* Turns an events block back into columns of events, and checks it on the way. */
#include <stdlib.h>

#include "trace/coding.h"
#include "trace/column.h"
#include "trace/encoder.h"
#include "trace/storage.h"

#define SMALL_BLOCK_READ 4096u

enum scratch {
    SCRATCH_ANY,
    SCRATCH_CODES,
    SCRATCH_CODE_TIERS,
    SCRATCH_STEP_TIERS = 4,
    SCRATCH_TEXT = 6,
    SCRATCH_COUNT
};

struct upper_tiers {
    struct cursor low_bytes, large;
};

/* All lanes lie in one array with a byte to spare for each event, so they are checked once, after they are read. */
struct lanes {
    uint8_t of_context[CONTEXTS];
    const uint8_t *next[MAX_LANES], *ends[MAX_LANES];
};

struct trace_decoder {
    const struct trace *trace;
    struct file_access access;
    struct column_codec codec;
    byte_array scratch[SCRATCH_COUNT], steps;
    /* Of the block in hand: */
    const struct trace_block *block;
    int64_t first_time, last_time; /* as it is decoded: shifted already, or still to be mapped */
    bool messages_only;
    struct cursor payload;
    struct op_table table;
    const uint8_t *codes;
    struct upper_tiers code_tiers, step_tiers;
};

struct trace_decoder *trace_decoder_create(const struct trace *trace) {
    struct trace_decoder *decoder = memory_zeroed(1, sizeof *decoder);
    decoder->trace = trace;
    decoder->access = FILE_ACCESS_NONE;
    return decoder;
}

void trace_decoder_destroy(struct trace_decoder *decoder) {
    if (!decoder)
        return;
    file_access_end(&decoder->access);
    column_codec_free(&decoder->codec);
    for (unsigned i = 0; i < SCRATCH_COUNT; i++)
        free(decoder->scratch[i].items);
    free(decoder->steps.items);
    op_table_free(&decoder->table);
    free(decoder);
}

void trace_decoded_free(struct trace_decoded *decoded) {
    free(decoded->stack.items);
    trace_events_free(&decoded->events);
    *decoded = (struct trace_decoded){};
}

static struct cursor get_column(struct trace_decoder *decoder, size_t limit, unsigned scratch) {
    return column_get(&decoder->codec, &decoder->payload, limit, &decoder->scratch[scratch]);
}

static uint32_t trace_site_of(const struct trace_decoder *decoder, uint64_t site) {
    return storage_site(decoder->trace->storage, decoder->block->file, site);
}

static const time_map *map_of(const struct trace_decoder *decoder) {
    return &decoder->trace->files.items[decoder->block->file].alignment.map;
}

static bool matches_index(struct trace_decoder *decoder) {
    const struct trace_block *listed = decoder->block;
    const struct trace_storage *storage = decoder->trace->storage;
    const time_map *map = map_of(decoder);
    struct trace_block own;
    if (cursor_left(&decoder->payload) + BLOCK_HEADER_SIZE != listed->size || !summary_get(&decoder->payload, &own))
        return false;
    decoder->first_time = (map->count > 1 ? &own : listed)->first_time;
    decoder->last_time = (map->count > 1 ? &own : listed)->last_time;
    return map_get(&storage->tracks, listed->file, own.track) == listed->track &&
           time_map_apply(map, own.first_time) == listed->first_time &&
           time_map_apply(map, own.last_time) == listed->last_time && own.event_count == listed->event_count &&
           own.lost_events == listed->lost_events && own.stalled_ns == listed->stalled_ns;
}

static bool decode_stack(struct trace_decoder *decoder, struct trace_decoded *decoded) {
    size_t depth = get_at_most(&decoder->payload, EVENT_MAX_DEPTH);
    struct cursor in = get_column(decoder, depth * 3 * VARINT_MAX, SCRATCH_ANY);
    if (depth * 3 > cursor_left(&in))
        return false;
    ARRAY_RESERVE(decoded->stack, depth);
    decoded->stack.count = depth;
    int64_t time = decoder->first_time;
    while (depth--) {
        time -= (int64_t)get_at_most(&in, (uint64_t)(time + TRACE_TIME_LIMIT));
        uint64_t task = get_varint(&in);
        uint32_t site = trace_site_of(decoder, get_varint(&in));
        if (site == MAP_NONE)
            return false;
        decoded->stack.items[depth] = (struct trace_frame){.start = time, .task = task, .site = site};
    }
    return cursor_used_up(&in);
}

static bool decode_table(struct trace_decoder *decoder) {
    size_t limit = decoder->block->event_count;
    struct cursor in = get_column(decoder, limit * (2 + VARINT_MAX), SCRATCH_ANY);
    op_table_reset(&decoder->table);
    for (uint64_t own_site = 0; cursor_left(&in) && limit; limit--) {
        uint8_t kind = get_byte(&in), stored = get_byte(&in);
        struct event_shape shape = event_shape(kind);
        if (!shape.known)
            shape = (struct event_shape){0, stored & ((1u << SHAPE_TRAIT_BITS) - 1), stored >> SHAPE_TRAIT_BITS};
        uint32_t site = 0;
        if (shape.traits & EVENT_HAS_SITE)
            site = trace_site_of(decoder, own_site += (uint64_t)get_signed(&in));
        if (site == MAP_NONE || stored != shape_byte(shape) || shape.operands > SHAPE_MAX_OPERANDS)
            return false;
        op_table_add(&decoder->table, event_op(kind, site), shape);
    }
    return cursor_used_up(&in);
}

static struct upper_tiers get_upper_tiers(struct trace_decoder *decoder, unsigned scratch) {
    struct upper_tiers tiers;
    tiers.low_bytes = get_column(decoder, decoder->block->event_count, scratch);
    tiers.large = get_column(decoder, decoder->block->event_count * VARINT_MAX, scratch + 1);
    return tiers;
}

static bool tiers_used_up(const struct upper_tiers *tiers) {
    return cursor_used_up(&tiers->low_bytes) && cursor_used_up(&tiers->large);
}

/* Only a number from the last tier is held to the limit. */
static inline uint64_t tiered_number(uint64_t first, struct upper_tiers *tiers, int64_t limit) {
    if (__builtin_expect(first < TIER_MEDIUM, 1))
        return first;
    if (first == TIER_LARGE)
        return get_at_most(&tiers->large, limit > 0 ? (uint64_t)limit : 0);
    return TIER_MEDIUM + ((first - TIER_MEDIUM) << 8 | get_byte(&tiers->low_bytes));
}

static bool get_codes(struct trace_decoder *decoder) {
    struct cursor codes = get_column(decoder, decoder->block->event_count, SCRATCH_CODES);
    decoder->codes = codes.at;
    decoder->code_tiers = get_upper_tiers(decoder, SCRATCH_CODE_TIERS);
    return cursor_left(&codes) == decoder->block->event_count;
}

static bool get_steps(struct trace_decoder *decoder, struct lanes *lanes) {
    size_t count = decoder->block->event_count, lane_count = get_at_most(&decoder->payload, MAX_LANES);
    memset(lanes->of_context, 0, CONTEXTS);
    if (lane_count > 1) {
        struct cursor in = get_column(decoder, CONTEXTS, SCRATCH_ANY);
        for (unsigned context = 0; context < CONTEXTS; context++)
            if ((lanes->of_context[context] = get_byte(&in)) >= lane_count || in.failed)
                return false;
    }
    ARRAY_EXTEND(decoder->steps, 2 * count);
    uint8_t *end = decoder->steps.items;
    for (unsigned lane = 0; lane < MAX_LANES; lane++) {
        lanes->next[lane] = end;
        if (lane < lane_count) {
            struct cursor in = get_column(decoder, count - (size_t)(end - decoder->steps.items), SCRATCH_ANY);
            end = mempcpy(end, in.at, cursor_left(&in));
        }
        lanes->ends[lane] = end;
    }
    decoder->step_tiers = get_upper_tiers(decoder, SCRATCH_STEP_TIERS);
    return !decoder->payload.failed;
}

static inline __attribute__((always_inline)) bool expand(struct trace_decoder *decoder, struct lanes *lanes,
                                                         struct trace_events *events, bool has_untimed) {
    const uint8_t *codes = decoder->codes;
    const struct table_op *table = decoder->table.ops.items;
    size_t count = events->ops.count, table_size = decoder->table.ops.count;
    struct upper_tiers code_tiers = decoder->code_tiers;
    uint32_t *ops = events->ops.items, history = 0;
    int64_t *times = events->times.items, now = decoder->first_time, last = decoder->last_time;
    for (size_t i = 0; i < count; i++) {
        uint8_t code = codes[i];
        uint64_t index = tiered_number(code, &code_tiers, INT64_MAX);
        if (__builtin_expect(index >= table_size, 0))
            return false;
        history = history_add(history, code);
        if (!has_untimed || table[index].shape.traits & EVENT_HAS_TIME) {
            uint8_t step = *lanes->next[lanes->of_context[history_context(history)]]++;
            now += (int64_t)tiered_number(step, &decoder->step_tiers, last - now);
        }
        ops[i] = table[index].op;
        times[i] = now;
    }
    return now == last && tiers_used_up(&code_tiers);
}

static bool decode_ops_and_times(struct trace_decoder *decoder, struct trace_events *events) {
    struct lanes lanes;
    if (!get_codes(decoder) || !get_steps(decoder, &lanes))
        return false;
    size_t count = decoder->block->event_count;
    ARRAY_RESERVE(events->ops, count);
    ARRAY_RESERVE(events->times, count);
    events->ops.count = events->times.count = count;
    bool ok =
        decoder->table.has_untimed ? expand(decoder, &lanes, events, true) : expand(decoder, &lanes, events, false);
    return ok && memcmp(lanes.next, lanes.ends, sizeof lanes.next) == 0 && tiers_used_up(&decoder->step_tiers);
}

/* Also reads the text. Those of unknown kinds are left out. */
static bool decode_operands(struct trace_decoder *decoder, struct trace_events *events) {
    size_t count = events->ops.count;
    struct cursor in = get_column(decoder, count * (SHAPE_MAX_OPERANDS + 1) * VARINT_MAX, SCRATCH_ANY);
    struct cursor text = get_column(decoder, TRACE_BLOCK_TEXT + EVENT_MAX_TEXT, SCRATCH_TEXT);
    const struct op_table table = decoder->table;
    struct upper_tiers code_tiers = decoder->code_tiers;
    uint64_t lost = 0, stalled = 0;
    if (table.previous.count) {
        /* Each operand takes a byte at least, and the loop ends with the event that runs out. */
        ARRAY_RESERVE(events->operands, cursor_left(&in) + SHAPE_MAX_OPERANDS + 1);
        ARRAY_RESERVE(events->text, cursor_left(&text) + 1);
        uint64_t *operands = events->operands.items;
        char *text_end = events->text.items;
        for (const uint8_t *code = decoder->codes, *end = code + count; code < end && !in.failed; code++) {
            struct table_op entry = table.ops.items[tiered_number(*code, &code_tiers, INT64_MAX)];
            unsigned own = trace_operand_count(entry.shape);
            if (!own)
                continue;
            uint64_t *previous = table.previous.items + entry.previous;
            for (unsigned k = 0; k < own; k++)
                operands[k] = previous[k] += unzigzag(get_varint(&in));
            struct cursor bytes = get_bytes(&text, own > entry.shape.operands ? operands[own - 1] : 0);
            if (entry.op == EVENT_LOSS)
                lost = add_saturating(lost, operands[0]);
            if (entry.op == EVENT_STALL)
                stalled = add_saturating(stalled, operands[0]);
            if (entry.shape.known && cursor_left(&bytes))
                text_end = mempcpy(text_end, bytes.at, cursor_left(&bytes));
            operands += entry.shape.known ? own : 0;
        }
        events->operands.count = (size_t)(operands - events->operands.items);
        events->text.count = (size_t)(text_end - events->text.items);
    }
    return cursor_used_up(&in) && cursor_used_up(&text) && lost == decoder->block->lost_events &&
           stalled == decoder->block->stalled_ns;
}

static void drop_unknown_kinds(struct trace_events *events) {
    size_t kept = 0;
    for (size_t i = 0; i < events->ops.count; i++) {
        events->ops.items[kept] = events->ops.items[i];
        events->times.items[kept] = events->times.items[i];
        kept += event_shape(event_op_kind(events->ops.items[i])).known;
    }
    events->ops.count = events->times.count = kept;
}

static bool has_messages(const struct op_table *table) {
    for (size_t i = 0; i < table->ops.count; i++)
        if (table->ops.items[i].op == EVENT_SEND || table->ops.items[i].op == EVENT_RECEIVE)
            return true;
    return false;
}

static void map_times(const time_map *map, struct trace_decoded *decoded) {
    time_map_apply_all(map, decoded->events.times.items, decoded->events.times.count);
    for (size_t i = 0; i < decoded->stack.count; i++) {
        int64_t start = time_map_apply(map, decoded->stack.items[i].start);
        decoded->stack.items[i].start = start < -TRACE_TIME_LIMIT ? -TRACE_TIME_LIMIT : start;
    }
}

/* Returns what is wrong with the block, or null. */
static const char *decode_payload(struct trace_decoder *decoder, struct trace_decoded *decoded) {
    if (!matches_index(decoder))
        return "a block is not what the index says";
    if (!decode_stack(decoder, decoded))
        return "a block's stack is inconsistent";
    if (!decoder->block->event_count)
        return nullptr;
    if (!decode_table(decoder))
        return "a block's table of ops is inconsistent or names an unknown site";
    if (decoder->messages_only && !has_messages(&decoder->table))
        return nullptr;
    if (!decode_ops_and_times(decoder, &decoded->events))
        return "a block's ops or times are inconsistent";
    if (!decode_operands(decoder, &decoded->events))
        return "a block's operands or text are inconsistent";
    if (decoder->table.has_unknown)
        drop_unknown_kinds(&decoded->events);
    return nullptr;
}

static bool decode_block(struct trace_decoder *decoder, struct trace_decoded *decoded, struct error *error) {
    const struct trace_block *block = decoder->block;
    decoder->access.source.read_ahead = block->size > SMALL_BLOCK_READ ? block->size : SMALL_BLOCK_READ;
    if (!file_access_select(&decoder->access, decoder->trace, block->file, error) ||
        !source_block(&decoder->access.source, block->offset, BLOCK_EVENTS, &decoder->payload, error))
        return false;
    const char *fault = decode_payload(decoder, decoded);
    if (!fault && map_of(decoder)->count > 1)
        map_times(map_of(decoder), decoded);
    return !fault || damaged(error, block->offset, fault);
}

bool trace_decode(struct trace_decoder *decoder, size_t block, struct trace_decoded *decoded, struct error *error) {
    decoder->block = &decoder->trace->blocks.items[block];
    trace_events_clear(&decoded->events);
    return decode_block(decoder, decoded, error) ||
           blame_file(&decoder->trace->files.items[decoder->block->file], error);
}

bool trace_decode_for_messages(struct trace_decoder *decoder, size_t block, struct trace_decoded *decoded,
                               struct error *error) {
    decoder->messages_only = true;
    bool ok = trace_decode(decoder, block, decoded, error);
    decoder->messages_only = false;
    return ok;
}
