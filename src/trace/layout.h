/* The frame of a .zlt file, which docs/format.md specifies. */
#ifndef ZONELINE_TRACE_LAYOUT_H
#define ZONELINE_TRACE_LAYOUT_H

#include "trace/bytes.h"
#include "trace/reader.h"

#define FILE_MAGIC "\x89ZLT\r\n\x1a\n"
#define FILE_MAGIC_SIZE 8u
#define FILE_VERSION 1u
#define FILE_HEADER_SIZE 12u

enum block_type { BLOCK_DESCRIPTIONS = 1, BLOCK_EVENTS = 2, BLOCK_INDEX = 3, BLOCK_SEAL = 4, BLOCK_PART = 5 };
enum record_type { RECORD_RUN = 1, RECORD_SITE = 2, RECORD_PROCESS = 3, RECORD_TRACK = 4, RECORD_INFO = 5 };
enum { RUN_WRAPPED = 1, RUN_COMMAND_FAILED = 2 };
enum { PROCESS_JOINED_LATE = 1, PROCESS_INHERITED_OPEN = 2, PROCESS_HAS_HOST = 4 };
enum { PART_TRUNCATED = 1 };

#define BLOCK_HEADER_SIZE 16u
#define BLOCK_MAX_PAYLOAD (1u << 26)
#define SEAL_SIZE (BLOCK_HEADER_SIZE + 16u)

/* A list is the content of a description block or of a piece of the index. Readers keep what it holds, so it may expand
 * only so many times. */
#define LIST_MAX_SIZE (1u << 24)
#define LIST_MAX_EXPANSION 64u
#define RECORD_MAX_STRING (2u << 20)

static inline bool time_in_range(int64_t time) {
    return time >= -TRACE_TIME_LIMIT && time <= TRACE_TIME_LIMIT;
}

static inline int64_t get_time(struct cursor *in) {
    int64_t time = get_signed(in);
    return time_in_range(time) ? time : cursor_fail(in);
}

struct block_header {
    uint32_t type, payload_size, checksum;
};

/* A block is what is put between these two calls. The first returns the `start` that the second takes. */
size_t block_begin(byte_array *out);
void block_end(byte_array *out, size_t start, enum block_type type);

/* Fails if the header's own checksum is wrong. */
bool block_header_read(const uint8_t *bytes, struct block_header *header);
uint32_t block_checksum(const void *bytes, size_t size);

/* A summary opens an events block and is repeated in the index: the track, times, count and sums of a trace_block. */
void summary_put(byte_array *out, const struct trace_block *block);
bool summary_get(struct cursor *in, struct trace_block *block);

#endif
