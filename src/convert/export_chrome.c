/* Chrome's Trace Event JSON. Zones are B and E events, whose order leaves no doubt about nesting at equal times. */
#include <math.h>
#include <stdlib.h>

#include "analysis/statistics.h"
#include "convert/export_stream.h"
#include "convert/export_timeline.h"

/* A flow's first and last step in time, which need not come first and last in the file. */
struct flow_ends {
    int64_t first_time, last_time;
    uint32_t first, last;
};

struct chrome {
    struct export_stream stream;
    const struct trace *trace;
    bool for_tracy;
    bool has_events;
    bool exact; /* lanes and B and E events alone would not give the same statistics again */
    struct selection selection;
    struct lanes lanes;
    struct snippets sites, places;
    struct buffer name;
    uint64_t loose_spans;
    struct map flow_numbers;
    ARRAY(struct flow_ends) flows;
    uint32_t flow_steps; /* so far in this walk */
};

/* Each event is written with the separator before it, except the first, which `describe_process` writes. */
#define EVENT(phase) ",\n{\"ph\":\"" phase "\""

static void add_string(struct buffer *out, const char *prefix, const char *text) {
    buffer_text(out, prefix);
    buffer_json(out, text, strlen(text));
}

static void add_ids(struct buffer *out, uint32_t pid, uint32_t tid) {
    buffer_text(out, ",\"pid\":");
    buffer_unsigned(out, pid);
    buffer_text(out, ",\"tid\":");
    buffer_unsigned(out, tid);
}

static void make_place(struct buffer *out, const void *context, uint32_t id) {
    const struct lanes *lanes = context;
    add_ids(out, lanes->pids[lanes->all.items[id].key.process], lanes->all.items[id].tid);
}

static void make_site(struct buffer *out, const void *trace, uint32_t id) {
    const struct trace_site *site = &((const struct trace *)trace)->sites.items[id];
    add_string(out, ",\"name\":", site->name);
    if (*site->domain)
        add_string(out, ",\"cat\":", site->domain);
    if (*site->file) {
        char *location = memory_format("%s:%u", site->file, site->line);
        add_string(out, ",\"loc\":", location);
        free(location);
    }
}

static void add_metadata(struct buffer *out, uint32_t pid, uint32_t tid, const char *what, const char *key,
                         const char *text) {
    if (!*text)
        return;
    buffer_text(out, EVENT("M"));
    add_ids(out, pid, tid);
    add_string(out, ",\"name\":", what);
    add_string(out, ",\"args\":{", key);
    add_string(out, ":", text);
    buffer_text(out, "}}");
}

static void add_label(void *context, const char *label) {
    struct buffer *labels = context;
    buffer_text(labels, labels->count ? "; " : "");
    buffer_text(labels, label);
}

static void add_health(struct chrome *chrome, uint32_t process) {
    const struct trace *trace = chrome->trace;
    uint64_t lost = 0;
    for (size_t i = 0; i < trace->files.count; i++)
        lost = add_saturating(lost, trace->files.items[i].run.lost_events);
    uint32_t rate = trace->processes.items[process].sample_rate;
    if (!lost && !trace->truncated && rate <= 1)
        return;
    struct export_field fields[] = {{"lost_events", FIELD_UNSIGNED, .natural = lost},
                                    {"sample_rate", FIELD_UNSIGNED, .natural = rate ? rate : 1},
                                    {"truncated", FIELD_BOOL, .natural = trace->truncated}};
    struct buffer *out = &chrome->stream.buffer;
    buffer_text(out, EVENT("M"));
    add_ids(out, chrome->lanes.pids[process], chrome->lanes.pids[process]);
    buffer_text(out, ",\"name\":\"zoneline_health\",\"args\":");
    buffer_fields(out, &(struct export_fields){.items = fields, .count = sizeof fields / sizeof *fields});
    buffer_text(out, "}");
}

