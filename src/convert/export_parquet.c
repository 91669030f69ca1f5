/* One flat table, with a row for each span and event. docs/export.md describes its columns. */
#include <stdlib.h>

#include "convert/export_rows.h"
#include "parquet/parquet.h"

/* clang-format off */
#define EACH_COLUMN(X)                                                                                           \
    X(kind, TEXT) X(name, TEXT) X(domain, TEXT) X(file, TEXT) X(line, INTEGER) X(function, TEXT)                 \
    X(host, TEXT) X(rank, INTEGER) X(pid, INTEGER) X(process, TEXT) X(tid, INTEGER) X(thread, TEXT)              \
    X(origin_ns, INTEGER) X(start_ns, INTEGER) X(duration_ns, INTEGER) X(total_ns, INTEGER)                      \
    X(active_ns, INTEGER) X(self_ns, INTEGER) X(unfinished, BOOL) X(depth, INTEGER) X(id, INTEGER)               \
    X(parent_id, INTEGER) X(task, INTEGER) X(value, INTEGER) X(sample, REAL) X(text, TEXT) X(args, TEXT)
/* clang-format on */

#define AS_NUMBER(name, type) AT_##name,
#define AS_COLUMN(name, type) {#name, PARQUET_##type},

enum { EACH_COLUMN(AS_NUMBER) COLUMN_COUNT };
static const struct parquet_column columns[COLUMN_COUNT] = {EACH_COLUMN(AS_COLUMN)};

struct parquet_export {
    const struct parquet *plugin;
    struct parquet_table *table;
    const struct trace *trace;
    int64_t origin;
    struct buffer text, arguments;
};

static struct parquet_value integer_if(bool known, int64_t number) {
    return (struct parquet_value){known, .integer = number};
}

static struct parquet_value text(const char *string) {
    return (struct parquet_value){true, .integer = (int64_t)strlen(string), .text = string};
}

/* Empties the buffer. Its bytes last until it is next written to. */
static struct parquet_value take_text(struct buffer *buffer) {
    struct parquet_value value = {buffer->count > 0, .integer = (int64_t)buffer->count, .text = buffer->items};
    buffer->count = 0;
    return value;
}

static void set_origin(struct parquet_value *values, const struct trace *trace, const struct export_row *row) {
    const struct trace_site *site = &trace->sites.items[row->site];
    const struct trace_track *track = &trace->tracks.items[row->track];
    const struct trace_process *process = &trace->processes.items[track->process];
    values[AT_name] = text(site->name);
    values[AT_domain] = text(site->domain);
    values[AT_file] = text(site->file);
    values[AT_line] = integer_if(site->line, site->line);
    values[AT_function] = text(site->function);
    values[AT_host] = text(process->host);
    values[AT_rank] = integer_if(process->rank >= 0, process->rank);
    values[AT_pid] = integer_if(true, process->pid);
    values[AT_process] = text(process->name);
    values[AT_tid] = integer_if(true, track->tid);
    values[AT_thread] = text(track->name);
}

static void set_times(struct parquet_value *values, const struct span *span) {
    values[AT_duration_ns] = integer_if(span->finished, span->end - span->start);
    values[AT_total_ns] = integer_if(span->finished, span->wall_once);
    values[AT_active_ns] = integer_if(span->finished, span->active_once);
    values[AT_self_ns] = integer_if(span->finished, span->self);
    values[AT_unfinished] = integer_if(true, !span->finished);
    values[AT_depth] = integer_if(span->kind == SPAN_ZONE, span->depth);
}

static void write_row(void *context, const struct export_row *row) {
    struct parquet_export *export = context;
    if (row->text.key)
        buffer_utf8(&export->text, row->text.text, row->text.natural);
    if (row->arguments->count)
        buffer_fields(&export->arguments, row->arguments);
    struct parquet_value values[COLUMN_COUNT] = {
        [AT_kind] = text(row->kind),
        [AT_origin_ns] = integer_if(true, export->origin),
        [AT_start_ns] = integer_if(true, row->time),
        [AT_id] = integer_if(row->id, (int64_t)row->id),
        [AT_parent_id] = integer_if(row->parent, (int64_t)row->parent),
        [AT_task] = integer_if(row->task, (int64_t)row->task),
        [AT_value] = integer_if(row->value.key && row->value.type != FIELD_REAL, row->value.integer),
        [AT_sample] = {row->value.key && row->value.type == FIELD_REAL, .real = row->value.real},
        [AT_text] = take_text(&export->text),
        [AT_args] = take_text(&export->arguments),
    };
    set_origin(values, export->trace, row);
    if (row->span)
        set_times(values, row->span);
    export->plugin->add_row(export->table, values);
}

/* A row, unlike the file's metadata, is in reach of every query engine. */
static void write_run(struct parquet_export *export, const struct trace_file *file) {
    struct export_fields facts = {};
    fields_add_number(&facts, "lost_events", FIELD_UNSIGNED, export->trace->lost_events);
    fields_add_number(&facts, "stalled_ns", FIELD_UNSIGNED, export->trace->stalled_ns);
    fields_add_number(&facts, "truncated", FIELD_BOOL, export->trace->truncated);
    fields_add_number(&facts, "sample_rate", FIELD_UNSIGNED, export->trace->sample_rate);
    buffer_fields(&export->arguments, &facts);
    fields_free(&facts);
    bool alone = export->trace->files.count == 1;
    struct parquet_value values[COLUMN_COUNT] = {
        [AT_kind] = text("run"),
        [AT_host] = alone ? text(file->run.host) : (struct parquet_value){},
        [AT_rank] = integer_if(alone && file->run.rank >= 0, file->run.rank),
        [AT_origin_ns] = integer_if(true, export->origin),
        [AT_start_ns] = integer_if(true, export->trace->start),
        [AT_duration_ns] = integer_if(true, export->trace->end - export->trace->start),
        [AT_args] = take_text(&export->arguments),
    };
    export->plugin->add_row(export->table, values);
}

bool export_parquet(struct export_job *job) {
    if (!job->file->temporary)
        return export_cannot_write(job, "Parquet needs a regular file");
    const struct trace *trace = job->filter->trace;
    const struct trace_file *first = trace->files.items;
    struct error failure;
    struct parquet_export export = {
        .plugin = job->parquet,
        .table = job->parquet->open(job->file->fd, columns, COLUMN_COUNT, &failure),
        .trace = trace,
        .origin = (int64_t)((uint64_t)first->run.wall_origin - (uint64_t)time_map_apply(&first->alignment.map, 0)),
    };
    if (!export.table)
        return export_cannot_write(job, failure.message);
    write_run(&export, first);
    bool whole = export_rows(job, write_row, &export);
    if (!job->parquet->close(export.table, &failure) && whole)
        whole = export_cannot_write(job, failure.message);
    free(export.text.items);
    free(export.arguments.items);
    return whole;
}
