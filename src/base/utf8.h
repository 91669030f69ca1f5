#ifndef ZONELINE_BASE_UTF8_H
#define ZONELINE_BASE_UTF8_H

#include <stddef.h>

/* Copies the bytes as a string, with U+FFFD for each NUL and each byte that is not part of valid UTF-8. Free it. */
char *utf8_clean(const char *bytes, size_t size) __attribute__((returns_nonnull));

#define UTF8_ELLIPSIS "\xe2\x80\xa6"

/* For a text longer than `limit`: the size of its longest start that, with an ellipsis, fits and splits no character.
 */
size_t utf8_cut(const char *bytes, size_t limit);

#endif