static void describe_process(void *context, uint32_t id) {
    struct chrome *chrome = context;
    uint32_t pid = chrome->lanes.pids[id];
    buffer_text(&chrome->stream.buffer, chrome->has_events ? EVENT("M") : &EVENT("M")[1]);
    chrome->has_events = true;
    add_ids(&chrome->stream.buffer, pid, pid);
    buffer_text(&chrome->stream.buffer, ",\"name\":\"process_sort_index\",\"args\":{\"sort_index\":");
    buffer_unsigned(&chrome->stream.buffer, id);
    buffer_text(&chrome->stream.buffer, "}}");
    add_metadata(&chrome->stream.buffer, pid, pid, "process_name", "name", chrome->trace->processes.items[id].name);
    add_health(chrome, id);
    chrome->name.count = 0;
    export_labels(chrome->trace, id, add_label, &chrome->name);
    add_metadata(&chrome->stream.buffer, pid, pid, "process_labels", "labels", buffer_string(&chrome->name));
}

static void describe_lane(void *context, uint32_t id) {
    struct chrome *chrome = context;
    const struct lane *lane = &chrome->lanes.all.items[id];
    chrome->name.count = 0;
    buffer_lane_name(&chrome->name, chrome->trace, lane->key);
    add_metadata(&chrome->stream.buffer, chrome->lanes.pids[lane->key.process], lane->tid, "thread_name", "name",
                 buffer_string(&chrome->name));
}

static inline void add_place_and_time(struct chrome *chrome, const struct stroke *stroke) {
    struct buffer *out = &chrome->stream.buffer;
    if (stroke->lane != MAP_NONE)
        buffer_snippet(out, &chrome->places, stroke->lane, make_place, &chrome->lanes);
    else
        add_ids(out, chrome->lanes.pids[chrome->trace->tracks.items[stroke->track].process],
                chrome->lanes.tids[stroke->track]);
    buffer_text(out, ",\"ts\":");
    buffer_unsigned(out, (uint64_t)stroke->time / 1000);
    unsigned rest = (unsigned)((uint64_t)stroke->time % 1000);
    /* Tracy multiplies a double by 1000 and rounds down, so it gets a fifth of a nanosecond more. */
    const char fraction[] = {'.', (char)('0' + rest / 100), (char)('0' + rest / 10 % 10), (char)('0' + rest % 10), '2'};
    buffer_bytes(out, fraction, sizeof fraction);
    out->count -= !chrome->for_tracy;
}

static inline void add_name(struct chrome *chrome, const struct stroke *stroke) {
    struct buffer *out = &chrome->stream.buffer;
    if (!stroke->name) {
        buffer_snippet(out, &chrome->sites, stroke->site, make_site, chrome->trace);
        return;
    }
    buffer_text(out, ",\"name\":");
    buffer_json(out, stroke->name, stroke->name_size);
    add_string(out, ",\"cat\":", stroke->category);
}

/* For `zoneline import`, which takes it in place of the Chrome event: the real thread, a kind and its operands. */
static void add_exact(struct chrome *chrome, const struct stroke *stroke, const struct trace_event *event) {
    struct buffer *out = &chrome->stream.buffer;
    buffer_text(out, ",\"zoneline\":\"");
    buffer_unsigned(out, chrome->lanes.tids[stroke->track]);
    buffer_text(out, " ");
    buffer_unsigned(out, event->kind);
    for (unsigned i = 0; i < event_shape(event->kind).operands; i++) {
        buffer_text(out, " ");
        buffer_unsigned(out, event->operands[i]);
    }
    buffer_text(out, "\"");
}

static void plan_flows(void *context, const struct stroke *stroke) {
    struct chrome *chrome = context;
    for (size_t i = 0; i < stroke->flow_count; i++) {
        uint32_t step = chrome->flow_steps++,
                 number = map_number(&chrome->flow_numbers, 0, stroke->flows[i], chrome->flows.count);
        if (number == chrome->flows.count) {
            ARRAY_PUSH(chrome->flows, (struct flow_ends){stroke->time, stroke->time, step, step});
            continue;
        }
        struct flow_ends *ends = &chrome->flows.items[number];
        if (stroke->time < ends->first_time)
            *ends = (struct flow_ends){stroke->time, ends->last_time, step, ends->last};
        if (stroke->time >= ends->last_time)
            *ends = (struct flow_ends){ends->first_time, stroke->time, ends->first, step};
    }
}

