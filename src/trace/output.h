/* Appends to a .zlt file. For one thread at a time. */
#ifndef ZONELINE_TRACE_OUTPUT_H
#define ZONELINE_TRACE_OUTPUT_H

#include "base/error.h"
#include "trace/encoder.h"

struct trace_output;

/* `fd` is an empty file, and stays the caller's. While a file is being written, its writer holds an exclusive flock.
 * `run` is null for a merged file, whose parts bring their own. */
struct trace_output *trace_output_create(int fd, const struct trace_run *run);
void trace_output_destroy(struct trace_output *output);

/* Descriptions are copied, and reach the file before the next block. Put each before whatever refers to it; putting an
 * id again replaces it. Ids need not be dense. Site 0 is never put: it has an empty name and no location. */
void trace_output_run(struct trace_output *output, const struct trace_run *run);
void trace_output_site(struct trace_output *output, uint32_t id, const struct trace_site *site);
void trace_output_process(struct trace_output *output, uint32_t id, const struct trace_process *process);
void trace_output_track(struct trace_output *output, uint32_t id, const struct trace_track *track);
void trace_output_info(struct trace_output *output, const struct trace_info *info);

/* A track's blocks are added in order. Small ones are buffered. */
void trace_output_block(struct trace_output *output, struct trace_encoded block);

/* Hands all that was added to the kernel. After a failed write nothing more is written, and this keeps failing. */
bool trace_output_flush(struct trace_output *output, struct error *error);

/* Flushes and adds the index, which makes the file complete. More may be added later, and sealed again. */
bool trace_output_seal(struct trace_output *output, struct error *error);

#endif
