/* The knots are made up here, so that a recording can last for days. */
#include "writer/timebase.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

#include "base/memory.h"
#include "random.h"

#define DAY (86400 * SECOND)
#define FIRST_TICK (UINT64_C(1) << 50)

static uint64_t ticks_at(int64_t time, uint64_t hertz) {
    return FIRST_TICK + (uint64_t)((__uint128_t)time * hertz / SECOND);
}

static int64_t convert(const struct timebase *timebase, bool counter, uint64_t ticks) {
    struct time_line line = timebase_line(timebase, counter, ticks);
    assert_true(ticks - line.ticks < line.length);
    return time_line_at(&line, ticks);
}

/* Most knots are a pass apart, and some days. There are more than it keeps. */
static struct timebase *record_knots(uint64_t hertz, uint64_t *seed) {
    struct timebase *timebase = memory_zeroed(1, sizeof *timebase);
    timebase->counter = true;
    timebase->first = (struct knot){FIRST_TICK, 0};
    for (unsigned i = 0; i < 2 * TIMEBASE_KNOTS; i++) {
        timebase->now += i == 0 ? 0 : i % 1000 == 0 ? 3 * DAY : 10 * MICROSECOND + random_below(seed, MILLISECOND);
        timebase->knots[timebase->knot_count++ % TIMEBASE_KNOTS] =
            (struct knot){ticks_at(timebase->now, hertz), timebase->now};
    }
    return timebase;
}

static void times_days_apart_are_exact_and_in_order(void **) {
    static const uint64_t rates[] = {24000000, 1000000000, 2596120000, 5700000000};
    for (uint64_t seed = 0, i = 0; i < sizeof rates / sizeof *rates; i++) {
        struct timebase *timebase = record_knots(rates[i], &seed);
        int64_t tick = (int64_t)(SECOND / rates[i]) + 1;
        for (int round = 0; round < 20000; round++) {
            int64_t near_knot = timebase->knots[random_below(&seed, TIMEBASE_KNOTS)].time - random_below(&seed, 100);
            int64_t time = round % 2 ? near_knot : (int64_t)(random_next(&seed) % (uint64_t)timebase->now);
            uint64_t ticks = ticks_at(time, rates[i]);
            int64_t converted = convert(timebase, true, ticks);
            assert_true(llabs(converted - time) <= 2 * tick);
            assert_true(convert(timebase, true, ticks + 1) >= converted);
        }
        free(timebase);
    }
}

static void readings_from_outside_the_recording_stay_inside_it(void **) {
    struct timebase *timebase = record_knots(3000000000, &(uint64_t){1});
    timebase->origin = 5 * SECOND;
    for (int counter = 0; counter < 2; counter++) {
        assert_int_equal(convert(timebase, counter, 1), 0);
        assert_int_equal(convert(timebase, counter, UINT64_MAX), timebase->now);
    }
    assert_int_equal(convert(timebase, false, 5 * SECOND + 2 * DAY + 1), 2 * DAY + 1);
    free(timebase);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(times_days_apart_are_exact_and_in_order),
        cmocka_unit_test(readings_from_outside_the_recording_stay_inside_it),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
