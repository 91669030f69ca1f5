/* One drainer's way from a name that was given at run time to its site, without the store's lock. Names are told apart
 * by 96 bits of their hash, so a look-up touches one place in memory. */
#ifndef ZONELINE_WRITER_NAME_CACHE_H
#define ZONELINE_WRITER_NAME_CACHE_H

#include "writer/site_table.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

struct name_digest {
    uint64_t low;
    uint32_t high;
};

struct cached_name {
    uint64_t low;
    uint32_t high, id;
    struct site *site; /* null in a free entry */
};

/* All zeros is an empty one. */
struct name_cache {
    struct cached_name *entries;
    size_t count, capacity;
};

/* `base` is the site at which the name was given. */
static inline struct name_digest name_digest(uint32_t base, const char *name, size_t size) {
    XXH128_hash_t hash = XXH3_128bits(name, size);
    return (struct name_digest){hash.low64 + base * UINT64_C(0x9e3779b97f4a7c15), (uint32_t)hash.high64};
}

/* The entry with that digest, or the free one where it belongs. */
static inline struct cached_name *name_cache_probe(const struct name_cache *cache, struct name_digest digest) {
    for (size_t at = digest.low;; at++) {
        struct cached_name *entry = &cache->entries[at & (cache->capacity - 1)];
        if ((entry->low == digest.low && entry->high == digest.high) || !entry->site)
            return entry;
    }
}

/* Null if it is absent. */
static inline const struct cached_name *name_cache_find(const struct name_cache *cache, struct name_digest digest) {
    const struct cached_name *entry = cache->count ? name_cache_probe(cache, digest) : nullptr;
    return entry && entry->site ? entry : nullptr;
}

const struct cached_name *name_cache_add(struct name_cache *cache, struct name_digest digest, struct site *site);
void name_cache_clear(struct name_cache *cache);

#endif
