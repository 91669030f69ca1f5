/* Reads description records, and gives what they describe the trace's own dense ids. */
#include <stdlib.h>

#include "base/utf8.h"
#include "trace/storage.h"

/* An id that skips no more than this many is kept in an array. */
#define DENSE_GAP 16u

static const char *string_at(const struct trace *trace, uint32_t id) {
    return trace->storage->strings.strings.items[id].bytes;
}

static uint32_t get_string_id(struct trace *trace, struct cursor *in) {
    struct cursor bytes = get_bytes(in, get_at_most(in, RECORD_MAX_STRING));
    if (!cursor_left(&bytes))
        return 0;
    char *clean = utf8_clean((const char *)bytes.at, cursor_left(&bytes));
    uint32_t id = intern(&trace->storage->strings, 0, clean, strlen(clean));
    free(clean);
    return id;
}

static const char *get_string(struct trace *trace, struct cursor *in) {
    return string_at(trace, get_string_id(trace, in));
}

struct site_content {
    uint32_t name, domain, file, function, line, color;
};

static uint32_t unique_site(struct trace *trace, struct site_content content) {
    uint32_t id = intern(&trace->storage->site_contents, 0, &content, sizeof content);
    if (id < trace->sites.count)
        return id;
    struct trace_site site = {.name = string_at(trace, content.name),
                              .domain = string_at(trace, content.domain),
                              .file = string_at(trace, content.file),
                              .function = string_at(trace, content.function),
                              .line = content.line,
                              .color = content.color};
    uint32_t name = map_number(&trace->storage->names, content.domain, content.name, trace->names.count);
    if (name == trace->names.count)
        ARRAY_PUSH(trace->names, (struct trace_name){site.name, site.domain});
    ARRAY_PUSH(trace->sites, site);
    ARRAY_PUSH(trace->site_names, name);
    return id;
}

void descriptions_start(struct trace *trace) {
    intern(&trace->storage->strings, 0, "", 0);
    unique_site(trace, (struct site_content){});
}

static void read_run(struct trace *trace, uint32_t file, struct cursor *in) {
    struct trace_run *run = &trace->files.items[file].run;
    run->id = get_varint(in);
    run->wall_origin = get_time(in);
    run->monotonic_origin = get_time(in);
    run->start = get_time(in);
    run->end = get_time(in);
    uint64_t flags = get_varint(in);
    run->wrapped = flags & RUN_WRAPPED;
    run->command_failed = flags & RUN_COMMAND_FAILED;
    run->lost_events = get_varint(in);
    run->unrecorded_processes = get_varint(in);
    run->damaged_streams = get_varint(in);
    run->rank = (int32_t)get_signed(in);
    run->host = get_string(trace, in);
    run->clock = get_string(trace, in);
    run->command = get_string(trace, in);
    run->snapshot_reason = get_string(trace, in);
    run->boot = cursor_left(in) ? get_string(trace, in) : "";
    trace->storage->files.items[file].has_run = true;
}

static void read_site(struct trace *trace, uint32_t file, struct cursor *in) {
    struct site_content content;
    uint64_t id = get_at_most(in, EVENT_MAX_SITE);
    content.name = get_string_id(trace, in);
    content.domain = get_string_id(trace, in);
    content.file = get_string_id(trace, in);
    content.function = get_string_id(trace, in);
    content.line = get_u32(in);
    content.color = get_u32(in);
    uint32_t site = unique_site(trace, content);
    if (site > EVENT_MAX_SITE)
        cursor_fail(in);
    struct stored_file *stored = &trace->storage->files.items[file];
    if (id > stored->sites.count + DENSE_GAP) {
        map_put(&trace->storage->sites, file, id, site);
    } else if (id) {
        ARRAY_EXTEND(stored->sites, id + 1);
        stored->sites.items[id] = site + 1;
    }
}

static void read_process(struct trace *trace, uint32_t file, struct cursor *in) {
    size_t id = map_number(&trace->storage->processes, file, get_u32(in), trace->processes.count);
    ARRAY_EXTEND(trace->processes, id + 1);
    ARRAY_EXTEND(trace->process_files, id + 1);
    trace->process_files.items[id] = file;
    struct trace_process *process = &trace->processes.items[id];
    process->pid = get_signed(in);
    process->parent_pid = get_signed(in);
    process->start = get_time(in);
    process->end = get_time(in);
    uint64_t ending = get_varint(in);
    process->ending = ending <= TRACE_REPLACED ? (enum trace_ending)ending : TRACE_VANISHED;
    process->status = (int32_t)get_signed(in);
    uint32_t sample_rate = get_u32(in);
    process->sample_rate = sample_rate ? sample_rate : 1;
    uint64_t flags = get_varint(in);
    process->joined_late = flags & PROCESS_JOINED_LATE;
    process->inherited_open = flags & PROCESS_INHERITED_OPEN;
    process->name = get_string(trace, in);
    process->command = get_string(trace, in);
    process->host = flags & PROCESS_HAS_HOST ? get_string(trace, in) : nullptr;
    process->rank = flags & PROCESS_HAS_HOST ? (int32_t)get_signed(in) : -1;
}

/* This and the next return whether the record's process has been described. */
static bool read_track(struct trace *trace, uint32_t file, struct cursor *in) {
    size_t id = map_number(&trace->storage->tracks, file, get_u32(in), trace->tracks.count);
    ARRAY_EXTEND(trace->tracks, id + 1);
    ARRAY_EXTEND(trace->track_executors, id + 1);
    struct trace_track *track = &trace->tracks.items[id];
    track->process = map_get(&trace->storage->processes, file, get_u32(in));
    track->tid = get_signed(in);
    track->name = get_string(trace, in);
    uint32_t executor = get_string_id(trace, in);
    track->executor = string_at(trace, executor);
    trace->track_executors.items[id] = executor ? unique_site(trace, (struct site_content){.name = executor}) : 0;
    return track->process != MAP_NONE;
}

static bool read_info(struct trace *trace, uint32_t file, struct cursor *in) {
    uint32_t process = map_get(&trace->storage->processes, file, get_u32(in));
    uint32_t key = get_string_id(trace, in);
    const char *value = get_string(trace, in);
    size_t id = map_number(&trace->storage->infos, process, key, trace->infos.count);
    ARRAY_EXTEND(trace->infos, id + 1);
    trace->infos.items[id] = (struct trace_info){process, string_at(trace, key), value};
    return process != MAP_NONE;
}

const char *descriptions_apply(struct trace *trace, struct cursor records) {
    uint32_t file = (uint32_t)trace->files.count - 1;
    while (cursor_left(&records)) {
        uint64_t type = get_varint(&records);
        struct cursor record = get_sized(&records);
        bool has_process = true;
        if (type == RECORD_RUN)
            read_run(trace, file, &record);
        else if (type == RECORD_SITE)
            read_site(trace, file, &record);
        else if (type == RECORD_PROCESS)
            read_process(trace, file, &record);
        else if (type == RECORD_TRACK)
            has_process = read_track(trace, file, &record);
        else if (type == RECORD_INFO)
            has_process = read_info(trace, file, &record);
        if (record.failed)
            return "a description is cut short or out of range";
        if (!has_process)
            return "a description refers to an unknown process";
    }
    return records.failed ? "the descriptions do not decompress" : nullptr;
}
