/* A text to look for, in either case of ASCII letters. */
#ifndef ZONELINE_SERVER_NEEDLE_H
#define ZONELINE_SERVER_NEEDLE_H

#include "trace/bytes.h"

struct needle {
    byte_array text, haystack; /* in lower case */
};

struct needle needle_create(const char *text);
/* An empty needle is in every text. */
bool needle_is_in(struct needle *needle, const char *text, size_t size);
void needle_free(struct needle *needle);

#endif
