/* The default view of `tasks`: names, suspensions, workers and the critical path. */
#include "analysis/task_totals.h"
#include "base/order.h"
#include "cli/tasks.h"

#include <stdlib.h>

enum { TABLE_ROWS = 40, TABLE_STEPS = 12 };

struct summary {
    struct report *report;
    const struct trace *trace;
    const struct tasks_settings *settings;
    struct task_lives lives;
    struct task_totals totals;
    struct critical_path path;
};

/* The share of one name in the critical path. */
struct path_share {
    uint32_t site;
    uint64_t steps;
    int64_t running;
};

static int order_names(const struct summary *summary, uint32_t a, uint32_t b) {
    const struct trace_site *first = &summary->trace->sites.items[a], *second = &summary->trace->sites.items[b];
    int order = strcmp(first->name, second->name);
    return order ? order : strcmp(first->domain, second->domain);
}

static int order_rows(const void *first, const void *second, void *context) {
    const struct task_row *a = first, *b = second;
    size_t sort = ((const struct summary *)context)->settings->sort;
    int order = sort == BY_NAME    ? 0
                : sort == BY_COUNT ? ORDER(b->count, a->count)
                                   : order_task_times(&a->times, &b->times, sort);
    return order ? order : order_names(context, a->site, b->site);
}

static int order_suspensions(const void *first, const void *second, void *context) {
    const struct suspension_row *a = first, *b = second;
    int order = ORDER(b->wait.total, a->wait.total);
    order = order ? order : order_names(context, a->site, b->site);
    return order ? order : order_names(context, a->wait.reason, b->wait.reason);
}

static int order_shares(const void *first, const void *second, void *context) {
    const struct path_share *a = first, *b = second;
    return a->running != b->running ? ORDER(b->running, a->running) : order_names(context, a->site, b->site);
}

static size_t table_rows(const struct summary *summary, size_t usual) {
    return summary->settings->top == UINT64_MAX ? usual : 0;
}

static struct cell ratio(int64_t part, int64_t whole) {
    return whole > 0 ? cell_real((double)part / (double)whole) : cell_null();
}

static void write_names(struct summary *summary) {
    static const struct column columns[] = {
        TASK_NAME_COLUMNS,
        {"count", "count", .type = COLUMN_COUNT},
        {"unfinished", "unfinished", COLUMN_COUNT, .if_used = true},
        TASK_TIME_COLUMNS,
        {"mean_running_ns", "mean run", COLUMN_DURATION, .spare = 4},
        {"max_running_ns", "max run", COLUMN_DURATION, .spare = 5},
    };
    struct task_totals *totals = &summary->totals;
    report_section(summary->report, &(struct section){.key = "tasks",
                                                      COLUMNS(columns),
                                                      .if_empty = "No tasks.",
                                                      .table_rows = table_rows(summary, TABLE_ROWS)});
    ARRAY_SORT_WITH(totals->rows, order_rows, summary);
    for (size_t i = 0; i < totals->rows.count && i < summary->settings->top; i++) {
        const struct task_row *row = &totals->rows.items[i];
        struct cell cells[CELLS_FOR(columns)], *cell = task_name_cells(cells, summary->trace, row->site);
        *cell++ = cell_unsigned(row->count);
        *cell++ = cell_unsigned(row->unfinished);
        cell = task_time_cells(cell, &row->times);
        *cell++ = cell_signed(row->times.running / (int64_t)row->count);
        *cell = cell_signed(row->longest_running);
        report_row(summary->report, cells);
    }
}

