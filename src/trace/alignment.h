/* Where a file's times lie on the clock of the whole run, and how well that is known. */
#ifndef ZONELINE_TRACE_ALIGNMENT_H
#define ZONELINE_TRACE_ALIGNMENT_H

#include "trace/model.h"

/* Between two knots time runs evenly. Before the first and after the last it is only shifted. */
struct time_knot {
    int64_t own, aligned;
};

/* At least one knot, in rising order. */
typedef ARRAY(struct time_knot) time_map;

/* Whether `next` may follow: it is later, and the rate between them is within a half of the clock's own. */
bool time_knot_follows(struct time_knot previous, struct time_knot next);

/* Never decreases, and stops at one past TRACE_TIME_LIMIT. */
int64_t time_map_apply(const time_map *map, int64_t own);
/* The same for times in rising order, whose results are known to be in range. */
void time_map_apply_all(const time_map *map, int64_t *times, size_t count);

enum alignment_method {
    ALIGNED_BY_WALL_CLOCK,
    ALIGNED_ONE_WAY, /* the same, but moved as far as messages that go only one way demand */
    ALIGNED_REFERENCE,
    ALIGNED_SAME_CLOCK, /* as its reference */
    ALIGNED_BY_MESSAGES,
    ALIGNMENT_METHODS
};

#define ALIGNMENT_UNKNOWN INT64_C(-1)

struct trace_alignment {
    time_map map;
    enum alignment_method method;
    uint32_t reference; /* the file that the next three are measured against; itself for the first three methods */
    /* The largest possible error from its clock's first message to its last, and over all of its time. */
    int64_t uncertainty, edge_uncertainty;
    int64_t round_trip; /* the shortest to the reference and back, by way of other clocks if need be */
    uint64_t messages;  /* that it sent to other files or received from them, and that could be paired */
    uint64_t early;     /* of those received, how many still come before their send */
};

#endif
