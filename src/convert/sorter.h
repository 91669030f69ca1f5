/* Sorts any number of records in bounded memory: what does not fit goes to a temporary file, in sorted runs. */
#ifndef ZONELINE_CONVERT_SORTER_H
#define ZONELINE_CONVERT_SORTER_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

/* Compared field by field. Records with equal keys come in no particular order. */
struct sort_key {
    uint64_t group;
    int64_t time;
    uint64_t order, tie;
};

struct sorter;

struct sorter *sorter_create(size_t memory);
void sorter_destroy(struct sorter *sorter);

/* Returns a record of `size` bytes for the caller to fill. It begins with a copy of the key. */
void *sorter_add(struct sorter *sorter, const struct sort_key *key, size_t size);
/* The next record, which is valid until the next call; null at the end or after a failure. Nothing can be added once
 * this has been called. */
const void *sorter_next(struct sorter *sorter);
/* Returns false if the temporary file has failed, and so records are missing. */
bool sorter_check(const struct sorter *sorter, struct error *error);

#endif
