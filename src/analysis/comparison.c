#include "analysis/comparison.h"

#include "analysis/verdicts.h"
#include "base/order.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const verdict_names[VERDICTS] = {"same", "unclear", "slower", "faster", "new", "vanished"};
const char *const sign_names[SIGNS] = {"typical", "self", "calls"};

static struct compared_row *find_row(struct comparison *comparison, enum row_kind kind, const struct trace_site *site) {
    char *key = memory_format("%s%c%s", site->domain, '\0', site->name);
    size_t domain_size = strlen(site->domain) + 1;
    uint32_t number = intern(&comparison->keys, kind, key, domain_size + strlen(site->name));
    free(key);
    const char *kept = comparison->keys.strings.items[number].bytes;
    if (number == comparison->rows.count)
        ARRAY_PUSH(comparison->rows, (struct compared_row){.kind = kind, .name = kept + domain_size, .domain = kept});
    return &comparison->rows.items[number];
}

static struct run_figures measure_run(const struct span_totals *totals) {
    enum { P10 = 0, P50 = 8, P60 = 10, P90, P99, POINTS };
    static const double percents[POINTS] = {10, 15, 20, 25, 30, 35, 40, 45, 50, 55, 60, 90, 99};
    int64_t values[POINTS];
    distribution_percentiles(&totals->wall, percents, values, POINTS);
    double logarithms[P60 + 1], sum = 0, count = (double)totals->wall.count;
    for (int i = P10; i <= P60; i++)
        sum += logarithms[i] = log(fmax((double)values[i], 1));
    double spread = count > 1 ? distribution_deviation(&totals->wall) / fmax(distribution_mean(&totals->wall), 1) : 0;
    return (struct run_figures){
        .figures = {count, (double)totals->self, (double)totals->total, exp(sum / (P60 + 1)), (double)values[P50],
                    (double)values[P90], (double)values[P99]},
        .typical_error = (float)((logarithms[P60] - logarithms[P10]) / sqrt(count)),
        .self_error = (float)(spread / sqrt(count)),
    };
}

void comparison_add_run(struct comparison *comparison, enum side side, const struct statistics *statistics,
                        const struct filter *ignored) {
    const struct trace *trace = statistics->span_rows.filter->trace;
    for (size_t i = 0; i < statistics->spans.count; i++) {
        struct row_key key = statistics->span_rows.keys.items[i];
        if (!statistics->spans.items[i].wall.count || (ignored && filter_site(ignored, key.site)))
            continue;
        struct run_figures run = measure_run(&statistics->spans.items[i]);
        run.side = side;
        run.run = (uint32_t)comparison->runs[side];
        struct compared_row *row = find_row(comparison, key.kind, &trace->sites.items[key.site]);
        ARRAY_PUSH(row->runs, run);
    }
    comparison->runs[side]++;
    comparison->partial |= trace->sample_rate > 1;
    for (size_t i = 0; i < trace->files.count; i++)
        comparison->partial |= trace->files.items[i].run.wrapped;
}

static double median(double *values, size_t count) {
    qsort(values, count, sizeof *values, order_doubles);
    return count ? (values[(count - 1) / 2] + values[count / 2]) / 2 : NAN;
}

static size_t run_number(const struct comparison *comparison, const struct run_figures *run) {
    return (run->side == SIDE_NEW ? comparison->runs[SIDE_BASE] : 0) + run->run;
}

static void scale_runs(struct comparison *comparison, const double *work, double wanted) {
    for (size_t i = 0; i < comparison->rows.count; i++)
        for (size_t k = 0; k < comparison->rows.items[i].runs.count; k++) {
            struct run_figures *run = &comparison->rows.items[i].runs.items[k];
            for (enum figure figure = 0; figure < FIGURE_TYPICAL; figure++)
                run->figures[figure] = run->figures[figure] * wanted / work[run_number(comparison, run)];
        }
}

bool comparison_equalise(struct comparison *comparison, const char *unit) {
    size_t base_runs = comparison->runs[SIDE_BASE], runs = base_runs + comparison->runs[SIDE_NEW], found = 0;
    double *work = memory_zeroed(runs + base_runs, sizeof *work);
    for (size_t i = 0; i < comparison->rows.count; i++) {
        const struct compared_row *row = &comparison->rows.items[i];
        for (size_t k = 0; k < row->runs.count && strcmp(row->name, unit) == 0; k++) {
            double *done = &work[run_number(comparison, &row->runs.items[k])];
            found += *done == 0;
            *done += row->runs.items[k].figures[FIGURE_COUNT];
        }
    }
    if (found == runs)
        scale_runs(comparison, work, median(memcpy(work + runs, work, base_runs * sizeof *work), base_runs));
    free(work);
    return found == runs;
}

/* A run that lacks the row has sums of 0, and says nothing about instances. */
static double median_figure(const struct compared_row *row, enum side side, enum figure figure, size_t runs,
                            double *scratch) {
    size_t count = 0;
    for (size_t i = 0; i < row->runs.count; i++)
        if (row->runs.items[i].side == side)
            scratch[count++] = row->runs.items[i].figures[figure];
    while (figure < FIGURE_TYPICAL && count < runs)
        scratch[count++] = 0;
    return median(scratch, count);
}

static int by_side_and_run(const void *first, const void *second) {
    const struct run_figures *a = first, *b = second;
    return a->side != b->side ? ORDER(a->side, b->side) : ORDER(a->run, b->run);
}

static int by_impact(const void *first, const void *second) {
    const struct compared_row *a = first, *b = second;
    int order = ORDER(fabs(b->impact), fabs(a->impact));
    order = order ? order : strcmp(a->name, b->name);
    order = order ? order : strcmp(a->domain, b->domain);
    return order ? order : ORDER(a->kind, b->kind);
}

void comparison_finish(struct comparison *comparison, double threshold) {
    double *scratch = memory_zeroed(comparison->runs[SIDE_BASE] + comparison->runs[SIDE_NEW], sizeof *scratch);
    for (size_t i = 0; i < comparison->rows.count; i++) {
        struct compared_row *row = &comparison->rows.items[i];
        qsort(row->runs.items, row->runs.count, sizeof *row->runs.items, by_side_and_run);
        for (enum side side = 0; side < SIDES; side++)
            for (enum figure figure = 0; figure < FIGURES; figure++)
                row->figures[side][figure] = median_figure(row, side, figure, comparison->runs[side], scratch);
        row->impact = row->figures[SIDE_NEW][FIGURE_SELF] - row->figures[SIDE_BASE][FIGURE_SELF];
    }
    free(scratch);
    if (!comparison->rows.count)
        return;
    give_verdicts(comparison, threshold);
    qsort(comparison->rows.items, comparison->rows.count, sizeof *comparison->rows.items, by_impact);
}

void comparison_free(struct comparison *comparison) {
    for (size_t i = 0; i < comparison->rows.count; i++)
        free(comparison->rows.items[i].runs.items);
    free(comparison->rows.items);
    intern_free(&comparison->keys);
}
