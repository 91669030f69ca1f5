/* Turns an events block back into columns of events, and checks it on the way. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "trace/coding.h"
#include "trace/column.h"
#include "trace/encoder.h"
#include "trace/storage.h"

#define SMALL_BLOCK_READ 4096u

enum scratch { SCRATCH_ANY, SCRATCH_CODES, SCRATCH_ESCAPES, SCRATCH_LOW, SCRATCH_LONG, SCRATCH_LANES };

struct trace_decoder {
    const struct trace *trace;
    struct source source;
    uint32_t file; /* that the source reads */
    int own_fd;
    struct column_codec codec;
    byte_array scratch[SCRATCH_LANES + MAX_LANES];
    /* Of the block in hand: */
    const struct trace_block *block;
    struct cursor payload, codes, escapes;
    ARRAY(struct table_op) table;
    ARRAY(uint32_t) table_ops; /* compact, for the loop over every event */
    uint8_t kind_shapes[256];  /* as bytes; they include kinds that this version does not know */
    bool has_untimed, has_operands, has_unknown;
};

struct trace_decoder *trace_decoder_create(const struct trace *trace) {
    struct trace_decoder *decoder = memory_zeroed(1, sizeof *decoder);
    decoder->trace = trace;
    decoder->file = UINT32_MAX;
    decoder->own_fd = -1;
    return decoder;
}

void trace_decoder_destroy(struct trace_decoder *decoder) {
    if (!decoder)
        return;
    if (decoder->own_fd >= 0)
        close(decoder->own_fd);
    column_codec_free(&decoder->codec);
    for (unsigned i = 0; i < SCRATCH_LANES + MAX_LANES; i++)
        free(decoder->scratch[i].items);
    free(decoder->source.buffer.items);
    free(decoder->table.items);
    free(decoder->table_ops.items);
    free(decoder);
}

void trace_decoded_free(struct trace_decoded *decoded) {
    free(decoded->stack.items);
    trace_events_free(&decoded->events);
    *decoded = (struct trace_decoded){0};
}

