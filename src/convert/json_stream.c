#include "convert/json_stream.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>
#include <zlib.h>

#include "base/memory.h"
#include "base/text_file.h"

/* YAJL scans an unfinished string again with each piece, so pieces are large. */
#define PIECE_SIZE (1u << 20)
#define MAX_TOKEN_MIB 32u

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define GZIP_MAGIC "\x1f\x8b"

struct feeder {
    struct json_stream *stream;
    yajl_callbacks callbacks; /* the parser points to these */
    yajl_handle parser;
    uint64_t offset; /* of the piece, in the text */
    size_t largest_buffer;
};

static bool begins_with(const char *bytes, size_t size, const char *start) {
    return size >= strlen(start) && memcmp(bytes, start, strlen(start)) == 0;
}

static size_t mark_size(const char *bytes, size_t size) {
    return begins_with(bytes, size, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
}

bool json_stream_recognises(const char *bytes, size_t size) {
    size_t at = mark_size(bytes, size);
    while (at < size && bytes[at] && strchr(" \t\r\n", bytes[at]))
        at++;
    return (at < size && bytes[at] && strchr("[{/", bytes[at])) || begins_with(bytes, size, GZIP_MAGIC) ||
           text_is_utf16(bytes, size);
}

static void *resize_buffer(void *context, void *memory, size_t size) {
    struct feeder *feeder = context;
    if (size > feeder->largest_buffer)
        feeder->largest_buffer = size;
    return memory_resize(memory, size, 1);
}

static void *allocate_buffer(void *context, size_t size) {
    return resize_buffer(context, nullptr, size);
}

static void free_buffer(void *, void *memory) {
    free(memory);
}

static yajl_status parse(const struct feeder *feeder, const char *text, size_t size) {
    return yajl_parse(feeder->parser, (const unsigned char *)text, size);
}

/* YAJL cannot go on after an error. So a new parser is led, with the callbacks muted, to where the last one stood. */
static void restart(struct feeder *feeder, const char *then) {
    const struct json_stream *stream = feeder->stream;
    if (feeder->parser)
        yajl_free(feeder->parser);
    feeder->callbacks = (yajl_callbacks){};
    feeder->parser = yajl_alloc(
        &feeder->callbacks, &(yajl_alloc_funcs){allocate_buffer, resize_buffer, free_buffer, feeder}, stream->context);
    yajl_config(feeder->parser, yajl_dont_validate_strings, 1);
    yajl_config(feeder->parser, yajl_allow_comments, 1);
    for (unsigned i = 0; i < stream->depth; i++) {
        const char *opening = stream->open[i] == '[' ? "[" : "{\"\":";
        parse(feeder, opening, strlen(opening));
    }
    parse(feeder, then, strlen(then));
    feeder->callbacks = *stream->callbacks;
}

/* `stop` is where the parser gave up. Returns where to go on, or null. */
static const char *recover(struct feeder *feeder, const char *start, const char *stop, const char *end) {
    static const char *const words[] = {"NaN", "Infinity", "-Infinity"};
    struct json_stream *stream = feeder->stream;
    if (stop == start || !stream->depth)
        return nullptr;
    const char *fault = stop - 1;
    if (stream->depth == stream->list_depth && *fault && strchr(",]{", *fault)) {
        stream->mended_commas++;
        restart(feeder, "");
        return fault + (*fault == ',');
    }
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        size_t size = strlen(words[i]);
        if (begins_with(fault, (size_t)(end - fault), words[i]) &&
            stream->callbacks->yajl_number(stream->context, fault, size)) {
            restart(feeder, "null");
            return fault + size;
        }
    }
    return nullptr;
}

static bool not_json(const struct feeder *feeder, const char *piece, const char *stop, const char *end) {
    const char *from = stop - piece > 40 ? stop - 40 : piece, *to = end - stop > 10 ? stop + 10 : end;
    char *cause = (char *)yajl_get_error(feeder->parser, 0, nullptr, 0);
    error_set(feeder->stream->error, "not valid JSON at byte %" PRIu64 ", near `%.*s`: %.*s",
              feeder->offset + (uint64_t)(stop - piece), (int)(to - from), from, (int)strcspn(cause, "\n"), cause);
    yajl_free_error(feeder->parser, (unsigned char *)cause);
    return false;
}

static bool feed(struct feeder *feeder, const char *piece, size_t size) {
    struct error *error = feeder->stream->error;
    if (!feeder->offset && text_is_utf16(piece, size))
        return error_set(error, "the text is UTF-16; save it as UTF-8");
    for (const char *at = piece + (feeder->offset ? 0 : mark_size(piece, size)), *end = piece + size; at < end;) {
        yajl_status status = parse(feeder, at, (size_t)(end - at));
        if (status == yajl_status_ok)
            break;
        const char *stop = at + yajl_get_bytes_consumed(feeder->parser);
        if (status == yajl_status_client_canceled)
            return error_prefix(error, "at byte %" PRIu64, feeder->offset + (uint64_t)(stop - piece));
        if (!(at = recover(feeder, at, stop, end)))
            return not_json(feeder, piece, stop, end);
    }
    feeder->offset += size;
    return feeder->largest_buffer <= MAX_TOKEN_MIB << 20 ||
           error_set(error, "at byte %" PRIu64 ": a string is longer than the limit of %u MiB", feeder->offset,
                     MAX_TOKEN_MIB);
}

static bool check_reading(struct json_stream *stream, gzFile file) {
    int status;
    gzerror(file, &status);
    stream->cut = status == Z_BUF_ERROR;
    return status == Z_OK || stream->cut ||
           error_set(stream->error, "%s", status == Z_ERRNO ? strerror(errno) : "the gzip data is damaged");
}

static bool feed_all(struct feeder *feeder, gzFile file, char *piece) {
    struct json_stream *stream = feeder->stream;
    size_t size = 0;
    for (bool more = true; more;) {
        int got = gzread(file, piece + size, (unsigned)(PIECE_SIZE - size));
        if (!check_reading(stream, file))
            return false;
        size += got > 0 ? (size_t)got : 0;
        more = size == PIECE_SIZE;
        /* A piece ends at a comma, so that no word that `recover` looks for is split. */
        const char *comma = more ? memrchr(piece + size / 2, ',', size / 2) : nullptr;
        size_t taken = comma ? (size_t)(comma + 1 - piece) : size;
        stream->checksum = XXH3_64bits_withSeed(piece, taken, stream->checksum);
        if (!feed(feeder, piece, taken) || !stream->carry_on(stream->context, (uint64_t)gzoffset(file)))
            return false;
        memmove(piece, piece + taken, size -= taken);
    }
    return feeder->offset || error_set(stream->error, "the file is empty");
}

bool json_stream_read(struct json_stream *stream, int fd) {
    gzFile file = gzdopen(fcntl(fd, F_DUPFD_CLOEXEC, 0), "rb");
    if (!file)
        return error_set(stream->error, "%s", strerror(errno));
    gzbuffer(file, 64u << 10);
    struct feeder feeder = {.stream = stream};
    restart(&feeder, "");
    char *piece = memory_resize(nullptr, PIECE_SIZE, 1);
    bool ok = feed_all(&feeder, file, piece);
    free(piece);
    yajl_free(feeder.parser);
    gzclose(file);
    return ok;
}
