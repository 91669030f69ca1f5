#include "writer/timebase.h"

#include "os/tools/tools.h"

/* A core may be ahead of ours by a little. What is later still has been overwritten, and counts as now. */
#define SKEW_TICKS 100000u
/* Closer knots would give noisy slopes. */
#define KNOT_SPACING (10 * MICROSECOND)

/* The tightest of a few tries, as any one may be interrupted. */
static struct knot read_both(int64_t origin) {
    struct knot best = {};
    uint64_t tightest = UINT64_MAX;
    for (int attempt = 0; attempt < 3; attempt++) {
        uint64_t before = os_counter();
        int64_t time = zl_os_monotonic() - origin;
        uint64_t width = os_counter() - before;
        if (width < tightest) {
            tightest = width;
            best = (struct knot){before + width / 2, time};
        }
    }
    return best;
}

static struct knot knot_at(const struct timebase *timebase, uint64_t index) {
    return timebase->knots[index % TIMEBASE_KNOTS];
}

static void restart(struct timebase *timebase, struct knot knot) {
    timebase->first = timebase->knots[0] = knot;
    timebase->knot_count = 1;
}

void timebase_start(struct timebase *timebase, bool counter) {
    timebase->origin = zl_os_monotonic();
    timebase->now = 0;
    timebase->counter = counter;
    if (counter)
        restart(timebase, read_both(timebase->origin));
}

void timebase_advance(struct timebase *timebase) {
    if (!timebase->counter) {
        timebase->now = zl_os_monotonic() - timebase->origin;
        return;
    }
    struct knot last = knot_at(timebase, timebase->knot_count - 1), next;
    do
        next = read_both(timebase->origin);
    while (next.time - last.time < KNOT_SPACING);
    timebase->now = next.time;
    if (next.ticks > last.ticks)
        timebase->knots[timebase->knot_count++ % TIMEBASE_KNOTS] = next;
    else /* the counter started again, as it can after a suspension */
        restart(timebase, next);
}

static struct time_line flat(uint64_t ticks, int64_t time) {
    return (struct time_line){ticks, 1, 0, time};
}

static struct time_line between(struct knot from, struct knot to) {
    uint64_t length = to.ticks - from.ticks;
    __uint128_t slope = ((__uint128_t)(to.time - from.time) << TIMEBASE_SHIFT) / length;
    return (struct time_line){from.ticks, length, slope > UINT64_MAX ? UINT64_MAX : (uint64_t)slope, from.time};
}

static struct time_line counter_line(const struct timebase *timebase, uint64_t ticks) {
    uint64_t high = timebase->knot_count - 1, low = high < TIMEBASE_KNOTS ? 0 : high - TIMEBASE_KNOTS + 1;
    struct knot newest = knot_at(timebase, high);
    if (ticks < timebase->first.ticks)
        return flat(ticks, timebase->first.time);
    if (ticks >= newest.ticks) {
        if (high == 0 || ticks - newest.ticks >= SKEW_TICKS)
            return flat(ticks, timebase->now);
        return (struct time_line){newest.ticks, SKEW_TICKS, between(timebase->first, newest).slope, newest.time};
    }
    if (ticks < knot_at(timebase, low).ticks)
        return between(timebase->first, knot_at(timebase, low));
    while (high - low > 1) {
        uint64_t middle = low + (high - low) / 2;
        if (ticks < knot_at(timebase, middle).ticks)
            high = middle;
        else
            low = middle;
    }
    return between(knot_at(timebase, low), knot_at(timebase, high));
}

struct time_line timebase_line(const struct timebase *timebase, bool counter, uint64_t ticks) {
    if (counter && timebase->counter)
        return counter_line(timebase, ticks);
    struct time_line line = {(uint64_t)timebase->origin, (uint64_t)timebase->now + SKEW_TICKS,
                             UINT64_C(1) << TIMEBASE_SHIFT, 0};
    if (ticks - line.ticks < line.length)
        return line;
    return flat(ticks, ticks < line.ticks ? 0 : timebase->now);
}
