#include "convert/export_buffer.h"

#include <math.h>
#include <stdlib.h>
#include <yajl/yajl_gen.h>

#include "base/units.h"
#include "base/utf8.h"

#define MAX_DIGITS 20
#define RUN 16 /* bytes that the compiler tests with one instruction */

void buffer_unsigned(struct buffer *buffer, uint64_t number) {
#define DECADE(tens) tens "0" tens "1" tens "2" tens "3" tens "4" tens "5" tens "6" tens "7" tens "8" tens "9"
    static const char pairs[] = DECADE("0") DECADE("1") DECADE("2") DECADE("3") DECADE("4") DECADE("5") DECADE("6")
        DECADE("7") DECADE("8") DECADE("9");
    size_t size = 1;
    for (uint64_t limit = 10; size < MAX_DIGITS && number >= limit; limit *= 10)
        size++;
    char *at = buffer_room(buffer, size) + size;
    buffer->count += size;
    for (; number >= 10; number /= 100, size -= 2)
        memcpy(at -= 2, pairs + 2 * (number % 100), 2);
    if (size)
        at[-1] = (char)('0' + number);
}

void buffer_signed(struct buffer *buffer, int64_t number) {
    if (number < 0)
        buffer_text(buffer, "-");
    buffer_unsigned(buffer, number < 0 ? -(uint64_t)number : (uint64_t)number);
}

void buffer_real(struct buffer *buffer, double number) {
    if (!isfinite(number))
        buffer_text(buffer, isnan(number) ? "NaN" : number < 0 ? "-Infinity" : "Infinity");
    else if (fabs(number) < 1e15 && number == (double)(int64_t)number)
        buffer_signed(buffer, (int64_t)number);
    else
        buffer_text(buffer, format_exact(number).text);
}

/* Printable ASCII that no format escapes. */
static inline bool is_plain_run(const char *text, size_t size) {
    unsigned char special = 0;
    for (size_t i = 0; i < size; i++)
        special |= ((unsigned char)(text[i] - ' ') >= 0x5f) | (text[i] == '"') | (text[i] == '\\');
    return !special;
}

static bool is_plain(const char *text, size_t size) {
    if (size < RUN)
        return is_plain_run(text, size);
    bool plain = is_plain_run(text + size - RUN, RUN);
    for (size_t at = 0; at + RUN < size; at += RUN)
        plain &= is_plain_run(text + at, RUN);
    return plain;
}

void buffer_utf8(struct buffer *buffer, const char *text, size_t size) {
    if (is_plain(text, size)) {
        buffer_bytes(buffer, text, size);
        return;
    }
    char *clean = utf8_clean(text, size);
    buffer_text(buffer, clean);
    free(clean);
}

static void print(void *buffer, const char *text, size_t size) {
    buffer_bytes(buffer, text, size);
}

void buffer_json(struct buffer *buffer, const char *text, size_t size) {
    if (is_plain(text, size)) {
        buffer_text(buffer, "\"");
        buffer_bytes(buffer, text, size);
        buffer_text(buffer, "\"");
        return;
    }
    char *clean = utf8_clean(text, size);
    yajl_gen generator = yajl_gen_alloc(nullptr);
    yajl_gen_config(generator, yajl_gen_print_callback, print, buffer);
    yajl_gen_string(generator, (const unsigned char *)clean, strlen(clean));
    yajl_gen_free(generator);
    free(clean);
}

void snippets_make(struct snippets *snippets, uint32_t id, snippet_maker *make, const void *context) {
    size_t start = snippets->text.count;
    make(&snippets->text, context, id);
    ARRAY_EXTEND(snippets->by_id, (size_t)id + 1);
    snippets->by_id.items[id] = (struct snippet){start, snippets->text.count - start};
}

void snippets_free(struct snippets *snippets) {
    free(snippets->text.items);
    free(snippets->by_id.items);
}
