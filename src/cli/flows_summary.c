#include "base/order.h"
#include "cli/flows.h"
#include "cli/origin.h"
#include "cli/spread.h"

#include <stdlib.h>

#define TABLE_ROWS 40
#define TABLE_UNRECEIVED 10

static void write_latency(struct report *report, const struct flow_summary *summary) {
    struct column columns[] = {
        {"count", "flows", .type = COLUMN_COUNT},
        {"unfinished", "unfinished", COLUMN_COUNT, .if_used = true},
        {"total_ns", nullptr, .type = COLUMN_DURATION},
        SPREAD_COLUMNS("", ""),
    };
    static const char *const titles[SPREAD_CELLS] = {"min", "mean", "p50", "p90", "p99", "max"};
    for (int i = 0; i < SPREAD_CELLS; i++)
        columns[3 + i].title = titles[i];
    struct cell cells[3 + SPREAD_CELLS] = {cell_unsigned(summary->latency.count), cell_unsigned(summary->unfinished),
                                           cell_unsigned(spread_total(&summary->latency))};
    spread_cells(cells + 3, &summary->latency);
    bool for_people = report_renderer(report)->for_people;
    report_section(report, &(struct section){.key = "latency",
                                             .title = "Latency, end to end",
                                             COLUMNS(columns),
                                             .layout = for_people ? LAYOUT_ROWS : LAYOUT_SUMMARY});
    if (!for_people || summary->latency.count || summary->unfinished)
        report_row(report, cells);
}

static void write_phases(struct report *report, const struct trace *trace, const struct flow_summary *summary) {
    static const struct column columns[] = {
        {.key = "kind"},
        {.key = "name"},
        {.title = "phase"},
        {"domain", "domain", .if_used = true},
        {.key = "next"},
        {.key = "next_domain"},
        {"flows", "flows", .type = COLUMN_COUNT},
        {"total_ns", "total", .type = COLUMN_DURATION},
        {"share", "share", .type = COLUMN_FRACTION},
        SPREAD_COLUMNS("", ""),
    };
    report_section(report, &(struct section){
                               .key = "phases", .title = "Where it went", COLUMNS(columns), .table_rows = TABLE_ROWS});
    for (size_t i = 0; i < summary->split.count; i++) {
        const struct split_row *row = &summary->split.items[i];
        char *gap = row->gap ? gap_title(trace, row->step, row->next) : nullptr;
        struct cell cells[sizeof columns / sizeof *columns] = {
            cell_text(gap ? "gap" : "phase"),
            cell_text(step_name(trace, row->step)),
            cell_text(gap ? gap : step_name(trace, row->step)),
            cell_text(trace->sites.items[row->step.site].domain),
            cell_if(gap, cell_text(step_name(trace, row->next))),
            cell_if(gap, cell_text(trace->sites.items[row->next.site].domain)),
            cell_unsigned(row->times.count),
            cell_unsigned(spread_total(&row->times)),
            cell_real((double)row->times.moments.sum / (double)summary->latency.moments.sum),
        };
        spread_cells(cells + 9, &row->times);
        report_row(report, cells);
        free(gap);
    }
}

/* Fills three cells, and returns the text that the last points to. Free it. */
static char *route_cells(struct cell *cells, const struct trace *trace, struct route_end end, const char *if_unknown) {
    const char *process = trace->processes.items[end.process].name, *zone = trace->sites.items[end.site].name;
    const char *shown_process = trace->processes.count > 1 ? process : "";
    char *title = !end.known ? memory_format("%s", if_unknown)
                             : memory_format("%s%s%s", shown_process, *shown_process && *zone ? ": " : "",
                                             *shown_process || *zone ? zone : "(no zone)");
    cells[0] = cell_if(end.known, cell_text(process));
    cells[1] = cell_if(end.site, cell_text(zone));
    cells[2] = cell_text(title);
    return title;
}

static int compare_routes(const void *left, const void *right) {
    const struct route_row *a = left, *b = right;
    if (a->count != b->count)
        return ORDER(b->count, a->count);
    return a->from.site != b->from.site ? ORDER(a->from.site, b->from.site) : ORDER(a->to.site, b->to.site);
}

static void write_messages(struct report *report, const struct trace *trace, struct flow_summary *summary) {
    static const struct column columns[] = {
        {.key = "from_process"},
        {.key = "from_zone"},
        {.title = "from"},
        {.key = "to_process"},
        {.key = "to_zone"},
        {.title = "to"},
        {.key = "state"},
        {"count", "count", .type = COLUMN_COUNT},
        {"bytes", "bytes", .type = COLUMN_SIZE},
        {"early", "before sent", COLUMN_COUNT, .if_used = true},
        SPREAD_COLUMNS("transit_", "transit "),
    };
    ARRAY_SORT(summary->routes, compare_routes);
    report_section(
        report, &(struct section){.key = "messages", .title = "Messages", COLUMNS(columns), .table_rows = TABLE_ROWS});
    for (size_t i = 0; i < summary->routes.count; i++) {
        const struct route_row *row = &summary->routes.items[i];
        struct cell cells[sizeof columns / sizeof *columns] = {
            [6] = cell_text(!row->from.known ? "unsent"
                            : !row->to.known ? "unreceived"
                                             : "delivered"),
            cell_unsigned(row->count),
            cell_if(row->from.known, cell_unsigned(row->bytes)),
            cell_unsigned(row->early),
        };
        char *from = route_cells(cells, trace, row->from, "(no send recorded)");
        char *to = route_cells(cells + 3, trace, row->to, "(never received)");
        spread_cells(cells + 10, &row->transit);
        report_row(report, cells);
        free(from);
        free(to);
    }
}

