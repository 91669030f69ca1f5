/* Events as text, for profilers that have no such event. */
#ifndef ZONELINE_BRIDGES_WORDS_H
#define ZONELINE_BRIDGES_WORDS_H

#include <string.h>
#include <zoneline/backend.h>

/* Small enough for a fiber's stack. */
#define WORDS_BUFFER 1024

/* Text in a buffer, ending in NUL. What does not fit is cut between characters and ends in an ellipsis. */
struct words {
    char *data;
    size_t size, capacity;
};

#define WORDS_IN(array) ((array)[0] = '\0', (struct words){(array), 0, sizeof(array) - 1})

void zl_bridge_add(struct words *words, zl_str text);
void zl_bridge_format(struct words *words, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Adds "key=value" for an argument or fact, "send 42 (8 bytes)" and the like for an event with an id, and for any
 * other its text or else its name. */
void zl_bridge_describe(struct words *words, const zl_event *event);

/* Calls `use` with the description of an event that may hold long text, of at most `limit` bytes. */
void zl_bridge_with_description(const zl_event *event, size_t limit, void *context,
                                void (*use)(void *context, const zl_event *event, zl_str text));

static inline zl_str words_str(const struct words *words) {
    return (zl_str){words->data, words->size};
}

static inline zl_str event_name(const zl_event *event) {
    return event->name.data ? event->name : (zl_str){event->site->name, strlen(event->site->name)};
}

static inline double event_double(const zl_event *event) {
    double value;
    memcpy(&value, event->operands, sizeof value);
    return value;
}

#endif
