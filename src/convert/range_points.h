/* The starts and ends of ranges, gathered in any order and given back in each track's, in bounded memory. */
#ifndef ZONELINE_CONVERT_RANGE_POINTS_H
#define ZONELINE_CONVERT_RANGE_POINTS_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

struct range_point {
    int64_t time;
    uint64_t number; /* twice the range's, plus one for its end */
    uint32_t site;
};

struct range_points;

/* `memory` is roughly what it may take, besides a page for each track that has ranges. */
struct range_points *range_points_create(size_t tracks, size_t memory);
void range_points_destroy(struct range_points *points);
void range_points_add(struct range_points *points, uint32_t track, struct range_point point);
/* Between adding and taking. */
void range_points_sort(struct range_points *points);
/* The track's next point if that is no later than `until`, else null. It is valid until the next call. */
const struct range_point *range_points_take(struct range_points *points, uint32_t track, int64_t until);
/* Returns false if a temporary file has failed, and so points are missing. */
bool range_points_check(const struct range_points *points, struct error *error);

#endif
