/* The statistics of zones, ranges, frames, marks and plots, row by row. Walk a trace with `statistics_visitor`, or call
 * the two `statistics_add` functions from a visitor of your own: they leave `span->user` alone. */
#ifndef ZONELINE_ANALYSIS_STATISTICS_H
#define ZONELINE_ANALYSIS_STATISTICS_H

#include "analysis/distribution.h"
#include "analysis/rows.h"
#include "base/saturating.h"

/* All zeros is empty; release it with distribution_free(&totals.wall). The sums stop at UINT64_MAX. */
struct span_totals {
    struct distribution wall; /* of those that finished */
    uint64_t total, active, self;
    uint64_t unfinished;
};

/* What a span adds to its row. `total` and `active` depend on how recursion is counted. */
struct span_times {
    int64_t wall, total, active, self;
};

static inline void span_totals_add(struct span_totals *totals, bool finished, struct span_times times) {
    if (__builtin_expect(!finished, 0)) {
        totals->unfinished++;
        return;
    }
    totals->total = add_saturating(totals->total, (uint64_t)times.total);
    totals->active = add_saturating(totals->active, (uint64_t)times.active);
    totals->self = add_saturating(totals->self, (uint64_t)times.self);
    distribution_add(&totals->wall, times.wall);
}

void span_totals_merge(struct span_totals *into, const struct span_totals *from);

enum measure {
    MEASURE_TOTAL,
    MEASURE_SELF,
    MEASURE_ACTIVE,
    MEASURE_COUNT,
    MEASURE_MEAN,
    MEASURE_MIN,
    MEASURE_MAX,
    MEASURE_STDDEV,
    MEASURE_P50,
    MEASURE_P90,
    MEASURE_P99,
    MEASURES
};

/* Their names, in that order, to stand in a list of strings. */
#define MEASURE_NAMES "total", "self", "active", "count", "mean", "min", "max", "stddev", "p50", "p90", "p99"

/* NaN where it is undefined. */
double span_totals_measure(const struct span_totals *totals, enum measure measure);

/* Of a mark, which has only the count and the times, or of a plot. */
struct point_totals {
    uint64_t count;
    int64_t first_time, last_time;
    uint64_t finite; /* samples that are neither NaN nor infinite */
    double min, max; /* of those; NaN if there is none */
    double last;
    long double sum; /* wide enough not to overflow */
};

/* Of the finite samples; NaN if there is none. */
double point_totals_mean(const struct point_totals *totals);

struct queued_span {
    struct row_key key;
    bool finished;
    struct span_times times;
};

/* With more rows than the cache holds, spans are added so many at a time, and their cache misses overlap. */
enum { CACHED_ROWS = 8192, QUEUE_SPANS = 128 };

/* Adds each span to its totals, unless those are null. */
void span_totals_add_queue(struct span_totals *const *totals, const struct queued_span *queue, size_t count);

/* `spans` and `points` run parallel to the `keys` of their indexes. */
struct statistics {
    struct row_index span_rows, point_rows;
    ARRAY(struct span_totals) spans;
    ARRAY(struct point_totals) points;
    uint64_t messages;
    ARRAY(struct queued_span) queue;
};

/* The filter must outlive the statistics. Its time window is for the walk to apply. */
void statistics_init(struct statistics *statistics, const struct filter *filter, struct grouping grouping);
void statistics_free(struct statistics *statistics);

struct visitor statistics_visitor(struct statistics *statistics);

/* Several times faster on a trace with more names than the cache holds, but the rows are complete only after a flush.
 */
struct visitor statistics_queueing_visitor(struct statistics *statistics);
void statistics_flush(struct statistics *statistics);

/* Both return the row that they added to, or NO_ROW. The second takes any event. */
uint32_t statistics_add_span(struct statistics *statistics, const struct span *span);
uint32_t statistics_add_event(struct statistics *statistics, const struct trace_event *event, uint32_t track);

/* The number in a PLOT or ARG_DOUBLE event. */
double event_real(const struct trace_event *event);

#endif
