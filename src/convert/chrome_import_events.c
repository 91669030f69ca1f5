/* What each phase becomes. */
#include <ctype.h>

#include "analysis/flow_ids.h"
#include "convert/chrome_import_arguments.h"

#define MESSAGE_SEVERITY 2u /* ZL_NOTE */

/* An event that has a place and a time. Its item's tie is its position in the file. */
struct placed {
    struct import *import;
    const struct chrome_event *event;
    struct item item;
    uint64_t name_hash;
};

static struct text field(const struct placed *placed, enum field which) {
    return placed->event->fields[which].text;
}

static uint32_t site_of(const struct placed *placed) {
    return import_site(placed->import, field(placed, FIELD_CATEGORY), field(placed, FIELD_NAME), placed->name_hash);
}

/* These two build a text that is valid until the next `join`. A separator stands only between texts. */
static struct text append(struct import *import, char separator, struct text text) {
    if (import->scratch.count && text.size)
        put_bytes(&import->scratch, &separator, 1);
    put_bytes(&import->scratch, text.bytes, text.size);
    return text_of(&import->scratch);
}

static struct text join(struct import *import, struct text first, char separator, struct text second) {
    import->scratch.count = 0;
    append(import, separator, first);
    return append(import, separator, second);
}

static void include_time(struct import *import, int64_t time) {
    import->first_time = time < import->first_time ? time : import->first_time;
    import->last_time = time > import->last_time ? time : import->last_time;
}

static void drop_arguments(const struct placed *placed) {
    if (cursor_left(&placed->event->arguments))
        import_note(placed->import, NOTE_LOOSE_ARGUMENTS);
}

static struct trace_event flow_event(struct json_value id) {
    struct flow_id number = {};
    struct text text = id.text;
    bool is_number = id.type == JSON_NUMBER ? flow_id_parse(text.bytes, text.size, 10, &number)
                                            : text.size > 2 && memcmp(text.bytes, "0x", 2) == 0 &&
                                                  flow_id_parse(text.bytes + 2, text.size - 2, 16, &number);
    if (is_number)
        return (struct trace_event){EVENT_FLOW, .operands = {number.high, number.low}};
    return (struct trace_event){EVENT_FLOW, .text = text.bytes,
                                .text_size = text.size < EVENT_MAX_NAME ? text.size : EVENT_MAX_NAME};
}

static void meet_flow_label(struct import *import, uint64_t label) {
    import->several_flow_labels |= import->flow_label && import->flow_label != label;
    import->flow_label = label;
}

static void put_zone_data(const struct placed *placed) {
    struct import *import = placed->import;
    data_put_arguments(import, placed->event->arguments);
    if (field(placed, FIELD_BIND_ID).size) {
        struct trace_event flow = flow_event(placed->event->fields[FIELD_BIND_ID]);
        put_event(&import->data, &flow);
        meet_flow_label(import, 1);
    }
}

/* Chromium leaves out the duration of what has not ended, and Perfetto writes -1. */
static bool read_end(const struct placed *placed, int64_t *end) {
    int64_t duration = 0;
    bool has_duration = placed->event->fields[FIELD_DURATION].type;
    if (has_duration && !read_microseconds(field(placed, FIELD_DURATION), &duration))
        return false;
    if (!has_duration || duration == -1000) {
        import_note(placed->import, NOTE_NO_DURATION);
        *end = NEVER_ENDS;
        return true;
    }
    *end = placed->item.key.time + duration;
    if (duration < 0 || *end > IMPORT_TIME_LIMIT)
        return false;
    include_time(placed->import, *end);
    return true;
}

static bool add_complete(struct placed *placed) {
    int64_t end;
    if (!read_end(placed, &end))
        return false;
    placed->item.site = site_of(placed);
    /* Of two with the same start and end, the names choose the parent, so that the order in the file does not. */
    placed->item.key.tie = text_hash(field(placed, FIELD_CATEGORY), placed->name_hash) | UINT64_C(1) << 63;
    put_zone_data(placed);
    add_zone(placed->import, placed->item, end);
    return true;
}

