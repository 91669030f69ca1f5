#include "collectors/values.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

struct value value_read(struct number_type type, const void *data) {
    struct value value = {.kind = data ? type.kind : VALUE_NONE};
    if (value.kind == VALUE_NONE)
        return value;
    if (type.kind == VALUE_REAL && type.size == sizeof(float)) {
        float single;
        memcpy(&single, data, sizeof single);
        value.real = single;
        return value;
    }
    /* Both platforms that record are little-endian. */
    memcpy(&value.natural, data, type.size);
    unsigned unused_bits = 64 - 8u * type.size;
    if (type.kind == VALUE_SIGNED)
        value.integer = (int64_t)(value.natural << unused_bits) >> unused_bits;
    return value;
}

double value_as_real(struct value value) {
    return value.kind == VALUE_SIGNED     ? (double)value.integer
           : value.kind == VALUE_UNSIGNED ? (double)value.natural
                                          : value.real;
}

static int at_most(size_t size, int limit) {
    return size < (size_t)limit ? (int)size : limit;
}

static __attribute__((noinline)) void record_message(struct value_target target, zl_str key, struct value value) {
    enum { MAX_PART = 256, MAX_TEXT = 3072 };
    int error = errno;
    char number[32], line[2 * MAX_PART + MAX_TEXT + 16];
    if (value.kind == VALUE_SIGNED)
        snprintf(number, sizeof number, "%" PRId64, value.integer);
    else if (value.kind == VALUE_UNSIGNED)
        snprintf(number, sizeof number, "%" PRIu64, value.natural);
    else if (value.kind == VALUE_REAL)
        snprintf(number, sizeof number, "%.17g", value.real);
    zl_str text = value.kind == VALUE_TEXT ? value.text : text_of(number);
    snprintf(line, sizeof line, "%.*s: %.*s = %.*s%s", at_most(target.subject.size, MAX_PART), target.subject.data,
             at_most(key.size, MAX_PART), key.data, at_most(text.size, MAX_TEXT), text.data,
             text.size > MAX_TEXT ? "\xe2\x80\xa6" : "");
    errno = error;
    zl_message(target.site, ZL_DEBUG, 0, text_of(line));
}

void value_record(struct value_target target, zl_str key, struct value value) {
    if (value.kind == VALUE_NONE)
        return;
    if (target.site)
        record_message(target, key, value);
    else if (value.kind == VALUE_SIGNED)
        zl_arg_int(nullptr, key, value.integer);
    else if (value.kind == VALUE_UNSIGNED)
        zl_arg_uint(nullptr, key, value.natural);
    else if (value.kind == VALUE_REAL)
        zl_arg_double(nullptr, key, value.real);
    else
        zl_arg_text(nullptr, key, value.text);
}

zl_str text_from_wide(struct text_buffer *buffer, const wchar_t *wide) {
    static const unsigned char leads[] = {0, 0xc0, 0xe0, 0xf0};
    size_t size = 0;
    for (; wide && *wide && size + 4 <= sizeof buffer->bytes; wide++) {
        uint32_t point = (uint32_t)*wide;
        if (point > 0x10ffff || (point >= 0xd800 && point < 0xe000))
            point = 0xfffd;
        int more = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
        buffer->bytes[size++] = (char)(leads[more] | point >> 6 * more);
        while (more--)
            buffer->bytes[size++] = (char)(0x80 | (point >> 6 * more & 0x3f));
    }
    return (zl_str){buffer->bytes, size};
}
