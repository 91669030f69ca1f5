#include "trace/event_bytes.h"

void put_event(byte_array *data, const struct trace_event *event) {
    struct event_shape shape = event_shape(event->kind);
    put_varint(data, event_op(event->kind, event->site));
    for (unsigned i = 0; i < shape.operands; i++)
        put_varint(data, event->operands[i]);
    if (shape.traits & EVENT_HAS_TEXT)
        put_sized(data, event->text, event->text_size);
}

bool get_event(struct cursor *data, struct trace_event *event) {
    if (!cursor_left(data))
        return false;
    uint32_t op = get_u32(data);
    struct event_shape shape = event_shape(event_op_kind(op));
    *event = (struct trace_event){.kind = (enum event_kind)event_op_kind(op), .site = event_op_site(op)};
    for (unsigned i = 0; i < shape.operands; i++)
        event->operands[i] = get_varint(data);
    if (shape.traits & EVENT_HAS_TEXT) {
        struct cursor text = get_sized(data);
        event->text = (const char *)text.at;
        event->text_size = cursor_left(&text);
    }
    return !data->failed;
}
