#include "analysis/statistics.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void span_totals_merge(struct span_totals *into, const struct span_totals *from) {
    distribution_merge(&into->wall, &from->wall);
    into->total = add_saturating(into->total, from->total);
    into->active = add_saturating(into->active, from->active);
    into->self = add_saturating(into->self, from->self);
    into->unfinished += from->unfinished;
}

double span_totals_measure(const struct span_totals *totals, enum measure measure) {
    static const double percents[MEASURES] = {
        [MEASURE_MIN] = 0, [MEASURE_P50] = 50, [MEASURE_P90] = 90, [MEASURE_P99] = 99, [MEASURE_MAX] = 100};
    switch (measure) {
    case MEASURE_TOTAL:
        return (double)totals->total;
    case MEASURE_SELF:
        return (double)totals->self;
    case MEASURE_ACTIVE:
        return (double)totals->active;
    case MEASURE_COUNT:
        return (double)totals->wall.count;
    case MEASURE_MEAN:
        return distribution_mean(&totals->wall);
    case MEASURE_STDDEV:
        return distribution_deviation(&totals->wall);
    default:
        return totals->wall.count ? (double)distribution_percentile(&totals->wall, percents[measure]) : NAN;
    }
}

double point_totals_mean(const struct point_totals *totals) {
    return totals->finite ? (double)(totals->sum / (long double)totals->finite) : NAN;
}

void statistics_init(struct statistics *statistics, const struct filter *filter, struct grouping grouping) {
    *statistics = (struct statistics){};
    row_index_init(&statistics->span_rows, filter, grouping);
    row_index_init(&statistics->point_rows, filter, grouping);
}

void statistics_free(struct statistics *statistics) {
    for (size_t row = 0; row < statistics->spans.count; row++)
        distribution_free(&statistics->spans.items[row].wall);
    free(statistics->spans.items);
    free(statistics->points.items);
    free(statistics->queue.items);
    row_index_free(&statistics->span_rows);
    row_index_free(&statistics->point_rows);
}

static inline struct span_times times_of(const struct span *span) {
    return (struct span_times){span->end - span->start, span->wall_once, span->active_once, span->self};
}

static inline struct row_key key_of(const struct span *span) {
    return (struct row_key){span->site, span->track, (enum row_kind)span->kind};
}

static uint32_t find_span_row(struct statistics *statistics, struct row_key key) {
    uint32_t row = row_index_find(&statistics->span_rows, key);
    ARRAY_EXTEND(statistics->spans, statistics->span_rows.keys.count);
    return row;
}

/* Kept out of `on_span_end`, which then needs no stack frame. */
__attribute__((noinline)) uint32_t statistics_add_span(struct statistics *statistics, const struct span *span) {
    uint32_t row = row_index_peek(&statistics->span_rows, span->site, span->track, (enum row_kind)span->kind);
    if (row == NO_ROW)
        row = find_span_row(statistics, key_of(span));
    if (row != NO_ROW)
        span_totals_add(&statistics->spans.items[row], span->finished, times_of(span));
    return row;
}

/* Each loop asks for the memory that the next one needs. */
void span_totals_add_queue(struct span_totals *const *totals, const struct queued_span *queue, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (totals[i]) {
            __builtin_prefetch(totals[i]);
            __builtin_prefetch(&totals[i]->wall.counters);
            __builtin_prefetch(&totals[i]->self);
        }
    }
    for (size_t i = 0; i < count; i++)
        if (totals[i] && queue[i].finished)
            distribution_prefetch(&totals[i]->wall, queue[i].times.wall);
    for (size_t i = 0; i < count; i++)
        if (totals[i])
            span_totals_add(totals[i], queue[i].finished, queue[i].times);
}

void statistics_flush(struct statistics *statistics) {
    size_t count = statistics->queue.count;
    uint32_t rows[QUEUE_SPANS];
    struct span_totals *totals[QUEUE_SPANS];
    for (size_t i = 0; i < count; i++)
        rows[i] = find_span_row(statistics, statistics->queue.items[i].key);
    /* Only now have the rows stopped moving. */
    for (size_t i = 0; i < count; i++)
        totals[i] = rows[i] == NO_ROW ? nullptr : &statistics->spans.items[rows[i]];
    span_totals_add_queue(totals, statistics->queue.items, count);
    statistics->queue.count = 0;
}

double event_real(const struct trace_event *event) {
    double real;
    memcpy(&real, &event->operands[0], sizeof real);
    return real;
}

/* Marks of different threads do not come in time order. */
static void add_point(struct point_totals *totals, int64_t time, double value) {
    if (!totals->count++)
        *totals = (struct point_totals){.count = 1, .first_time = time, .last_time = time, .min = NAN, .max = NAN};
    if (time < totals->first_time)
        totals->first_time = time;
    if (time >= totals->last_time) {
        totals->last_time = time;
        totals->last = value;
    }
    if (isfinite(value)) {
        totals->min = totals->finite && totals->min < value ? totals->min : value;
        totals->max = totals->finite && totals->max > value ? totals->max : value;
        totals->sum += value;
        totals->finite++;
    }
}

uint32_t statistics_add_event(struct statistics *statistics, const struct trace_event *event, uint32_t track) {
    const struct filter *filter = statistics->point_rows.filter;
    if (event->kind == EVENT_MESSAGE)
        statistics->messages += filter_site(filter, event->site) && filter_track(filter, track);
    bool plot = event->kind == EVENT_PLOT;
    if (!plot && event->kind != EVENT_MARK)
        return NO_ROW;
    uint32_t row =
        row_index_find(&statistics->point_rows, (struct row_key){event->site, track, plot ? ROW_PLOT : ROW_MARK});
    if (row != NO_ROW) {
        ARRAY_EXTEND(statistics->points, (size_t)row + 1);
        add_point(&statistics->points.items[row], event->time, plot ? event_real(event) : NAN);
    }
    return row;
}

static void on_span_end(void *context, const struct span *span, const struct place *) {
    struct statistics *statistics = context;
    uint32_t row = row_index_peek(&statistics->span_rows, span->site, span->track, (enum row_kind)span->kind);
    if (row == NO_ROW)
        statistics_add_span(statistics, span);
    else
        span_totals_add(&statistics->spans.items[row], span->finished, times_of(span));
}

static void queue_span(void *context, const struct span *span, const struct place *) {
    struct statistics *statistics = context;
    __builtin_prefetch(&statistics->span_rows.hints[span->site]);
    ARRAY_PUSH(statistics->queue, (struct queued_span){key_of(span), span->finished, times_of(span)});
    if (statistics->queue.count == QUEUE_SPANS)
        statistics_flush(statistics);
}

static void on_event(void *context, const struct trace_event *event, const struct place *place) {
    statistics_add_event(context, event, place->track);
}

struct visitor statistics_visitor(struct statistics *statistics) {
    return (struct visitor){.context = statistics, .span_end = on_span_end, .event = on_event, .files_apart = true};
}

struct visitor statistics_queueing_visitor(struct statistics *statistics) {
    struct visitor visitor = statistics_visitor(statistics);
    if (statistics->span_rows.filter->trace->sites.count > CACHED_ROWS)
        visitor.span_end = queue_span;
    return visitor;
}
