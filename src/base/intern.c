#include "base/intern.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

/* Leaves in `key` where the string is, or where it belongs. */
static uint32_t find(const struct intern_table *table, uint32_t scope, const void *bytes, size_t size, uint64_t *key) {
    for (*key = XXH3_64bits(bytes, size);; ++*key) {
        uint32_t id = map_get(&table->by_hash, scope, *key);
        if (id == MAP_NONE)
            return id;
        const struct interned *string = &table->strings.items[id];
        if (string->size == size && (!size || memcmp(string->bytes, bytes, size) == 0))
            return id;
    }
}

uint32_t intern_find(const struct intern_table *table, uint32_t scope, const void *bytes, size_t size) {
    uint64_t key;
    return find(table, scope, bytes, size, &key);
}

uint32_t intern(struct intern_table *table, uint32_t scope, const void *bytes, size_t size) {
    uint64_t key;
    uint32_t id = find(table, scope, bytes, size, &key);
    if (id == MAP_NONE) {
        id = (uint32_t)table->strings.count;
        ARRAY_PUSH(table->strings, (struct interned){memory_copy_text(bytes, size), (uint32_t)size, scope});
        map_put(&table->by_hash, scope, key, id);
    }
    return id;
}

void intern_free(struct intern_table *table) {
    for (size_t i = 0; i < table->strings.count; i++)
        free(table->strings.items[i].bytes);
    free(table->strings.items);
    map_free(&table->by_hash);
    *table = (struct intern_table){};
}
