/* A shared machine adds two kinds of noise, and each has its test; a change need pass only one of them.
 *
 * Now and then one run is hit hard, and only ever for the worse. So Yuen's t-test leaves out each side's slowest fifth.
 *
 * And whole runs go at another pace, as when a neighbour takes the core's other half. That can exceed the change being
 * sought, but other zones show it too. So an analysis of covariance compares the sides at equal pace. It is blind to a
 * change in all zones at once, which the first test sees.
 *
 * A few runs can agree by luck, so both tests blend their deviation with an expected one. */
#include "analysis/noise.h"

#include "base/memory.h"
#include "base/order.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define ENOUGH_FREEDOM (NOISE_MEASURING_RUNS - 2)
#define EXPECTATION_WEIGHT 2 /* in degrees of freedom */
/* With too few runs to measure the noise, this much is assumed, and trusted more. */
#define ASSUMED_DEVIATION 0.05
#define ASSUMPTION_WEIGHT 10
#define TRIMMED_SHARE 5

/* The finite series for whole degrees of freedom. */
double student_tail(double t, size_t freedom) {
    double angle = atan(t / sqrt((double)freedom)), cosine = cos(angle);
    double term = freedom % 2 ? cosine : 1, sum = freedom > 1 ? term : 0;
    for (size_t power = 2 + freedom % 2; power < freedom; power += 2) {
        term *= cosine * cosine * (double)(power - 1) / (double)power;
        sum += term;
    }
    double within = freedom % 2 ? M_2_PI * (angle + sin(angle) * sum) : sin(angle) * sum;
    return fmax((1 - within) / 2, 0);
}

static double mean(const double *values, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return sum / (double)count;
}

static double side_products(const double *a, const double *b, size_t count) {
    double a_mean = mean(a, count), b_mean = mean(b, count), sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (a[i] - a_mean) * (b[i] - b_mean);
    return sum;
}

/* Summed over both sides, each about its own means. */
static double products(const double *a, const double *b, size_t base_runs, size_t new_runs) {
    return side_products(a, b, base_runs) + side_products(a + base_runs, b + base_runs, new_runs);
}

double noise_deviation(const double *figures, size_t base_runs, size_t new_runs) {
    size_t freedom = base_runs + new_runs - 2;
    return freedom ? sqrt(products(figures, figures, base_runs, new_runs) / (double)freedom) : 0;
}

/* `leverage` turns one run's variance into that of the change. */
static double chance_of(const struct noise_sample *sample, double change, double squares, size_t freedom,
                        double leverage) {
    double expected = sample->least_deviation;
    size_t weight = EXPECTATION_WEIGHT;
    if (freedom < ENOUGH_FREEDOM) {
        expected = hypot(fmax(expected, ASSUMED_DEVIATION), sample->run_error);
        weight = ASSUMPTION_WEIGHT;
    }
    double variance = (squares + (double)weight * expected * expected) / (double)(freedom + weight);
    return student_tail(fabs(change) / sqrt(variance * leverage), freedom + weight);
}

/* Sorts them, and gives those that are left out the value of the slowest that is kept. Returns how many are kept. */
static size_t trim(double *figures, size_t count, bool wanted) {
    qsort(figures, count, sizeof *figures, order_doubles);
    size_t kept = count - (wanted ? count / TRIMMED_SHARE : 0);
    for (size_t i = kept; i < count; i++)
        figures[i] = figures[kept - 1];
    return kept;
}

static struct noise_ruling test_trimmed(const struct noise_sample *sample, double threshold) {
    size_t base_runs = sample->base_runs, new_runs = sample->new_runs;
    double *base = memory_resize(nullptr, base_runs + new_runs, sizeof *base), *new = base + base_runs;
    memcpy(base, sample->figures, (base_runs + new_runs) * sizeof *base);
    bool trimmed = base_runs >= TRIMMED_SHARE && new_runs >= TRIMMED_SHARE;
    size_t base_kept = trim(base, base_runs, trimmed), new_kept = trim(new, new_runs, trimmed);
    struct noise_ruling ruling = {mean(new, new_kept) - mean(base, base_kept), 1};
    /* Noise cannot make a run fast, so a real change shows in the fastest runs too. */
    if (fabs(ruling.change) > threshold && (new[0] - base[0]) * copysign(1, ruling.change) > threshold / 2)
        ruling.chance = chance_of(sample, ruling.change, products(base, base, base_runs, new_runs),
                                  base_kept + new_kept - 2, 1 / (double)base_kept + 1 / (double)new_kept);
    free(base);
    return ruling;
}

static struct noise_ruling test_at_equal_pace(const struct noise_sample *sample) {
    size_t base_runs = sample->base_runs, new_runs = sample->new_runs;
    const double *figures = sample->figures, *pace = sample->pace;
    double pace_squares = products(pace, pace, base_runs, new_runs);
    if (pace_squares < 1e-12)
        return (struct noise_ruling){0, 1};
    double slope = fmax(products(pace, figures, base_runs, new_runs) / pace_squares, 0);
    double squares = fmax(products(figures, figures, base_runs, new_runs) - slope * slope * pace_squares, 0);
    double shift = mean(pace + base_runs, new_runs) - mean(pace, base_runs);
    double change = mean(figures + base_runs, new_runs) - mean(figures, base_runs) - slope * shift;
    double leverage = 1 / (double)base_runs + 1 / (double)new_runs + shift * shift / pace_squares;
    return (struct noise_ruling){change, chance_of(sample, change, squares, base_runs + new_runs - 3, leverage)};
}

struct noise_ruling noise_test(const struct noise_sample *sample, double threshold) {
    struct noise_ruling ruling = test_trimmed(sample, threshold);
    /* A zone that stays as it was must not be blamed because all the others got faster. */
    if (!sample->pace || sample->base_runs + sample->new_runs < ENOUGH_FREEDOM + 3 || fabs(ruling.change) <= threshold)
        return ruling;
    struct noise_ruling paced = test_at_equal_pace(sample);
    if (paced.change * copysign(1, ruling.change) > threshold)
        ruling.chance = fmin(ruling.chance, paced.chance);
    return ruling;
}