static void write_suspensions(struct summary *summary) {
    static const struct column columns[] = {
        TASK_NAME_COLUMNS,
        {"reason", "reason", .type = COLUMN_TEXT},
        {"count", "count", .type = COLUMN_COUNT},
        {"suspended_ns", "suspended", .type = COLUMN_DURATION},
        {"max_ns", "longest", .type = COLUMN_DURATION},
    };
    struct task_totals *totals = &summary->totals;
    report_section(summary->report, &(struct section){"suspensions", "Suspensions", COLUMNS(columns),
                                                      .table_rows = table_rows(summary, TABLE_ROWS / 2)});
    ARRAY_SORT_WITH(totals->suspensions, order_suspensions, summary);
    for (size_t i = 0; i < totals->suspensions.count && i < summary->settings->top; i++) {
        const struct suspension_row *row = &totals->suspensions.items[i];
        struct cell cells[CELLS_FOR(columns)], *cell = task_name_cells(cells, summary->trace, row->site);
        *cell++ = cell_text(summary->trace->sites.items[row->wait.reason].name);
        *cell++ = cell_unsigned(row->wait.count);
        *cell++ = cell_signed(row->wait.total);
        *cell = cell_signed(row->wait.longest);
        report_row(summary->report, cells);
    }
}

static void write_workers(const struct summary *summary) {
    static const struct column columns[] = {
        THREAD_COLUMNS,
        {"executor", "executor", .if_used = true, .spare = 1},
        {"utilisation", "utilisation", .type = COLUMN_FRACTION},
        {"running_ns", "running", .type = COLUMN_DURATION},
        {"sleep_ns", "asleep", .type = COLUMN_DURATION},
        {"other_ns", "other", .type = COLUMN_DURATION},
        {"elapsed_ns", nullptr, .type = COLUMN_DURATION},
        {"phases", "phases", .type = COLUMN_COUNT},
        {"steals", "steals", COLUMN_COUNT, .if_used = true},
        {"sleeps", "sleeps", COLUMN_COUNT, .if_used = true, .spare = 2},
    };
    const struct trace *trace = summary->trace;
    report_section(summary->report,
                   &(struct section){"workers", "Workers", COLUMNS(columns), .table_rows = TABLE_ROWS});
    for (uint32_t track = 0; track < trace->tracks.count; track++) {
        const struct trace_track *thread = &trace->tracks.items[track];
        const struct worker *worker = &summary->lives.workers[track];
        struct task_period period = summary->lives.periods[thread->process];
        if (!(worker->works || *thread->executor) || !filter_track(summary->lives.filter, track))
            continue;
        int64_t elapsed = period.from < period.to ? period.to - period.from : 0;
        struct origin_text text;
        struct cell cells[CELLS_FOR(columns)], *cell = thread_cells(cells, trace, track, &text);
        *cell++ = cell_text(thread->executor);
        *cell++ = ratio(worker->running, elapsed);
        *cell++ = cell_signed(worker->running);
        *cell++ = cell_signed(worker->asleep);
        *cell++ = cell_signed(elapsed - worker->running - worker->asleep);
        *cell++ = cell_signed(elapsed);
        *cell++ = cell_unsigned(worker->phases);
        *cell++ = cell_unsigned(worker->steals);
        *cell = cell_unsigned(worker->sleeps);
        report_row(summary->report, cells);
    }
}

static void write_path_totals(const struct summary *summary, size_t step_count) {
    static const struct column columns[] = {
        {"work_ns", "work", .type = COLUMN_DURATION},
        {"span_ns", "span", .type = COLUMN_DURATION},
        {.key = "parallelism"},
        {.title = "parallelism"},
        {"steps", "steps", .type = COLUMN_COUNT},
        {.key = "complete"},
        {"incomplete_because", "incomplete", .if_used = true},
    };
    const struct critical_path *path = &summary->path;
    if (!summary->lives.count && report_renderer(summary->report)->for_people)
        return;
    char *gaps = path_gaps_text(path);
    char *parallelism = memory_format("%.2f", path->span ? (double)path->work / (double)path->span : 0);
    report_section(summary->report,
                   &(struct section){"critical_path", *gaps ? "Critical path (incomplete)" : "Critical path",
                                     COLUMNS(columns), .layout = LAYOUT_SUMMARY});
    report_row(summary->report,
               (struct cell[]){cell_signed(path->work), cell_signed(path->span), ratio(path->work, path->span),
                               cell_if(path->span, cell_text(parallelism)), cell_unsigned(step_count),
                               cell_bool(!*gaps), cell_text(gaps)});
    free(parallelism);
    free(gaps);
}

