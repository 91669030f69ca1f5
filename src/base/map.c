#include "base/map.h"

#include <stdlib.h>

#include "base/memory.h"

static void grow(struct map *map) {
    struct map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : 16;
    map->entries = memory_zeroed(map->capacity, sizeof *map->entries);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].stored)
            *map_probe(map, old.entries[i].scope, old.entries[i].key) = old.entries[i];
    free(old.entries);
}

uint32_t map_put(struct map *map, uint32_t scope, uint64_t key, uint32_t value) {
    if (3 * (map->count + 1) > 2 * map->capacity)
        grow(map);
    struct map_entry *entry = map_probe(map, scope, key);
    uint32_t previous = entry->stored - 1;
    map->count += previous == MAP_NONE;
    *entry = (struct map_entry){key, scope, value + 1};
    return previous;
}

uint32_t map_remove(struct map *map, uint32_t scope, uint64_t key) {
    if (!map->count)
        return MAP_NONE;
    struct map_entry *entry = map_probe(map, scope, key);
    uint32_t previous = entry->stored - 1;
    if (previous == MAP_NONE)
        return previous;
    /* Later entries move back into the hole, so that a table with endless churn needs no tombstones. */
    size_t mask = map->capacity - 1, hole = (size_t)(entry - map->entries);
    for (size_t at = (hole + 1) & mask; map->entries[at].stored; at = (at + 1) & mask) {
        size_t home = map_home(map, map->entries[at].scope, map->entries[at].key);
        if (((at - home) & mask) >= ((at - hole) & mask)) {
            map->entries[hole] = map->entries[at];
            hole = at;
        }
    }
    map->entries[hole].stored = 0;
    map->count--;
    return previous;
}

void map_free(struct map *map) {
    free(map->entries);
    *map = (struct map){};
}
