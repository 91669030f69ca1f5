/* Numbers byte strings by content, densely from 0. All zeros is an empty table. */
#ifndef ZONELINE_BASE_INTERN_H
#define ZONELINE_BASE_INTERN_H

#include "base/map.h"
#include "base/memory.h"

/* The copy ends in NUL and never moves. */
struct interned {
    char *bytes;
    uint32_t size, scope;
};

struct intern_table {
    struct map by_hash;
    ARRAY(struct interned) strings;
};

/* Equal bytes in different scopes are different strings. */
uint32_t intern(struct intern_table *table, uint32_t scope, const void *bytes, size_t size);
/* Returns MAP_NONE if the string is absent. */
uint32_t intern_find(const struct intern_table *table, uint32_t scope, const void *bytes, size_t size);

void intern_free(struct intern_table *table);

#endif
