#include "cli/stats_rows.h"

#include "base/order.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#define SCREENFUL 50

enum { THREAD_AT = NAME_CELLS + 2, HOST_AT = THREAD_AT + 2, SOURCE_AT = THREAD_AT + THREAD_CELLS };

void fit_key_columns(struct column *columns, const struct grouping *grouping) {
    if (grouping->place == PLACE_ANYWHERE || grouping->place == PLACE_HOST)
        hide_columns(columns + THREAD_AT, PROCESS_CELLS);
    if (grouping->place == PLACE_HOST)
        columns[HOST_AT].key = columns[HOST_AT].title = "host";
    if (grouping->place != PLACE_THREAD)
        hide_columns(columns + THREAD_AT + PROCESS_CELLS, THREAD_CELLS - PROCESS_CELLS);
    if (!grouping->by_source)
        hide_columns(columns + SOURCE_AT, SOURCE_CELLS);
}

struct cell *key_cells(struct cell *cells, const struct trace *trace, const struct grouping *grouping,
                       struct row_key key, struct origin_text *text) {
    struct cell *kind = name_cells(cells, trace, key.site);
    kind[0] = cell_text(row_kind_names[key.kind]);
    kind[1] = cell_if(key.kind == ROW_RANGE || key.kind == ROW_FRAME, kind[0]);
    if (grouping->place != PLACE_ANYWHERE)
        thread_cells(cells + THREAD_AT, trace, key.track, text);
    if (grouping->place == PLACE_RANK)
        process_cells(cells + THREAD_AT, trace, grouping_place(grouping, trace, key.track), text);
    if (grouping->by_source)
        source_cells(cells + SOURCE_AT, trace, key.site, text);
    return cells + KEY_CELLS;
}

struct ranked_row rank_row(const struct trace *trace, const struct stats_settings *settings, uint32_t row,
                           struct row_key key, double weight) {
    if (settings->sort == SORT_NAME)
        return (struct ranked_row){.row = row, .site = &trace->sites.items[key.site]};
    return (struct ranked_row){.row = row, .weight = isnan(weight) ? -1 : weight};
}

struct ranked_row rank_spans(const struct trace *trace, const struct stats_settings *settings, uint32_t row,
                             struct row_key key, const struct span_totals *totals) {
    double weight = settings->sort == SORT_NAME ? 0 : span_totals_measure(totals, (enum measure)settings->sort);
    return rank_row(trace, settings, row, key, weight);
}

static int compare_weights(const void *left, const void *right) {
    const struct ranked_row *a = left, *b = right;
    if (a->group != b->group)
        return ORDER(a->group, b->group);
    return a->weight != b->weight ? ORDER(b->weight, a->weight) : ORDER(a->row, b->row);
}

static int compare_names(const void *left, const void *right) {
    const struct ranked_row *a = left, *b = right;
    int order = a->group != b->group ? ORDER(a->group, b->group) : strcmp(a->site->name, b->site->name);
    if (!order)
        order = strcmp(a->site->domain, b->site->domain);
    return order ? order : ORDER(a->row, b->row);
}

void sort_rows(struct ranked_row *rows, size_t count, const struct stats_settings *settings) {
    if (count)
        qsort(rows, count, sizeof *rows, settings->sort == SORT_NAME ? compare_names : compare_weights);
}

size_t screenful(const struct stats_settings *settings) {
    return settings->top == UINT64_MAX && isatty(STDOUT_FILENO) ? SCREENFUL : 0;
}

void span_table_preview(struct span_table *table, enum row_kind kind, const struct span_totals *totals) {
    table->self_sum += kind == ROW_ZONE ? (double)totals->self : 0;
    table->active_differs |= totals->active != totals->total;
}

