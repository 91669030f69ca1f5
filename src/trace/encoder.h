/* Turns one track's events into a block of the file. */
#ifndef ZONELINE_TRACE_ENCODER_H
#define ZONELINE_TRACE_ENCODER_H

#include "trace/model.h"

void trace_events_add(struct trace_events *events, const struct trace_event *event);
bool trace_events_full(const struct trace_events *events);
void trace_events_clear(struct trace_events *events);
void trace_events_free(struct trace_events *events);

/* What is open on a track between two blocks, outermost first. All zeros is an empty stack. */
struct trace_stack {
    ARRAY(struct trace_frame) frames;
    size_t excess;           /* begins past EVENT_MAX_DEPTH */
    uint32_t innermost_task; /* the number of frames up to and including it */
};

typedef void trace_zone_ended(void *context, uint32_t site, int64_t duration);

/* Moves the stack past the events. `ended` may be null. */
void trace_stack_advance(struct trace_stack *stack, const struct trace_events *events, trace_zone_ended *ended,
                         void *context);

/* A whole block, as it stands in the file: it can be kept and written later, to any number of files. */
struct trace_encoded {
    const void *bytes;
    size_t size;
};

/* Holds a compressor and scratch space, for one thread at a time. */
struct trace_encoder;

struct trace_encoder *trace_encoder_create(void);
void trace_encoder_destroy(struct trace_encoder *encoder);
/* While it is hurried, it compresses text less and faster. */
void trace_encoder_hurry(struct trace_encoder *encoder, bool hurried);

/* `stack` is what was open before the events. With no events the block only states that stack, as of `empty_time`. The
 * result is valid until the encoder's next use. */
struct trace_encoded trace_encode(struct trace_encoder *encoder, uint32_t track, const struct trace_stack *stack,
                                  const struct trace_events *events, int64_t empty_time);

#endif