static bool add_unpaired(struct placed *placed, enum item_kind kind) {
    bool begins = kind == ITEM_BEGIN || kind == ITEM_ASYNC_BEGIN;
    placed->item.kind = kind & 0xff;
    placed->item.site = begins ? site_of(placed) : 0;
    placed->item.value = begins || field(placed, FIELD_NAME).size ? placed->name_hash : 0;
    add_item(placed->import, placed->import->unpaired, placed->item);
    return true;
}

static bool add_edge(struct placed *placed, enum item_kind kind) {
    struct import_thread *thread = &placed->import->threads.items[placed->item.thread];
    thread->disordered |= placed->item.key.time < thread->last_edge;
    thread->last_edge = placed->item.key.time;
    put_zone_data(placed);
    return add_unpaired(placed, kind);
}

static bool is_local(const struct placed *placed) {
    return !field(placed, FIELD_ID).size;
}

static struct json_value id_of(const struct placed *placed) {
    return placed->event->fields[is_local(placed) ? FIELD_LOCAL_ID : FIELD_ID];
}

/* Puts the item in the group of all with that id, in its category, scope and, if the id is local, process. */
static void group_by(struct placed *placed, uint64_t id_hash) {
    uint64_t hash = text_hash(field(placed, FIELD_SCOPE), text_hash(field(placed, FIELD_CATEGORY), id_hash));
    if (is_local(placed))
        hash = text_hash(field(placed, FIELD_PID), hash);
    placed->item.key.group = hash | UINT64_C(1) << 63;
}

static bool add_async(struct placed *placed, enum item_kind kind) {
    if (!id_of(placed).text.size)
        return false;
    group_by(placed, text_hash(id_of(placed).text, 0));
    drop_arguments(placed);
    return add_unpaired(placed, kind);
}

/* The data is the id, and then as text what sets it apart from other flows' equal ids. */
static bool add_flow(struct placed *placed, enum item_kind kind) {
    struct import *import = placed->import;
    if (!id_of(placed).text.size)
        return false;
    struct trace_event id = flow_event(id_of(placed));
    put_event(&import->data, &id);
    group_by(placed, text_hash(text_of(&import->data), placed->name_hash));

    struct text category = field(placed, FIELD_CATEGORY), name = field(placed, FIELD_NAME);
    join(import, category, '/', text_equal(category, name) ? TEXT("") : name);
    append(import, '/', field(placed, FIELD_SCOPE));
    struct text label = append(import, '/', is_local(placed) ? field(placed, FIELD_PID) : TEXT(""));
    meet_flow_label(import, text_hash(label, 0));
    put_event(&import->data,
              &(struct trace_event){EVENT_TEXT, .text = label.bytes,
                                    .text_size = label.size < EVENT_MAX_NAME ? label.size : EVENT_MAX_NAME});
    drop_arguments(placed);
    placed->item.kind = kind & 0xff;
    placed->item.key.order = kind;
    placed->item.value = kind == ITEM_FLOW_FINISH && !text_equal(field(placed, FIELD_BINDING), TEXT("e"));
    add_item(import, import->unpaired, placed->item);
    return true;
}

static bool add_instant(struct placed *placed) {
    struct text meaning = field(placed, FIELD_ZONELINE), name = field(placed, FIELD_NAME);
    struct trace_event event = {.kind = EVENT_MARK};
    if (text_equal(meaning, TEXT("frame")))
        event.kind = EVENT_FRAME;
    else if (text_equal(meaning, TEXT("pause")))
        event.kind = EVENT_PAUSE;
    else if (text_equal(meaning, TEXT("resume")))
        event.kind = EVENT_RESUME;
    else if (text_equal(meaning, TEXT("message")))
        event = (struct trace_event){EVENT_MESSAGE, .operands = {MESSAGE_SEVERITY}, .text = name.bytes,
                                     .text_size = name.size};
    if (event.kind == EVENT_MARK || event.kind == EVENT_FRAME)
        event.site = site_of(placed);
    drop_arguments(placed);
    put_event(&placed->import->data, &event);
    add_events(placed->import, placed->item);
    return true;
}

static uint32_t series_site(const struct placed *placed, struct text key) {
    struct import *import = placed->import;
    struct text name = join(import, field(placed, FIELD_NAME), ' ', id_of(placed).text);
    if (!name.size || !text_equal(key, TEXT("value")))
        name = append(import, ' ', key);
    return import_site(import, field(placed, FIELD_CATEGORY), name, text_hash(name, 0));
}

