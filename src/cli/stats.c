#include "cli/stats.h"

#include "cli/choice.h"

#include <strings.h>

static struct report_request request;
static const char **groupings, **kinds;
static char *sort, *top, *depth, *histogram;
static int tree, list, messages;

static const struct poptOption view_options[] = {
    {"tree", '\0', POPT_ARG_NONE, &tree, 0, "zones by call path; --name chooses the roots", nullptr},
    {"depth", '\0', POPT_ARG_STRING, &depth, 0, "only this many levels of the tree", "N"},
    {"histogram", '\0', POPT_ARG_STRING, &histogram, 0, "how one zone's durations are spread", "NAME"},
    {"list", '\0', POPT_ARG_NONE, &list, 0, "each single zone, with its text, value and arguments", nullptr},
    {"messages", '\0', POPT_ARG_NONE, &messages, 0, "the log, in time order", nullptr},
    POPT_TABLEEND,
};

static const struct poptOption options[] = {
    REPORT_OPTIONS(request, "table, csv, json or tracy-csv"),
    {"by", '\0', POPT_ARG_ARGV, &groupings, 0, "split rows by thread, process, rank, host or source", "WHAT"},
    {"kind", '\0', POPT_ARG_ARGV, &kinds, 0, "only zone, range, frame, mark or plot", "KIND"},
    {"sort", 's', POPT_ARG_STRING, &sort, 0,
     "total (the default), self, active, count, mean, min, max, stddev, p50, p90, p99 or name; "
     "with --list: duration, self or start",
     "KEY"},
    {"top", '\0', POPT_ARG_STRING, &top, 0, "only the first N rows; with --list, the longest", "N"},
    OPTION_GROUP(view_options, "Other views, one at a time:"),
    FILTER_OPTIONS,
    POPT_TABLEEND,
};

enum view_option { TAKES_BY = 1, TAKES_KIND = 2, TAKES_SORT = 4, TAKES_DEPTH = 8 };

struct view {
    const char *option;
    report_writer *write;
    unsigned takes;
    const char *sections[4];
};

static const struct view views[] = {
    {"the summary", stats_summary, TAKES_BY | TAKES_KIND | TAKES_SORT, {"zones", "marks", "plots"}},
    {"--tree", stats_tree, TAKES_BY | TAKES_SORT | TAKES_DEPTH, {"tree"}},
    {"--histogram", stats_histogram, TAKES_BY | TAKES_KIND | TAKES_SORT, {"histogram", "zones"}},
    {"--list", stats_list, TAKES_KIND | TAKES_SORT, {"events"}},
    {"--messages", stats_messages, 0, {"messages"}},
    {"--format tracy-csv", stats_tracy, TAKES_KIND | TAKES_SORT, {"zones"}},
};

static const struct view *choose_view(struct error *error) {
    const bool asked[] = {false, tree,     histogram,
                          list,  messages, request.format && !strcasecmp(request.format, "tracy-csv")};
    const struct view *view = views;
    for (size_t i = 1; i < sizeof views / sizeof *views; i++) {
        if (asked[i] && view != views) {
            error_set(error, "%s and %s cannot be combined", view->option, views[i].option);
            return nullptr;
        }
        view = asked[i] ? &views[i] : view;
    }
    const char *misplaced = groupings && !(view->takes & TAKES_BY)  ? "--by"
                            : kinds && !(view->takes & TAKES_KIND)  ? "--kind"
                            : sort && !(view->takes & TAKES_SORT)   ? "--sort"
                            : depth && !(view->takes & TAKES_DEPTH) ? "--depth"
                                                                    : nullptr;
    if (misplaced)
        error_set(error, "%s does not apply to %s", misplaced, view->option);
    return misplaced ? nullptr : view;
}

static bool parse_settings(struct stats_settings *settings, struct error *error) {
    enum { BY_THREAD = 1, BY_PROCESS = 2, BY_RANK = 4, BY_HOST = 8, BY_SOURCE = 16 };
    static const char *const grouping_words[] = {"thread", "process", "rank", "host", "source", nullptr};
    static const char *const row_sorts[] = {MEASURE_NAMES, "name", nullptr};
    static const char *const list_sorts[] = {"duration", "self", "start", nullptr};
    *settings = (struct stats_settings){.sort = MEASURE_TOTAL, .histogram = histogram};
    if (list)
        settings->sort = top ? SORT_DURATION : UNSORTED;
    unsigned by = 0;
    if (!choose_several("--by", groupings, grouping_words, &by, error) ||
        !choose_several("--kind", kinds, row_kind_names, &settings->grouping.kinds, error))
        return false;
    settings->grouping.place = by & BY_THREAD    ? PLACE_THREAD
                               : by & BY_PROCESS ? PLACE_PROCESS
                               : by & BY_RANK    ? PLACE_RANK
                               : by & BY_HOST    ? PLACE_HOST
                                                 : PLACE_ANYWHERE;
    settings->grouping.by_source = by & BY_SOURCE;
    return choose("--sort", sort, list ? list_sorts : row_sorts, &settings->sort, error) &&
           parse_limit("--top", top, &settings->top, error) && parse_limit("--depth", depth, &settings->depth, error);
}

static int run(const struct invocation *invocation) {
    struct error error;
    struct stats_settings settings;
    const struct view *view = choose_view(&error);
    if (!view || !parse_settings(&settings, &error))
        return usage_error(invocation, "%s", error.message);
    struct renderer tracy_renderer = csv_renderer;
    tracy_renderer.name = "tracy-csv";
    struct report_request with_tracy = request;
    with_tracy.renderers =
        (const struct renderer *[]){&table_renderer, &csv_renderer, &json_renderer, &tracy_renderer, nullptr};
    /* CSV holds the first section, which should be the one that has rows. */
    static const char *const marks_first[] = {"marks", "zones", "plots", nullptr};
    static const char *const plots_first[] = {"plots", "zones", "marks", nullptr};
    const char *const *sections = view->sections;
    if (view == views && settings.grouping.kinds == 1U << ROW_MARK)
        sections = marks_first;
    if (view == views && settings.grouping.kinds == 1U << ROW_PLOT)
        sections = plots_first;
    return run_report(invocation, &with_tracy, sections, view->write, &settings);
}

const struct command stats_command = {
    .name = "stats",
    .summary = "Show where the time went",
    .usage = "[OPTION...] FILE...",
    .description = "Several files form one run. 'total' is wall time, counted once under recursion;\n"
                   "'active' leaves out suspensions and stalls; 'self' is active time outside child\n"
                   "zones. The other times describe single instances. The summary's sections are\n"
                   "zones, marks and plots.",
    .options = options,
    .examples =
        (const struct example[]){
            {"The ten zones that take the most time themselves", "zoneline stats run.zlt --sort self --top 10"},
            {"Who calls what", "zoneline stats run.zlt --tree"},
            {"The workers after the first two seconds, one by one",
             "zoneline stats run.zlt --thread 'worker*' --from 2s --by thread"},
            {"The five slowest requests, with their text", "zoneline stats run.zlt --list --name request --top 5"},
            {"For a script", "zoneline stats run.zlt --format json"},
            {},
        },
    .run = run,
};
