#include "analysis/allocations.h"

#include "analysis/statistics.h"

#include <stdlib.h>

struct live_block {
    uint64_t size;
    uint32_t group; /* MAP_NONE if it is filtered out */
    union {
        uint32_t gaps_before; /* in its process, when it was allocated */
        uint32_t next_spare;
    };
};

/* An allocation at an address that was live. Around a realloc, another thread can be given the address before the old
 * block's ZL_FREE is recorded, so it is no mistake if one free too many follows and another thread had a part in it. */
struct address_overlap {
    int64_t time;
    uint32_t site, track;
    bool freed_elsewhere, settled;
};

void allocations_init(struct allocations *allocations, const struct filter *filter) {
    *allocations = (struct allocations){.spare_block = MAP_NONE};
    misuse_init(&allocations->misuse, filter);
}

static void forget_blocks(struct allocations *allocations) {
    map_free(&allocations->live);
    map_free(&allocations->overlap_numbers);
    free(allocations->blocks.items);
    free(allocations->overlaps.items);
    allocations->blocks = (typeof(allocations->blocks)){};
    allocations->overlaps = (typeof(allocations->overlaps)){};
}

void allocations_free(struct allocations *allocations) {
    forget_blocks(allocations);
    free(allocations->pools.items);
    free(allocations->groups.items);
    map_free(&allocations->pool_numbers);
    map_free(&allocations->group_numbers);
    misuse_free(&allocations->misuse);
}

static void count_blocks(struct block_count *count, struct block_count added) {
    count->blocks += added.blocks;
    count->bytes = add_saturating(count->bytes, added.bytes);
}

void allocation_totals_merge(struct allocation_totals *into, const struct allocation_totals *from) {
    count_blocks(&into->allocated, from->allocated);
    count_blocks(&into->unfreed, from->unfreed);
    into->unsure += from->unsure;
    into->largest = from->largest > into->largest ? from->largest : into->largest;
}

static uint32_t find_pool(struct allocations *allocations, uint32_t site, uint32_t track) {
    const struct trace *trace = allocations->misuse.filter->trace;
    uint32_t process = trace->tracks.items[track].process, name = trace->site_names.items[site];
    uint32_t pool = map_number(&allocations->pool_numbers, process, name, allocations->pools.count);
    if (pool == allocations->pools.count)
        ARRAY_PUSH(allocations->pools, (struct allocation_pool){.site = site, .process = process});
    return pool;
}

static uint32_t find_group(struct allocations *allocations, uint32_t pool, const struct trace_event *event,
                           const struct place *place) {
    const struct filter *filter = allocations->misuse.filter;
    uint32_t zone = place->zone ? place->zone->site : 0;
    if (!filter_time(filter, event->time) || !filter_track(filter, place->track) ||
        !(filter_site(filter, zone) || filter_site(filter, event->site)))
        return MAP_NONE;
    uint64_t key = (uint64_t)filter->trace->site_names.items[zone] << 32 | event->site;
    uint32_t group = map_number(&allocations->group_numbers, pool, key, allocations->groups.count);
    if (group == allocations->groups.count)
        ARRAY_PUSH(allocations->groups, (struct allocation_group){.pool = pool, .site = event->site, .zone = zone});
    return group;
}

static void note_level(struct allocation_pool *pool, int64_t time) {
    uint64_t level = pool->live_bytes > UINT64_MAX ? UINT64_MAX : (uint64_t)pool->live_bytes;
    if (level > pool->peak_bytes) {
        pool->peak_bytes = level;
        pool->peak_time = time;
    }
}

/* What is live as the window opens may be its peak. */
static void enter_window(struct allocation_pool *pool, struct time_window window) {
    if (!pool->entered_window)
        note_level(pool, window.from);
    pool->entered_window = true;
}

static void drop_block(struct allocations *allocations, uint32_t pool, uint32_t block) {
    allocations->pools.items[pool].live_bytes -= allocations->blocks.items[block].size;
    allocations->blocks.items[block].next_spare = allocations->spare_block;
    allocations->spare_block = block;
}

static uint32_t add_block(struct allocations *allocations, struct live_block added) {
    uint32_t block = allocations->spare_block;
    if (block == MAP_NONE) {
        ARRAY_PUSH(allocations->blocks, added);
        return (uint32_t)allocations->blocks.count - 1;
    }
    allocations->spare_block = allocations->blocks.items[block].next_spare;
    allocations->blocks.items[block] = added;
    return block;
}

static void settle_as_mistake(struct allocations *allocations, struct address_overlap *overlap) {
    if (!overlap->settled)
        misuse_report(&allocations->misuse, MISTAKE_LIVE_ADDRESS, overlap->site, overlap->time, overlap->track);
    overlap->settled = true;
}

