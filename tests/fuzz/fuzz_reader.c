/* Opens and pairs hostile traces. An input that begins like a trace is one, with its checksums repaired. Any other is a
 * script of events, which reaches states of the pairing that changing a file's bytes hardly can. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "analysis/pairing.h"
#include "trace/layout.h"
#include "trace_builder.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool ok) {
    if (!ok)
        abort();
}

static void check_place(const struct trace *trace, const struct place *place) {
    require(place->track < trace->tracks.count);
    require(!place->zone || place->zone->site < trace->sites.count);
    require(!place->task || place->task->site < trace->sites.count);
}

static void check_span(void *context, const struct span *span, const struct place *place) {
    const struct trace *trace = context;
    int64_t wall = span->end - span->start;
    check_place(trace, place);
    require(span->site < trace->sites.count && span->track < trace->tracks.count && span->end <= trace->end);
    require(0 <= span->self && span->self <= span->active && span->active <= wall);
    require(0 <= span->active_once && span->active_once <= span->wall_once && span->wall_once <= wall);
}

static void check_event(void *context, const struct trace_event *event, const struct place *place) {
    const struct trace *trace = context;
    check_place(trace, place);
    require(event_shape(event->kind).known && event->site < trace->sites.count && event->time <= trace->end);
    free(memory_copy_text(event->text, event->text_size));
}

static void check_task(void *context, const struct trace_event *event, struct task *task, const struct task *before,
                       const struct place *place) {
    check_place(context, place);
    require(task->since >= before->since && !task->user);
    task->user = !event || task->state == TASK_FINISHED;
}

static void check_mistake(void *context, enum mistake mistake, uint32_t site, int64_t time, const struct place *place) {
    const struct trace *trace = context;
    check_place(trace, place);
    require(mistake < MISTAKE_COUNT && site < trace->sites.count && time <= trace->end);
}

static bool pair(struct trace *trace) {
    struct visitor visitor = {.context = trace,
                              .span_end = check_span,
                              .event = check_event,
                              .task_event = check_task,
                              .mistake = check_mistake};
    struct error error;
    int64_t third = (trace->end - trace->start) / 3;
    return pair_events(trace, WHOLE_TRACE, &visitor, &error) &&
           pair_events(trace, (struct time_window){trace->start + third, trace->end - third}, &visitor, &error);
}

static void read_file(const uint8_t *data, size_t size) {
    uint8_t *bytes = (uint8_t *)memory_copy_text((const char *)data, size);
    for (size_t at = FILE_HEADER_SIZE, end; at + BLOCK_HEADER_SIZE <= size; at = end) {
        end = at + BLOCK_HEADER_SIZE + load_u32(data + at + 4);
        if (end <= size)
            block_end(&(byte_array){bytes, end, 0}, at, (enum block_type)load_u32(data + at));
    }
    int fd = memfd_create("trace", 0);
    require(fd >= 0 && write(fd, bytes, size) == (ssize_t)size);
    char *path = memory_format("/proc/self/fd/%d", fd);
    struct trace *trace = trace_open((const char *[]){path}, 1, &(struct error){});
    if (trace)
        pair(trace);
    trace_close(trace);
    free(path);
    free(bytes);
    close(fd);
}

/* Three bytes an event: its kind, its track and time, and its name and operands. */
static void read_script(const uint8_t *data, size_t size) {
    static const char *const names[] = {nullptr, "a", "b", "c"};
    struct builder *builder = builder_create();
    builder->block_events = 1 + (data[0] & 15u);
    builder->run.wrapped = data[0] & 16;
    builder_process(builder, 1);
    builder->processes.items[0].inherited_open = data[0] & 32;
    for (int tid = 0; tid < 4; tid++)
        builder_track(builder, 0, tid, "");
    for (const uint8_t *at = data + 1; at + 3 <= data + size; at += 3) {
        uint32_t track = at[1] & 3u;
        struct trace_event event = {.kind = (enum event_kind)(at[0] & 63),
                                    .site = builder_name(builder, names[at[2] & 3]),
                                    .time = builder->tracks.items[track].time + (at[1] >> 2),
                                    .operands = {at[2] >> 6, at[2] >> 4 & 3u, at[2] >> 2 & 3u}};
        if (event_shape(event.kind).known)
            builder_add(builder, track, &event);
        else if (at[0] & 64)
            builder_discard(builder, track);
        else
            builder_cut(builder, track);
    }
    require(pair(builder_open(builder)));
    builder_destroy(builder);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size && data[0] == (uint8_t)FILE_MAGIC[0])
        read_file(data, size);
    else if (size)
        read_script(data, size);
    return 0;
}
