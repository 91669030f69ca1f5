#include "analysis/distribution.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define BUCKETS 3712U /* the bucket of INT64_MAX is the last */
#define IMPLICIT 2    /* this many values need no storage */
#define FEW_LOOSE 3   /* room is made for this many, and then for all */
#define MAX_LOOSE 11
#define MARGIN 8U /* buckets that a window takes on each side beyond those it needs */

static uint64_t bucket_low(uint32_t bucket) {
    uint32_t shift = bucket < 128 ? 0 : bucket / 64 - 1;
    return (uint64_t)(bucket - shift * 64) << shift;
}

static uint64_t counter(const struct distribution *distribution, uint32_t slot) {
    uint64_t count = 0;
    for (unsigned plane = distribution->planes; plane--;)
        count = count << 8 | distribution->counters[plane * distribution->width + slot];
    return count;
}

static void add_to_counter(struct distribution *distribution, uint32_t slot, uint64_t amount) {
    size_t width = distribution->width;
    for (unsigned plane = 0; amount; plane++, amount >>= 8) {
        if (plane == distribution->planes) {
            distribution->counters = memory_resize(distribution->counters, ++distribution->planes, width);
            memset(distribution->counters + plane * width, 0, width);
        }
        amount += distribution->counters[plane * width + slot];
        distribution->counters[plane * width + slot] = (uint8_t)amount;
    }
}

/* Makes the window cover buckets `first` up to `end` too, and counts the loose values that it then holds. */
static void widen(struct distribution *distribution, uint32_t first, uint32_t end) {
    size_t old_first = distribution->first, old_width = distribution->width;
    if (old_width) {
        first = first < old_first ? first : (uint32_t)old_first;
        end = end > old_first + old_width ? end : (uint32_t)(old_first + old_width);
    }
    uint8_t *counters = memory_zeroed(distribution->planes ? distribution->planes : 1, end - first);
    for (size_t plane = 0; plane < distribution->planes; plane++)
        memcpy(counters + plane * (end - first) + (old_first - first), distribution->counters + plane * old_width,
               old_width);
    free(distribution->counters);
    distribution->counters = counters;
    distribution->planes = distribution->planes ? distribution->planes : 1;
    distribution->first = (uint16_t)first;
    distribution->width = (uint16_t)(end - first);

    uint8_t kept = 0;
    for (size_t i = 0; i < distribution->loose_count; i++) {
        uint32_t slot = distribution_bucket(distribution->loose[i]) - first;
        if (slot < distribution->width)
            add_to_counter(distribution, slot, 1);
        else
            distribution->loose[kept++] = distribution->loose[i];
    }
    distribution->loose_count = kept;
    if (!kept) {
        free(distribution->loose);
        distribution->loose = nullptr;
    }
}

/* The window takes in all but the least and greatest of the loose values, so rare outliers never cost buckets. */
static void store(struct distribution *distribution, int64_t value) {
    if (distribution->loose_count == MAX_LOOSE) {
        uint32_t first = distribution_bucket(distribution->loose[1]);
        uint32_t end = distribution_bucket(distribution->loose[MAX_LOOSE - 2]) + MARGIN;
        widen(distribution, first > MARGIN ? first - MARGIN : 0, end < BUCKETS ? end : BUCKETS);
    }
    uint32_t slot = distribution_bucket(value) - distribution->first;
    if (slot < distribution->width) {
        add_to_counter(distribution, slot, 1);
        return;
    }
    size_t at = distribution->loose_count++;
    if (at == 0 || at == FEW_LOOSE)
        distribution->loose = memory_resize(distribution->loose, at ? MAX_LOOSE : FEW_LOOSE, sizeof(int64_t));
    int64_t *loose = distribution->loose;
    for (; at && loose[at - 1] > value; at--)
        loose[at] = loose[at - 1];
    loose[at] = value;
}

static void store_implicit(struct distribution *distribution) {
    for (uint64_t i = 0; distribution->count <= IMPLICIT && i < distribution->count; i++)
        store(distribution, i ? distribution->max : distribution->min);
}

void distribution_add_slowly(struct distribution *distribution, int64_t value) {
    value = value < 0 ? 0 : value;
    if (distribution->count >= IMPLICIT) {
        store_implicit(distribution);
        store(distribution, value);
    }
    if (value < distribution->min || !distribution->count)
        distribution->min = value;
    if (value > distribution->max)
        distribution->max = value;
    distribution->count++;
    moments_add(&distribution->moments, (uint64_t)value);
}

void distribution_merge(struct distribution *into, const struct distribution *from) {
    if (from->count <= IMPLICIT) {
        for (uint64_t i = 0; i < from->count; i++)
            distribution_add(into, i ? from->max : from->min);
        return;
    }
    store_implicit(into);
    if (from->width)
        widen(into, from->first, (uint32_t)from->first + from->width);
    for (uint32_t slot = 0; slot < from->width; slot++)
        add_to_counter(into, from->first + slot - into->first, counter(from, slot));
    for (size_t i = 0; i < from->loose_count; i++)
        store(into, from->loose[i]);
    into->min = into->count && into->min < from->min ? into->min : from->min;
    into->max = into->max > from->max ? into->max : from->max;
    into->count += from->count;
    into->moments.sum += from->moments.sum;
    into->moments.squares += from->moments.squares;
    into->moments.squares_high += from->moments.squares_high + (into->moments.squares < from->moments.squares);
}

