/* The rows of statistics that the summary, the call tree and the histogram have in common. */
#ifndef ZONELINE_CLI_STATS_ROWS_H
#define ZONELINE_CLI_STATS_ROWS_H

#include "cli/origin.h"
#include "cli/stats.h"

/* The columns that every row starts with. A table shows the kind only where it is not the usual one. */
#define KEY_COLUMNS NAME_COLUMNS, {.key = "kind"}, {.title = "kind", .if_used = true}, THREAD_COLUMNS, SOURCE_COLUMNS

enum { KEY_CELLS = NAME_CELLS + 2 + THREAD_CELLS + SOURCE_CELLS };

/* Hides those that the grouping does not tell apart. */
void fit_key_columns(struct column *columns, const struct grouping *grouping);
struct cell *key_cells(struct cell *cells, const struct trace *trace, const struct grouping *grouping,
                       struct row_key key, struct origin_text *text);

/* Rows sort by group, then by falling weight, or by name if `by_name`. */
struct ranked_row {
    uint32_t group, row;
    union {
        double weight;
        const struct trace_site *site;
    };
};

/* `weight` is ignored when the settings sort by name. */
struct ranked_row rank_row(const struct trace *trace, const struct stats_settings *settings, uint32_t row,
                           struct row_key key, double weight);
struct ranked_row rank_spans(const struct trace *trace, const struct stats_settings *settings, uint32_t row,
                             struct row_key key, const struct span_totals *totals);
void sort_rows(struct ranked_row *rows, size_t count, const struct stats_settings *settings);

/* A section of span statistics. Show it every row with `span_table_preview` before opening it. */
struct span_table {
    struct report *report;
    const struct trace *trace;
    const struct stats_settings *settings;
    bool tree;
    double self_sum; /* of the zones */
    bool active_differs;
};

/* Where a row stands in a call tree. Rows are numbered as they are printed. */
struct tree_position {
    uint32_t id, parent, depth; /* a root's parent is NO_ROW */
};

void span_table_preview(struct span_table *table, enum row_kind kind, const struct span_totals *totals);
void span_table_open(const struct span_table *table, const char *key);
void span_table_row(const struct span_table *table, struct row_key key, const struct span_totals *totals,
                    struct tree_position position);

/* How many rows a table shows unasked: on a terminal, few enough that the first do not scroll away. */
size_t screenful(const struct stats_settings *settings);

#endif