static struct flow_part longest_part(const struct flow *flow) {
    struct flow_part longest = {};
    for (size_t i = 0; i < flow->parts.count; i++)
        if (flow->parts.items[i].end - flow->parts.items[i].start > longest.end - longest.start)
            longest = flow->parts.items[i];
    return longest;
}

static void write_slowest(struct report *report, const struct flows *flows, const struct flow_summary *summary,
                          struct flow *flow) {
    static const struct column columns[] = {
        FLOW_ID_COLUMNS,
        {"latency_ns", "latency", .type = COLUMN_DURATION},
        {"start_ns", "start", COLUMN_TIME, .spare = 2},
        {"steps", "steps", COLUMN_COUNT, .spare = 3},
        {"longest", "longest stretch", .type = COLUMN_TEXT},
        {"longest_ns", "of", COLUMN_DURATION, .spare = 1},
    };
    const struct trace *trace = flows->misuse.filter->trace;
    report_section(report, &(struct section){.key = "slowest", .title = "The slowest", COLUMNS(columns)});
    for (size_t i = 0; i < summary->slowest.count; i++) {
        flows_read(flows, summary->slowest.items[i].number, flow);
        struct flow_part part = longest_part(flow);
        struct step_label step = step_label(&flow->steps.items[part.step]);
        char *gap =
            part.step != part.next ? gap_title(trace, step, step_label(&flow->steps.items[part.next])) : nullptr;
        struct cell cells[] = {
            [FLOW_ID_CELLS] = cell_signed(flow->end - flow->start),
            cell_signed(flow->start),
            cell_unsigned(flow->steps.count),
            cell_text(gap ? gap : step_name(trace, step)),
            cell_signed(part.end - part.start),
        };
        char *id = flow_id_cells(cells, flow->id);
        report_row(report, cells);
        free(id);
        free(gap);
    }
}

static void write_unreceived(struct report *report, const struct flows *flows, const struct flow_summary *summary,
                             struct flow *flow) {
    static const struct column columns[] = {
        FLOW_ID_COLUMNS,
        {"sent_ns", "sent", COLUMN_TIME, .spare = 1},
        {"bytes", "bytes", .type = COLUMN_SIZE},
        {"zone", "zone", .if_used = true},
        THREAD_COLUMNS,
    };
    const struct trace *trace = flows->misuse.filter->trace;
    report_section(report, &(struct section){.key = "unreceived",
                                             .title = "Sent and never received",
                                             COLUMNS(columns),
                                             .table_rows = TABLE_UNRECEIVED});
    for (size_t i = 0; i < summary->with_unreceived.count && report_wants(report, "unreceived"); i++) {
        flows_read(flows, summary->with_unreceived.items[i], flow);
        struct cell cells[sizeof columns / sizeof *columns];
        char *id = flow_id_cells(cells, flow->id);
        for (const struct flow_step *step = flow->steps.items; step < flow->steps.items + flow->steps.count; step++) {
            if (step->kind != STEP_SEND || step->partner != NO_STEP)
                continue;
            cells[FLOW_ID_CELLS] = cell_signed(step->start);
            cells[FLOW_ID_CELLS + 1] = cell_unsigned(step->bytes);
            cells[FLOW_ID_CELLS + 2] = cell_if(step->site, cell_text(trace->sites.items[step->site].name));
            struct origin_text text;
            thread_cells(cells + FLOW_ID_CELLS + 3, trace, step->track, &text);
            report_row(report, cells);
        }
        free(id);
    }
}

int flows_summary(struct report *report, const struct flows *flows, uint64_t slowest) {
    const struct trace *trace = flows->misuse.filter->trace;
    struct flow_summary summary;
    struct flow flow = {};
    flow_summary_make(&summary, flows, slowest);
    report_begin_trace(report, trace);
    write_latency(report, &summary);
    write_phases(report, trace, &summary);
    write_messages(report, trace, &summary);
    write_slowest(report, flows, &summary, &flow);
    write_unreceived(report, flows, &summary, &flow);
    if (!summary.latency.count && !summary.unfinished)
        report_note(report, flows_count(flows) ? "No flow passes the filters."
                            : flows->by_text   ? "No flows, and no zone has a text."
                                               : "No flows. Link zones with ZL_FLOW, or try --by-text.");
    flow_free(&flow);
    flow_summary_free(&summary);
    return STATUS_OK;
}
