#include "trace/layout.h"

#include <xxhash.h>

uint32_t block_checksum(const void *bytes, size_t size) {
    return (uint32_t)XXH3_64bits(bytes, size);
}

size_t block_begin(byte_array *out) {
    size_t start = out->count;
    ARRAY_EXTEND(*out, start + BLOCK_HEADER_SIZE);
    return start;
}

void block_end(byte_array *out, size_t start, enum block_type type) {
    uint8_t *header = out->items + start;
    size_t size = out->count - start - BLOCK_HEADER_SIZE;
    store_u32(header, type);
    store_u32(header + 4, (uint32_t)size);
    store_u32(header + 8, block_checksum(header + BLOCK_HEADER_SIZE, size));
    store_u32(header + 12, block_checksum(header, 12));
}

bool block_header_read(const uint8_t *bytes, struct block_header *header) {
    *header = (struct block_header){load_u32(bytes), load_u32(bytes + 4), load_u32(bytes + 8)};
    return load_u32(bytes + 12) == block_checksum(bytes, 12);
}

void summary_put(byte_array *out, const struct trace_block *block) {
    uint8_t fields[6 * VARINT_MAX], *end = store_varint(fields, block->track);
    end = store_varint(end, zigzag((uint64_t)block->first_time));
    end = store_varint(end, (uint64_t)block->last_time - (uint64_t)block->first_time);
    end = store_varint(end, block->event_count);
    end = store_varint(end, block->lost_events);
    end = store_varint(end, block->stalled_ns);
    put_sized(out, fields, (size_t)(end - fields));
}

bool summary_get(struct cursor *in, struct trace_block *block) {
    struct cursor fields = get_sized(in);
    block->track = get_u32(&fields);
    block->first_time = get_time(&fields);
    block->last_time =
        block->first_time + (int64_t)get_at_most(&fields, (uint64_t)(TRACE_TIME_LIMIT - block->first_time));
    block->event_count = (uint32_t)get_at_most(&fields, TRACE_BLOCK_EVENTS);
    block->lost_events = get_varint(&fields);
    block->stalled_ns = get_varint(&fields);
    return !fields.failed;
}
