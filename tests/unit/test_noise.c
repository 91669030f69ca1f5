#include "analysis/noise.h"
#include "random.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { RUNS = 5, TRIALS = 2000 };

static void tails_match_the_tables(void **) {
    static const struct {
        double t;
        size_t freedom;
        double tail;
    } known[] = {{6.3138, 1, 0.05}, {4.3027, 2, 0.025},    {5.8409, 3, 0.005}, {5.0413, 8, 0.0005},
                 {2.8214, 9, 0.01}, {1.9623, 1000, 0.025}, {0, 7, 0.5}};
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        assert_true(fabs(student_tail(known[i].t, known[i].freedom) / known[i].tail - 1) < 1e-3);
}

struct world {
    double change, others_change; /* on the new side */
    double slow_share, hit_share; /* of runs that go at a slower pace; that are hit hard */
};

static double uniform(uint64_t *seed) {
    return random_below(seed, 1000000) / 1e6;
}

/* The share of trials in which a slowdown of over 10% is found. */
static double alarm_rate(struct world world) {
    uint64_t seed = 1;
    int alarms = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        double figures[2 * RUNS], pace[2 * RUNS];
        for (int run = 0; run < 2 * RUNS; run++) {
            double machine = uniform(&seed) < world.slow_share ? 0.3 : 0;
            pace[run] = machine + 0.01 * uniform(&seed) + (run < RUNS ? 0 : world.others_change);
            figures[run] = machine + 0.06 * uniform(&seed) + (run < RUNS ? 0 : world.change);
            figures[run] += uniform(&seed) < world.hit_share ? 2 * uniform(&seed) : 0;
        }
        struct noise_ruling ruling = noise_test(&(struct noise_sample){figures, RUNS, RUNS, pace, 0.015, 0}, log(1.1));
        alarms += ruling.change > 0 && ruling.chance < 0.001;
    }
    return (double)alarms / (double)TRIALS;
}

static void noise_alone_rarely_alarms(void **) {
    assert_true(alarm_rate((struct world){.slow_share = 0.3}) < 0.01);
    assert_true(alarm_rate((struct world){.hit_share = 0.2}) < 0.01);
    assert_true(alarm_rate((struct world){.change = log(1.05)}) < 0.01);
}

static void a_slowdown_shows_through_either_noise(void **) {
    assert_true(alarm_rate((struct world){.change = log(1.25), .hit_share = 0.03}) > 0.95);
    assert_true(alarm_rate((struct world){.change = log(1.25), .slow_share = 0.2}) > 0.85);
}

static void other_zones_neither_hide_nor_cause_a_slowdown(void **) {
    assert_true(alarm_rate((struct world){.change = log(1.25), .others_change = log(1.25)}) > 0.99);
    assert_true(alarm_rate((struct world){.others_change = -0.3, .slow_share = 0.03}) < 0.02);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tails_match_the_tables),
        cmocka_unit_test(noise_alone_rarely_alarms),
        cmocka_unit_test(a_slowdown_shows_through_either_noise),
        cmocka_unit_test(other_zones_neither_hide_nor_cause_a_slowdown),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
