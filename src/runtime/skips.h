/* Remembers which open zones were skipped, so that their ends and data are too. It covers the zones from the outermost
 * skipped one inwards: while there is none it is empty, and zones take the inline path. */
#ifndef ZONELINE_RUNTIME_SKIPS_H
#define ZONELINE_RUNTIME_SKIPS_H

#include "runtime/process.h"

#define SKIPS_DEEP_SIZE (EVENT_MAX_DEPTH / 8)

/* A set bit stands for a recorded zone, so a level that has no bit is a skipped one. */
struct skips {
    uint64_t depth;
    uint64_t shallow;
    uint64_t *deep; /* the levels from 64 on; mapped when first needed */
};

static inline uint64_t *skips_word(struct skips *skips, uint64_t level) {
    if (level < 64)
        return &skips->shallow;
    return skips->deep && level < EVENT_MAX_DEPTH ? &skips->deep[level / 64] : nullptr;
}

/* Whether the next zone can be remembered as recorded. */
static inline bool skips_have_room(struct skips *skips, bool may_allocate) {
    if (LIKELY(skips_word(skips, skips->depth)))
        return true;
    KEEP_ERRNO;
    if (!skips->deep && may_allocate)
        skips->deep = zl_os_map(SKIPS_DEEP_SIZE);
    return skips_word(skips, skips->depth) != nullptr;
}

static inline void skips_push(struct skips *skips, bool recorded) {
    if (recorded && !skips->depth)
        return;
    uint64_t *word = skips_word(skips, skips->depth), bit = UINT64_C(1) << skips->depth % 64;
    if (word)
        *word = recorded ? *word | bit : *word & ~bit;
    skips->depth++;
}

static inline bool skips_recorded(struct skips *skips, uint64_t level) {
    const uint64_t *word = skips_word(skips, level);
    return word && *word >> level % 64 & 1;
}

static inline bool skips_top_recorded(struct skips *skips) {
    return LIKELY(!skips->depth) || skips_recorded(skips, skips->depth - 1);
}

/* Returns whether the zone was recorded. */
static inline bool skips_pop(struct skips *skips) {
    bool recorded = skips_top_recorded(skips);
    skips->depth -= skips->depth != 0;
    return recorded;
}

/* The same for the zone that has `*inner` others inside it. That becomes the number of those that were recorded. */
static inline bool skips_remove(struct skips *skips, uint32_t *inner) {
    uint64_t depth = skips->depth, level = *inner < depth ? depth - *inner : 0;
    bool recorded = !level || skips_recorded(skips, level - 1);
    skips->depth = level ? level - 1 : 0;
    for (; level < depth; level++) {
        bool inner_recorded = skips_recorded(skips, level);
        *inner -= !inner_recorded;
        skips_push(skips, inner_recorded);
    }
    return recorded;
}

#endif
