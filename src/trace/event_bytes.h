/* Single events without their times, as bytes for a tool's own keeping. It is no part of the file format. */
#ifndef ZONELINE_TRACE_EVENT_BYTES_H
#define ZONELINE_TRACE_EVENT_BYTES_H

#include "trace/bytes.h"
#include "trace/model.h"

void put_event(byte_array *data, const struct trace_event *event);
/* Returns false after the last. The text stays in the data. */
bool get_event(struct cursor *data, struct trace_event *event);

#endif
