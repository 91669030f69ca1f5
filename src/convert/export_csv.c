/* One line of CSV for each span and event. */
#include <math.h>
#include <stdlib.h>

#include "base/csv_field.h"
#include "convert/export_rows.h"
#include "convert/export_stream.h"

#define HEADER                                                                                                      \
    "kind,name,domain,file,line,function,pid,process,tid,thread,start_ns,duration_ns,active_ns,self_ns,unfinished," \
    "depth,id,parent_id,task,value,text,args\n"

struct csv_export {
    struct export_stream stream;
    const struct trace *trace;
    struct snippets sites, tracks;
    struct buffer scratch;
};

/* Each of these adds a field with the comma before it. */

static void add_text(struct buffer *out, const char *text) {
    char *field = csv_field(text);
    buffer_text(out, ",");
    buffer_text(out, field ? field : text);
    free(field);
}

static inline void add_signed(struct buffer *out, int64_t number) {
    buffer_text(out, ",");
    buffer_signed(out, number);
}

static inline void add_unless_zero(struct buffer *out, uint64_t number) {
    buffer_text(out, ",");
    if (number)
        buffer_unsigned(out, number);
}

static void add_scratch(struct csv_export *csv) {
    if (csv->scratch.count)
        add_text(&csv->stream.buffer, buffer_string(&csv->scratch));
    else
        buffer_text(&csv->stream.buffer, ",");
    csv->scratch.count = 0;
}

static void make_site(struct buffer *out, const void *trace, uint32_t id) {
    const struct trace_site *site = &((const struct trace *)trace)->sites.items[id];
    add_text(out, site->name);
    add_text(out, site->domain);
    add_text(out, site->file);
    add_unless_zero(out, site->line);
    add_text(out, site->function);
}

static void make_track(struct buffer *out, const void *context, uint32_t id) {
    const struct trace *trace = context;
    const struct trace_track *track = &trace->tracks.items[id];
    add_signed(out, trace->processes.items[track->process].pid);
    add_text(out, trace->processes.items[track->process].name);
    add_signed(out, track->tid);
    add_text(out, track->name);
}

static void add_times(struct buffer *out, const struct span *span) {
    if (span && span->finished) {
        add_signed(out, span->end - span->start);
        add_signed(out, span->active);
        add_signed(out, span->self);
        buffer_text(out, ",false");
    } else {
        buffer_text(out, span ? ",,,,true" : ",,,,");
    }
    if (span && span->kind == SPAN_ZONE)
        add_signed(out, span->depth);
    else
        buffer_text(out, ",");
}

static void add_value(struct csv_export *csv, const struct export_field *value) {
    struct buffer *out = &csv->stream.buffer;
    if (value->key && value->type == FIELD_SIGNED) {
        add_signed(out, value->integer);
    } else if (value->key && isfinite(value->real)) {
        buffer_text(out, ",");
        buffer_real(out, value->real);
    } else {
        if (value->key) /* a spreadsheet takes -Infinity for a formula */
            buffer_real(&csv->scratch, value->real);
        add_scratch(csv);
    }
}

static void write_row(void *context, const struct export_row *row) {
    struct csv_export *csv = context;
    struct buffer *out = &csv->stream.buffer;
    buffer_text(out, row->kind);
    buffer_snippet(out, &csv->sites, row->site, make_site, csv->trace);
    buffer_snippet(out, &csv->tracks, row->track, make_track, csv->trace);
    add_signed(out, row->time);
    add_times(out, row->span);
    add_unless_zero(out, row->id);
    add_unless_zero(out, row->parent);
    add_unless_zero(out, row->task);
    add_value(csv, &row->value);
    if (row->text.key)
        buffer_utf8(&csv->scratch, row->text.text, row->text.natural);
    add_scratch(csv);
    if (row->arguments->count)
        buffer_fields(&csv->scratch, row->arguments);
    add_scratch(csv);
    buffer_text(out, "\n");
    stream_pass_on(&csv->stream);
}

bool export_csv(struct export_job *job) {
    struct csv_export csv = {.stream = {.job = job}, .trace = job->filter->trace};
    buffer_text(&csv.stream.buffer, HEADER);
    bool whole = export_rows(job, write_row, &csv);
    snippets_free(&csv.sites);
    snippets_free(&csv.tracks);
    free(csv.scratch.items);
    return stream_close(&csv.stream, whole);
}
