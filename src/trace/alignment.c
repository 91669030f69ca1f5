#include "trace/alignment.h"

#define DRIFT_BITS 62

bool time_knot_follows(struct time_knot previous, struct time_knot next) {
    __int128_t own = (__int128_t)next.own - previous.own, gain = (__int128_t)next.aligned - previous.aligned - own;
    return own > 0 && 2 * gain <= own && -2 * gain <= own;
}

/* The part of the map that a time lies in. */
struct stretch {
    struct time_knot from;
    int64_t until, drift;
};

static struct stretch stretch_at(const time_map *map, int64_t own) {
    const struct time_knot *knots = map->items;
    if (own < knots[0].own)
        return (struct stretch){knots[0], knots[0].own, 0};
    size_t low = 0;
    for (size_t high = map->count; high - low > 1;) {
        size_t middle = (low + high) / 2;
        *(knots[middle].own <= own ? &low : &high) = middle;
    }
    if (low + 1 == map->count)
        return (struct stretch){knots[low], INT64_MAX, 0};
    int64_t length = knots[low + 1].own - knots[low].own, gain = knots[low + 1].aligned - knots[low].aligned - length;
    return (struct stretch){knots[low], knots[low + 1].own, (int64_t)(gain * ((__int128_t)1 << DRIFT_BITS) / length)};
}

static inline __int128_t stretch_apply(struct stretch stretch, int64_t own) {
    int64_t elapsed = own - stretch.from.own;
    return (__int128_t)stretch.from.aligned + elapsed + ((__int128_t)elapsed * stretch.drift >> DRIFT_BITS);
}

int64_t time_map_apply(const time_map *map, int64_t own) {
    const int64_t past = TRACE_TIME_LIMIT + 1;
    __int128_t aligned = stretch_apply(stretch_at(map, own), own);
    return aligned > past ? past : aligned < -past ? -past : (int64_t)aligned;
}

void time_map_apply_all(const time_map *map, int64_t *times, size_t count) {
    for (size_t i = 0; i < count;)
        for (struct stretch stretch = stretch_at(map, times[i]); i < count && times[i] < stretch.until; i++)
            times[i] = (int64_t)stretch_apply(stretch, times[i]);
}