static void add_overlap(struct allocations *allocations, uint32_t pool, const struct trace_event *event,
                        uint32_t track) {
    struct address_overlap overlap = {.time = event->time, .site = event->site, .track = track};
    uint32_t number = map_number(&allocations->overlap_numbers, pool, event->operands[0], allocations->overlaps.count);
    if (number == allocations->overlaps.count) {
        ARRAY_PUSH(allocations->overlaps, overlap);
    } else {
        settle_as_mistake(allocations, &allocations->overlaps.items[number]);
        allocations->overlaps.items[number] = overlap;
    }
}

static void on_alloc(struct allocations *allocations, uint32_t pool, const struct trace_event *event,
                     const struct place *place) {
    uint64_t size = event->operands[1];
    uint32_t group = find_group(allocations, pool, event, place);
    if (group != MAP_NONE)
        allocation_totals_merge(&allocations->groups.items[group].totals,
                                &(struct allocation_totals){.allocated = {1, size}, .largest = size});
    struct live_block block = {size, group, {misuse_gaps(&allocations->misuse, place->track)->so_far}};
    uint32_t replaced = map_put(&allocations->live, pool, event->operands[0], add_block(allocations, block));
    if (replaced != MAP_NONE) {
        drop_block(allocations, pool, replaced);
        if (!misuse_is_excused(&allocations->misuse, MISTAKE_LIVE_ADDRESS, place->track))
            add_overlap(allocations, pool, event, place->track);
    }
    allocations->pools.items[pool].live_bytes += size;
    if (filter_time(allocations->misuse.filter, event->time))
        note_level(&allocations->pools.items[pool], event->time);
}

static void on_free(struct allocations *allocations, uint32_t pool, const struct trace_event *event, uint32_t track) {
    const struct filter *filter = allocations->misuse.filter;
    uint32_t number = map_get(&allocations->overlap_numbers, pool, event->operands[0]);
    struct address_overlap *overlap = number == MAP_NONE ? nullptr : &allocations->overlaps.items[number];
    if (overlap)
        overlap->freed_elsewhere |= overlap->track != track;
    uint32_t block = map_remove(&allocations->live, pool, event->operands[0]);
    if (block != MAP_NONE) {
        drop_block(allocations, pool, block);
    } else if (overlap && overlap->freed_elsewhere && !overlap->settled) {
        overlap->settled = true;
    } else {
        allocations->pools.items[pool].unknown_frees += filter_time(filter, event->time) && filter_track(filter, track);
        if (!misuse_is_excused(&allocations->misuse, MISTAKE_UNKNOWN_ADDRESS, track))
            misuse_report(&allocations->misuse, MISTAKE_UNKNOWN_ADDRESS, event->site, event->time, track);
    }
}

void allocations_add_event(struct allocations *allocations, const struct trace_event *event,
                           const struct place *place) {
    if (event->kind != EVENT_ALLOC && event->kind != EVENT_FREE) {
        misuse_add_event(&allocations->misuse, event, place->track);
        return;
    }
    uint32_t pool = find_pool(allocations, event->site, place->track);
    if (event->time >= allocations->misuse.filter->window.from)
        enter_window(&allocations->pools.items[pool], allocations->misuse.filter->window);
    if (event->kind == EVENT_ALLOC)
        on_alloc(allocations, pool, event, place);
    else
        on_free(allocations, pool, event, place->track);
}

static void on_event(void *context, const struct trace_event *event, const struct place *place) {
    allocations_add_event(context, event, place);
}

struct visitor allocations_visitor(struct allocations *allocations) {
    return (struct visitor){.context = allocations, .event = on_event};
}

static void count_unfreed(struct allocations *allocations, const struct live_block *block) {
    struct allocation_group *group = &allocations->groups.items[block->group];
    const struct process_gaps *gaps = &allocations->misuse.processes[allocations->pools.items[group->pool].process];
    count_blocks(&group->totals.unfreed, (struct block_count){1, block->size});
    group->totals.unsure += gaps->anywhere || gaps->so_far != block->gaps_before;
}

void allocations_finish(struct allocations *allocations) {
    for (uint32_t spare = allocations->spare_block; spare != MAP_NONE;
         spare = allocations->blocks.items[spare].next_spare)
        allocations->blocks.items[spare].group = MAP_NONE;
    allocations->spare_block = MAP_NONE;
    for (size_t i = 0; i < allocations->blocks.count; i++)
        if (allocations->blocks.items[i].group != MAP_NONE)
            count_unfreed(allocations, &allocations->blocks.items[i]);
    for (size_t i = 0; i < allocations->overlaps.count; i++)
        settle_as_mistake(allocations, &allocations->overlaps.items[i]);
    for (size_t i = 0; i < allocations->groups.count; i++) {
        const struct allocation_group *group = &allocations->groups.items[i];
        allocation_totals_merge(&allocations->pools.items[group->pool].totals, &group->totals);
    }
    for (size_t i = 0; i < allocations->pools.count; i++)
        enter_window(&allocations->pools.items[i], allocations->misuse.filter->window);
    forget_blocks(allocations);
}
