#include "cli/terminal.h"

#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <utf8proc.h>

#define ESCAPE 0x1b
#define REPLACEMENT 0xfffd

bool terminal_is_control(int32_t character) {
    bool reorders = character == 0x61c || character == 0x200e || character == 0x200f ||
                    (character >= 0x2028 && character <= 0x202e) || (character >= 0x2066 && character <= 0x2069);
    return character < ' ' || (character >= 0x7f && character < 0xa0) || reorders;
}

size_t terminal_next(const char *text, const char *end, int32_t *character) {
    *character = (unsigned char)*text;
    if (*character < 0x80)
        return 1;
    utf8proc_ssize_t size = utf8proc_iterate((const utf8proc_uint8_t *)text, end - text, character);
    if (size > 0)
        return (size_t)size;
    *character = REPLACEMENT;
    return 1;
}

/* The bytes after an ESC that belong to it: a CSI sequence such as a colour, or an OSC one such as a window title.
 * What is left of any other sequence is plain text without its ESC. */
static size_t sequence_size(const char *text, const char *end) {
    const char *at = text + 1;
    if (text < end && *text == '[') {
        while (at < end && *at >= '0' && *at <= '?')
            at++;
        return at < end && *at >= '@' && *at <= '~' ? (size_t)(at + 1 - text) : 0;
    }
    if (text < end && *text == ']') {
        while (at < end && *at != '\a' && *at != ESCAPE)
            at++;
        if (at < end && *at == '\a')
            return (size_t)(at + 1 - text);
        return end - at >= 2 && at[1] == '\\' ? (size_t)(at + 2 - text) : 0;
    }
    return 0;
}

char *terminal_clean(const char *text, size_t size) {
    char *clean = memory_resize(nullptr, size + 1, 3), *out = clean;
    for (const char *end = text + size; text < end;) {
        int32_t character;
        text += terminal_next(text, end, &character);
        if (character == ESCAPE)
            text += sequence_size(text, end);
        else if (character >= '\t' && character <= '\r')
            *out++ = ' ';
        else if (!terminal_is_control(character))
            out += utf8proc_encode_char(character, (utf8proc_uint8_t *)out);
    }
    *out = '\0';
    return clean;
}

/* Returns the bytes that fit in `limit` columns, and their width. */
static size_t measure(const char *text, size_t limit, size_t *width) {
    const char *at = text, *end = text + strlen(text);
    for (*width = 0; at < end;) {
        int32_t character;
        size_t size = terminal_next(at, end, &character);
        size_t columns = character < 0x80 ? 1 : (size_t)utf8proc_charwidth(character);
        if (*width + columns > limit)
            break;
        *width += columns;
        at += size;
    }
    return (size_t)(at - text);
}

size_t terminal_width(const char *text) {
    size_t width;
    measure(text, SIZE_MAX, &width);
    return width;
}

size_t terminal_fit(const char *text, size_t width) {
    return measure(text, width, &width);
}

size_t terminal_columns(int fd) {
    struct winsize size;
    if (!isatty(fd))
        return 0;
    return ioctl(fd, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : 80;
}

void complain(const char *format, ...) {
    char message[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    char *clean = terminal_clean(message, strlen(message));
    fprintf(stderr, "zoneline: %s\n", clean);
    free(clean);
}
