/* The views of `stats` that come from one pass of the statistics collector. */
#include "cli/spread.h"
#include "cli/stats_rows.h"

#include <math.h>
#include <stdlib.h>

#define HISTOGRAM_BINS 24
#define ROWS_WITH_HISTOGRAMS 500

/* The collected rows, and the report that they go to. */
struct summary {
    struct report *report;
    const struct trace *trace;
    const struct stats_settings *settings;
    struct statistics statistics;
};

static int summarise(struct report *report, struct inputs *inputs, const struct stats_settings *settings,
                     void (*write)(const struct summary *summary)) {
    struct summary summary = {.report = report, .trace = inputs->trace, .settings = settings};
    statistics_init(&summary.statistics, &inputs->filter, settings->grouping);
    bool whole = walk_events(&inputs->filter, statistics_queueing_visitor(&summary.statistics));
    if (whole) {
        statistics_flush(&summary.statistics);
        report_begin_trace(report, inputs->trace);
        write(&summary);
    }
    statistics_free(&summary.statistics);
    return whole ? STATUS_OK : STATUS_UNUSABLE;
}

/* The span rows in their order, to be freed. `count` is how many of them to show. */
static struct ranked_row *ranked_spans(const struct summary *summary, size_t *count) {
    const struct statistics *statistics = &summary->statistics;
    struct ranked_row *rows = memory_zeroed(statistics->spans.count, sizeof *rows);
    for (uint32_t row = 0; row < statistics->spans.count; row++)
        rows[row] = rank_spans(summary->trace, summary->settings, row, statistics->span_rows.keys.items[row],
                               &statistics->spans.items[row]);
    sort_rows(rows, statistics->spans.count, summary->settings);
    *count = statistics->spans.count < summary->settings->top ? statistics->spans.count : summary->settings->top;
    return rows;
}

static void write_spans(const struct summary *summary) {
    const struct row_key *keys = summary->statistics.span_rows.keys.items;
    const struct span_totals *totals = summary->statistics.spans.items;
    struct span_table table = {.report = summary->report, .trace = summary->trace, .settings = summary->settings};
    for (size_t row = 0; row < summary->statistics.spans.count; row++)
        span_table_preview(&table, keys[row].kind, &totals[row]);
    span_table_open(&table, "zones");
    size_t count;
    struct ranked_row *rows = ranked_spans(summary, &count);
    for (size_t i = 0; i < count; i++)
        span_table_row(&table, keys[rows[i].row], &totals[rows[i].row], (struct tree_position){});
    free(rows);
}

static const struct column point_columns[] = {
    KEY_COLUMNS,
    {"count", "count", .type = COLUMN_COUNT},
    {"first_ns", "first", .type = COLUMN_TIME},
    {"last_ns", "last", .type = COLUMN_TIME},
    {"min", "min", .type = COLUMN_NUMBER},
    {"max", "max", .type = COLUMN_NUMBER},
    {"mean", "mean", .type = COLUMN_NUMBER},
    {"last", "last", .type = COLUMN_NUMBER},
    {"not_finite", "not finite", COLUMN_COUNT, .if_used = true},
};

enum { POINT_CELLS = sizeof point_columns / sizeof *point_columns, PLOT_CELLS = 5 };

static void write_point(const struct summary *summary, uint32_t row) {
    const struct point_totals *totals = &summary->statistics.points.items[row];
    struct cell cells[POINT_CELLS] = {
        [KEY_CELLS] = cell_unsigned(totals->count),
        cell_signed(totals->first_time),
        cell_signed(totals->last_time),
        cell_if(totals->finite, cell_real(totals->min)),
        cell_if(totals->finite, cell_real(totals->max)),
        cell_if(totals->finite, cell_real(point_totals_mean(totals))),
        cell_real(totals->last),
        cell_unsigned(totals->count - totals->finite),
    };
    struct origin_text text;
    key_cells(cells, summary->trace, &summary->settings->grouping, summary->statistics.point_rows.keys.items[row],
              &text);
    report_row(summary->report, cells);
}

static void write_points(const struct summary *summary, enum row_kind kind) {
    struct column columns[POINT_CELLS];
    memcpy(columns, point_columns, sizeof columns);
    fit_key_columns(columns, &summary->settings->grouping);
    columns[0].title = row_kind_names[kind];
    if (kind == ROW_MARK)
        hide_columns(columns + POINT_CELLS - PLOT_CELLS, PLOT_CELLS);
    else
        columns[KEY_CELLS + 1].title = columns[KEY_CELLS + 2].title = nullptr;
    report_section(summary->report, &(struct section){.key = kind == ROW_MARK ? "marks" : "plots",
                                                      COLUMNS(columns),
                                                      .table_rows = screenful(summary->settings) / 2});
    ARRAY(struct ranked_row) rows = {};
    for (uint32_t row = 0; row < summary->statistics.points.count; row++) {
        struct row_key key = summary->statistics.point_rows.keys.items[row];
        if (key.kind != kind)
            continue;
        double weight = (double)summary->statistics.points.items[row].count;
        ARRAY_PUSH(rows, rank_row(summary->trace, summary->settings, row, key, weight));
        /* The program's own plots come before the writer's samples of it. */
        rows.items[rows.count - 1].group = strcmp(summary->trace->sites.items[key.site].domain, "zoneline") == 0;
    }
    sort_rows(rows.items, rows.count, summary->settings);
    for (size_t i = 0; i < rows.count && i < summary->settings->top; i++)
        write_point(summary, rows.items[i].row);
    free(rows.items);
}