static const struct column span_columns[] = {
    KEY_COLUMNS,
    {"count", "count", .type = COLUMN_COUNT},
    {"unfinished", "open", COLUMN_COUNT, .if_used = true},
    {"total_ns", "total", .type = COLUMN_DURATION},
    {"active_ns", "active", COLUMN_DURATION, .spare = 2},
    {"self_ns", "self", .type = COLUMN_DURATION},
    {nullptr, "self %", COLUMN_FRACTION, .spare = 3},
    {"min_ns", nullptr, .type = COLUMN_DURATION},
    {"max_ns", nullptr, .type = COLUMN_DURATION},
    {"mean_ns", "mean", COLUMN_DURATION, .spare = 1},
    {"stddev_ns", "stddev", COLUMN_DURATION, .spare = 6},
    {nullptr, "min", COLUMN_DURATION, .spare = 5},
    {"p50_ns", "p50", COLUMN_DURATION, .spare = 4},
    {"p90_ns", "p90", COLUMN_DURATION, .spare = 7},
    {"p99_ns", "p99", COLUMN_DURATION, .spare = 2},
    {nullptr, "max", COLUMN_DURATION, .spare = 1},
    {"id", nullptr, .type = COLUMN_NUMBER},
    {"parent", nullptr, .type = COLUMN_NUMBER},
    {"depth", nullptr, .type = COLUMN_NUMBER},
};

enum { SPAN_CELLS = sizeof span_columns / sizeof *span_columns, TREE_CELLS = 3 };

void span_table_open(const struct span_table *table, const char *key) {
    static const char *const sort_titles[] = {MEASURE_NAMES, "name"};
    struct column columns[SPAN_CELLS];
    memcpy(columns, span_columns, sizeof columns);
    fit_key_columns(columns, &table->settings->grouping);
    if (!table->tree)
        hide_columns(columns + SPAN_CELLS - TREE_CELLS, TREE_CELLS);
    for (struct column *column = columns; column < columns + SPAN_CELLS; column++) {
        if (column->title && strcmp(column->title, sort_titles[table->settings->sort]) == 0)
            column->spare = 0;
        else if (column->title && strcmp(column->title, "active") == 0 && !table->active_differs)
            column->title = nullptr;
    }
    report_section(table->report, &(struct section){.key = key,
                                                    COLUMNS(columns),
                                                    .if_empty = "No zones.",
                                                    .table_rows = table->tree ? 0 : screenful(table->settings)});
}

/* Digits past the picosecond say nothing. */
static struct cell rounded(double nanoseconds) {
    return cell_if(!isnan(nanoseconds), cell_real(nanoseconds < 1e12 ? round(nanoseconds * 1000) / 1000 : nanoseconds));
}

void span_table_row(const struct span_table *table, struct row_key key, const struct span_totals *totals,
                    struct tree_position position) {
    const struct distribution *wall = &totals->wall;
    int64_t percentiles[3];
    distribution_percentiles(wall, (const double[]){50, 90, 99}, percentiles, 3);
    struct cell min = cell_if(wall->count, cell_signed(wall->min)), max = cell_if(wall->count, cell_signed(wall->max));
    struct cell cells[SPAN_CELLS] = {
        [KEY_CELLS] = cell_unsigned(wall->count),
        cell_unsigned(totals->unfinished),
        cell_unsigned(totals->total),
        cell_unsigned(totals->active),
        cell_unsigned(totals->self),
        cell_if(key.kind == ROW_ZONE, cell_real((double)totals->self / fmax(table->self_sum, 1))),
        min,
        max,
        rounded(distribution_mean(wall)),
        rounded(distribution_deviation(wall)),
        min,
        cell_if(wall->count, cell_signed(percentiles[0])),
        cell_if(wall->count, cell_signed(percentiles[1])),
        cell_if(wall->count, cell_signed(percentiles[2])),
        max,
        cell_unsigned(position.id),
        cell_if(position.parent != NO_ROW, cell_unsigned(position.parent)),
        cell_unsigned(position.depth),
    };
    struct origin_text text;
    key_cells(cells, table->trace, &table->settings->grouping, key, &text);
    cells[0].indent = position.depth;
    report_row(table->report, cells);
}
