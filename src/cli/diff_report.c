#include "cli/diff.h"

#include "analysis/noise.h"
#include "cli/terminal.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define ROWS_SHOWN 40
#define REGRESSIONS_NAMED 10

static const struct column summary_columns[] = {
    {.key = "passed"}, {.key = "failures"}, {.key = "threshold"}, {.key = "base_runs"}, {.key = "new_runs"},
};

static const struct column problem_columns[] = {
    {.key = "status"},
    {.key = "kind"},
    {.key = "name"},
    {.key = "reason", .title = "reason"},
    {.key = "message", .title = "problem"},
};

/* Programs get both sides and the change as a fraction. People get the new side, and the change with its sign. */
/* clang-format off */
#define FIGURE_COLUMNS(stem, unit, heading, change_heading, kind, sparing)  \
    {.key = "base_" stem unit, .type = (kind)},                             \
    {"new_" stem unit, (heading), (kind), .spare = (sparing)},              \
    {.key = stem "_change"},                                                \
    {.title = (change_heading), .type = COLUMN_NUMBER, .if_used = true, .spare = (sparing)}
/* clang-format on */

static const struct column columns[] = {
    {.key = "name", .title = "name"},
    {.key = "domain", .title = "domain", .if_used = true},
    {.key = "kind"},
    {.title = "kind", .if_used = true},
    {.key = "status"},
    {.key = "verdict"},
    {.title = "verdict", .if_used = true},
    {.key = "reason"},
    {.key = "change"},
    {.key = "message"},
    {.key = "impact_ns", .title = "impact", .type = COLUMN_DURATION},
    FIGURE_COLUMNS("count", "", "count", "±", COLUMN_COUNT, 1),
    FIGURE_COLUMNS("self", "_ns", "self", "±", COLUMN_DURATION, 0),
    FIGURE_COLUMNS("total", "_ns", nullptr, nullptr, COLUMN_DURATION, 0),
    FIGURE_COLUMNS("typical", "_ns", nullptr, nullptr, COLUMN_DURATION, 0),
    FIGURE_COLUMNS("p50", "_ns", "p50", "±", COLUMN_DURATION, 0),
    FIGURE_COLUMNS("p90", "_ns", "p90", "±", COLUMN_DURATION, 3),
    FIGURE_COLUMNS("p99", "_ns", "p99", "±", COLUMN_DURATION, 2),
};

static struct unit_text format_change(double change) {
    struct unit_text text = {""};
    if (isfinite(change) && change != 0)
        snprintf(text.text, sizeof text.text, "%s%.60s", change > 0 ? "+" : "", format_percentage(change).text);
    return text;
}

static char *describe(const struct compared_row *row) {
    static const char *const signs[SIGNS] = {"a typical instance's time", "self time", "count times typical time"};
    const double *base = row->figures[SIDE_BASE], *new = row->figures[SIDE_NEW];
    enum figure figure = row->sign == SIGN_SELF ? FIGURE_SELF : row->sign == SIGN_CALLS ? FIGURE_COUNT : FIGURE_TYPICAL;
    struct unit_text ends[SIDES];
    for (enum side side = 0; side < SIDES; side++) {
        double value = fmin((side == SIDE_BASE ? base : new)[figure], 0x1p62);
        ends[side] = figure == FIGURE_COUNT ? format_counted((uint64_t)llround(value), "call", "calls")
                                            : format_duration(llround(value));
    }
    return memory_format("%s %s; the median run went from %s to %s", signs[row->sign], format_change(row->change).text,
                         ends[SIDE_BASE].text, ends[SIDE_NEW].text);
}

static struct cell whole_cell(double value) {
    return cell_real(round(value));
}

static void write_row(struct report *report, const struct diff *diff, const struct compared_row *row) {
    bool changed = row->verdict != VERDICT_SAME, explained = changed && !isnan(row->change);
    char *message = explained ? describe(row) : nullptr;
    struct cell cells[sizeof columns / sizeof *columns] = {
        cell_text(row->name),
        cell_text(row->domain),
        cell_text(row_kind_names[row->kind]),
        cell_if(row->kind != ROW_ZONE, cell_text(row_kind_names[row->kind])),
        cell_text(diff->gated && row->verdict == VERDICT_SLOWER ? "failed" : "passed"),
        cell_text(verdict_names[row->verdict]),
        cell_if(changed, cell_text(row->verdict == VERDICT_SLOWER ? "SLOWER" : verdict_names[row->verdict])),
        cell_if(explained, cell_text(sign_names[row->sign])),
        cell_real(row->change),
        cell_text(message),
        whole_cell(row->impact),
    };
    struct unit_text changes[FIGURES];
    struct cell *cell = cells + sizeof cells / sizeof *cells - 4 * FIGURES;
    for (enum figure figure = 0; figure < FIGURES; figure++) {
        double base = row->figures[SIDE_BASE][figure], new = row->figures[SIDE_NEW][figure];
        double change = base == new ? 0 : base > 0 ? new / base - 1 : NAN;
        changes[figure] = format_change(change);
        *cell++ = whole_cell(base);
        *cell++ = whole_cell(new);
        *cell++ = cell_real(change);
        *cell++ = cell_text(changes[figure].text);
    }
    report_row(report, cells);
    free(message);
}

