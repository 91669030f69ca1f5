#ifndef ZONELINE_CLI_IMPORT_H
#define ZONELINE_CLI_IMPORT_H

#include "convert/output_file.h"
#include "trace/reader.h"

/* `trace_open` for commands: a path may also be a folder or Chrome JSON, and several files get one clock. What an
 * import skipped or repaired goes to stderr. */
struct trace *open_traces(const char *const *paths, size_t count, struct error *error);

/* `output_file_open`, with the trace's files as the inputs. */
bool open_output_for(struct output_file *file, const char *path, const struct trace *trace, struct error *error);

#endif
