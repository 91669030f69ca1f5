#include "analysis/flow_search.h"
#include "cli/flows.h"
#include "cli/origin.h"
#include "cli/terminal.h"

#include <stdlib.h>

static void write_heading(struct report *report, const struct flow *flows, size_t count) {
    static const struct column columns[] = {
        FLOW_ID_COLUMNS,
        {"start_ns", "start", .type = COLUMN_TIME},
        {"latency_ns", "latency", .type = COLUMN_DURATION},
        {"unfinished", "unfinished", .if_used = true},
    };
    report_section(report, &(struct section){.key = "flows", COLUMNS(columns), .layout = LAYOUT_CARDS});
    for (const struct flow *flow = flows; flow < flows + count; flow++) {
        struct cell cells[] = {[FLOW_ID_CELLS] = cell_signed(flow->start),
                               cell_signed(flow->end - flow->start),
                               cell_bool(!flow->finished)};
        char *id = flow_id_cells(cells, flow->id);
        report_row(report, cells);
        free(id);
    }
}

static const struct column step_columns[] = {
    {"id_type", "id", .type = COLUMN_TEXT},
    {.key = "kind"},
    {.key = "start_ns", .type = COLUMN_TIME},
    {"offset_ns", "at", .type = COLUMN_DURATION},
    {.key = "name"},
    {.title = "step"},
    {"domain", "domain", .if_used = true, .spare = 3},
    {"duration_ns", "duration", .type = COLUMN_DURATION},
    {"own_ns", "own", .type = COLUMN_DURATION},
    {"unfinished", "open", .if_used = true},
    {"bytes", "bytes", COLUMN_SIZE, .if_used = true, .spare = 2},
    {"transit_ns", "transit", COLUMN_DURATION, .if_used = true, .spare = 1},
    THREAD_COLUMNS,
};

enum { STEP_CELLS = sizeof step_columns / sizeof *step_columns };

static void write_gap(struct report *report, const struct trace *trace, const struct flow *flow,
                      const struct flow_part *gap) {
    char *title =
        gap_title(trace, step_label(&flow->steps.items[gap->step]), step_label(&flow->steps.items[gap->next]));
    report_row(report, (struct cell[STEP_CELLS]){
                           cell_text(flow->id.size ? "text" : "number"),
                           cell_text("gap"),
                           cell_signed(gap->start),
                           cell_signed(gap->start - flow->start),
                           cell_null(),
                           cell_text(title),
                           cell_null(),
                           cell_signed(gap->end - gap->start),
                           cell_signed(gap->end - gap->start),
                       });
    free(title);
}

static const char *describe_message(const struct flow_step *step) {
    if (step->kind == STEP_SEND)
        return step->partner == NO_STEP ? "(send, never received)" : "(send)";
    return step->partner == NO_STEP ? "(receive, no send recorded)" : "(receive)";
}

static void write_step(struct report *report, const struct trace *trace, const struct flow *flow,
                       const struct flow_step *step, int64_t own) {
    static const char *const kinds[] = {[STEP_PHASE] = "phase", [STEP_SEND] = "send", [STEP_RECEIVE] = "receive"};
    const struct trace_site *site = &trace->sites.items[step->site];
    const struct flow_step *partner = step->partner == NO_STEP ? step : &flow->steps.items[step->partner];
    const struct flow_step *send = step->kind == STEP_SEND ? step : partner;
    const struct flow_step *receive = step->kind == STEP_SEND ? partner : step;
    bool phase = step->kind == STEP_PHASE;
    struct cell cells[STEP_CELLS] = {
        cell_text(flow->id.size ? "text" : "number"),
        cell_text(kinds[step->kind]),
        cell_signed(step->start),
        cell_signed(step->start - flow->start),
        cell_if(step->site, cell_text(site->name)),
        cell_text(phase ? site->name : describe_message(step)),
        cell_if(step->site, cell_text(site->domain)),
        cell_if(phase, cell_signed(step->end - step->start)),
        cell_if(phase, cell_signed(own)),
        cell_bool(!step->finished),
        cell_if(send->kind == STEP_SEND, cell_unsigned(send->bytes)),
        cell_if(partner != step, cell_signed(receive->start - send->start)),
    };
    struct origin_text text;
    thread_cells(cells + STEP_CELLS - THREAD_CELLS, trace, step->track, &text);
    report_row(report, cells);
}

static void write_steps(struct report *report, const struct trace *trace, const struct flow *flow) {
    const struct flow_part *parts = flow->parts.items;
    int64_t *own = memory_zeroed(flow->steps.count, sizeof *own);
    for (size_t i = 0; i < flow->parts.count; i++)
        if (parts[i].step == parts[i].next)
            own[parts[i].step] += parts[i].end - parts[i].start;
    size_t part = 0;
    for (uint32_t at = 0; at < flow->steps.count; at++) {
        for (; part < flow->parts.count && parts[part].start < flow->steps.items[at].start; part++)
            if (parts[part].step != parts[part].next)
                write_gap(report, trace, flow, &parts[part]);
        write_step(report, trace, flow, &flow->steps.items[at], own[at]);
    }
    free(own);
}

static void complain_of_absence(const struct flows *flows, const char *id, const char *nearest) {
    if (nearest)
        complain("no flow has the id '%s'; did you mean '%s'?", id, nearest);
    else
        complain("no flow has the id '%s', among %s%s", id, format_counted(flows_count(flows), "flow", "flows").text,
                 flows->by_text ? "" : "; if it is only the text of zones, add --by-text");
}

int flows_story(struct report *report, const struct flows *flows, const char *id) {
    const struct trace *trace = flows->misuse.filter->trace;
    struct flow_matches matches = flow_search(&flows->ids, id);
    struct flow found[2] = {};
    size_t count = 0;
    for (size_t i = 0; i < matches.count; i++)
        count += flows_read(flows, matches.numbers[i], &found[count]);
    if (!matches.count) {
        complain_of_absence(flows, id, matches.nearest);
    } else if (!count) {
        complain("the filters leave out the flow '%s'", id);
    } else {
        struct column columns[STEP_CELLS];
        memcpy(columns, step_columns, sizeof columns);
        if (count == 1)
            columns[0].title = nullptr;
        report_begin_trace(report, trace);
        write_heading(report, found, count);
        report_section(report, &(struct section){.key = "steps", COLUMNS(columns)});
        for (size_t i = 0; i < count; i++)
            write_steps(report, trace, &found[i]);
    }
    flow_free(&found[0]);
    flow_free(&found[1]);
    free(matches.nearest);
    return count ? STATUS_OK : STATUS_UNUSABLE;
}
