#include "cli/info.h"

#include "analysis/audit.h"
#include "analysis/rows.h"
#include "base/order.h"
#include "cli/clocks.h"
#include "cli/inputs.h"
#include "cli/mistakes.h"
#include "cli/origin.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define TABLE_ROWS 40
#define TABLE_FILES 4

static struct report_request request;

static struct unit_text format_date(int64_t nanoseconds) {
    struct unit_text date = {""};
    struct tm fields;
    if (gmtime_r(&(time_t){nanoseconds / 1000000000}, &fields))
        strftime(date.text, sizeof date.text, "%Y-%m-%dT%H:%M:%SZ", &fields);
    return date;
}

static void write_files(struct report *report, const struct trace *trace) {
    static const struct column columns[] = {
        {"path", "file", .type = COLUMN_TEXT},
        {"source", "merged from", .if_used = true},
        {"size_bytes", "size", .type = COLUMN_SIZE},
        {"version", "format", .type = COLUMN_NUMBER},
        {"command", "command", .if_used = true},
        {"command_failed", "command failed", .if_used = true},
        {"host", "host", .if_used = true},
        {"rank", "rank", COLUMN_NUMBER, .if_used = true},
        {"clock", "clock", .if_used = true},
        {"started", "started", .if_used = true},
        {"start_ns", "kept from", COLUMN_TIME, .if_used = true},
        {"duration_ns", "duration", .type = COLUMN_DURATION},
        {"events", "events", .type = COLUMN_COUNT},
        {"bytes_per_event", "bytes per event", COLUMN_NUMBER, .if_used = true},
        {"truncated", "truncated", .if_used = true},
        {"growing", "still written", .if_used = true},
        {"wrapped", "wrapped", .if_used = true},
        {"snapshot_reason", "snapshot", .if_used = true},
        {"damaged_streams", "damaged streams", COLUMN_COUNT, .if_used = true},
        {"unrecorded_processes", "unrecorded processes", COLUMN_COUNT, .if_used = true},
    };
    uint64_t *events = memory_zeroed(trace->files.count, sizeof *events);
    for (size_t i = 0; i < trace->blocks.count; i++)
        events[trace->blocks.items[i].file] += trace->blocks.items[i].event_count;
    report_section(
        report, &(struct section){.key = "files", COLUMNS(columns), .layout = LAYOUT_CARDS, .table_rows = TABLE_FILES});
    for (size_t i = 0; i < trace->files.count; i++) {
        const struct trace_file *file = &trace->files.items[i];
        const struct trace_run *run = &file->run;
        struct unit_text started = format_date(run->wall_origin);
        report_row(report, (struct cell[]){
                               cell_text(file->path),
                               cell_if(file->merged, cell_text(file->source)),
                               cell_unsigned(file->size),
                               cell_unsigned(file->version),
                               cell_text(run->command),
                               cell_bool(run->command_failed),
                               cell_text(run->host),
                               cell_if(run->rank >= 0, cell_signed(run->rank)),
                               cell_text(run->clock),
                               cell_if(run->wall_origin && !trace_run_is_undated(run), cell_text(started.text)),
                               cell_signed(run->start),
                               cell_signed(run->end - run->start),
                               cell_unsigned(events[i]),
                               cell_if(events[i], cell_real((double)file->size / (double)events[i])),
                               cell_bool(file->truncated),
                               cell_bool(file->growing),
                               cell_bool(run->wrapped),
                               cell_if(*run->snapshot_reason, cell_text(run->snapshot_reason)),
                               cell_unsigned(run->damaged_streams),
                               cell_unsigned(run->unrecorded_processes),
                           });
    }
    free(events);
}

static struct unit_text describe_ending(const struct trace_process *process) {
    struct unit_text ending;
    if (process->ending == TRACE_EXITED)
        snprintf(ending.text, sizeof ending.text, "exit %d", process->status);
    else if (process->ending == TRACE_SIGNALLED)
        snprintf(ending.text, sizeof ending.text, "signal %d (%s)", process->status, strsignal(process->status));
    else
        snprintf(ending.text, sizeof ending.text, "%s",
                 process->ending == TRACE_VANISHED   ? "killed, crashed or _exit"
                 : process->ending == TRACE_REPLACED ? "replaced by exec"
                                                     : "still running");
    return ending;
}