static void write_path_shares(struct summary *summary, const struct path_step *steps, size_t count) {
    static const struct column columns[] = {
        TASK_NAME_COLUMNS,
        {"steps", "steps", .type = COLUMN_COUNT},
        {"running_ns", "running", .type = COLUMN_DURATION},
        {"share", "share", .type = COLUMN_FRACTION},
    };
    const struct trace *trace = summary->trace;
    struct path_share *shares = memory_zeroed(trace->names.count, sizeof *shares);
    for (size_t i = 0; i < count; i++) {
        struct path_share *share = &shares[trace->site_names.items[steps[i].site]];
        *share = (struct path_share){steps[i].site, share->steps + (steps[i].number != NO_TASK),
                                     share->running + steps[i].running};
    }
    qsort_r(shares, trace->names.count, sizeof *shares, order_shares, summary);
    report_section(summary->report, &(struct section){"path_tasks", "The path by name", COLUMNS(columns),
                                                      .table_rows = table_rows(summary, TABLE_STEPS)});
    for (size_t i = 0; i < trace->names.count && shares[i].running && i < summary->settings->top; i++) {
        struct cell cells[CELLS_FOR(columns)], *cell = task_name_cells(cells, trace, shares[i].site);
        *cell++ = cell_unsigned(shares[i].steps);
        *cell++ = cell_signed(shares[i].running);
        *cell = ratio(shares[i].running, summary->path.span);
        report_row(summary->report, cells);
    }
    free(shares);
}

static void write_steps(const struct summary *summary, const struct path_step *steps, size_t count) {
    static const struct column columns[] = {
        {"via", "via", .if_used = true},
        TASK_NAME_COLUMNS,
        {"id", "id", .type = COLUMN_ID},
        {"start_ns", "start", COLUMN_TIME, .spare = 1},
        {"end_ns", nullptr, .type = COLUMN_TIME},
        {"running_ns", "running", .type = COLUMN_DURATION},
        THREAD_COLUMNS,
    };
    report_section(summary->report,
                   &(struct section){"path", "The path in order", COLUMNS(columns), .table_rows = TABLE_STEPS});
    for (const struct path_step *step = steps; step < steps + count && report_wants(summary->report, "path"); step++) {
        struct origin_text text;
        struct cell cells[CELLS_FOR(columns)] = {
            cell_text(step->via < LINK_KINDS ? link_kind_names[step->via] : nullptr)};
        struct cell *cell = task_name_cells(cells + 1, summary->trace, step->site);
        if (step->number == NO_TASK)
            cell[-1] = cell_text("(no task)");
        *cell++ = cell_if(step->number != NO_TASK, cell_unsigned(step->task));
        *cell++ = cell_signed(step->start);
        *cell++ = cell_signed(step->end);
        *cell++ = cell_signed(step->running);
        thread_cells(cell, summary->trace, step->track, &text);
        report_row(summary->report, cells);
    }
}

static void write_path(struct summary *summary) {
    size_t count;
    struct path_step *steps = critical_path_steps(&summary->path, &count);
    write_path_totals(summary, count);
    write_path_shares(summary, steps, count);
    write_steps(summary, steps, count);
    free(steps);
}

int tasks_summary(struct report *report, struct inputs *inputs, void *context) {
    struct summary summary = {.report = report, .trace = inputs->trace, .settings = context};
    bool with_path =
        report_wants(report, "critical_path") || report_wants(report, "path_tasks") || report_wants(report, "path");
    task_lives_init(&summary.lives, &inputs->filter);
    task_totals_observe(&summary.totals, &summary.lives);
    if (with_path)
        critical_path_observe(&summary.path, &summary.lives);
    bool whole = tasks_walk(&summary.lives, false);
    if (whole) {
        report_begin_trace(report, inputs->trace);
        write_names(&summary);
        write_suspensions(&summary);
        write_workers(&summary);
        if (with_path)
            write_path(&summary);
    }
    critical_path_free(&summary.path);
    task_totals_free(&summary.totals);
    task_lives_free(&summary.lives);
    return whole ? STATUS_OK : STATUS_UNUSABLE;
}
