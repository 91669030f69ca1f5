/* Opens what a command's operands name as one run. */
#ifndef ZONELINE_CLI_RUN_FILES_H
#define ZONELINE_CLI_RUN_FILES_H

#include "cli/paths.h"
#include "convert/output_file.h"
#include "trace/reader.h"

/* `trace_open` for commands: a path may also be a folder or Chrome JSON, and several files get one clock. What an
 * import skipped or repaired goes to stderr. */
struct trace *open_traces(const char *const *paths, size_t count, struct error *error);

/* Its two halves, for a command that opens the same files many times. */
struct run_files {
    path_list paths;
    ARRAY(int) imports; /* for each path the descriptor of its import, or -1 */
    bool from_folder;
};

/* Free them also after a failure. */
bool run_files_gather(struct run_files *files, const char *const *operands, size_t count, struct error *error);
struct trace *run_files_open(const struct run_files *files, struct error *error);
void run_files_free(struct run_files *files);

/* `output_file_open`, with the trace's files as the inputs. */
bool open_output_for(struct output_file *file, const char *path, const struct trace *trace, struct error *error);

#endif
