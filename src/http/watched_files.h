/* Notices that a trace was recorded anew under the same name, which would put two runs on one page. */
#ifndef ZONELINE_HTTP_WATCHED_FILES_H
#define ZONELINE_HTTP_WATCHED_FILES_H

#include "base/memory.h"

/* A trace only grows, and its start has a checksum over the run's random id. */
struct watched_file {
    const char *path;
    char start[32];
    size_t size;
};

typedef ARRAY(struct watched_file) watched_files;

/* The path must last. */
void watched_files_add(watched_files *files, const char *path);
/* The path of the first that now starts differently, or null. */
const char *watched_files_replaced(const watched_files *files);

#endif
