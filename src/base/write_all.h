#ifndef ZONELINE_BASE_WRITE_ALL_H
#define ZONELINE_BASE_WRITE_ALL_H

#include <stddef.h>

/* Goes on after partial writes and signals. On failure, `errno` has the cause. */
bool write_all(int fd, const void *bytes, size_t size);

#endif
