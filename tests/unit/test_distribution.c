#include "analysis/distribution.h"
#include "base/memory.h"
#include "base/order.h"
#include "random.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum shape { CONSTANT, NARROW, OUTLIERS, ANY_MAGNITUDE, RISING, FALLING, NEAR_LIMIT, SHAPES };

static int64_t draw(enum shape shape, uint64_t *seed, int64_t index) {
    uint64_t bits = random_next(seed);
    switch (shape) {
    case CONSTANT:
        return 1001;
    case NARROW:
        return 1000000000000 + (int64_t)(bits % 3);
    case OUTLIERS:
        return (int64_t)(bits % 100 ? 20 + bits % 7 : bits >> 34);
    case ANY_MAGNITUDE:
        return (int64_t)(bits >> (1 + random_below(seed, 63)));
    case RISING:
        return index * index;
    case FALLING:
        return 1000000000 / (index + 1);
    default:
        return INT64_MAX - (int64_t)(bits % 1000);
    }
}

static int compare(const void *a, const void *b) {
    return ORDER(*(const int64_t *)a, *(const int64_t *)b);
}

static void check_moments(const struct distribution *distribution, const int64_t *sorted, size_t count) {
    long double above_min = 0, squares = 0;
    for (size_t i = 0; i < count; i++)
        above_min += (long double)(sorted[i] - sorted[0]);
    above_min /= (long double)count;
    for (size_t i = 0; i < count; i++)
        squares += powl((long double)(sorted[i] - sorted[0]) - above_min, 2);
    double mean = (double)((long double)sorted[0] + above_min);
    assert_true(fabs(distribution_mean(distribution) - mean) <= mean * 1e-12);
    if (count == 1) {
        assert_true(isnan(distribution_deviation(distribution)));
        return;
    }
    double deviation = (double)sqrtl(squares / (long double)(count - 1));
    assert_true(fabs(distribution_deviation(distribution) - deviation) <= deviation * 1e-12);
}

static void check_histogram(const struct distribution *distribution, const int64_t *sorted, size_t count) {
    struct histogram_bin bins[24];
    size_t bin_count = distribution_histogram(distribution, bins, 24), at = 0;
    assert_in_range(bin_count, 1, 24);
    for (size_t i = 0; i < bin_count; i++) {
        assert_int_equal(bins[i].low, i ? bins[i - 1].high + 1 : sorted[0]);
        size_t first = at;
        while (at < count && sorted[at] <= bins[i].high)
            at++;
        assert_int_equal(bins[i].count, at - first);
    }
    assert_int_equal(at, count);
}

static void check(const struct distribution *distribution, const int64_t *sorted, size_t count) {
    assert_int_equal(distribution->count, count);
    assert_int_equal(distribution->min, sorted[0]);
    assert_int_equal(distribution->max, sorted[count - 1]);
    for (size_t percent = 0; percent <= 100; percent++) {
        int64_t expected = sorted[percent ? (percent * count + 99) / 100 - 1 : 0];
        int64_t found = distribution_percentile(distribution, (double)percent);
        assert_in_range(found, distribution->min, distribution->max);
        assert_true(llabs(found - expected) <= (count <= 10 ? 0 : expected / 128));
    }
    check_moments(distribution, sorted, count);
    check_histogram(distribution, sorted, count);
}

static void agrees_with_sorting(void **) {
    for (uint64_t round = 0; round < 600; round++) {
        uint64_t seed = round;
        size_t count = round < SHAPES ? 70000 : 1 + random_below(&seed, round % 2 ? 40 : 2000);
        size_t splits[] = {random_below(&seed, count + 1), random_below(&seed, count + 1)};
        int64_t *values = memory_zeroed(count, sizeof *values);
        struct distribution whole = {}, merged = {}, parts[3] = {{}};
        for (size_t i = 0; i < count; i++) {
            values[i] = draw((enum shape)(round % SHAPES), &seed, (int64_t)i);
            distribution_add(&whole, values[i]);
            distribution_add(&parts[(i >= splits[0]) + (i >= splits[1])], values[i]);
        }
        for (size_t i = 0; i < 3; i++) {
            distribution_merge(&merged, &parts[i]);
            distribution_free(&parts[i]);
        }
        qsort(values, count, sizeof *values, compare);
        check(&whole, values, count);
        check(&merged, values, count);
        distribution_free(&whole);
        distribution_free(&merged);
        free(values);
    }
}

static void counts_past_32_bits(void **) {
    struct distribution distribution = {};
    for (int64_t value = 1; value <= 100; value++)
        distribution_add(&distribution, value);
    for (int i = 0; i < 40; i++) {
        struct distribution copy = {};
        distribution_merge(&copy, &distribution);
        distribution_merge(&distribution, &copy);
        distribution_free(&copy);
    }
    assert_int_equal(distribution.count, UINT64_C(100) << 40);
    assert_int_equal(distribution_percentile(&distribution, 90), 90);
    assert_true(fabs(distribution_deviation(&distribution) - sqrt(9999.0 / 12)) < 1e-9);
    distribution_free(&distribution);
}

static void memory_follows_the_spread(void **) {
    struct distribution distribution = {};
    assert_true(isnan(distribution_mean(&distribution)));
    distribution_add(&distribution, 1);
    distribution_add(&distribution, INT64_MAX);
    assert_true(!distribution.counters && !distribution.loose);
    for (int i = 0; i < 100000; i++)
        distribution_add(&distribution, 20 + i % 10);
    assert_in_range(distribution.width * distribution.planes, 1, 100);
    distribution_free(&distribution);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(agrees_with_sorting), cmocka_unit_test(counts_past_32_bits),
                                       cmocka_unit_test(memory_follows_the_spread)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
