/* Perfetto's protobuf format: track events on one sequence, with interned names and absolute times. */
#include <stdlib.h>
#include <xxhash.h>

#include "convert/export_stream.h"
#include "convert/export_timeline.h"
#include "trace/bytes.h"

/* Field numbers, by message. */
enum { TRACE_PACKET = 1 };
enum { PACKET_TIME = 8, PACKET_SEQUENCE = 10, PACKET_EVENT = 11, PACKET_INTERNED = 12, PACKET_FLAGS = 13 };
enum { PACKET_TRACK = 60 };
enum { TRACK_UUID = 1, TRACK_NAME = 2, TRACK_PROCESS = 3, TRACK_THREAD = 4, TRACK_PARENT = 5, TRACK_COUNTER = 8 };
enum { PROCESS_PID = 1, PROCESS_COMMAND = 2, PROCESS_NAME = 6, PROCESS_LABEL = 8 };
enum { THREAD_PID = 1, THREAD_TID = 2, THREAD_NAME = 5 };
enum { SLICE_CATEGORY_ID = 3, SLICE_ANNOTATION = 4, SLICE_TYPE = 9, SLICE_NAME_ID = 10, SLICE_TRACK = 11 };
enum { SLICE_CATEGORY = 22, SLICE_NAME = 23, SLICE_SOURCE_ID = 34, SLICE_REAL = 44, SLICE_FLOW = 47 };
enum { ANNOTATION_BOOL = 2, ANNOTATION_UINT, ANNOTATION_INT, ANNOTATION_REAL, ANNOTATION_TEXT, ANNOTATION_NAME = 10 };
enum { INTERNED_CATEGORY = 1, INTERNED_NAME = 2, INTERNED_SOURCE = 4 };
enum { ENTRY_ID = 1, ENTRY_TEXT = 2, SOURCE_FUNCTION = 3, SOURCE_LINE = 4 };

enum { TYPE_BEGIN = 1, TYPE_END, TYPE_INSTANT, TYPE_COUNTER };
enum { FLAG_STATE_CLEARED = 1 };
enum { WIRE_VARINT, WIRE_FIXED64, WIRE_SIZED };
enum { UUID_LANE = 1, UUID_PROCESS, UUID_COUNTER };

#define MAX_VARINT 10

struct perfetto {
    struct export_stream stream;
    const struct trace *trace;
    struct lanes lanes;
    bool *interned; /* by site */
    struct map counters;
    struct buffer name;
};

static uint64_t uuid(unsigned kind, uint32_t number) {
    return (uint64_t)number << 2 | kind;
}

static inline char *encode_varint(char *at, uint64_t number) {
    return (char *)store_varint((uint8_t *)at, number);
}

static inline char *encode_number(char *at, unsigned field, uint64_t number) {
    return encode_varint(encode_varint(at, field << 3 | WIRE_VARINT), number);
}

static inline void put_number(struct buffer *out, unsigned field, uint64_t number) {
    char *end = encode_number(buffer_room(out, 2 * MAX_VARINT), field, number);
    out->count = (size_t)(end - out->items);
}

static void put_fixed(struct buffer *out, unsigned field, uint64_t bits) {
    char *at = encode_varint(buffer_room(out, 2 * MAX_VARINT), field << 3 | WIRE_FIXED64);
    for (int shift = 0; shift < 64; shift += 8)
        *at++ = (char)(bits >> shift);
    out->count = (size_t)(at - out->items);
}

/* Returns where its content starts, after one byte for the length. */
static inline size_t open_message(struct buffer *out, unsigned field) {
    char *end = encode_varint(buffer_room(out, MAX_VARINT), field << 3 | WIRE_SIZED) + 1;
    return out->count = (size_t)(end - out->items);
}

static void close_long_message(struct buffer *out, size_t start) {
    char length[MAX_VARINT];
    size_t size = out->count - start, added = (size_t)(encode_varint(length, size) - length) - 1;
    buffer_room(out, added);
    memmove(out->items + start + added, out->items + start, size);
    memcpy(out->items + start - 1, length, added + 1);
    out->count += added;
}

static inline void close_message(struct buffer *out, size_t start) {
    if (out->count - start < 0x80)
        out->items[start - 1] = (char)(out->count - start);
    else
        close_long_message(out, start);
}

static void put_delimited(struct buffer *out, unsigned field, const char *text, size_t size) {
    size_t start = open_message(out, field);
    buffer_utf8(out, text, size);
    close_message(out, start);
}

static void put_text(struct buffer *out, unsigned field, const char *text) {
    if (*text)
        put_delimited(out, field, text, strlen(text));
}

