/* The distribution of some durations, in memory that grows with their spread and hardly with their number. Count,
 * extremes and moments are exact. So are the percentiles of a few values; those of many are within 0.8%. */
#ifndef ZONELINE_ANALYSIS_DISTRIBUTION_H
#define ZONELINE_ANALYSIS_DISTRIBUTION_H

#include <stddef.h>
#include <stdint.h>

/* Packed, so that it does not pad every row of a table to 16 bytes. */
struct __attribute__((packed, aligned(8))) moments {
    __uint128_t sum, squares;
    uint64_t squares_high;
};

/* All zeros is an empty one. `min` and `max` are 0 while `count` is. The rest is private: up to two values are just
 * `min` and `max`; later ones are counted in a window of buckets, or else kept loose until there are enough of them to
 * be worth widening it. */
struct distribution {
    uint64_t count;
    int64_t min, max;
    struct moments moments;
    uint8_t *counters; /* `planes` runs of `width` bytes: every bucket's lowest byte, then every next byte */
    int64_t *loose;    /* in order */
    uint16_t first, width;
    uint8_t planes, loose_count;
};

/* Each doubling has 64 buckets, so values under 128 have one each. */
static inline uint32_t distribution_bucket(int64_t value) {
    uint32_t shift = 57 - (uint32_t)__builtin_clzll((uint64_t)value | 64);
    return shift * 64 + (uint32_t)(value >> shift);
}

/* Starts loading what adding the value will touch. */
static inline void distribution_prefetch(const struct distribution *distribution, int64_t value) {
    uint32_t slot = distribution_bucket(value) - distribution->first;
    __builtin_prefetch(slot < distribution->width ? (void *)&distribution->counters[slot] : distribution->loose);
}

static inline void moments_add(struct moments *moments, uint64_t value) {
    __uint128_t square = (__uint128_t)value * value;
    moments->sum += value;
    moments->squares += square;
    moments->squares_high += moments->squares < square;
}

/* A negative value counts as 0. */
void distribution_add_slowly(struct distribution *distribution, int64_t value);

/* The same, inline for the usual value: no new extreme, and its counter has room. */
static inline void distribution_add(struct distribution *distribution, int64_t value) {
    uint32_t slot = distribution_bucket(value) - distribution->first;
    if (__builtin_expect(slot >= distribution->width || value < distribution->min || value > distribution->max ||
                             distribution->counters[slot] == UINT8_MAX,
                         0)) {
        distribution_add_slowly(distribution, value);
        return;
    }
    distribution->count++;
    moments_add(&distribution->moments, (uint64_t)value);
    distribution->counters[slot]++;
}

void distribution_merge(struct distribution *into, const struct distribution *from);
void distribution_free(struct distribution *distribution);

/* NaN where undefined: the mean of no value, and the deviation (over n-1) of fewer than two. */
double distribution_mean(const struct distribution *distribution);
double distribution_deviation(const struct distribution *distribution);

/* By nearest rank, for percents from 0 to 100 in rising order. An empty distribution gives 0. */
void distribution_percentiles(const struct distribution *distribution, const double *percents, int64_t *values,
                              size_t count);
int64_t distribution_percentile(const struct distribution *distribution, double percent);

/* Exactly `count` values lie from `low` to `high`, both included. */
struct histogram_bin {
    int64_t low, high;
    uint64_t count;
};

/* Covers min to max with at most `limit` bins, which widen as the values grow. Returns how many; `limit` is at least 2.
 */
size_t distribution_histogram(const struct distribution *distribution, struct histogram_bin *bins, size_t limit);

#endif
