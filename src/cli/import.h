#ifndef ZONELINE_CLI_IMPORT_H
#define ZONELINE_CLI_IMPORT_H

#include "trace/reader.h"

/* `trace_open` for commands: a file may also be Chrome JSON. What its import skipped or repaired goes to stderr. */
struct trace *open_traces(const char *const *paths, size_t count, struct error *error);

#endif
