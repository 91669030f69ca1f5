#ifndef ZONELINE_BASE_TEXT_FILE_H
#define ZONELINE_BASE_TEXT_FILE_H

#include "base/error.h"

#include <stddef.h>

/* Reads a file or pipe of at most `limit` bytes as one string, to be freed. A byte order mark is dropped, and UTF-16
 * that has one becomes UTF-8. Other bytes stay as they are. An error names the file. */
char *text_file_read(const char *path, size_t limit, struct error *error);

bool text_is_utf16(const char *bytes, size_t size);

#endif
