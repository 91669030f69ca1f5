#include "writer/name_cache.h"

#include <stdlib.h>

#define FIRST_CAPACITY 256u
/* Names that never repeat must not take memory twice over, so a cache of this size starts afresh. */
#define LAST_CAPACITY (1u << 18)

static void grow(struct name_cache *cache) {
    struct name_cache old = *cache;
    cache->capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
    cache->entries = memory_zeroed(cache->capacity, sizeof *cache->entries);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].site)
            *name_cache_probe(cache, (struct name_digest){old.entries[i].low, old.entries[i].high}) = old.entries[i];
    free(old.entries);
}

const struct cached_name *name_cache_add(struct name_cache *cache, struct name_digest digest, struct site *site) {
    if (2 * cache->count >= LAST_CAPACITY) {
        memset(cache->entries, 0, cache->capacity * sizeof *cache->entries);
        cache->count = 0;
    } else if (2 * cache->count >= cache->capacity) {
        grow(cache);
    }
    struct cached_name *entry = name_cache_probe(cache, digest);
    *entry = (struct cached_name){digest.low, digest.high, site->id, site};
    cache->count++;
    return entry;
}

void name_cache_clear(struct name_cache *cache) {
    free(cache->entries);
    *cache = (struct name_cache){};
}
