#include "trace_builder.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void require(bool ok, const char *message) {
    if (!ok) {
        fprintf(stderr, "trace builder: %s\n", message);
        abort();
    }
}

struct builder *builder_create(void) {
    static uint64_t runs;
    struct builder *builder = memory_zeroed(1, sizeof *builder);
    const char *folder = getenv("TMPDIR");
    builder->path = memory_format("%s/zoneline-test-XXXXXX.zlt", folder && *folder ? folder : "/tmp");
    builder->fd = mkstemps(builder->path, 4);
    require(builder->fd >= 0, "cannot create a temporary file");
    builder->run = (struct trace_run){
        .id = ++runs, .rank = -1, .host = "host", .clock = "test", .command = "test", .snapshot_reason = ""};
    builder->block_events = TRACE_BLOCK_EVENTS;
    builder->output = trace_output_create(builder->fd, &builder->run);
    builder->encoder = trace_encoder_create();
    return builder;
}

void builder_destroy(struct builder *builder) {
    trace_close(builder->trace);
    for (size_t i = 0; i < builder->tracks.count; i++) {
        trace_events_free(&builder->tracks.items[i].events);
        free(builder->tracks.items[i].stack.frames.items);
    }
    trace_output_destroy(builder->output);
    trace_encoder_destroy(builder->encoder);
    intern_free(&builder->names);
    close(builder->fd);
    unlink(builder->path);
    free(builder->path);
    free(builder->processes.items);
    free(builder->tracks.items);
    free(builder);
}

uint32_t builder_process(struct builder *builder, int64_t pid) {
    uint32_t id = (uint32_t)builder->processes.count;
    ARRAY_PUSH(builder->processes, (struct trace_process){.pid = pid, .sample_rate = 1, .name = "", .command = ""});
    trace_output_process(builder->output, id, &builder->processes.items[id]);
    return id;
}

uint32_t builder_track(struct builder *builder, uint32_t process, int64_t tid, const char *name) {
    uint32_t id = (uint32_t)builder->tracks.count;
    ARRAY_PUSH(builder->tracks, (struct builder_track){.description = {process, tid, name, ""}});
    trace_output_track(builder->output, id, &builder->tracks.items[id].description);
    return id;
}

uint32_t builder_site(struct builder *builder, const struct trace_site *site) {
    trace_output_site(builder->output, ++builder->site_count, site);
    return builder->site_count;
}

/* Named sites take their ids from the top, so that they never meet the others. */
uint32_t builder_name(struct builder *builder, const char *name) {
    if (!name)
        return 0;
    size_t known = builder->names.strings.count;
    uint32_t index = intern(&builder->names, 0, name, strlen(name));
    if (index == known)
        trace_output_site(builder->output, EVENT_MAX_SITE - index, &(struct trace_site){.name = name});
    return EVENT_MAX_SITE - index;
}

void builder_add(struct builder *builder, uint32_t track, const struct trace_event *event) {
    struct builder_track *own = &builder->tracks.items[track];
    struct trace_event timed = *event;
    if (event_shape(event->kind).traits & EVENT_HAS_TIME) {
        require(event->time >= own->time || !own->time, "a track's events must come in time order");
        own->time = event->time;
    }
    timed.time = own->time;
    trace_events_add(&own->events, &timed);
    if (own->events.ops.count >= builder->block_events || trace_events_full(&own->events))
        builder_cut(builder, track);
}

void builder_begin(struct builder *builder, uint32_t track, int64_t time, const char *name) {
    BUILDER_EVENT(builder, track, time, BEGIN, name, 0);
}

void builder_end(struct builder *builder, uint32_t track, int64_t time) {
    BUILDER_EVENT(builder, track, time, END, nullptr, 0);
}

void builder_zone(struct builder *builder, uint32_t track, int64_t start, int64_t end, const char *name) {
    builder_begin(builder, track, start, name);
    builder_end(builder, track, end);
}

void builder_discard(struct builder *builder, uint32_t track) {
    struct builder_track *own = &builder->tracks.items[track];
    trace_stack_advance(&own->stack, &own->events, nullptr, nullptr);
    trace_events_clear(&own->events);
}

void builder_cut(struct builder *builder, uint32_t track) {
    struct builder_track *own = &builder->tracks.items[track];
    trace_output_block(builder->output, trace_encode(builder->encoder, track, &own->stack, &own->events, own->time));
    builder_discard(builder, track);
}

const char *builder_seal(struct builder *builder) {
    for (uint32_t i = 0; i < builder->tracks.count; i++)
        if (builder->tracks.items[i].events.ops.count)
            builder_cut(builder, i);
    for (uint32_t i = 0; i < builder->processes.count; i++)
        trace_output_process(builder->output, i, &builder->processes.items[i]);
    for (uint32_t i = 0; i < builder->tracks.count; i++)
        trace_output_track(builder->output, i, &builder->tracks.items[i].description);
    trace_output_run(builder->output, &builder->run);
    struct error error;
    require(trace_output_seal(builder->output, &error), error.message);
    return builder->path;
}

struct trace *builder_open(struct builder *builder) {
    const char *path = builder_seal(builder);
    struct error error;
    trace_close(builder->trace);
    builder->trace = trace_open(&path, 1, &error);
    require(builder->trace != nullptr, error.message);
    return builder->trace;
}
