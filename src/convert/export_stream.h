/* A buffer that empties into the job's file. Another thread writes, as the kernel takes a third of an export's time. */
#ifndef ZONELINE_CONVERT_EXPORT_STREAM_H
#define ZONELINE_CONVERT_EXPORT_STREAM_H

#include "convert/export_buffer.h"

/* Start from {.job = ...}. */
struct export_stream {
    struct export_job *job;
    struct buffer buffer;
    struct outlet *outlet; /* null until the first flush */
};

void stream_flush(struct export_stream *stream);

/* Call it after each record. The buffer stays small enough for the processor's cache. */
static inline void stream_pass_on(struct export_stream *stream) {
    if (stream->buffer.count >= 256 * 1024)
        stream_flush(stream);
}

/* `whole` says that the export has succeeded so far. Returns whether it still has. */
bool stream_close(struct export_stream *stream, bool whole);

#endif
