/* Shifts things in time, given how much later each may move than another: a system of difference constraints. */
#ifndef ZONELINE_ANALYSIS_SHIFTS_H
#define ZONELINE_ANALYSIS_SHIFTS_H

#include "base/map.h"
#include "base/memory.h"

/* shift[from] - shift[to] <= room */
struct shift_limit {
    uint32_t from, to;
    int64_t room;
};

/* All zeros has no limits. */
struct shift_limits {
    ARRAY(struct shift_limit) list;
    struct map numbers;
};

/* Of two for one pair, the stricter stays. */
void shift_limits_add(struct shift_limits *limits, struct shift_limit limit);
void shift_limits_free(struct shift_limits *limits);

/* Both change the `count` shifts by little, until they meet the limits with `slack` added to each. The first only
 * raises them; the second also lowers. If the limits contradict each other they return false, and leave the shifts
 * useless. */
bool shifts_raise(const struct shift_limits *limits, int64_t slack, int64_t *shifts, size_t count);
bool shifts_settle(const struct shift_limits *limits, int64_t slack, int64_t *shifts, size_t count);

#endif
