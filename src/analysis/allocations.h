/* Follows every allocation to its free. Walk a trace with `allocations_visitor`, or call `allocations_add_event` from a
 * visitor of your own; then call `allocations_finish`. Memory grows with the blocks that are live at once.
 *
 * Walk the whole trace even if the filter has a window: then the peak includes blocks from before the window, and a
 * block that is freed after it is no leak. */
#ifndef ZONELINE_ANALYSIS_ALLOCATIONS_H
#define ZONELINE_ANALYSIS_ALLOCATIONS_H

#include "analysis/misuse.h"
#include "base/map.h"

/* The bytes stop at UINT64_MAX. */
struct block_count {
    uint64_t blocks, bytes;
};

struct allocation_totals {
    struct block_count allocated;
    struct block_count unfreed; /* when the process or the recording ended */
    uint64_t unsure;            /* those unfreed blocks whose free could lie in a pause or among lost events */
    uint64_t largest;
};

/* One pool of one process. The filter's names and threads narrow its totals, but not its peak. */
struct allocation_pool {
    uint32_t site; /* one of those that name it; the default pool's name is empty */
    uint32_t process;
    struct allocation_totals totals;
    uint64_t peak_bytes;
    int64_t peak_time;      /* when that was first reached */
    uint64_t unknown_frees; /* mistakes or not */
    __uint128_t live_bytes;
    bool entered_window;
};

/* What one line of source allocated from one pool, directly inside zones of one name. */
struct allocation_group {
    uint32_t pool;
    uint32_t site; /* of the ZL_ALLOC */
    uint32_t zone; /* a site with the zone's name; 0 outside any zone */
    struct allocation_totals totals;
};

/* The rest is private. The filter's name may be a zone's or a pool's. */
struct allocations {
    ARRAY(struct allocation_pool) pools;
    ARRAY(struct allocation_group) groups;
    struct misuse misuse; /* set its `sink` to hear of mistakes */
    struct map pool_numbers, group_numbers, live, overlap_numbers;
    ARRAY(struct live_block) blocks;
    uint32_t spare_block;
    ARRAY(struct address_overlap) overlaps;
};

/* The filter must outlive the allocations. */
void allocations_init(struct allocations *allocations, const struct filter *filter);
void allocations_free(struct allocations *allocations);

struct visitor allocations_visitor(struct allocations *allocations);
/* Takes any event. */
void allocations_add_event(struct allocations *allocations, const struct trace_event *event, const struct place *place);
/* Fills in what was never freed, and the totals of the pools. */
void allocations_finish(struct allocations *allocations);

void allocation_totals_merge(struct allocation_totals *into, const struct allocation_totals *from);

#endif