static bool add_counter(struct placed *placed) {
    struct text key;
    struct json_value value;
    for (struct cursor arguments = placed->event->arguments; arguments_next(&arguments, &key, &value);) {
        double number;
        if (!read_double(value.text, &number)) {
            import_note(placed->import, NOTE_NOT_A_NUMBER);
            continue;
        }
        struct trace_event sample = {EVENT_PLOT, .site = series_site(placed, key)};
        memcpy(sample.operands, &number, sizeof number);
        put_event(&placed->import->data, &sample);
    }
    add_events(placed->import, placed->item);
    return true;
}

void import_facts(struct import *import, uint32_t process, struct text prefix, struct cursor arguments) {
    struct text key;
    struct json_value value;
    while (arguments_next(&arguments, &key, &value))
        import_fact(import, process, join(import, prefix, '.', key), value.text);
}

static void add_metadata(struct import *import, const struct chrome_event *event) {
    const struct json_value *fields = event->fields;
    struct text name = fields[FIELD_NAME].text, key;
    bool names_thread = text_equal(name, TEXT("thread_name"));
    if (text_equal(name, TEXT("thread_sort_index")) || text_equal(name, TEXT("process_sort_index")))
        return;
    uint32_t process = import_process(import, fields[FIELD_PID]);
    if (import_own_metadata(import, process, event))
        return;
    if (!names_thread && !text_equal(name, TEXT("process_name"))) {
        import_facts(import, process, text_equal(name, TEXT("zoneline_info")) ? TEXT("") : name, event->arguments);
        return;
    }
    uint32_t thread = names_thread ? import_thread(import, fields[FIELD_PID], fields[FIELD_TID]) : 0;
    struct json_value value;
    for (struct cursor arguments = event->arguments; arguments_next(&arguments, &key, &value);)
        if (text_equal(key, TEXT("name")))
            import_rename(import,
                          names_thread ? &import->threads.items[thread].name : &import->processes.items[process].name,
                          value.text);
}

/* Returns false if the event lacks what its phase needs. */
static bool add_placed(struct placed *placed, char phase) {
    switch (phase) {
    case 'X':
        return add_complete(placed);
    case 'B':
    case 'E':
        return add_edge(placed, phase == 'B' ? ITEM_BEGIN : ITEM_END);
    case 'b':
    case 'S':
        return add_async(placed, ITEM_ASYNC_BEGIN);
    case 'e':
    case 'F':
        return add_async(placed, ITEM_ASYNC_END);
    case 's':
    case 't':
        return add_flow(placed, phase == 's' ? ITEM_FLOW_START : ITEM_FLOW_STEP);
    case 'f':
        return add_flow(placed, ITEM_FLOW_FINISH);
    case 'C':
        return add_counter(placed);
    default:
        return add_instant(placed);
    }
}

static bool add_timed(struct import *import, const struct chrome_event *event, char phase) {
    const struct json_value *fields = event->fields;
    int64_t time;
    if (!read_microseconds(fields[FIELD_TIME].text, &time))
        return false;
    if (fields[FIELD_ZONELINE].text.size && isdigit((unsigned char)*fields[FIELD_ZONELINE].text.bytes)) {
        include_time(import, time);
        return import_own_event(import, event, time);
    }
    uint32_t thread = import_thread(import, fields[FIELD_PID], fields[FIELD_TID]);
    struct placed placed = {import,
                            event,
                            {{thread, time, 0, import->result->events}, .thread = thread},
                            text_hash(fields[FIELD_NAME].text, 0)};
    if (!add_placed(&placed, phase))
        return false;
    include_time(import, time);
    return true;
}

void import_event(struct import *import, const struct chrome_event *event) {
    static const char timed_phases[] = "XBEbeSFstfCiIRnTp";
    struct text phase = event->fields[FIELD_PHASE].text;
    import->result->events++;
    if (text_equal(phase, TEXT("M")))
        add_metadata(import, event);
    else if (phase.size && (phase.size > 1 || !memchr(timed_phases, *phase.bytes, sizeof timed_phases - 1)))
        import_note(import, NOTE_UNKNOWN_PHASE);
    else if (!phase.size || !add_timed(import, event, *phase.bytes))
        import_note(import, NOTE_INVALID);
}
