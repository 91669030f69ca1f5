#include "analysis/imbalance.h"

#include <stdlib.h>

#include "analysis/traffic.h"
#include "base/order.h"
#include "base/saturating.h"

struct rank_time {
    uint32_t rank, site;
    uint64_t self;
};

void imbalance_add(struct imbalance *imbalance, const struct span *span) {
    const struct filter *filter = imbalance->filter;
    if (span->kind != SPAN_ZONE || !span->finished || !filter_time(filter, span->start) ||
        !filter_time(filter, span->end) || !filter_site(filter, span->site) || !filter_track(filter, span->track))
        return;
    uint32_t rank = rank_of_track(filter->trace, span->track), name = filter->trace->site_names.items[span->site];
    uint32_t number = map_number(&imbalance->numbers, rank, name, imbalance->times.count);
    if (number == imbalance->times.count)
        ARRAY_PUSH(imbalance->times, (struct rank_time){rank, span->site, 0});
    struct rank_time *time = &imbalance->times.items[number];
    time->self = add_saturating(time->self, (uint64_t)span->self);
}

void imbalance_free(struct imbalance *imbalance) {
    map_free(&imbalance->numbers);
    free(imbalance->times.items);
}

static int compare_excess(const void *left, const void *right) {
    const struct imbalance_row *a = left, *b = right;
    double first = (double)a->max - a->mean, second = (double)b->max - b->mean;
    return first != second ? ORDER(second, first) : ORDER(a->site, b->site);
}

struct imbalance_row *imbalance_rows(const struct imbalance *imbalance, size_t ranks, size_t *count) {
    const struct trace *trace = imbalance->filter->trace;
    struct imbalance_row *rows = memory_zeroed(trace->names.count, sizeof *rows);
    for (size_t i = 0; i < imbalance->times.count; i++) {
        struct rank_time time = imbalance->times.items[i];
        struct imbalance_row *row = &rows[trace->site_names.items[time.site]];
        if (!row->ranks++)
            *row = (struct imbalance_row){time.site, 1, time.rank, time.self, time.self, 0};
        if (time.self > row->max || (time.self == row->max && time.rank < row->slowest))
            row->slowest = time.rank;
        row->min = time.self < row->min ? time.self : row->min;
        row->max = time.self > row->max ? time.self : row->max;
        row->mean += (double)time.self;
    }
    *count = 0;
    for (size_t name = 0; name < trace->names.count; name++) {
        if (!rows[name].ranks)
            continue;
        struct imbalance_row *row = &rows[(*count)++];
        *row = rows[name];
        row->min = row->ranks < ranks ? 0 : row->min;
        row->mean /= (double)ranks;
    }
    qsort(rows, *count, sizeof *rows, compare_excess);
    return rows;
}
