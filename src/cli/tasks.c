#include "cli/tasks.h"

#include "base/order.h"
#include "cli/choice.h"

#include <stdlib.h>
#include <strings.h>

static struct report_request request;
static char *sort, *top, *id;
static int list;

static const struct poptOption options[] = {
    REPORT_OPTIONS(request, "table, csv, json or dot (the task graph)"),
    {"sort", 's', POPT_ARG_STRING, &sort, 0, "running (the default), suspended, runnable, staged, count or name",
     "KEY"},
    {"top", '\0', POPT_ARG_STRING, &top, 0, "only the first N names; with --list, the first N tasks", "N"},
    {"list", '\0', POPT_ARG_NONE, &list, 0, "each single task, with its id", nullptr},
    {"id", '\0', POPT_ARG_STRING, &id, 0, "one task's whole life", "ID"},
    FILTER_OPTIONS,
    POPT_TABLEEND,
};

bool tasks_walk(struct task_lives *lives, bool prints) {
    struct filter whole = *lives->filter;
    whole.window = WHOLE_TRACE;
    if (!(prints ? walk_events_printing : walk_events)(&whole, task_lives_visitor(lives)))
        return false;
    task_lives_finish(lives);
    return true;
}

const char *task_label(const struct trace *trace, uint32_t site) {
    return *trace->sites.items[site].name ? trace->sites.items[site].name : "(unnamed)";
}

struct cell *task_name_cells(struct cell *cells, const struct trace *trace, uint32_t site) {
    cells = name_cells(cells, trace, site);
    *cells++ = cell_text(task_label(trace, site));
    return cells;
}

struct cell *task_time_cells(struct cell *cells, const struct task_times *times) {
    *cells++ = cell_signed(times->running);
    *cells++ = cell_signed(times->hosting);
    *cells++ = cell_signed(times->suspended);
    *cells++ = cell_signed(times->runnable);
    *cells++ = cell_signed(times->staged);
    *cells++ = cell_unsigned(times->phases);
    *cells++ = cell_unsigned(times->migrations);
    *cells++ = cell_unsigned(times->steals);
    return cells;
}

int order_task_times(const struct task_times *a, const struct task_times *b, size_t key) {
    switch (key) {
    case BY_SUSPENDED:
        return ORDER(b->suspended, a->suspended);
    case BY_RUNNABLE:
        return ORDER(b->runnable, a->runnable);
    case BY_STAGED:
        return ORDER(b->staged, a->staged);
    default:
        return ORDER(b->running, a->running);
    }
}

char *path_gaps_text(const struct critical_path *path) {
    struct path_gaps gaps = critical_path_gaps(path);
    char *text = memory_copy_text("", 0);
    for (size_t i = 0; i < gaps.count; i++) {
        char *longer = memory_format("%s%s%s", text, i ? "; " : "", gaps.causes[i]);
        free(text);
        text = longer;
    }
    return text;
}

static bool parse_settings(struct tasks_settings *settings, bool dot, struct error *error) {
    static const char *const name_sorts[] = {"running", "suspended", "runnable", "staged", "count", "name", nullptr};
    static const char *const list_sorts[] = {"running", "suspended", "runnable", "staged", nullptr};
    *settings = (struct tasks_settings){.sort = list && !top ? TASKS_UNSORTED : BY_RUNNING, .top = UINT64_MAX};
    const char *alone = dot ? "--format dot" : id ? "--id" : nullptr;
    const char *other = list ? "--list" : sort ? "--sort" : top ? "--top" : nullptr;
    if (dot && !other)
        other = id ? "--id" : request.section ? "--section" : nullptr;
    if (alone && other)
        return error_set(error, "%s and %s cannot be combined", alone, other);
    if (id && !parse_count(id, &settings->id, error))
        return error_prefix(error, "--id");
    return parse_limit("--top", top, &settings->top, error) &&
           choose("--sort", sort, list ? list_sorts : name_sorts, &settings->sort, error);
}

static int run(const struct invocation *invocation) {
    static const char *const summary_sections[] = {"tasks",      "suspensions", "workers", "critical_path",
                                                   "path_tasks", "path",        nullptr};
    static const char *const list_sections[] = {"tasks", nullptr}, *const story_sections[] = {"events", "tasks",
                                                                                              nullptr};
    /* The graph has no rows: its view prints it, and the report adds only the warnings. */
    static const struct renderer dot_renderer = {.name = "dot"};
    bool dot = request.format && !strcasecmp(request.format, "dot");
    struct error error;
    struct tasks_settings settings;
    if (!parse_settings(&settings, dot, &error))
        return usage_error(invocation, "%s", error.message);
    struct report_request with_dot = request;
    with_dot.renderers =
        (const struct renderer *[]){&table_renderer, &csv_renderer, &json_renderer, &dot_renderer, nullptr};
    if (id)
        return run_report(invocation, &with_dot, story_sections, tasks_story, &settings);
    if (list)
        return run_report(invocation, &with_dot, list_sections, tasks_list, &settings);
    return run_report(invocation, &with_dot, summary_sections, dot ? tasks_dot : tasks_summary, &settings);
}

const struct command tasks_command = {
    .name = "tasks",
    .summary = "Show how tasks ran and waited, and their critical path",
    .usage = "[OPTION...] FILE...",
    .description = "A task is running, hosting another inline, suspended, runnable (waiting for a\n"
                   "worker) or staged. 'work' is all running time and 'span' that of the longest\n"
                   "chain of dependencies; their ratio is how many workers the run could keep busy.\n"
                   "--from and --to clip the times. Other filters leave the critical path whole.\n"
                   "The sections are tasks, suspensions, workers, critical_path, path_tasks and path.",
    .options = options,
    .examples =
        (const struct example[]){
            {"Time by name, workers and the critical path", "zoneline tasks run.zlt"},
            {"The five tasks that waited longest for a worker",
             "zoneline tasks run.zlt --list --sort runnable --top 5"},
            {"The life of one of them", "zoneline tasks run.zlt --id 1042"},
            {"The graph, drawn by Graphviz", "zoneline tasks run.zlt --format dot | dot -Tsvg > tasks.svg"},
            {},
        },
    .run = run,
};
