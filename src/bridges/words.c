#include "words.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "store.h"

static const char ellipsis[] = "\xe2\x80\xa6";

/* For a buffer that is full to its last byte. */
static void mark_cut(struct words *words) {
    size_t size = words->capacity - strlen(ellipsis);
    for (int step = 0; step < 3 && (words->data[size] & 0xc0) == 0x80; step++)
        size--;
    memcpy(words->data + size, ellipsis, sizeof ellipsis);
    words->size = words->capacity = size + strlen(ellipsis);
}

static void advance(struct words *words, size_t wanted) {
    if (wanted > words->capacity - words->size) {
        mark_cut(words);
    } else {
        words->size += wanted;
        words->data[words->size] = '\0';
    }
}

void zl_bridge_add(struct words *words, zl_str text) {
    size_t room = words->capacity - words->size;
    if (text.size)
        memcpy(words->data + words->size, text.data, text.size < room ? text.size : room);
    advance(words, text.size);
}

void zl_bridge_format(struct words *words, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int size = vsnprintf(words->data + words->size, words->capacity - words->size + 1, format, arguments);
    va_end(arguments);
    advance(words, size > 0 ? (size_t)size : 0);
}

static void describe_id(struct words *words, const char *verb, const zl_event *event) {
    zl_bridge_format(words, "%s ", verb);
    if (event->text.size)
        zl_bridge_add(words, event->text);
    else if (event->operands[0])
        zl_bridge_format(words, "0x%016" PRIx64 "%016" PRIx64, event->operands[0], event->operands[1]);
    else
        zl_bridge_format(words, "%" PRIu64, event->operands[1]);
    if (event->kind == ZL_EVENT_SEND)
        zl_bridge_format(words, " (%" PRIu64 " bytes)", event->operands[2]);
}

static void describe_pair(struct words *words, const zl_event *event) {
    zl_bridge_add(words, event_name(event));
    zl_bridge_add(words, (zl_str){"=", 1});
    if (event->kind == ZL_EVENT_ARG_INT)
        zl_bridge_format(words, "%" PRId64, (int64_t)event->operands[0]);
    else if (event->kind == ZL_EVENT_ARG_UINT)
        zl_bridge_format(words, "%" PRIu64, event->operands[0]);
    else if (event->kind == ZL_EVENT_ARG_DOUBLE || event->kind == ZL_EVENT_PLOT)
        zl_bridge_format(words, "%.15g", event_double(event));
    else
        zl_bridge_add(words, event->text);
}

void zl_bridge_describe(struct words *words, const zl_event *event) {
    static const char *const verbs[] = {"fulfil", "awaited", "flow", "send", "receive"};
    unsigned kind = event->kind;
    if (kind == ZL_EVENT_FULFIL && !event->operands[2])
        describe_id(words, "fail", event);
    else if (kind >= ZL_EVENT_FULFIL && kind <= ZL_EVENT_RECEIVE)
        describe_id(words, verbs[kind - ZL_EVENT_FULFIL], event);
    else if ((kind >= ZL_EVENT_ARG_INT && kind <= ZL_EVENT_ARG_TEXT) || kind == ZL_EVENT_PLOT || kind == ZL_EVENT_INFO)
        describe_pair(words, event);
    else
        zl_bridge_add(words, event->text.size ? event->text : event_name(event));
}

void zl_bridge_with_description(const zl_event *event, size_t limit, void *context,
                                void (*use)(void *context, const zl_event *event, zl_str text)) {
    enum { LONGEST_FRAMING = 80 };
    char small[WORDS_BUFFER];
    size_t size = event_name(event).size + event->text.size + LONGEST_FRAMING;
    size = size < limit ? size : limit;
    char *large = size < sizeof small ? nullptr : zl_bridge_allocate(size + 1);
    struct words words = large ? (struct words){large, 0, size} : WORDS_IN(small);
    zl_bridge_describe(&words, event);
    use(context, event, words_str(&words));
    zl_bridge_release(large, size + 1);
}
