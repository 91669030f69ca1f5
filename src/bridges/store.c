#include "store.h"

#include <string.h>
#include <sys/mman.h>

#define SMALLEST_BITS 5
#define CLASSES 10
#define LARGEST ((size_t)1 << (SMALLEST_BITS + CLASSES - 1))
#define SLAB (4 * LARGEST)

static struct size_class {
    alignas(64) pthread_mutex_t mutex;
    struct entry *spare;
    char *next, *end;
} classes[CLASSES];

static void *map(size_t size) {
    void *block = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return block == MAP_FAILED ? nullptr : block;
}

static unsigned class_of(size_t size) {
    return size <= 1u << SMALLEST_BITS ? 0 : (unsigned)(64 - __builtin_clzl(size - 1) - SMALLEST_BITS);
}

void *zl_bridge_allocate(size_t size) {
    if (size > LARGEST)
        return map(size);
    struct size_class *class = &classes[class_of(size)];
    pthread_mutex_lock(&class->mutex);
    void *block = class->spare;
    if (block) {
        class->spare = class->spare->next;
    } else {
        if (class->next == class->end) {
            class->next = map(SLAB);
            class->end = class->next ? class->next + SLAB : nullptr;
        }
        if ((block = class->next))
            class->next += (size_t)1 << (SMALLEST_BITS + class_of(size));
    }
    pthread_mutex_unlock(&class->mutex);
    return block ? memset(block, 0, size) : nullptr;
}

void zl_bridge_release(void *block, size_t size) {
    if (!block)
        return;
    if (size > LARGEST) {
        munmap(block, size);
        return;
    }
    struct size_class *class = &classes[class_of(size)];
    pthread_mutex_lock(&class->mutex);
    ((struct entry *)block)->next = class->spare;
    class->spare = block;
    pthread_mutex_unlock(&class->mutex);
}

static uint64_t hash_of(const uint64_t key[2]) {
    uint64_t hash = (key[0] ^ key[1] * 0xc2b2ae3d27d4eb4fu) * 0x9e3779b97f4a7c15u;
    return (hash ^ hash >> 32) * 0x9e3779b97f4a7c15u >> 24;
}

static struct entry **bucket_of(struct shard *shard, const uint64_t key[2]) {
    return shard->buckets ? &shard->buckets[hash_of(key) / TABLE_SHARDS & shard->mask] : &shard->first_bucket;
}

struct place zl_bridge_lock_place(struct table *table, uint64_t key, uint64_t second_key) {
    struct place place = {.key = {key, second_key}};
    place.shard = &table->shards[hash_of(place.key) % TABLE_SHARDS];
    pthread_mutex_lock(&place.shard->mutex);
    place.link = bucket_of(place.shard, place.key);
    while (*place.link && ((*place.link)->key[0] != key || (*place.link)->key[1] != second_key))
        place.link = &(*place.link)->next;
    return place;
}

/* Without memory the chains grow longer instead. */
static void grow(struct shard *shard) {
    size_t count = shard->mask + 1;
    struct entry **before = shard->buckets, **buckets = zl_bridge_allocate(4 * count * sizeof *buckets);
    if (!buckets)
        return;
    shard->buckets = buckets;
    shard->mask = 4 * count - 1;
    for (size_t i = 0; i < count; i++)
        for (struct entry *entry = before ? before[i] : shard->first_bucket, *next; entry; entry = next) {
            struct entry **bucket = bucket_of(shard, entry->key);
            next = entry->next;
            entry->next = *bucket;
            *bucket = entry;
        }
    zl_bridge_release((void *)before, count * sizeof *before);
}

void zl_bridge_fill_place(struct place *place, struct entry *entry) {
    *entry = (struct entry){nullptr, {place->key[0], place->key[1]}};
    *place->link = entry;
    if (++place->shard->count > 2 * (place->shard->mask + 1))
        grow(place->shard);
}