static void write_flows(struct chrome *chrome, const struct stroke *stroke) {
    struct buffer *out = &chrome->stream.buffer;
    for (size_t i = 0; i < stroke->flow_count; i++) {
        uint32_t step = chrome->flow_steps++, number = map_get(&chrome->flow_numbers, 0, stroke->flows[i]);
        if (number == MAP_NONE) /* the file changed between the walks */
            continue;
        const struct flow_ends *ends = &chrome->flows.items[number];
        buffer_text(out, step == ends->first ? EVENT("s") : step == ends->last ? EVENT("f") : EVENT("t"));
        add_place_and_time(chrome, stroke);
        buffer_text(out, ",\"name\":\"flow\",\"cat\":\"zoneline\",\"bp\":\"e\",\"id\":\"0x");
        for (int shift = (63 - __builtin_clzll(stroke->flows[i] | 1)) & ~3; shift >= 0; shift -= 4)
            buffer_bytes(out, &"0123456789abcdef"[stroke->flows[i] >> shift & 15], 1);
        buffer_text(out, "\"");
        if (stroke->kind == STROKE_INSTANT)
            add_exact(chrome, stroke, &(struct trace_event){});
        else if (chrome->exact)
            add_exact(chrome, stroke, &(struct trace_event){EVENT_FLOW, .operands = {0, stroke->flows[i]}});
        buffer_text(out, "}");
    }
}

static void write_counter(struct chrome *chrome, const struct stroke *stroke) {
    struct buffer *out = &chrome->stream.buffer;
    double value = event_real(stroke->event);
    if (chrome->for_tracy && !isfinite(value))
        return;
    buffer_text(out, EVENT("C"));
    add_place_and_time(chrome, stroke);
    add_name(chrome, stroke);
    /* Tracy names a plot by its key alone. */
    add_string(out, ",\"args\":{", chrome->for_tracy ? chrome->trace->sites.items[stroke->site].name : "value");
    buffer_text(out, ":");
    buffer_json_real(out, value);
    buffer_text(out, "}}");
}

/* Tracy takes an instant for a frame's boundary if its name has that word. */
static void write_tracy_boundary(struct chrome *chrome, const struct stroke *stroke) {
    const char *name = chrome->trace->sites.items[stroke->site].name;
    char *title = memory_format("%s%s", strcasestr(name, "frame") ? "" : "frame: ", name);
    buffer_text(&chrome->stream.buffer, EVENT("i"));
    add_place_and_time(chrome, stroke);
    add_string(&chrome->stream.buffer, ",\"name\":", title);
    buffer_text(&chrome->stream.buffer, "}");
    free(title);
}

static void add_meaning(struct chrome *chrome, const struct stroke *stroke) {
    struct trace_event event = stroke->event ? *stroke->event : (struct trace_event){};
    switch (event.kind) {
    case EVENT_MARK:
        if (!chrome->exact)
            return;
        break;
    case EVENT_TASK_CREATE ... EVENT_TASK_FINISH:
        if (!chrome->exact && stroke->kind != STROKE_INSTANT)
            return;
        event.kind = chrome->exact ? event.kind : 0;
        break;
    case EVENT_LOSS:
        if (!chrome->exact)
            event.operands[1] = event.operands[2] = 0;
        break;
    case EVENT_FULFIL ... EVENT_RECEIVE:
        event.operands[1] = export_flow_number(&event);
        event.operands[0] = 0;
        break;
    default:
        if (!stroke->event && !stroke->unfinished)
            event = (struct trace_event){stroke->kind == STROKE_BEGIN ? EVENT_BEGIN
                                         : stroke->outliving          ? EVENT_END_OUTER
                                                                      : EVENT_END,
                                         .operands = {stroke->outliving}};
    }
    add_exact(chrome, stroke, &event);
}

