#include "cli/inputs.h"

#include "cli/progress.h"
#include "cli/run_files.h"
#include "cli/terminal.h"

#include <unistd.h>

static const char **patterns[FILTER_FIELDS];
static char *from, *to;

const struct poptOption filter_options[] = {
    {"name", 'n', POPT_ARG_ARGV, &patterns[FILTER_NAME], 0, "only this name, exact or as a glob", "PATTERN"},
    {"domain", '\0', POPT_ARG_ARGV, &patterns[FILTER_DOMAIN], 0, "only this domain; 'default' is the unnamed one",
     "PATTERN"},
    {"process", '\0', POPT_ARG_ARGV, &patterns[FILTER_PROCESS], 0, "only this process, by name or pid", "PATTERN"},
    {"thread", '\0', POPT_ARG_ARGV, &patterns[FILTER_THREAD], 0, "only this thread, by name or tid", "PATTERN"},
    {"host", '\0', POPT_ARG_ARGV, &patterns[FILTER_HOST], 0, "only this host", "PATTERN"},
    {"rank", '\0', POPT_ARG_ARGV, &patterns[FILTER_RANK], 0, "only this rank, or these: 4-7", "N"},
    {"from", '\0', POPT_ARG_STRING, &from, 0, "only what began this long into the recording, or later", "TIME"},
    {"to", '\0', POPT_ARG_STRING, &to, 0, "only what had ended by then", "TIME"},
    POPT_TABLEEND,
};

static bool parse_window(struct time_window *window, struct error *error) {
    *window = WHOLE_TRACE;
    if (from && !parse_duration(from, &window->from, error))
        return error_prefix(error, "--from");
    if (to && !parse_duration(to, &window->to, error))
        return error_prefix(error, "--to");
    return window->from <= window->to || error_set(error, "--from %s is after --to %s", from, to);
}

bool add_pattern(struct filter *filter, enum filter_field field, const char *pattern) {
    static const char *const nouns[FILTER_FIELDS] = {"name", "domain", "process", "thread", "host", "rank"};
    if (filter_add(filter, field, pattern))
        return true;
    const char *near = filter_suggest(filter->trace, field, pattern);
    if (near)
        complain("no %s in the trace matches '%s'; did you mean '%s'?", nouns[field], pattern, near);
    else
        complain("no %s in the trace matches '%s'", nouns[field], pattern);
    return false;
}

bool inputs_open(struct inputs *inputs, const struct invocation *invocation) {
    *inputs = (struct inputs){};
    struct error error;
    struct time_window window;
    if (!invocation->operand_count || !parse_window(&window, &error)) {
        usage_error(invocation, "%s", invocation->operand_count ? error.message : "name a trace file");
        return false;
    }
    struct trace *trace = open_traces(invocation->operands, invocation->operand_count, &error);
    if (!trace) {
        complain("%s", error.message);
        return false;
    }
    *inputs = (struct inputs){trace, filter_create(trace)};
    inputs->filter.window = window;
    if (window.from > trace->end || window.to < trace->start)
        complain("the time window misses the trace, which runs from %s to %s", format_time(trace->start).text,
                 format_time(trace->end).text);
    for (enum filter_field field = 0; field < FILTER_FIELDS; field++)
        for (const char **pattern = patterns[field]; pattern && *pattern; pattern++)
            add_pattern(&inputs->filter, field, *pattern);
    return true;
}

void inputs_close(struct inputs *inputs) {
    filter_free(&inputs->filter);
    if (inputs->trace)
        trace_close(inputs->trace);
}

static bool walk(const struct filter *filter, struct visitor visitor, bool with_bar) {
    struct error error;
    if (with_bar && progress_begin("Reading"))
        visitor.progress = progress_of_walk;
    bool whole = filter_pair_events(filter, visitor, &error);
    progress_end();
    if (!whole)
        complain("%s", error.message);
    return whole;
}

bool walk_events(const struct filter *filter, struct visitor visitor) {
    return walk(filter, visitor, true);
}

bool walk_whole_trace(const struct trace *trace, struct visitor visitor) {
    struct filter everything = filter_create(trace);
    return walk(&everything, visitor, true);
}

bool walk_events_printing(const struct filter *filter, struct visitor visitor) {
    /* A pipe cannot seek, and may lead to a pager on the terminal. */
    return walk(filter, visitor, !isatty(STDOUT_FILENO) && lseek(STDOUT_FILENO, 0, SEEK_CUR) >= 0);
}

int run_report(const struct invocation *invocation, const struct report_request *request, const char *const *sections,
               report_writer *write, void *context) {
    struct error error;
    struct report *report = report_create(request, sections, &error);
    if (!report)
        return usage_error(invocation, "%s", error.message);
    struct inputs inputs;
    int status = inputs_open(&inputs, invocation) ? write(report, &inputs, context) : STATUS_UNUSABLE;
    if (status != STATUS_UNUSABLE)
        report_finish(report);
    report_destroy(report);
    inputs_close(&inputs);
    return status;
}