static void write_summary(const struct summary *summary) {
    const struct grouping *grouping = &summary->settings->grouping;
    bool asked_for_spans = grouping_keeps(grouping, ROW_ZONE) || grouping_keeps(grouping, ROW_RANGE) ||
                           grouping_keeps(grouping, ROW_FRAME);
    if (report_wants(summary->report, "zones") && (asked_for_spans || !report_renderer(summary->report)->for_people))
        write_spans(summary);
    write_points(summary, ROW_MARK);
    write_points(summary, ROW_PLOT);
    if (summary->statistics.messages && !grouping->kinds)
        report_note(summary->report, "%s; --messages shows the log.",
                    format_counted(summary->statistics.messages, "message", "messages").text);
}

int stats_summary(struct report *report, struct inputs *inputs, void *context) {
    return summarise(report, inputs, context, write_summary);
}

static void write_histogram(const struct summary *summary) {
    static const struct column columns[] = {
        {"from_ns", "from", .type = COLUMN_DURATION},
        {"to_ns", "to", .type = COLUMN_DURATION},
        {"count", "count", .type = COLUMN_COUNT},
        {nullptr, "share", .type = COLUMN_FRACTION},
        {nullptr, "", .type = COLUMN_BAR},
    };
    write_spans(summary);
    struct distribution all = {};
    for (size_t row = 0; row < summary->statistics.spans.count; row++)
        distribution_merge(&all, &summary->statistics.spans.items[row].wall);
    struct histogram_bin bins[HISTOGRAM_BINS];
    size_t count = distribution_histogram(&all, bins, HISTOGRAM_BINS);
    double tallest = 0;
    for (size_t i = 0; i < count; i++)
        tallest = fmax(tallest, (double)bins[i].count);
    report_section(summary->report, &(struct section){.key = "histogram", COLUMNS(columns)});
    for (size_t i = 0; i < count; i++) {
        double height = (double)bins[i].count;
        report_row(summary->report,
                   (struct cell[]){cell_signed(bins[i].low), cell_signed(bins[i].high), cell_unsigned(bins[i].count),
                                   cell_real(height / (double)all.count), cell_real(height / tallest)});
    }
    distribution_free(&all);
}

int stats_histogram(struct report *report, struct inputs *inputs, void *context) {
    const struct stats_settings *settings = context;
    if (!add_pattern(&inputs->filter, FILTER_NAME, settings->histogram))
        return STATUS_UNUSABLE;
    return summarise(report, inputs, settings, write_histogram);
}

static void write_summary_with_histograms(const struct summary *summary) {
    static const struct column columns[] = {{.key = "row"}, {.key = "from_ns"}, {.key = "to_ns"}, {.key = "count"}};
    write_summary(summary);
    report_section(summary->report, &(struct section){.key = "histograms", COLUMNS(columns)});
    size_t count;
    struct ranked_row *rows = ranked_spans(summary, &count);
    for (size_t row = 0; row < count && row < ROWS_WITH_HISTOGRAMS; row++) {
        struct histogram_bin bins[HISTOGRAM_BINS];
        size_t used =
            distribution_histogram(&summary->statistics.spans.items[rows[row].row].wall, bins, HISTOGRAM_BINS);
        for (const struct histogram_bin *bin = bins; bin < bins + used; bin++)
            report_row(summary->report, (struct cell[]){cell_unsigned(row), cell_signed(bin->low),
                                                        cell_signed(bin->high), cell_unsigned(bin->count)});
    }
    free(rows);
}

int stats_summary_with_histograms(struct report *report, struct inputs *inputs, void *context) {
    return summarise(report, inputs, context, write_summary_with_histograms);
}

/* As in tracy-csvexport, the total is a plain sum, the mean is cut to a whole number, and one zone deviates by 0. */
static void write_tracy_row(const struct summary *summary, uint32_t row) {
    const struct trace_site *site = &summary->trace->sites.items[summary->statistics.span_rows.keys.items[row].site];
    const struct distribution *wall = &summary->statistics.spans.items[row].wall;
    if (!wall->count)
        return;
    uint64_t total = spread_total(wall);
    double length = fmax((double)(summary->trace->end - summary->trace->start), 1);
    char *percentage = memory_format("%f", 100 * (double)total / length);
    char *deviation = memory_format("%f", wall->count > 1 ? distribution_deviation(wall) : 0);
    report_row(summary->report, (struct cell[]){cell_text(site->name), cell_text(site->file), cell_unsigned(site->line),
                                                cell_unsigned(total), cell_text(percentage), cell_unsigned(wall->count),
                                                cell_unsigned((uint64_t)(wall->moments.sum / wall->count)),
                                                cell_signed(wall->min), cell_signed(wall->max), cell_text(deviation)});
    free(percentage);
    free(deviation);
}

static void write_tracy(const struct summary *summary) {
    static const struct column columns[] = {
        {.key = "name"},   {.key = "src_file"}, {.key = "src_line"}, {.key = "total_ns"}, {.key = "total_perc"},
        {.key = "counts"}, {.key = "mean_ns"},  {.key = "min_ns"},   {.key = "max_ns"},   {.key = "std_ns"},
    };
    report_section(summary->report, &(struct section){.key = "zones", COLUMNS(columns)});
    size_t count;
    struct ranked_row *rows = ranked_spans(summary, &count);
    for (size_t i = 0; i < count; i++)
        write_tracy_row(summary, rows[i].row);
    free(rows);
}

int stats_tracy(struct report *report, struct inputs *inputs, void *context) {
    struct stats_settings settings = *(const struct stats_settings *)context;
    settings.grouping.by_source = true;
    if (!settings.grouping.kinds)
        settings.grouping.kinds = 1U << ROW_ZONE | 1U << ROW_RANGE;
    return summarise(report, inputs, &settings, write_tracy);
}
