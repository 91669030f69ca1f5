/* The rows of the report on locks: one for each lock and mode, and under it one for each zone that took it. */
#ifndef ZONELINE_ANALYSIS_LOCK_TOTALS_H
#define ZONELINE_ANALYSIS_LOCK_TOTALS_H

#include "analysis/distribution.h"
#include "base/map.h"
#include "trace/reader.h"

/* Locks of one name share rows, in any process. One without a name is known by its process and address. */
struct lock_label {
    uint64_t address;
    uint32_t process;
    uint32_t site; /* names it, or is 0 */
};

/* The sums stop at UINT64_MAX. */
struct lock_sums {
    uint64_t acquisitions;
    uint64_t contended; /* acquisitions during whose wait another had the lock */
    uint64_t wait, hold;
    uint64_t blocking; /* the others' waits during these holds; readers that hold together share theirs equally */
};

struct lock_row {
    struct lock_label label;
    bool shared;
    struct lock_sums sums;
    uint64_t failed;           /* tries and timed waits */
    uint64_t recursive;        /* acquisitions by the holder; they lie inside its one hold */
    struct distribution waits; /* of each acquisition, 0 where it had none, and of each wait that failed */
    struct distribution holds;
};

struct lock_zone_row {
    uint32_t lock; /* its row */
    uint32_t site; /* one with the zone's name; 0 outside any zone */
    struct lock_sums sums;
};

/* Start from {.trace = ...}. */
struct lock_totals {
    const struct trace *trace;
    ARRAY(struct lock_row) locks;
    ARRAY(struct lock_zone_row) zones;
    struct map lock_numbers, zone_numbers;
};

/* Adds the row if it is new. */
uint32_t lock_totals_row(struct lock_totals *totals, struct lock_label label, bool shared);
/* Adds to that row, and to the zone's row under it. */
void lock_totals_add(struct lock_totals *totals, uint32_t row, uint32_t zone, const struct lock_sums *sums);
void lock_totals_free(struct lock_totals *totals);

#endif
