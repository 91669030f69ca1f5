/* A merged file holds the blocks of its sources unchanged, each source as a part with its own ids and its own clock. */
#ifndef ZONELINE_TRACE_PARTS_H
#define ZONELINE_TRACE_PARTS_H

#include "trace/reader.h"

/* Writes the trace's files, as they are aligned now, to the empty file `fd`. `progress` may be null. */
bool trace_write_merged(const struct trace *trace, int fd, void (*progress)(uint64_t done, uint64_t total),
                        struct error *error);

#endif
