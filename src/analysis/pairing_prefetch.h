/* With many ranges or tasks open, each of their events waits for memory several times in a row. Their ids stand among
 * the decoded operands, so all that can be fetched early. An operand that is no id only wastes a look-up. */
#ifndef ZONELINE_ANALYSIS_PAIRING_PREFETCH_H
#define ZONELINE_ANALYSIS_PAIRING_PREFETCH_H

#include "analysis/pairing_walk.h"

/* Fewer than this stay in the cache. */
#define PREFETCH_FROM_COUNT 4096u
/* In operands, between two steps of one chain of look-ups. */
#define PREFETCH_DISTANCE ((size_t)12)
/* GCC deletes a call of a function that only prefetches. */
#define PREFETCHER static inline __attribute__((always_inline)) void

static inline bool prefetch_is_worthwhile(const struct walk *walk) {
    return walk->range_slots.count + walk->task_slots.count >= PREFETCH_FROM_COUNT;
}

PREFETCHER prefetch_object(const void *object, size_t size) {
    for (size_t at = 0; at < size; at += 64)
        __builtin_prefetch((const char *)object + at);
    __builtin_prefetch((const char *)object + size - 1);
}

PREFETCHER prefetch_entry(const struct map *map, uint32_t process, uint64_t id) {
    size_t home = map_home(map, process, id);
    __builtin_prefetch(&map->entries[home]);
    __builtin_prefetch(&map->entries[(home + 3) & (map->capacity - 1)]);
}

PREFETCHER prefetch_range(const struct walk *walk, uint32_t process, const uint64_t *operand) {
    prefetch_entry(&walk->range_slots, process, operand[2 * PREFETCH_DISTANCE]);
    uint32_t slot = map_get(&walk->range_slots, process, operand[PREFETCH_DISTANCE]);
    if (slot != MAP_NONE)
        prefetch_object(&walk->ranges.items[slot], sizeof(struct span));
}

PREFETCHER prefetch_task(const struct walk *walk, uint32_t process, const uint64_t *operand) {
    prefetch_entry(&walk->task_slots, process, operand[3 * PREFETCH_DISTANCE]);
    uint32_t slot = map_get(&walk->task_slots, process, operand[2 * PREFETCH_DISTANCE]);
    if (slot != MAP_NONE)
        prefetch_object(walk->tasks.items[slot], sizeof(struct live_task));
    slot = map_get(&walk->task_slots, process, operand[PREFETCH_DISTANCE]);
    const struct zone_stack *stack = slot == MAP_NONE ? nullptr : &walk->tasks.items[slot]->stack;
    if (stack && stack->depth) {
        prefetch_object(&stack->zones[stack->depth - 1], sizeof *stack->zones);
        __builtin_prefetch(stack->buckets);
    }
}

/* Moves `done` up to `operand`. */
PREFETCHER prefetch_ahead(const struct walk *walk, uint32_t process, const struct trace_events *events, size_t *done,
                          size_t operand) {
    for (; *done < operand && *done + 3 * PREFETCH_DISTANCE < events->operands.count; ++*done) {
        if (2 * walk->range_slots.count >= PREFETCH_FROM_COUNT)
            prefetch_range(walk, process, events->operands.items + *done);
        if (2 * walk->task_slots.count >= PREFETCH_FROM_COUNT)
            prefetch_task(walk, process, events->operands.items + *done);
    }
}

#endif
