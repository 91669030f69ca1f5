/* Turns clock readings into nanoseconds since the recording began.
 *
 * The writer reads both clocks together after it has seen the events that it will convert, and interpolates between
 * such knots. So it never calibrates, every thread gets one monotonic function, and that follows CLOCK_MONOTONIC. */
#ifndef ZONELINE_WRITER_TIMEBASE_H
#define ZONELINE_WRITER_TIMEBASE_H

#include "os/os.h"

#define TIMEBASE_KNOTS 4096u
#define TIMEBASE_SHIFT 56

struct knot {
    uint64_t ticks;
    int64_t time;
};

struct timebase {
    int64_t origin; /* on the monotonic clock */
    int64_t now;    /* as of the latest advance */
    bool counter;
    struct knot first, knots[TIMEBASE_KNOTS];
    uint64_t knot_count;
};

/* The function over `length` ticks from `ticks` on. */
struct time_line {
    uint64_t ticks, length, slope;
    int64_t time;
};

void timebase_start(struct timebase *timebase, bool counter);
void timebase_advance(struct timebase *timebase);

/* Returns a line that holds `ticks`, which are the counter's or else the monotonic clock's. */
struct time_line timebase_line(const struct timebase *timebase, bool counter, uint64_t ticks);

static inline int64_t time_line_after(const struct time_line *line, uint64_t elapsed_ticks) {
    return (int64_t)((uint64_t)line->time + (uint64_t)((__uint128_t)elapsed_ticks * line->slope >> TIMEBASE_SHIFT));
}

static inline int64_t time_line_at(const struct time_line *line, uint64_t ticks) {
    return time_line_after(line, ticks - line->ticks);
}

#endif