void distribution_free(struct distribution *distribution) {
    free(distribution->counters);
    free(distribution->loose);
    *distribution = (struct distribution){};
}

double distribution_mean(const struct distribution *distribution) {
    return distribution->count ? (double)distribution->moments.sum / (double)distribution->count : NAN;
}

/* With sum = m*n + r, the squares around the whole number m add up to squares - m*(sum + r). That is worked out in 192
 * bits, so nothing cancels; moving from m to the mean then takes off r*r/n. */
double distribution_deviation(const struct distribution *distribution) {
    if (distribution->count < 2)
        return NAN;
    const struct moments *moments = &distribution->moments;
    uint64_t whole_mean = (uint64_t)(moments->sum / distribution->count);
    uint64_t rest = (uint64_t)(moments->sum - (__uint128_t)whole_mean * distribution->count);
    __uint128_t factor = moments->sum + rest;
    __uint128_t lower = (__uint128_t)(uint64_t)factor * whole_mean, upper = (factor >> 64) * whole_mean + (lower >> 64);
    __uint128_t product = upper << 64 | (uint64_t)lower;
    uint64_t high = moments->squares_high - (uint64_t)(upper >> 64) - (moments->squares < product);
    long double around_whole = (long double)high * 0x1p128L + (long double)(moments->squares - product);
    long double count = (long double)distribution->count;
    return (double)sqrtl((around_whole - (long double)rest * (long double)rest / count) / (count - 1));
}

/* Goes through the values in rising order, each bucket as its middle. Start it as {.distribution = ...}. */
struct cursor {
    const struct distribution *distribution;
    uint32_t loose, slot;
    int64_t value;
};

/* Returns how many values the next step stands for, or 0 at the end. */
static uint64_t cursor_step(struct cursor *cursor) {
    const struct distribution *distribution = cursor->distribution;
    if (distribution->count <= IMPLICIT) {
        cursor->value = cursor->loose ? distribution->max : distribution->min;
        return cursor->loose++ < distribution->count;
    }
    bool loose_left = cursor->loose < distribution->loose_count;
    if (!loose_left || distribution_bucket(distribution->loose[cursor->loose]) > distribution->first) {
        while (cursor->slot < distribution->width) {
            uint32_t bucket = distribution->first + cursor->slot;
            uint64_t count = counter(distribution, cursor->slot++);
            if (count) {
                cursor->value = (int64_t)((bucket_low(bucket) + bucket_low(bucket + 1)) / 2);
                return count;
            }
        }
    }
    if (loose_left)
        cursor->value = distribution->loose[cursor->loose++];
    return loose_left;
}

/* In whole numbers, as 0.9 * 10 must not round up to rank 10. */
static uint64_t nearest_rank(double percent, uint64_t count) {
    const uint64_t whole = 1000000000;
    uint64_t parts = (uint64_t)(percent * 1e7 + 0.5);
    return (uint64_t)(((__uint128_t)count * parts + whole - 1) / whole);
}

void distribution_percentiles(const struct distribution *distribution, const double *percents, int64_t *values,
                              size_t count) {
    struct cursor cursor = {.distribution = distribution};
    uint64_t passed = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t rank = nearest_rank(percents[i], distribution->count);
        while (passed < rank && rank < distribution->count)
            passed += cursor_step(&cursor);
        if (rank >= distribution->count || cursor.value > distribution->max)
            values[i] = distribution->max;
        else
            values[i] = rank <= 1 || cursor.value < distribution->min ? distribution->min : cursor.value;
    }
}

int64_t distribution_percentile(const struct distribution *distribution, double percent) {
    int64_t value;
    distribution_percentiles(distribution, &percent, &value, 1);
    return value;
}

/* The bucket after the last of a bin. Over a narrow range bins have equally many buckets. Over a wide one they have
 * equal ratios, as buckets are evenly spaced within each doubling and would draw a sawtooth. */
static uint32_t bin_end(const struct distribution *distribution, uint32_t bin, uint32_t limit) {
    uint32_t first = distribution_bucket(distribution->min),
             buckets = distribution_bucket(distribution->max) + 1 - first;
    if (buckets <= 128 || bin + 1 >= limit)
        return first + (bin + 1) * ((buckets + limit - 1) / limit);
    double low = (double)distribution->min + 1, ratio = (double)distribution->max / low;
    return distribution_bucket((int64_t)(low * pow(ratio, (double)(bin + 1) / limit)));
}

size_t distribution_histogram(const struct distribution *distribution, struct histogram_bin *bins, size_t limit) {
    size_t count = 0;
    uint64_t low = (uint64_t)distribution->min, past_max = (uint64_t)distribution->max + 1;
    for (uint32_t bin = 0; distribution->count && low < past_max; bin++) {
        uint32_t bucket = bin_end(distribution, bin, (uint32_t)limit);
        uint64_t end = bucket > distribution_bucket(distribution->max) ? past_max : bucket_low(bucket);
        if (end > low) {
            bins[count++] = (struct histogram_bin){.low = (int64_t)low, .high = (int64_t)(end - 1)};
            low = end;
        }
    }
    struct cursor cursor = {.distribution = distribution};
    size_t at = 0;
    for (uint64_t step = cursor_step(&cursor); step; step = cursor_step(&cursor)) {
        while (at + 1 < count && cursor.value > bins[at].high)
            at++;
        bins[at].count += step;
    }
    return count;
}
