/* The file's primitive fields: little-endian integers, varints and strings. */
#ifndef ZONELINE_TRACE_BYTES_H
#define ZONELINE_TRACE_BYTES_H

#include <endian.h>
#include <stdint.h>
#include <string.h>

#include "base/memory.h"
#include "base/saturating.h"

#define VARINT_MAX ((size_t)10)

typedef ARRAY(uint8_t) byte_array;

static inline uint32_t load_u32(const uint8_t *at) {
    uint32_t value;
    memcpy(&value, at, sizeof value);
    return le32toh(value);
}

static inline uint64_t load_u64(const uint8_t *at) {
    return load_u32(at) | (uint64_t)load_u32(at + 4) << 32;
}

static inline void store_u32(uint8_t *at, uint32_t value) {
    value = htole32(value);
    memcpy(at, &value, sizeof value);
}

static inline uint64_t zigzag(uint64_t value) {
    return value << 1 ^ -(value >> 63);
}

static inline uint64_t unzigzag(uint64_t value) {
    return value >> 1 ^ -(value & 1);
}

static inline uint8_t *store_varint(uint8_t *at, uint64_t value) {
    for (; value >= 0x80; value >>= 7)
        *at++ = (uint8_t)(value | 0x80);
    *at++ = (uint8_t)value;
    return at;
}

/* Returns the end of the array, with room for `size` more bytes. */
static inline uint8_t *put_room(byte_array *out, size_t size) {
    ARRAY_RESERVE(*out, out->count + size + 1);
    return out->items + out->count;
}

static inline void put_bytes(byte_array *out, const void *bytes, size_t size) {
    if (size)
        memcpy(put_room(out, size), bytes, size);
    out->count += size;
}

static inline void put_u64(byte_array *out, uint64_t value) {
    value = htole64(value);
    put_bytes(out, &value, sizeof value);
}

static inline void put_varint(byte_array *out, uint64_t value) {
    uint8_t *at = put_room(out, VARINT_MAX);
    out->count += (size_t)(store_varint(at, value) - at);
}

static inline void put_signed(byte_array *out, int64_t value) {
    put_varint(out, zigzag((uint64_t)value));
}

static inline void put_sized(byte_array *out, const void *bytes, size_t size) {
    put_varint(out, size);
    put_bytes(out, bytes, size);
}

/* Reading past the end or out of range gives zeros and sets `failed`, so a caller checks once, afterwards. */
struct cursor {
    const uint8_t *at, *end;
    bool failed;
};

static inline struct cursor cursor_over(const void *bytes, size_t size) {
    const uint8_t *start = size ? bytes : (const void *)"";
    return (struct cursor){start, start + size, false};
}

static inline size_t cursor_left(const struct cursor *in) {
    return (size_t)(in->end - in->at);
}

static inline bool cursor_used_up(const struct cursor *in) {
    return !in->failed && in->at == in->end;
}

static inline uint8_t cursor_fail(struct cursor *in) {
    in->failed = true;
    in->at = in->end;
    return 0;
}

static inline uint8_t get_byte(struct cursor *in) {
    return __builtin_expect(in->at < in->end, 1) ? *in->at++ : cursor_fail(in);
}

static inline uint64_t get_varint(struct cursor *in) {
    uint64_t value = get_byte(in);
    if (value < 0x80)
        return value;
    value &= 0x7f;
    for (unsigned shift = 7; shift < 64; shift += 7) {
        uint8_t byte = get_byte(in);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    return cursor_fail(in);
}

static inline uint64_t get_at_most(struct cursor *in, uint64_t limit) {
    uint64_t value = get_varint(in);
    return value <= limit ? value : cursor_fail(in);
}

static inline uint32_t get_u32(struct cursor *in) {
    return (uint32_t)get_at_most(in, UINT32_MAX);
}

static inline int64_t get_signed(struct cursor *in) {
    return (int64_t)unzigzag(get_varint(in));
}

static inline struct cursor get_bytes(struct cursor *in, uint64_t size) {
    if (size > cursor_left(in))
        size = cursor_fail(in);
    in->at += size;
    return (struct cursor){in->at - size, in->at, in->failed};
}

static inline struct cursor get_sized(struct cursor *in) {
    return get_bytes(in, get_varint(in));
}

#endif
