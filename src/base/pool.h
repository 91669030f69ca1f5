/* An array whose items are lent out and used again. A handle is an item's index plus one, so 0 can stand for none. */
#ifndef ZONELINE_BASE_POOL_H
#define ZONELINE_BASE_POOL_H

#include <stdint.h>

#include "base/memory.h"

/* All zeros is an empty one. `items` and `count` include those that were given back. */
#define POOL(type)              \
    struct {                    \
        typeof(type) *items;    \
        size_t count, capacity; \
        ARRAY(uint32_t) spare;  \
    }

/* Gives a handle. Its item is zeros if it is new, and otherwise as it was given back. Other items may move. */
#define POOL_TAKE(pool)                                            \
    ((pool).spare.count ? (pool).spare.items[--(pool).spare.count] \
                        : (ARRAY_EXTEND(pool, (pool).count + 1), (uint32_t)(pool).count))

#define POOL_GIVE_BACK(pool, handle) ARRAY_PUSH((pool).spare, (uint32_t)(handle))
#define POOL_FREE(pool) (free((pool).items), free((pool).spare.items))

#endif
