#include "cli/ranks.h"

#include <stdlib.h>

#include "cli/inputs.h"

static struct report_request request;

static void on_span_end(void *context, const struct span *span, const struct place *place) {
    struct rank_survey *survey = (struct rank_survey *)context;
    receipts_visitor(&survey->receipts).span_end(&survey->receipts, span, place);
    imbalance_add(&survey->imbalance, span);
}

static bool take_survey(struct rank_survey *survey, const struct filter *filter, bool with_zones_of_path) {
    struct visitor visitor = receipts_visitor(&survey->receipts);
    visitor.span_end = on_span_end;
    if (!walk_whole_trace(filter->trace, visitor))
        return false;
    receipts_finish(&survey->receipts);
    traffic_make(&survey->traffic, &survey->receipts, filter);
    message_path_find(&survey->path, &survey->receipts);
    return !with_zones_of_path || walk_whole_trace(filter->trace, message_path_visitor(&survey->path));
}

static int write_report(struct report *report, struct inputs *inputs, void *) {
    struct rank_survey survey = {.imbalance = {.filter = &inputs->filter}};
    receipts_init(&survey.receipts, inputs->trace, inputs->filter.window);
    bool whole = take_survey(&survey, &inputs->filter, report_wants(report, "path_zones"));
    if (whole)
        ranks_summary(report, &survey, &inputs->filter);
    message_path_free(&survey.path);
    traffic_free(&survey.traffic);
    imbalance_free(&survey.imbalance);
    receipts_free(&survey.receipts);
    return whole ? STATUS_OK : STATUS_UNUSABLE;
}

static int run(const struct invocation *invocation) {
    static const char *const sections[] = {"ranks",         "imbalance",  "matrix", "late_senders",
                                           "critical_path", "path_zones", "path",   nullptr};
    return run_report(invocation, &request, sections, write_report, nullptr);
}

const struct command ranks_command = {
    .name = "ranks",
    .summary = "Compare the ranks of a run, and show who waited for whom",
    .usage = "[OPTION...] FILE...",
    .description = "A process without a rank counts as one. A receiver waits for a late sender from\n"
                   "its own last event until the send. The critical path goes back from the end of\n"
                   "the run, and crosses to the sender at each such wait. The sections are ranks (the\n"
                   "first), imbalance, matrix, late_senders, critical_path, path_zones and path.",
    .options =
        (const struct poptOption[]){REPORT_OPTIONS(request, "table, csv or json"), FILTER_OPTIONS, POPT_TABLEEND},
    .examples =
        (const struct example[]){
            {"An MPI job", "zoneline ranks run/"},
            {"Every pair of ranks, for a heat map", "zoneline ranks run/ --section matrix --format csv"},
            {"Without the start-up", "zoneline ranks run/ --from 5s"},
            {},
        },
    .run = run,
};