static void write_processes(struct report *report, const struct trace *trace) {
    static const struct column columns[] = {
        {"name", "process", .type = COLUMN_TEXT},
        {"pid", "pid", .type = COLUMN_NUMBER},
        {"parent_pid", "parent", COLUMN_NUMBER, .if_used = true, .spare = 1},
        {"host", nullptr, .type = COLUMN_TEXT},
        {nullptr, "host", .if_used = true},
        {"rank", "rank", COLUMN_NUMBER, .if_used = true},
        {"file", nullptr, .type = COLUMN_NUMBER},
        {"start_ns", nullptr, .type = COLUMN_TIME},
        {"duration_ns", "duration", .type = COLUMN_DURATION},
        {"sample_rate", nullptr, .type = COLUMN_NUMBER},
        {.key = "ending"},
        {"exit_status", nullptr, .type = COLUMN_NUMBER},
        {"signal", nullptr, .type = COLUMN_NUMBER},
        {.title = "ended"},
        {"command", "command", .if_used = true},
    };
    report_section(report, &(struct section){.key = "processes",
                                             COLUMNS(columns),
                                             .if_empty = "No process recorded anything.",
                                             .table_rows = TABLE_ROWS});
    for (size_t i = 0; i < trace->processes.count; i++) {
        const struct trace_process *process = &trace->processes.items[i];
        uint32_t file = trace->process_files.items[i];
        int64_t end = process->ending == TRACE_STILL_RUNNING ? trace->files.items[file].run.end : process->end;
        struct unit_text ending = describe_ending(process);
        report_row(report, (struct cell[]){
                               cell_text(process->name),
                               cell_signed(process->pid),
                               cell_signed(process->parent_pid),
                               cell_text(process->host),
                               cell_if(trace->host_count > 1, cell_text(process->host)),
                               cell_if(process->rank >= 0, cell_signed(process->rank)),
                               cell_unsigned(file),
                               cell_signed(process->start),
                               cell_if(end >= process->start, cell_signed(end - process->start)),
                               cell_unsigned(process->sample_rate ? process->sample_rate : 1),
                               cell_text(trace_ending_name(process->ending)),
                               cell_if(process->ending == TRACE_EXITED, cell_signed(process->status)),
                               cell_if(process->ending == TRACE_SIGNALLED, cell_signed(process->status)),
                               cell_text(ending.text),
                               cell_text(process->command),
                           });
    }
}

static void write_facts(struct report *report, const struct trace *trace) {
    static const struct column columns[] = {
        PROCESS_COLUMNS, {"key", "fact", .type = COLUMN_TEXT}, {"value", "value", .type = COLUMN_TEXT}};
    report_section(report, &(struct section){.key = "facts", COLUMNS(columns), .table_rows = TABLE_ROWS});
    for (size_t i = 0; i < trace->infos.count; i++) {
        const struct trace_info *info = &trace->infos.items[i];
        struct cell cells[] = {[PROCESS_CELLS] = cell_text(info->key), cell_text(info->value)};
        struct origin_text text;
        process_cells(cells, trace, info->process, &text);
        report_row(report, cells);
    }
}

static int compare_busiest(const void *left, const void *right, void *tallies) {
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    const struct track_tally *tally = tallies;
    return tally[a].events != tally[b].events ? ORDER(tally[b].events, tally[a].events) : ORDER(a, b);
}

/* The writer's samples of a process have a track, but are no thread. */
static void write_threads(struct report *report, const struct survey *survey) {
    static const struct column columns[] = {
        {"name", "thread", .type = COLUMN_TEXT},
        {"tid", "tid", .type = COLUMN_NUMBER},
        PROCESS_COLUMNS,
        {"executor", "executor", .if_used = true, .spare = 1},
        {"events", "events", .type = COLUMN_COUNT},
        {"zones", "zones", .type = COLUMN_COUNT},
        {"lost_events", "lost", COLUMN_COUNT, .if_used = true},
        {"stalled_ns", "stalled", COLUMN_DURATION, .if_used = true},
        {"first_ns", "first event", COLUMN_TIME, .spare = 2},
        {"last_ns", "last event", COLUMN_TIME, .spare = 2},
    };
    const struct trace *trace = survey->trace;
    uint32_t *tracks = memory_zeroed(trace->tracks.count, sizeof *tracks);
    size_t count = 0;
    for (uint32_t track = 0; track < trace->tracks.count; track++)
        if (trace->tracks.items[track].tid || survey->tracks[track].zones)
            tracks[count++] = track;
    bool many = count > TABLE_ROWS && report_renderer(report)->for_people;
    if (many)
        qsort_r(tracks, count, sizeof *tracks, compare_busiest, survey->tracks);
    char title[96];
    snprintf(title, sizeof title, "%s threads, the busiest first", format_count(count).text);
    report_section(report,
                   &(struct section){
                       .key = "threads", .title = many ? title : nullptr, COLUMNS(columns), .table_rows = TABLE_ROWS});
    for (size_t i = 0; i < count; i++) {
        const struct trace_track *track = &trace->tracks.items[tracks[i]];
        const struct track_tally *tally = &survey->tracks[tracks[i]];
        struct cell cells[] = {
            cell_text(track->name),
            cell_signed(track->tid),
            [2 + PROCESS_CELLS] = cell_text(track->executor),
            cell_unsigned(tally->events),
            cell_unsigned(tally->zones),
            cell_unsigned(tally->lost_events),
            cell_unsigned(tally->stalled_ns),
            cell_if(tally->events, cell_signed(tally->first_time)),
            cell_if(tally->events, cell_signed(tally->last_time)),
        };
        struct origin_text text;
        process_cells(cells + 2, trace, track->process, &text);
        report_row(report, cells);
    }
    free(tracks);
}

