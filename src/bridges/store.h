/* The bridges' memory and tables. Neither calls malloc, because the program's allocator may be what annotates. */
#ifndef ZONELINE_BRIDGES_STORE_H
#define ZONELINE_BRIDGES_STORE_H

#include <pthread.h>
#include <stddef.h>
#include <stdint.h>

/* Zeros, or null. The size must be given again to release them; releasing null does nothing. */
void *zl_bridge_allocate(size_t size);
void zl_bridge_release(void *block, size_t size);

/* The first member of what a table holds. */
struct entry {
    struct entry *next;
    uint64_t key[2];
};

#define TABLE_SHARDS 64

/* All zeros is an empty table. */
struct table {
    struct shard {
        alignas(64) pthread_mutex_t mutex;
        struct entry **buckets, *first_bucket;
        size_t mask, count;
    } shards[TABLE_SHARDS];
};

/* The place of one key, locked until place_unlock. */
struct place {
    struct shard *shard;
    struct entry **link;
    uint64_t key[2];
};

struct place zl_bridge_lock_place(struct table *table, uint64_t key, uint64_t second_key);
/* For an empty place. It can only be unlocked afterwards. */
void zl_bridge_fill_place(struct place *place, struct entry *entry);

static inline void *place_entry(const struct place *place) {
    return *place->link;
}

static inline void place_clear(struct place *place) {
    *place->link = (*place->link)->next;
    place->shard->count--;
}

static inline void place_unlock(struct place *place) {
    pthread_mutex_unlock(&place->shard->mutex);
}

#endif
