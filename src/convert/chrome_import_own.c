/* What `zoneline export` adds to Chrome JSON for all that the format has no phase for. docs/export.md describes it. */
#include "convert/chrome_import_arguments.h"

/* Takes the text up to the next space. */
static struct text take_word(struct text *text) {
    const char *space = memchr(text->bytes, ' ', text->size);
    struct text word = {text->bytes, space ? (size_t)(space - text->bytes) : text->size};
    size_t taken = word.size + (space != nullptr);
    *text = (struct text){text->bytes + taken, text->size - taken};
    return word;
}

static struct text argument(const struct chrome_event *event, struct text wanted) {
    struct text key;
    struct json_value value;
    for (struct cursor arguments = event->arguments; arguments_next(&arguments, &key, &value);)
        if (text_equal(key, wanted))
            return value.text;
    return TEXT("");
}

/* In the category "zoneline" a name is "kind" or "kind: name". */
static uint32_t site_of(struct import *import, const struct chrome_event *event, enum event_kind kind) {
    struct text domain = event->fields[FIELD_CATEGORY].text, name = event->fields[FIELD_NAME].text;
    if (kind == EVENT_MESSAGE)
        return 0;
    if (kind != EVENT_BEGIN && kind != EVENT_MARK && kind != EVENT_FRAME && kind != EVENT_PAST_FRAME) {
        domain = TEXT("");
        take_word(&name);
    }
    if (kind == EVENT_TASK_SUSPEND)
        name = argument(event, TEXT("reason"));
    return import_site(import, domain, name, text_hash(name, 0));
}

static bool read_event(struct text numbers, struct trace_event *event) {
    uint64_t kind;
    if (!read_natural(take_word(&numbers), &kind) || kind >= EVENT_KIND_LIMIT)
        return false;
    event->kind = (enum event_kind)kind;
    for (unsigned i = 0; i < event_shape(event->kind).operands; i++)
        if (!read_natural(take_word(&numbers), &event->operands[i]))
            return false;
    return !numbers.size;
}

bool import_own_event(struct import *import, const struct chrome_event *event, int64_t time) {
    struct text numbers = event->fields[FIELD_ZONELINE].text;
    struct json_value tid = {JSON_NUMBER, take_word(&numbers)};
    struct trace_event own = {};
    if (!read_event(numbers, &own))
        return false;
    if (own.kind == EVENT_MESSAGE) {
        own.text = event->fields[FIELD_NAME].text.bytes;
        own.text_size = event->fields[FIELD_NAME].text.size;
    }
    if (event_shape(own.kind).traits & EVENT_HAS_SITE)
        own.site = site_of(import, event, own.kind);
    if (own.kind == EVENT_END)
        data_put_arguments(import, event->arguments);
    if (own.kind == EVENT_END_OUTER && cursor_left(&event->arguments))
        import_note(import, NOTE_LOOSE_ARGUMENTS);
    if (own.kind)
        put_event(&import->data, &own);
    if (own.kind == EVENT_BEGIN)
        data_put_arguments(import, event->arguments);
    import->has_stalls |= own.kind == EVENT_STALL;
    uint32_t thread = import_thread(import, event->fields[FIELD_PID], tid);
    add_events(import, (struct item){{thread, time, 0, import->result->events}, .thread = thread});
    return true;
}

bool import_own_metadata(struct import *import, uint32_t process, const struct chrome_event *event) {
    uint64_t lost, rate;
    if (!text_equal(event->fields[FIELD_NAME].text, TEXT("zoneline_health")) ||
        !read_natural(argument(event, TEXT("lost_events")), &lost) ||
        !read_natural(argument(event, TEXT("sample_rate")), &rate) || !rate || rate > UINT32_MAX)
        return false;
    import->lost_events = lost > import->lost_events ? lost : import->lost_events;
    import->processes.items[process].sample_rate = (uint32_t)rate;
    import->result->truncated |= text_equal(argument(event, TEXT("truncated")), TEXT("true"));
    return true;
}