static inline size_t open_packet(struct buffer *out) {
    size_t start = open_message(out, TRACE_PACKET);
    put_number(out, PACKET_SEQUENCE, 1);
    return start;
}

struct open_track {
    size_t packet, track;
};

static struct open_track open_track(struct buffer *out, uint64_t id) {
    struct open_track open = {.packet = open_packet(out)};
    open.track = open_message(out, PACKET_TRACK);
    put_number(out, TRACK_UUID, id);
    return open;
}

static void close_track(struct buffer *out, struct open_track open) {
    close_message(out, open.track);
    close_message(out, open.packet);
}

static void put_label(void *out, const char *label) {
    put_text(out, PROCESS_LABEL, label);
}

static void describe_process(void *context, uint32_t id) {
    struct perfetto *perfetto = context;
    struct buffer *out = &perfetto->stream.buffer;
    struct open_track track = open_track(out, uuid(UUID_PROCESS, id));
    size_t process = open_message(out, TRACK_PROCESS);
    put_number(out, PROCESS_PID, perfetto->lanes.pids[id]);
    put_text(out, PROCESS_COMMAND, perfetto->trace->processes.items[id].command);
    put_text(out, PROCESS_NAME, perfetto->trace->processes.items[id].name);
    export_labels(perfetto->trace, id, put_label, out);
    close_message(out, process);
    close_track(out, track);
}

static void describe_lane(void *context, uint32_t id) {
    struct perfetto *perfetto = context;
    struct buffer *out = &perfetto->stream.buffer;
    const struct lane *lane = &perfetto->lanes.all.items[id];
    perfetto->name.count = 0;
    buffer_lane_name(&perfetto->name, perfetto->trace, lane->key);
    struct open_track track = open_track(out, uuid(UUID_LANE, id));
    if (lane->key.kind == LANE_THREAD) {
        size_t thread = open_message(out, TRACK_THREAD);
        put_number(out, THREAD_PID, perfetto->lanes.pids[lane->key.process]);
        put_number(out, THREAD_TID, lane->tid);
        put_text(out, THREAD_NAME, buffer_string(&perfetto->name));
        close_message(out, thread);
    } else {
        put_text(out, TRACK_NAME, buffer_string(&perfetto->name));
        put_number(out, TRACK_PARENT, uuid(UUID_PROCESS, lane->key.process));
    }
    close_track(out, track);
}

static uint64_t counter_track(struct perfetto *perfetto, const struct stroke *stroke) {
    const struct trace *trace = perfetto->trace;
    uint32_t process = trace->tracks.items[stroke->track].process, name = trace->site_names.items[stroke->site];
    uint32_t number = map_get(&perfetto->counters, process, name);
    if (number == MAP_NONE) {
        struct buffer *out = &perfetto->stream.buffer;
        number = (uint32_t)perfetto->counters.count;
        map_put(&perfetto->counters, process, name, number);
        const struct trace_name *named = &trace->names.items[name];
        char *title = memory_format("%s%s%s", named->domain, *named->domain ? ":" : "", named->name);
        struct open_track track = open_track(out, uuid(UUID_COUNTER, number));
        put_text(out, TRACK_NAME, title);
        put_number(out, TRACK_PARENT, uuid(UUID_PROCESS, process));
        close_message(out, open_message(out, TRACK_COUNTER));
        close_track(out, track);
        free(title);
    }
    return uuid(UUID_COUNTER, number);
}

static size_t open_entry(struct buffer *out, unsigned table, uint32_t site, const char *text) {
    size_t entry = open_message(out, table);
    put_number(out, ENTRY_ID, site + 1);
    put_delimited(out, ENTRY_TEXT, text, strlen(text));
    return entry;
}

/* In each table a site's entry has the site's number plus one. */
static void intern_site(struct perfetto *perfetto, uint32_t id) {
    struct buffer *out = &perfetto->stream.buffer;
    const struct trace_site *site = &perfetto->trace->sites.items[id];
    size_t interned = open_message(out, PACKET_INTERNED);
    close_message(out, open_entry(out, INTERNED_NAME, id, site->name));
    if (*site->domain)
        close_message(out, open_entry(out, INTERNED_CATEGORY, id, site->domain));
    if (*site->file) {
        size_t source = open_entry(out, INTERNED_SOURCE, id, site->file);
        put_text(out, SOURCE_FUNCTION, site->function);
        put_number(out, SOURCE_LINE, site->line);
        close_message(out, source);
    }
    close_message(out, interned);
    perfetto->interned[id] = true;
}

