#include "server/records.h"

#include <stdlib.h>

#define MAX_RECORD_SIZE (2u << 20)

void record_put_event(byte_array *record, const struct trace_event *event) {
    if (record->count > MAX_RECORD_SIZE)
        return;
    put_varint(record, event_op(event->kind, event->site));
    for (unsigned i = 0; i < event_shape(event->kind).operands; i++)
        put_varint(record, event->operands[i]);
    put_sized(record, event->text, event->text_size);
}

bool record_get_event(struct cursor *record, struct trace_event *event) {
    uint32_t op = get_u32(record);
    *event = (struct trace_event){.kind = (enum event_kind)event_op_kind(op), .site = event_op_site(op)};
    for (unsigned i = 0; i < event_shape(event->kind).operands; i++)
        event->operands[i] = get_varint(record);
    struct cursor text = get_sized(record);
    event->text = (const char *)text.at;
    event->text_size = cursor_left(&text);
    return !record->failed;
}

void record_put_zone(byte_array *record, const struct span *zone, const byte_array *data) {
    record->count = 0;
    put_signed(record, zone->start);
    put_signed(record, zone->end - zone->start);
    put_signed(record, zone->active);
    put_signed(record, zone->self);
    put_varint(record, zone->finished);
    if (data)
        put_bytes(record, data->items, data->count);
}

struct span record_get_zone(struct cursor *record) {
    struct span zone = {.start = get_signed(record)};
    zone.end = zone.start + get_signed(record);
    zone.active = get_signed(record);
    zone.self = get_signed(record);
    zone.finished = get_varint(record);
    return zone;
}

void data_pool_add(struct data_pool *pool, uint32_t *handle, const struct trace_event *event) {
    if (!*handle) {
        if (!pool->free_handles.count) {
            ARRAY_EXTEND(pool->slots, pool->slots.count + 1);
            ARRAY_PUSH(pool->free_handles, (uint32_t)pool->slots.count);
        }
        *handle = pool->free_handles.items[--pool->free_handles.count];
        pool->slots.items[*handle - 1].count = 0;
    }
    record_put_event(&pool->slots.items[*handle - 1], event);
}

const byte_array *data_pool_take(struct data_pool *pool, uint32_t handle) {
    if (!handle)
        return nullptr;
    ARRAY_PUSH(pool->free_handles, handle);
    return &pool->slots.items[handle - 1];
}

void data_pool_free(struct data_pool *pool) {
    for (size_t i = 0; i < pool->slots.count; i++)
        free(pool->slots.items[i].items);
    free(pool->slots.items);
    free(pool->free_handles.items);
}
