#include "cli/flows.h"

#include "cli/choice.h"
#include "cli/terminal.h"

#define DEFAULT_SLOWEST 10

static struct report_request request;
static char *id, *top;
static int by_text;

char *flow_id_cells(struct cell *cells, struct flow_id flow) {
    char *text = flow_id_format(flow);
    cells[0] = cell_text(text);
    cells[1] = cell_text(flow.size ? "text" : "number");
    return text;
}

const char *step_name(const struct trace *trace, struct step_label label) {
    return label.kind == STEP_PHASE  ? trace->sites.items[label.site].name
           : label.kind == STEP_SEND ? "(send)"
                                     : "(receive)";
}

char *gap_title(const struct trace *trace, struct step_label step, struct step_label next) {
    return memory_format("gap: %s -> %s", step_name(trace, step), step_name(trace, next));
}

static int write_flows(struct report *report, struct inputs *inputs, void *slowest) {
    struct flows flows;
    flows_init(&flows, &inputs->filter, by_text);
    bool whole = walk_whole_trace(inputs->trace, flows_visitor(&flows));
    int status = STATUS_UNUSABLE;
    if (flows.dropped)
        complain("the flows have over %s zones, sends and receives, which is the limit",
                 format_count(FLOWS_MAX_STEPS).text);
    else if (whole)
        status = id ? flows_story(report, &flows, id) : flows_summary(report, &flows, *(uint64_t *)slowest);
    flows_free(&flows);
    return status;
}

static int run(const struct invocation *invocation) {
    static const char *const summary_sections[] = {"phases", "latency", "messages", "slowest", "unreceived", nullptr};
    static const char *const story_sections[] = {"steps", "flows", nullptr};
    struct error error;
    uint64_t slowest = DEFAULT_SLOWEST;
    if (top && !parse_limit("--top", top, &slowest, &error))
        return usage_error(invocation, "%s", error.message);
    if (top && id)
        return usage_error(invocation, "--top does not apply to --id");
    return run_report(invocation, &request, id ? story_sections : summary_sections, write_flows, &slowest);
}

const struct command flows_command = {
    .name = "flows",
    .summary = "Follow requests across threads and processes",
    .usage = "[OPTION...] FILE...",
    .description = "A flow is the zones, sends and receives that share an id. Its latency is split\n"
                   "among its zones (phases) and the gaps between them. Filters choose whole flows.\n"
                   "Several files form one run. The sections are phases (the first), latency,\n"
                   "messages, slowest and unreceived; with --id, steps (the first) and flows.",
    .options =
        (const struct poptOption[]){
            REPORT_OPTIONS(request, "table, csv or json"),
            {"id", '\0', POPT_ARG_STRING, &id, 0, "the story of one flow: decimal, hexadecimal or text", "ID"},
            {"by-text", '\0', POPT_ARG_NONE, &by_text, 0, "also take the text of a zone as an id", nullptr},
            {"top", '\0', POPT_ARG_STRING, &top, 0, "list this many of the slowest flows (10)", "N"},
            FILTER_OPTIONS,
            POPT_TABLEEND,
        },
    .examples =
        (const struct example[]){
            {"Where requests spend their time", "zoneline flows client.zlt server.zlt"},
            {"What happened to one of them", "zoneline flows run.zlt --id 4711"},
            {"Only those that reached the database", "zoneline flows run.zlt --name query"},
            {},
        },
    .run = run,
};
