#include <stdlib.h>
#include <string.h>

#include "trace/encoder.h"

void trace_events_add(struct trace_events *events, const struct trace_event *event) {
    struct event_shape shape = event_shape(event->kind);
    int64_t time = event->time;
    if (events->times.count) {
        int64_t previous = events->times.items[events->times.count - 1];
        if (time < previous || !(shape.traits & EVENT_HAS_TIME))
            time = previous;
    }
    ARRAY_PUSH(events->ops, event_op(event->kind, shape.traits & EVENT_HAS_SITE ? event->site : 0));
    ARRAY_PUSH(events->times, time);
    for (unsigned i = 0; i < shape.operands; i++)
        ARRAY_PUSH(events->operands, event->operands[i]);
    if (!(shape.traits & EVENT_HAS_TEXT))
        return;
    ARRAY_PUSH(events->operands, event->text_size);
    if (event->text_size) {
        ARRAY_RESERVE(events->text, events->text.count + event->text_size);
        memcpy(events->text.items + events->text.count, event->text, event->text_size);
        events->text.count += event->text_size;
    }
}

bool trace_events_full(const struct trace_events *events) {
    return events->ops.count >= TRACE_BLOCK_EVENTS || events->text.count >= TRACE_BLOCK_TEXT;
}

void trace_events_clear(struct trace_events *events) {
    events->ops.count = events->times.count = events->operands.count = events->text.count = 0;
}

void trace_events_free(struct trace_events *events) {
    free(events->ops.items);
    free(events->times.items);
    free(events->operands.items);
    free(events->text.items);
    *events = (struct trace_events){};
}