static bool select_file(struct trace_decoder *decoder, uint32_t file, struct error *error) {
    if (decoder->file == file)
        return true;
    const struct stored_file *stored = &decoder->trace->storage->files.items[file];
    decoder->file = UINT32_MAX;
    if (stored->fd < 0) {
        struct stat status;
        if (decoder->own_fd >= 0)
            close(decoder->own_fd);
        decoder->own_fd = open(decoder->trace->files.items[file].path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        if (decoder->own_fd < 0 || fstat(decoder->own_fd, &status) != 0)
            return error_set(error, "%s", strerror(errno));
        if (status.st_dev != stored->device || status.st_ino != stored->inode)
            return error_set(error, "the file has been replaced since it was opened");
    }
    decoder->file = file;
    decoder->source.fd = stored->fd < 0 ? decoder->own_fd : stored->fd;
    decoder->source.size = decoder->trace->files.items[file].size;
    decoder->source.buffer.count = 0;
    return true;
}

static struct cursor get_column(struct trace_decoder *decoder, size_t limit, unsigned scratch) {
    return column_get(&decoder->codec, &decoder->payload, limit, &decoder->scratch[scratch]);
}

static uint32_t trace_site_of(const struct trace_decoder *decoder, uint64_t site) {
    return site ? map_get(&decoder->trace->storage->sites, decoder->file, site) : 0;
}

static bool matches_index(struct trace_decoder *decoder) {
    const struct trace_block *listed = decoder->block;
    const struct trace_storage *storage = decoder->trace->storage;
    int64_t shift = storage->files.items[listed->file].shift;
    struct trace_block own;
    return cursor_left(&decoder->payload) + BLOCK_HEADER_SIZE == listed->size && summary_get(&decoder->payload, &own) &&
           map_get(&storage->tracks, listed->file, own.track) == listed->track &&
           own.first_time == listed->first_time - shift && own.last_time == listed->last_time - shift &&
           own.event_count == listed->event_count && own.lost_events == listed->lost_events &&
           own.stalled_ns == listed->stalled_ns;
}

static bool decode_stack(struct trace_decoder *decoder, struct trace_decoded *decoded) {
    size_t depth = get_at_most(&decoder->payload, EVENT_MAX_DEPTH);
    struct cursor in = get_column(decoder, depth * 3 * VARINT_MAX, SCRATCH_ANY);
    if (depth * 3 > cursor_left(&in))
        return false;
    ARRAY_RESERVE(decoded->stack, depth);
    decoded->stack.count = depth;
    int64_t time = decoder->block->first_time;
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

static void add_op(struct trace_decoder *decoder, uint32_t op, struct event_shape shape) {
    ARRAY_PUSH(decoder->table, (struct table_op){.op = op, .shape = shape});
    ARRAY_PUSH(decoder->table_ops, op);
    decoder->kind_shapes[event_op_kind(op)] = shape_byte(shape);
    decoder->has_untimed |= !(shape.traits & EVENT_HAS_TIME);
    decoder->has_operands |= trace_operand_count(shape) > 0;
    decoder->has_unknown |= !shape.known;
}

static bool decode_table(struct trace_decoder *decoder) {
    size_t limit = decoder->block->event_count;
    struct cursor in = get_column(decoder, limit * (2 + VARINT_MAX), SCRATCH_ANY);
    decoder->table.count = decoder->table_ops.count = 0;
    decoder->has_untimed = decoder->has_operands = decoder->has_unknown = false;
    add_op(decoder, EVENT_END, event_shape(EVENT_END));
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
        add_op(decoder, event_op(kind, site), shape);
    }
    return cursor_used_up(&in);
}

static inline uint64_t table_index(uint8_t code, struct cursor *escapes) {
    return __builtin_expect(code == CODE_ESCAPE, 0) ? (uint64_t)CODE_ESCAPE + get_u32(escapes) : code;
}

static bool decode_ops(struct trace_decoder *decoder, struct trace_events *events) {
    size_t count = decoder->block->event_count, known = decoder->table_ops.count;
    decoder->codes = get_column(decoder, count, SCRATCH_CODES);
    decoder->escapes = get_column(decoder, count * VARINT_MAX, SCRATCH_ESCAPES);
    if (cursor_left(&decoder->codes) != count)
        return false;
    ARRAY_RESERVE(events->ops, count);
    events->ops.count = count;
    struct cursor escapes = decoder->escapes;
    const uint8_t *codes = decoder->codes.at;
    const uint32_t *table = decoder->table_ops.items;
    uint32_t *ops = events->ops.items;
    for (size_t i = 0; i < count; i++) {
        uint64_t index = table_index(codes[i], &escapes);
        if (index >= known)
            return false;
        ops[i] = table[index];
    }
    return cursor_used_up(&escapes);
}

static bool decode_times(struct trace_decoder *decoder, struct trace_events *events) {
    size_t count = events->ops.count, lane_count = get_at_most(&decoder->payload, MAX_LANES);
    uint8_t context_lanes[CONTEXTS] = {0};
    struct cursor lanes[MAX_LANES];
    if (lane_count > 1) {
        struct cursor in = get_column(decoder, CONTEXTS, SCRATCH_ANY);
        for (unsigned context = 0; context < CONTEXTS; context++)
            context_lanes[context] = (uint8_t)get_at_most(&in, MAX_LANES - 1);
        if (in.failed)
            return false;
    }
    for (unsigned lane = 0; lane < MAX_LANES; lane++)
        lanes[lane] = lane < lane_count ? get_column(decoder, count, SCRATCH_LANES + lane) : cursor_over(NULL, 0);
    struct cursor low_bytes = get_column(decoder, count, SCRATCH_LOW);
    struct cursor long_steps = get_column(decoder, count * VARINT_MAX, SCRATCH_LONG);
    ARRAY_RESERVE(events->times, count);
    events->times.count = count;
    const uint8_t *codes = decoder->codes.at;
    const uint32_t *ops = events->ops.items;
    int64_t *times = events->times.items, now = decoder->block->first_time, last = decoder->block->last_time;
    bool has_untimed = decoder->has_untimed;
    uint32_t history = 0;
    for (size_t i = 0; i < count; i++) {
        history = history_add(history, codes[i]);
        if (!has_untimed || decoder->kind_shapes[event_op_kind(ops[i])] & EVENT_HAS_TIME) {
            uint64_t step = get_byte(&lanes[context_lanes[history_context(history)]]);
            if (__builtin_expect(step >= STEP_MEDIUM, 0))
                step = step == STEP_LONG ? get_at_most(&long_steps, now < last ? (uint64_t)(last - now) : 0)
                                         : STEP_MEDIUM + ((step - STEP_MEDIUM) << 8 | get_byte(&low_bytes));
            now += (int64_t)step;
        }
        times[i] = now;
    }
    for (unsigned lane = 0; lane < MAX_LANES; lane++)
        if (!cursor_used_up(&lanes[lane]))
            return false;
    return now == last && cursor_used_up(&low_bytes) && cursor_used_up(&long_steps);
}

/* Also reads the text, and leaves out the events of unknown kinds. */
static bool decode_operands(struct trace_decoder *decoder, struct trace_events *events) {
    size_t count = events->ops.count, kept = 0;
    struct cursor in = get_column(decoder, count * (SHAPE_MAX_OPERANDS + 1) * VARINT_MAX, SCRATCH_ANY);
    struct cursor text = get_column(decoder, TRACE_BLOCK_TEXT + EVENT_MAX_TEXT, SCRATCH_LOW);
    ARRAY_RESERVE(events->text, cursor_left(&text));
    uint64_t lost = 0, stalled = 0;
    for (size_t i = 0; i < count && (decoder->has_operands || decoder->has_unknown); i++) {
        struct table_op *entry = &decoder->table.items[table_index(decoder->codes.at[i], &decoder->escapes)];
        struct event_shape shape = entry->shape;
        unsigned operands = trace_operand_count(shape);
        for (unsigned k = 0; k < operands; k++) {
            entry->previous[k] += unzigzag(get_varint(&in));
            if (shape.known)
                ARRAY_PUSH(events->operands, entry->previous[k]);
        }
        if (shape.traits & EVENT_HAS_TEXT) {
            struct cursor own = get_bytes(&text, entry->previous[shape.operands]);
            if (shape.known && cursor_left(&own)) {
                memcpy(events->text.items + events->text.count, own.at, cursor_left(&own));
                events->text.count += cursor_left(&own);
            }
        }
        if (entry->op == EVENT_LOSS)
            lost = add_saturating(lost, entry->previous[0]);
        if (entry->op == EVENT_STALL)
            stalled = add_saturating(stalled, entry->previous[0]);
        if (decoder->has_unknown && shape.known) {
            events->ops.items[kept] = events->ops.items[i];
            events->times.items[kept++] = events->times.items[i];
        }
    }
    if (decoder->has_unknown)
        events->ops.count = events->times.count = kept;
    return cursor_used_up(&in) && cursor_used_up(&text) && lost == decoder->block->lost_events &&
           stalled == decoder->block->stalled_ns;
}

/* Returns what is wrong with the block, or null. */
static const char *decode_payload(struct trace_decoder *decoder, struct trace_decoded *decoded) {
    if (!matches_index(decoder))
        return "a block is not what the index says";
    if (!decode_stack(decoder, decoded))
        return "a block's stack is inconsistent";
    if (!decoder->block->event_count)
        return NULL;
    if (!decode_table(decoder))
        return "a block's table of ops is inconsistent or names an unknown site";
    if (!decode_ops(decoder, &decoded->events))
        return "a block's ops are inconsistent";
    if (!decode_times(decoder, &decoded->events))
        return "a block's times are inconsistent";
    return decode_operands(decoder, &decoded->events) ? NULL : "a block's operands or text are inconsistent";
}

static bool decode_block(struct trace_decoder *decoder, struct trace_decoded *decoded, struct error *error) {
    const struct trace_block *block = decoder->block;
    decoder->source.read_ahead = block->size > SMALL_BLOCK_READ ? block->size : SMALL_BLOCK_READ;
    if (!select_file(decoder, block->file, error) ||
        !source_block(&decoder->source, block->offset, BLOCK_EVENTS, &decoder->payload, error))
        return false;
    const char *fault = decode_payload(decoder, decoded);
    return !fault || damaged(error, block->offset, fault);
}

bool trace_decode(struct trace_decoder *decoder, size_t block, struct trace_decoded *decoded, struct error *error) {
    decoder->block = &decoder->trace->blocks.items[block];
    trace_events_clear(&decoded->events);
    return decode_block(decoder, decoded, error) ||
           error_prefix(error, "%s", decoder->trace->files.items[decoder->block->file].path);
}
