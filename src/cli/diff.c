#include "cli/diff.h"

#include "cli/inputs.h"
#include "cli/paths.h"
#include "cli/terminal.h"

#include <stdlib.h>

#define DISPLAY_THRESHOLD 0.05
#define MAX_RUNS 10000

static struct report_request request = {.renderers = verdict_renderers};
static char *fail_above, *unit;
static const char **ignored;

static const struct poptOption options[] = {
    {"fail-above", '\0', POPT_ARG_STRING, &fail_above, 0,
     "exit with 1 if a zone is slower by more than this, beyond the noise", "PERCENT"},
    {"ignore", '\0', POPT_ARG_ARGV, &ignored, 0, "leave out this name, exact or as a glob; may be repeated", "PATTERN"},
    {"per", '\0', POPT_ARG_STRING, &unit, 0,
     "for runs under a timed load: compare them at equal counts of this zone, range or frame", "NAME"},
    REPORT_OPTIONS(request, VERDICT_FORMATS),
    FILTER_OPTIONS,
    POPT_TABLEEND,
};

struct reading {
    struct diff *diff;
    const struct invocation *invocation;
    struct map recordings; /* the ids of each side's */
};

/* A copy of a run would pass for a second one that agrees perfectly. */
static bool is_new_recording(struct reading *reading, enum side side, const struct trace_file *file) {
    if (!file->run.id || map_put(&reading->recordings, side, file->run.id, 0) == MAP_NONE)
        return true;
    complain("%s: the same recording as another file in its folder, which would hide the noise", file->path);
    return false;
}

static bool add_run(struct diff *diff, enum side side, const struct inputs *inputs) {
    struct statistics statistics;
    statistics_init(&statistics, &inputs->filter, (struct grouping){});
    bool whole = walk_events(&inputs->filter, statistics_queueing_visitor(&statistics));
    statistics_flush(&statistics);
    struct filter left_out = filter_create(inputs->trace);
    for (const char **pattern = ignored; pattern && *pattern; pattern++)
        filter_add(&left_out, FILTER_NAME, *pattern);
    comparison_add_run(&diff->comparison, side, &statistics, ignored ? &left_out : nullptr);
    if (whole && !statistics.spans.count)
        FINDINGS_FAIL(&diff->problems, REASON_NO_ANNOTATIONS, "%s has no zone to compare",
                      inputs->trace->files.items[0].path);
    health_add(&diff->health, inputs->trace);
    findings_add_endings(&diff->problems, inputs->trace);
    filter_free(&left_out);
    statistics_free(&statistics);
    return whole;
}

static bool read_run(struct reading *reading, enum side side, const char *path) {
    struct invocation one_file = {reading->invocation->command, (const char *[]){path, nullptr}, 1, nullptr};
    struct inputs inputs;
    bool read = inputs_open(&inputs, &one_file) && is_new_recording(reading, side, inputs.trace->files.items) &&
                add_run(reading->diff, side, &inputs);
    inputs_close(&inputs);
    return read;
}

static bool read_side(struct reading *reading, enum side side) {
    const char *const *path = &reading->invocation->operands[side];
    path_list runs = {};
    struct error error;
    bool read = paths_add(&runs, path, 1, &error) &&
                (runs.count <= MAX_RUNS || error_set(&error, "%s: the folder has over %d runs", *path, MAX_RUNS));
    if (!read)
        complain("%s", error.message);
    for (size_t i = 0; read && i < runs.count; i++)
        read = read_run(reading, side, runs.items[i]);
    paths_free(&runs);
    return read;
}

static int compare(struct report *report, struct diff *diff, const struct invocation *invocation) {
    struct reading reading = {.diff = diff, .invocation = invocation};
    bool read = read_side(&reading, SIDE_BASE) && read_side(&reading, SIDE_NEW);
    map_free(&reading.recordings);
    if (!read)
        return STATUS_UNUSABLE;
    struct comparison *comparison = &diff->comparison;
    if (unit && !comparison_equalise(comparison, unit)) {
        complain("--per: '%s' must finish in every run, and pass the filters", unit);
        return STATUS_UNUSABLE;
    }
    comparison_finish(comparison, diff->threshold);
    findings_add_losses(&diff->problems, &diff->health);
    if (comparison->rows.count == comparison->verdicts[VERDICT_NEW] + comparison->verdicts[VERDICT_VANISHED])
        FINDINGS_FAIL(&diff->problems, REASON_NO_MATCH,
                      "the two sides have no zone in common, so nothing was compared");
    diff_write_report(report, diff);
    return diff_failures(diff) ? STATUS_FAILED : STATUS_OK;
}

static int run(const struct invocation *invocation) {
    static const char *const sections[] = {"zones", "problems", "summary", nullptr};
    struct error error;
    struct diff diff = {.threshold = DISPLAY_THRESHOLD, .gated = fail_above, .unit = unit};
    if (invocation->operand_count != SIDES)
        return usage_error(invocation, "give two sides, each a trace or a folder of runs");
    if (fail_above && !parse_percentage(fail_above, &diff.threshold, &error))
        return usage_error(invocation, "--fail-above: %s", error.message);
    struct report *report = report_create(&request, sections, &error);
    if (!report)
        return usage_error(invocation, "%s", error.message);
    int status = compare(report, &diff, invocation);
    report_destroy(report);
    comparison_free(&diff.comparison);
    findings_free(&diff.problems);
    return status;
}

const struct command diff_command = {
    .name = "diff",
    .summary = "Compare runs, and find what got slower",
    .usage = "[OPTION...] BASE NEW",
    .description = "Each side is a trace, or a folder in which each .zlt file is one run. Record five\n"
                   "runs a side, and let the sides take turns, so that both meet the same noise.\n"
                   "Figures are the new side's medians over its runs, each with its change. Rows are\n"
                   "ordered by impact, which is the change in self time. With --fail-above, lost\n"
                   "events, a truncated trace or a failed command also give status 1.",
    .options = options,
    .examples =
        (const struct example[]){
            {"What changed", "zoneline diff before.zlt after.zlt"},
            {"In CI", "zoneline diff base/ new/ --fail-above 10% --ignore 'wait*' --format markdown > comment.md"},
            {"A server under a load that lasts a fixed time", "zoneline diff base/ new/ --per request"},
            {},
        },
    .run = run,
};
