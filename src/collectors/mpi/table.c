#include "collectors/mpi/table.h"

#include <stdlib.h>

static struct entry *take_all(struct table *table) {
    struct entry *all = table->only_bucket;
    for (size_t i = 0; table->buckets && i <= table->mask; i++)
        for (struct entry *entry; (entry = table->buckets[i]); all = entry) {
            table->buckets[i] = entry->next;
            entry->next = all;
        }
    free((void *)table->buckets);
    *table = (struct table){};
    return all;
}

static void grow(struct table *table) {
    size_t size = table->buckets ? 4 * (table->mask + 1) : 16;
    struct entry **buckets = calloc(size, sizeof *buckets);
    if (!buckets)
        return;
    struct entry *all = take_all(table);
    *table = (struct table){.buckets = buckets, .mask = size - 1};
    for (struct entry *entry; (entry = all);) {
        all = entry->next;
        table_put(table, entry, entry->key);
    }
}

void table_put(struct table *table, struct entry *entry, uint64_t key) {
    if (table->count > table->mask)
        grow(table);
    struct entry **link = table_link(table, key);
    *entry = (struct entry){*link ? (*link)->next : nullptr, key};
    table->count += !*link;
    *link = entry;
}

void table_remove(struct table *table, const struct entry *entry) {
    struct entry **link = table_link(table, entry->key);
    if (*link == entry) {
        *link = entry->next;
        table->count--;
    }
}

void table_free(struct table *table) {
    for (struct entry *all = take_all(table), *entry; (entry = all); free(entry))
        all = entry->next;
}