static void write_slice(struct chrome *chrome, const struct stroke *stroke) {
    struct buffer *out = &chrome->stream.buffer;
    bool async = stroke->lane == MAP_NONE;
    if (stroke->kind > STROKE_END)
        buffer_text(out, EVENT("i"));
    else if (async)
        buffer_text(out, stroke->kind == STROKE_BEGIN ? EVENT("b") : EVENT("e"));
    else if (stroke->kind == STROKE_BEGIN)
        buffer_text(out, EVENT("B"));
    else
        buffer_text(out, EVENT("E"));
    add_place_and_time(chrome, stroke);
    if (async || stroke->kind != STROKE_END)
        add_name(chrome, stroke);
    if (async) {
        buffer_text(out, ",\"id\":");
        buffer_unsigned(out, chrome->loose_spans += stroke->kind == STROKE_BEGIN);
    }
    if (!async && !chrome->for_tracy && (stroke->event || chrome->exact))
        add_meaning(chrome, stroke);
    else if (async && stroke->loose->kind == SPAN_FRAME)
        add_exact(chrome, stroke,
                  &(struct trace_event){stroke->kind == STROKE_END ? EVENT_PAST_FRAME : 0,
                                        .operands = {(uint64_t)(stroke->loose->end - stroke->loose->start)}});
    if (stroke->fields) {
        buffer_text(out, ",\"args\":");
        buffer_fields(out, stroke->fields);
    }
    buffer_text(out, "}");
}

static void write_stroke(void *context, const struct stroke *stroke) {
    struct chrome *chrome = context;
    if (stroke->loose && stroke->loose->kind == SPAN_FRAME && !stroke->loose->past)
        return;
    if (stroke->kind == STROKE_COUNTER)
        write_counter(chrome, stroke);
    else if (stroke->kind == STROKE_BOUNDARY && chrome->for_tracy)
        write_tracy_boundary(chrome, stroke);
    else if (stroke->kind != STROKE_FLOW)
        write_slice(chrome, stroke);
    if (stroke->flow_count && !chrome->for_tracy)
        write_flows(chrome, stroke);
    stream_pass_on(&chrome->stream);
}

static void describe_nothing(void *, uint32_t) {}

/* Part of a trace lacks events that the exact ones count on. An unfinished zone gets an end if that has to carry data.
 */
static bool needs_exact(const struct selection *found) {
    return !export_is_filtered(found->filter) &&
           (found->has_tasks || found->kinds & (KIND_BIT(EVENT_STALL) | KIND_BIT(EVENT_LOSS)) || found->early.count ||
            found->deepest >= LEVELS_PER_LANE ||
            (found->has_unfinished && found->kinds & KIND_BITS(EVENT_TEXT, EVENT_ARG_TEXT)));
}

static bool paint(struct chrome *chrome, struct painter painter) {
    lanes_init(&chrome->lanes, chrome->trace);
    chrome->flow_steps = 0;
    bool whole = export_timeline(chrome->stream.job, &chrome->selection, &chrome->lanes, painter);
    lanes_free(&chrome->lanes);
    return whole;
}

static bool write_json(struct export_job *job, bool for_tracy) {
    struct chrome chrome = {.stream = {.job = job}, .trace = job->filter->trace, .for_tracy = for_tracy};
    struct buffer *out = &chrome.stream.buffer;
    buffer_text(out, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
    bool whole = selection_init(&chrome.selection, job, true);
    bool has_flows = !for_tracy && chrome.selection.kinds & KIND_BITS(EVENT_FLOW, EVENT_RECEIVE);
    chrome.exact = !for_tracy && needs_exact(&chrome.selection);
    whole = whole &&
            (!has_flows ||
             paint(&chrome, (struct painter){&chrome, true, describe_nothing, describe_nothing, plan_flows})) &&
            paint(&chrome, (struct painter){&chrome, !for_tracy, describe_process, describe_lane, write_stroke});
    buffer_text(out, "\n]}\n");
    selection_free(&chrome.selection);
    snippets_free(&chrome.sites);
    snippets_free(&chrome.places);
    map_free(&chrome.flow_numbers);
    free(chrome.flows.items);
    free(chrome.name.items);
    return stream_close(&chrome.stream, whole);
}

bool export_chrome(struct export_job *job) {
    return write_json(job, false);
}

bool export_chrome_for_tracy(struct export_job *job) {
    return write_json(job, true);
}
