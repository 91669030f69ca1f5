/* The bytes of an index. All but the newest are in a scratch file, so a small trace never touches the disk. */
#ifndef ZONELINE_SERVER_STORE_H
#define ZONELINE_SERVER_STORE_H

#include "base/error.h"
#include "trace/bytes.h"

/* All zeros is an empty one. After a failure it drops what it is given, and what it lost reads as zeros. */
struct store {
    byte_array newest;
    byte_array window; /* what was last read from the file, since the next read is often near */
    uint64_t spilled, window_offset;
    int fd;
    bool opened, failed;
    struct error failure;
};

/* Returns where the bytes are, which is never 0. */
uint64_t store_add(struct store *store, const void *bytes, size_t size);
/* These two take a part of what one call added. */
void store_read(struct store *store, uint64_t offset, void *bytes, size_t size);
void store_patch(struct store *store, uint64_t offset, const void *bytes, size_t size);

/* Bytes that remember their size. */
uint64_t store_add_record(struct store *store, const byte_array *record);
void store_read_record(struct store *store, uint64_t offset, byte_array *record);

void store_free(struct store *store);

#endif
