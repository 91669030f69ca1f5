/* Reads checked blocks from one file. */
#ifndef ZONELINE_TRACE_SOURCE_H
#define ZONELINE_TRACE_SOURCE_H

#include "trace/layout.h"

/* Set `fd` and `size` in an all-zeros one, and free `buffer.items`. What it returns is valid until its next use. */
struct source {
    int fd;
    uint64_t size;
    size_t read_ahead;
    uint64_t buffer_offset;
    byte_array buffer;
};

const uint8_t *source_bytes(struct source *source, uint64_t offset, size_t size, struct error *error);

/* The block must be of that type, and whole. */
bool source_block(struct source *source, uint64_t offset, uint32_t type, struct cursor *payload, struct error *error);

/* Fills the error and returns false. */
bool damaged(struct error *error, uint64_t offset, const char *cause);

#endif
