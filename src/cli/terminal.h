/* Text that is safe to show on a terminal, and the messages that go to stderr. */
#ifndef ZONELINE_CLI_TERMINAL_H
#define ZONELINE_CLI_TERMINAL_H

#include <stddef.h>
#include <stdint.h>

/* True for a character that steers a terminal or reorders text instead of being shown. */
bool terminal_is_control(int32_t character);

/* Decodes the character at `text` and returns its size. A bad byte counts as U+FFFD. */
size_t terminal_next(const char *text, const char *end, int32_t *character);

/* One line of valid UTF-8, to be freed: line breaks and tabs become spaces, control sequences go, and bad bytes are
 * replaced. */
char *terminal_clean(const char *text, size_t size);

/* These two take cleaned text. The second gives the number of bytes that fit in `width` columns. */
size_t terminal_width(const char *text);
size_t terminal_fit(const char *text, size_t width);

/* The width of the terminal on that descriptor, or 0 if it is none. */
size_t terminal_columns(int fd);

/* Writes "zoneline: " and the message, cleaned, as one line on stderr. */
void complain(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
