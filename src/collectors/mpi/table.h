/* Finds things by a number. Unlike the tools' maps it never ends the program: without memory it only gets slower. */
#ifndef ZONELINE_COLLECTORS_MPI_TABLE_H
#define ZONELINE_COLLECTORS_MPI_TABLE_H

#include "collectors/registry.h"

/* The first member of whatever is in a table. */
struct entry {
    struct entry *next;
    uint64_t key;
};

/* All zeros is an empty one. */
struct table {
    struct entry **buckets, *only_bucket;
    size_t count, mask;
};

static inline struct entry **table_link(struct table *table, uint64_t key) {
    struct entry **link = table->buckets ? &table->buckets[hash_mix(0, key) & table->mask] : &table->only_bucket;
    while (*link && (*link)->key != key)
        link = &(*link)->next;
    return link;
}

static inline void *table_find(struct table *table, uint64_t key) {
    return *table_link(table, key);
}

/* It displaces any entry with that key: MPI may reuse a handle before the thread that freed it has returned. */
void table_put(struct table *table, struct entry *entry, uint64_t key);
/* Does nothing if the entry is not in it. */
void table_remove(struct table *table, const struct entry *entry);
/* Frees the entries too. */
void table_free(struct table *table);

#endif