/* A table that is cut short must still show every change that stands out. */
static size_t rows_to_show(const struct comparison *comparison) {
    size_t count = comparison->rows.count;
    while (count > ROWS_SHOWN && comparison->rows.items[count - 1].verdict <= VERDICT_UNCLEAR)
        count--;
    return count;
}

/* Other formats than the table go to a file, so the log is told as well. */
static void name_regressions(struct report *report, const struct diff *diff) {
    for (size_t i = 0, named = 0; i < diff->comparison.rows.count && named < REGRESSIONS_NAMED; i++) {
        const struct compared_row *row = &diff->comparison.rows.items[i];
        if (row->verdict != VERDICT_SLOWER)
            continue;
        char *message = describe(row);
        report_note(report, "Slower: %.200s: %s.", row->name, message);
        if (diff->gated && report_renderer(report) != &table_renderer)
            complain("'%.200s' is slower: %s", row->name, message);
        free(message);
        named++;
    }
}

/* Under a timed load a faster program does more work, which looks like a regression of its sums. */
static bool blames_more_work(const struct comparison *comparison) {
    for (size_t i = 0; i < comparison->rows.count; i++) {
        const struct compared_row *row = &comparison->rows.items[i];
        if (row->verdict == VERDICT_SLOWER && row->sign != SIGN_TYPICAL &&
            row->figures[SIDE_NEW][FIGURE_COUNT] > row->figures[SIDE_BASE][FIGURE_COUNT])
            return true;
    }
    return false;
}

static void write_conclusion(struct report *report, const struct diff *diff) {
    const size_t *runs = diff->comparison.runs, *verdicts = diff->comparison.verdicts;
    name_regressions(report, diff);
    report_note(report, "%s%s against %s, beyond %s and the noise: %zu slower, %zu faster; %zu new, %zu vanished.",
                !diff->gated          ? ""
                : diff_failures(diff) ? "FAILED. "
                                      : "Passed. ",
                format_counted(runs[SIDE_NEW], "new run", "new runs").text,
                format_counted(runs[SIDE_BASE], "base run", "base runs").text, format_percentage(diff->threshold).text,
                verdicts[VERDICT_SLOWER], verdicts[VERDICT_FASTER], verdicts[VERDICT_NEW], verdicts[VERDICT_VANISHED]);
    if (diff->unit)
        report_note(report, "Counts and sums are scaled to equal counts of '%.200s'.", diff->unit);
    else if (blames_more_work(&diff->comparison))
        report_note(report, "If the new runs simply did more work, name its unit with --per.");
    if (runs[SIDE_BASE] + runs[SIDE_NEW] < NOISE_MEASURING_RUNS)
        report_note(report, "So few runs cannot show the noise, and some is assumed. Give a folder of five a side.");
    else if (verdicts[VERDICT_UNCLEAR])
        report_note(report, "%zu unclear: the change is within the noise. More runs would tell.",
                    verdicts[VERDICT_UNCLEAR]);
}

static void write_problems(struct report *report, const struct diff *diff) {
    report_section(report, &(struct section){.key = "problems", COLUMNS(problem_columns)});
    for (size_t i = 0; i < diff->problems.list.count; i++) {
        const struct finding *problem = &diff->problems.list.items[i];
        const char *reason = reason_keys[problem->reason];
        report_row(report, (struct cell[]){cell_text(diff->gated ? "failed" : "passed"), cell_text("run"),
                                           cell_text(reason), cell_text(reason), cell_text(problem->message)});
        if (report_renderer(report) != &table_renderer)
            complain("%s [%s]", problem->message, reason);
    }
}

void diff_write_report(struct report *report, const struct diff *diff) {
    const struct comparison *comparison = &diff->comparison;
    report_begin(report, &diff->health);
    if (!report_renderer(report)->for_people) {
        report_section(report, &(struct section){.key = "summary", COLUMNS(summary_columns), .layout = LAYOUT_HEADER});
        report_row(report, (struct cell[]){cell_bool(!diff_failures(diff)), cell_unsigned(diff_failures(diff)),
                                           cell_real(diff->threshold), cell_unsigned(comparison->runs[SIDE_BASE]),
                                           cell_unsigned(comparison->runs[SIDE_NEW])});
    }
    report_section(report, &(struct section){.key = "zones", COLUMNS(columns), .table_rows = rows_to_show(comparison)});
    for (size_t i = 0; i < comparison->rows.count; i++)
        write_row(report, diff, &comparison->rows.items[i]);
    write_problems(report, diff);
    write_conclusion(report, diff);
    report_finish(report);
}