static void write_unfinished(struct report *report, const struct survey *survey) {
    static const struct column columns[] = {
        NAME_COLUMNS,
        THREAD_COLUMNS,
        SOURCE_COLUMNS,
        {.key = "kind"},
        {.title = "kind", .if_used = true},
        {"task", "task", COLUMN_ID, .if_used = true},
        {"task_name", "task name", .if_used = true},
        {"depth", nullptr, .type = COLUMN_NUMBER},
        {"start_ns", "since", COLUMN_TIME, .spare = 1},
    };
    const struct trace *trace = survey->trace;
    report_section(
        report,
        &(struct section){.key = "unfinished", .title = "Left open (unfinished), innermost last", COLUMNS(columns)});
    for (size_t i = 0; i < survey->open.count; i++) {
        const struct open_span *span = &survey->open.items[i];
        struct cell cells[] = {
            [NAME_CELLS + THREAD_CELLS + SOURCE_CELLS] = cell_text(row_kind_names[span->kind]),
            cell_if(span->kind != SPAN_ZONE, cell_text(row_kind_names[span->kind])),
            cell_if(span->task, cell_unsigned(span->task)),
            cell_if(span->task, cell_text(trace->sites.items[span->task_site].name)),
            cell_if(span->kind == SPAN_ZONE, cell_unsigned(span->depth)),
            cell_signed(span->start),
        };
        struct origin_text text;
        source_cells(thread_cells(name_cells(cells, trace, span->site), trace, span->track, &text), trace, span->site,
                     &text);
        cells[0].indent = span->kind == SPAN_ZONE ? span->depth : 0;
        report_row(report, cells);
    }
}

int info_write(struct report *report, struct inputs *inputs, void *) {
    struct audit audit;
    audit_init(&audit, inputs->trace);
    bool needs_events =
        report_wants(report, "threads") || report_wants(report, "unfinished") || report_wants(report, "mistakes");
    bool whole = !needs_events || walk_events(&inputs->filter, audit_visitor(&audit));
    if (whole) {
        audit_finish(&audit);
        report_begin_trace(report, inputs->trace);
        write_files(report, inputs->trace);
        write_clocks(report, inputs->trace);
        write_processes(report, inputs->trace);
        write_facts(report, inputs->trace);
        write_threads(report, &audit.survey);
        write_unfinished(report, &audit.survey);
        write_mistakes(report, &audit.survey);
    }
    audit_free(&audit);
    return whole ? STATUS_OK : STATUS_UNUSABLE;
}

static int run(const struct invocation *invocation) {
    static const char *const sections[] = {"threads", "files",      "clocks",   "processes",
                                           "facts",   "unfinished", "mistakes", nullptr};
    return run_report(invocation, &request, sections, info_write, nullptr);
}

const struct command info_command = {
    .name = "info",
    .summary = "Describe a trace: processes, threads, losses and mistakes",
    .usage = "[OPTION...] FILE...",
    .description = "Several files form one run. The sections are threads (the first), files,\n"
                   "clocks, processes, facts, unfinished and mistakes.",
    .options = (const struct poptOption[]){REPORT_OPTIONS(request, "table, csv or json"), POPT_TABLEEND},
    .examples =
        (const struct example[]){
            {"How a program ended, and what each thread was doing", "zoneline info crash.zlt"},
            {"Its processes, for a spreadsheet", "zoneline info run.zlt --format csv --section processes"},
            {},
        },
    .run = run,
};
