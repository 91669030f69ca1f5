/* Bytes on their way into an export, and ways to add numbers and text that keep up with millions of zones a second. */
#ifndef ZONELINE_CONVERT_EXPORT_BUFFER_H
#define ZONELINE_CONVERT_EXPORT_BUFFER_H

#include <string.h>

#include "convert/export.h"

/* All zeros is an empty one. Release it with free(buffer.items). */
struct buffer {
    char *items;
    size_t count, capacity;
};

/* Makes room after the last byte, and returns it. */
static inline char *buffer_room(struct buffer *buffer, size_t size) {
    ARRAY_RESERVE(*buffer, buffer->count + size + 1);
    return buffer->items + buffer->count;
}

static inline void buffer_bytes(struct buffer *buffer, const void *bytes, size_t size) {
    memcpy(buffer_room(buffer, size), bytes, size);
    buffer->count += size;
}

static inline void buffer_text(struct buffer *buffer, const char *text) {
    buffer_bytes(buffer, text, strlen(text));
}

/* The content, ended by a NUL that does not count. */
static inline const char *buffer_string(struct buffer *buffer) {
    *buffer_room(buffer, 0) = '\0';
    return buffer->items;
}

void buffer_unsigned(struct buffer *buffer, uint64_t number);
void buffer_signed(struct buffer *buffer, int64_t number);
/* A finite number reads back exactly. The others are NaN, Infinity and -Infinity. */
void buffer_real(struct buffer *buffer, double number);
/* Both take any bytes and give valid UTF-8: bare, or as a JSON string with its quotes. */
void buffer_utf8(struct buffer *buffer, const char *text, size_t size);
void buffer_json(struct buffer *buffer, const char *text, size_t size);

struct snippet {
    size_t start, size;
};

/* Text that is made once for each site or track, and then only copied. All zeros is an empty set. */
struct snippets {
    struct buffer text;
    ARRAY(struct snippet) by_id;
};

/* Adds the text for an id, which is never empty. */
typedef void snippet_maker(struct buffer *text, const void *context, uint32_t id);

void snippets_make(struct snippets *snippets, uint32_t id, snippet_maker *make, const void *context);
void snippets_free(struct snippets *snippets);

static inline void buffer_snippet(struct buffer *buffer, struct snippets *snippets, uint32_t id, snippet_maker *make,
                                  const void *context) {
    if (id >= snippets->by_id.count || !snippets->by_id.items[id].size)
        snippets_make(snippets, id, make, context);
    struct snippet snippet = snippets->by_id.items[id];
    buffer_bytes(buffer, snippets->text.items + snippet.start, snippet.size);
}

#endif
