#include "convert/export_lanes.h"

#include <stdlib.h>

/* Linux gives no pid this high. */
#define FIRST_MADE_UP_NUMBER 10000000u

struct free_lane {
    int64_t since;
    uint32_t lane;
    uint32_t skip; /* 0, or once it is taken how far back the search for a free one goes on */
};

/* Free lanes in the order of their times. Taking the one that was freed last keeps long-free ones for long spans. */
struct lane_pool {
    ARRAY(struct free_lane) entries;
    size_t taken;
};

static uint32_t claim_number(struct lanes *lanes, int64_t wanted) {
    if (wanted > 0 && wanted <= INT32_MAX && map_put(&lanes->numbers_taken, 0, (uint64_t)wanted, 0) == MAP_NONE)
        return (uint32_t)wanted;
    while (map_put(&lanes->numbers_taken, 0, lanes->next_number, 0) != MAP_NONE)
        lanes->next_number++;
    return lanes->next_number++;
}

void lanes_init(struct lanes *lanes, const struct trace *trace) {
    *lanes = (struct lanes){.trace = trace,
                            .pids = memory_zeroed(trace->processes.count, sizeof *lanes->pids),
                            .tids = memory_zeroed(trace->tracks.count, sizeof *lanes->tids),
                            .next_number = FIRST_MADE_UP_NUMBER};
    for (size_t i = 0; i < trace->processes.count; i++)
        lanes->pids[i] = claim_number(lanes, trace->processes.items[i].pid);
    bool *has_main = memory_zeroed(trace->processes.count, sizeof *has_main);
    for (size_t i = 0; i < trace->tracks.count; i++) {
        const struct trace_track *track = &trace->tracks.items[i];
        bool is_main = track->tid == trace->processes.items[track->process].pid && !has_main[track->process];
        has_main[track->process] |= is_main;
        lanes->tids[i] = is_main ? lanes->pids[track->process] : claim_number(lanes, track->tid);
    }
    free(has_main);
}

void lanes_free(struct lanes *lanes) {
    for (size_t i = 0; i < lanes->pools.count; i++)
        free(lanes->pools.items[i].entries.items);
    free(lanes->pools.items);
    free(lanes->all.items);
    free(lanes->pids);
    free(lanes->tids);
    map_free(&lanes->numbers_taken);
    map_free(&lanes->pool_numbers);
}

static uint32_t take_from(struct lane_pool *pool, int64_t time) {
    struct free_lane *entries = pool->entries.items;
    size_t after = 0;
    for (size_t high = pool->entries.count; after < high;) {
        size_t middle = (after + high) / 2;
        if (entries[middle].since <= time)
            after = middle + 1;
        else
            high = middle;
    }
    while (after && entries[after - 1].skip) {
        struct free_lane *taken = &entries[after - 1];
        if (after > taken->skip)
            taken->skip += entries[after - 1 - taken->skip].skip;
        after -= taken->skip;
    }
    if (!after)
        return MAP_NONE;
    entries[after - 1].skip = 1;
    pool->taken++;
    return entries[after - 1].lane;
}

uint32_t lanes_take(struct lanes *lanes, struct lane_key key, int64_t time) {
    uint64_t packed = (uint64_t)key.process << 32 | key.subject;
    uint32_t pool = map_number(&lanes->pool_numbers, key.kind, packed, lanes->pools.count);
    if (pool == lanes->pools.count)
        ARRAY_EXTEND(lanes->pools, (size_t)pool + 1);
    uint32_t lane = take_from(&lanes->pools.items[pool], time);
    if (lane != MAP_NONE)
        return lane;
    uint32_t tid = key.kind == LANE_THREAD ? lanes->tids[key.subject] : claim_number(lanes, 0);
    ARRAY_PUSH(lanes->all, (struct lane){key, tid, pool});
    return (uint32_t)lanes->all.count - 1;
}

void lanes_give_back(struct lanes *lanes, uint32_t lane, int64_t time) {
    struct lane_pool *pool = &lanes->pools.items[lanes->all.items[lane].pool];
    if (pool->taken > pool->entries.count / 2) {
        size_t kept = 0;
        for (size_t i = 0; i < pool->entries.count; i++)
            if (!pool->entries.items[i].skip)
                pool->entries.items[kept++] = pool->entries.items[i];
        pool->entries.count = kept;
        pool->taken = 0;
    }
    if (pool->entries.count && time < pool->entries.items[pool->entries.count - 1].since)
        time = pool->entries.items[pool->entries.count - 1].since;
    ARRAY_PUSH(pool->entries, (struct free_lane){.since = time, .lane = lane});
}

void buffer_lane_name(struct buffer *buffer, const struct trace *trace, struct lane_key key) {
    static const char *const titles[] = {"", "deeper in", "overlapping in", "tasks", "ranges", "frames"};
    const char *name =
        key.kind <= LANE_OVERLAPPING ? trace->tracks.items[key.subject].name : trace->names.items[key.subject].name;
    buffer_text(buffer, titles[key.kind]);
    if (key.kind == LANE_DEEPER || key.kind == LANE_OVERLAPPING) {
        buffer_text(buffer, " ");
        if (!*name)
            buffer_signed(buffer, trace->tracks.items[key.subject].tid);
    } else if (key.kind != LANE_THREAD && *name) {
        buffer_text(buffer, ": ");
    }
    buffer_text(buffer, name);
}
