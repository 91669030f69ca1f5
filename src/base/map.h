/* A hash table from pairs of numbers to numbers, for paths that run once per event. All zeros is an empty one. */
#ifndef ZONELINE_BASE_MAP_H
#define ZONELINE_BASE_MAP_H

#include <stddef.h>
#include <stdint.h>

#define MAP_NONE UINT32_MAX

/* An entry is in use if `stored` is nonzero; it is the value plus one. */
struct map_entry {
    uint64_t key;
    uint32_t scope, stored;
};

struct map {
    struct map_entry *entries;
    size_t count, capacity;
};

static inline size_t map_home(const struct map *map, uint32_t scope, uint64_t key) {
    __uint128_t mixed = (__uint128_t)(key ^ (scope * 0xd6e8feb86659fd93u) ^ 0x2d358dccaa6c78a5u) * 0x9e3779b97f4a7c15u;
    return ((uint64_t)(mixed >> 64) ^ (uint64_t)mixed) & (map->capacity - 1);
}

/* The entry with that key, or the free one where it belongs. The map must have a capacity. */
static inline struct map_entry *map_probe(const struct map *map, uint32_t scope, uint64_t key) {
    for (size_t at = map_home(map, scope, key);; at = (at + 1) & (map->capacity - 1)) {
        struct map_entry *entry = &map->entries[at];
        if (!entry->stored || (entry->key == key && entry->scope == scope))
            return entry;
    }
}

/* Returns MAP_NONE if the key is absent. */
static inline uint32_t map_get(const struct map *map, uint32_t scope, uint64_t key) {
    return map->count ? map_probe(map, scope, key)->stored - 1 : MAP_NONE;
}

/* Both return the value that the key had, or MAP_NONE. */
uint32_t map_put(struct map *map, uint32_t scope, uint64_t key, uint32_t value);
uint32_t map_remove(struct map *map, uint32_t scope, uint64_t key);

/* Returns the key's value, after giving it `next` if it had none: so keys are numbered like the items of an array. */
static inline uint32_t map_number(struct map *map, uint32_t scope, uint64_t key, size_t next) {
    uint32_t number = map_get(map, scope, key);
    if (number == MAP_NONE)
        map_put(map, scope, key, number = (uint32_t)next);
    return number;
}

void map_free(struct map *map);

#endif
