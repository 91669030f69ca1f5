/* Writes traces with exact times, for tests. A failure aborts the test program.
 *
 *     struct builder *b = builder_create();
 *     uint32_t thread = builder_track(b, builder_process(b, 100), 1, "main");
 *     builder_begin(b, thread, 10, "parse");
 *     builder_end(b, thread, 25);
 *     struct trace *trace = builder_open(b);
 *     ...
 *     builder_destroy(b);
 *
 * Processes and tracks are numbered from 0, as the reader numbers them. Sites are not: compare their names. */
#ifndef ZONELINE_TESTS_TRACE_BUILDER_H
#define ZONELINE_TESTS_TRACE_BUILDER_H

#include "base/intern.h"
#include "trace/output.h"
#include "trace/reader.h"

struct builder_track {
    struct trace_track description;
    struct trace_events events;
    struct trace_stack stack;
    int64_t time;
};

/* A test may change the run and the descriptions of processes and tracks until it seals the file. */
struct builder {
    struct trace_run run;
    ARRAY(struct trace_process) processes;
    ARRAY(struct builder_track) tracks;
    size_t block_events; /* a block is written when it has this many */
    char *path;          /* of a temporary file */
    int fd;
    struct trace_output *output;
    struct trace_encoder *encoder;
    struct intern_table names;
    uint32_t site_count;
    struct trace *trace;
};

struct builder *builder_create(void);
/* Also closes the trace and removes the file. */
void builder_destroy(struct builder *builder);

uint32_t builder_process(struct builder *builder, int64_t pid);
uint32_t builder_track(struct builder *builder, uint32_t process, int64_t tid, const char *name);
/* A new site on each call; its null strings count as empty. */
uint32_t builder_site(struct builder *builder, const struct trace_site *site);
/* The one site with this name, no domain and no location; 0 for null. */
uint32_t builder_name(struct builder *builder, const char *name);

void builder_add(struct builder *builder, uint32_t track, const struct trace_event *event);
/* BUILDER_EVENT(b, thread, 30, TASK_ENTER, NULL, task, phase); give a 0 where the kind has no operands. */
#define BUILDER_EVENT(builder, track, at, kind_name, name, ...) \
    builder_add(                                                \
        builder, track,                                         \
        &(struct trace_event){                                  \
            .kind = EVENT_##kind_name, .site = builder_name(builder, name), .time = (at), .operands = {__VA_ARGS__}})
void builder_begin(struct builder *builder, uint32_t track, int64_t time, const char *name);
void builder_end(struct builder *builder, uint32_t track, int64_t time);
void builder_zone(struct builder *builder, uint32_t track, int64_t start, int64_t end, const char *name);

/* Writes the track's waiting events as a block; with none, a block that only states its stack. */
void builder_cut(struct builder *builder, uint32_t track);
/* Drops the track's waiting events, as a flight recorder does when it wraps. */
void builder_discard(struct builder *builder, uint32_t track);
/* Writes everything and the index, and returns the path. More may be added afterwards. */
const char *builder_seal(struct builder *builder);
/* Seals and opens the file. The trace is the builder's, until the next call. */
struct trace *builder_open(struct builder *builder);

#endif