static void put_annotation(struct buffer *out, const struct export_field *field) {
    size_t annotation = open_message(out, SLICE_ANNOTATION);
    put_text(out, ANNOTATION_NAME, *field->key ? field->key : "(unnamed)");
    if (field->type == FIELD_TEXT)
        put_delimited(out, ANNOTATION_TEXT, field->text, field->natural);
    else if (field->type == FIELD_REAL)
        put_fixed(out, ANNOTATION_REAL, field->natural);
    else if (field->type == FIELD_BOOL)
        put_number(out, ANNOTATION_BOOL, field->natural != 0);
    else
        put_number(out, field->type == FIELD_SIGNED ? ANNOTATION_INT : ANNOTATION_UINT, field->natural);
    close_message(out, annotation);
}

static void put_name(struct perfetto *perfetto, const struct stroke *stroke) {
    struct buffer *out = &perfetto->stream.buffer;
    const struct trace_site *site = &perfetto->trace->sites.items[stroke->site];
    if (stroke->name) {
        put_delimited(out, SLICE_NAME, stroke->name, stroke->name_size);
        put_text(out, SLICE_CATEGORY, stroke->category);
    } else {
        put_number(out, SLICE_NAME_ID, stroke->site + 1);
        if (*site->domain)
            put_number(out, SLICE_CATEGORY_ID, stroke->site + 1);
    }
    if (*site->file)
        put_number(out, SLICE_SOURCE_ID, stroke->site + 1);
}

/* Arrows lead from a task's creation through its wakes and phases. */
static void put_task_flow(struct perfetto *perfetto, const struct stroke *stroke) {
    enum event_kind kind = stroke->event->kind;
    if (kind == EVENT_TASK_CREATE || kind == EVENT_TASK_STAGE || kind == EVENT_TASK_WAKE || kind == EVENT_TASK_ENTER) {
        uint64_t seed = perfetto->trace->tracks.items[stroke->track].process + UINT64_C(1);
        put_fixed(&perfetto->stream.buffer, SLICE_FLOW,
                  XXH3_64bits_withSeed(stroke->event->operands, sizeof(uint64_t), seed));
    }
}

static void write_stroke(void *context, const struct stroke *stroke) {
    static const unsigned char types[] = {[STROKE_BEGIN] = TYPE_BEGIN,
                                          [STROKE_END] = TYPE_END,
                                          [STROKE_INSTANT] = TYPE_INSTANT,
                                          [STROKE_FLOW] = TYPE_INSTANT,
                                          [STROKE_COUNTER] = TYPE_COUNTER};
    struct perfetto *perfetto = context;
    struct buffer *out = &perfetto->stream.buffer;
    if (stroke->kind == STROKE_BOUNDARY)
        return;
    unsigned type = types[stroke->kind];
    bool named = type == TYPE_BEGIN || type == TYPE_INSTANT;
    uint64_t track = type == TYPE_COUNTER ? counter_track(perfetto, stroke) : uuid(UUID_LANE, stroke->lane);
    size_t packet = open_packet(out);
    put_number(out, PACKET_TIME, (uint64_t)stroke->time);
    if (named && !perfetto->interned[stroke->site])
        intern_site(perfetto, stroke->site);
    size_t event = open_message(out, PACKET_EVENT);
    put_number(out, SLICE_TYPE, type);
    put_number(out, SLICE_TRACK, track);
    if (named)
        put_name(perfetto, stroke);
    if (type == TYPE_COUNTER)
        put_fixed(out, SLICE_REAL, stroke->event->operands[0]);
    for (size_t i = 0; stroke->fields && i < stroke->fields->count; i++)
        put_annotation(out, &stroke->fields->items[i]);
    for (size_t i = 0; i < stroke->flow_count; i++)
        put_fixed(out, SLICE_FLOW, stroke->flows[i]);
    if (stroke->event)
        put_task_flow(perfetto, stroke);
    close_message(out, event);
    close_message(out, packet);
    stream_pass_on(&perfetto->stream);
}

bool export_perfetto(struct export_job *job) {
    const struct trace *trace = job->filter->trace;
    struct perfetto perfetto = {
        .stream = {.job = job}, .trace = trace, .interned = memory_zeroed(trace->sites.count, sizeof(bool))};
    lanes_init(&perfetto.lanes, trace);
    size_t first = open_packet(&perfetto.stream.buffer);
    put_number(&perfetto.stream.buffer, PACKET_FLAGS, FLAG_STATE_CLEARED);
    close_message(&perfetto.stream.buffer, first);
    struct selection selection;
    bool whole = selection_init(&selection, job, true) &&
                 export_timeline(job, &selection, &perfetto.lanes,
                                 (struct painter){&perfetto, false, describe_process, describe_lane, write_stroke});
    selection_free(&selection);
    lanes_free(&perfetto.lanes);
    map_free(&perfetto.counters);
    free(perfetto.interned);
    free(perfetto.name.items);
    return stream_close(&perfetto.stream, whole);
}
