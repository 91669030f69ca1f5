#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "convert/range_points.h"
#include "random.h"

enum { TRACKS = 5, COUNT = 20000, SHUFFLE = 7919 };

/* Point N has the time N. The last track gets none. */
static struct range_points *gather(size_t memory, uint32_t tracks[COUNT]) {
    struct range_points *points = range_points_create(TRACKS, memory);
    uint64_t seed = memory;
    for (uint32_t i = 0; i < COUNT; i++) {
        uint32_t time = i * SHUFFLE % COUNT;
        tracks[time] = random_below(&seed, TRACKS - 1);
        range_points_add(points, tracks[time], (struct range_point){time, i, time + 1});
    }
    range_points_sort(points);
    return points;
}

static void each_track_gets_its_own_in_order(void **) {
    static uint32_t tracks[COUNT];
    for (size_t memory = 1024; memory <= 16u << 20; memory *= 4) {
        struct range_points *points = gather(memory, tracks);
        for (uint32_t time = 0; time < COUNT; time++) {
            const struct range_point *point = range_points_take(points, tracks[time], time);
            assert_true(point && point->time == time && point->site == time + 1);
            for (uint32_t track = 0; track < TRACKS; track++)
                assert_null(range_points_take(points, track, time));
        }
        assert_true(range_points_check(points, &(struct error){}));
        range_points_destroy(points);
    }
}

static void reports_a_failing_file(void **) {
    static uint32_t tracks[COUNT];
    setenv("TMPDIR", "/dev/null", 1);
    /* With the second, only the sorted points need a file. */
    for (size_t memory = 1024; memory <= 1536u << 10; memory *= 1536) {
        struct range_points *points = gather(memory, tracks);
        struct error error;
        assert_null(range_points_take(points, 0, INT64_MAX));
        assert_false(range_points_check(points, &error));
        assert_non_null(strstr(error.message, "temporary file in /dev/null"));
        range_points_destroy(points);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_track_gets_its_own_in_order),
        cmocka_unit_test(reports_a_failing_file),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
