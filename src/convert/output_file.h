/* A result that appears under its name only once it is whole. One may be open at a time. */
#ifndef ZONELINE_CONVERT_OUTPUT_FILE_H
#define ZONELINE_CONVERT_OUTPUT_FILE_H

#include <stddef.h>

#include "base/error.h"

struct output_file {
    int fd;
    const char *path; /* the caller's */
    /* The empty file behind `fd`, for a library that wants a name. Null for "-", which is the standard output, and for
     * a pipe or a device: those are written directly. */
    char *temporary;
    char *target; /* `path` with its links resolved */
};

/* Refuses a path that is one of the inputs, under any name, or a trace that is still being written. Until one of the
 * next two calls, a signal that ends the process removes the temporary file first. */
bool output_file_open(struct output_file *file, const char *path, const char *const *inputs, size_t input_count,
                      struct error *error);
/* Closes it and gives it its name. If that fails, it is discarded. */
bool output_file_commit(struct output_file *file, struct error *error);
/* Leaves what had the name as it was. Does nothing after a commit or a failed open. */
void output_file_discard(struct output_file *file);

#endif
