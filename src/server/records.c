#include "server/records.h"

#include <stdlib.h>

#define MAX_RECORD_SIZE (2u << 20)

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
        *handle = POOL_TAKE(pool->slots);
        pool->slots.items[*handle - 1].count = 0;
    }
    if (pool->slots.items[*handle - 1].count <= MAX_RECORD_SIZE)
        put_event(&pool->slots.items[*handle - 1], event);
}

const byte_array *data_pool_take(struct data_pool *pool, uint32_t handle) {
    if (!handle)
        return nullptr;
    POOL_GIVE_BACK(pool->slots, handle);
    return &pool->slots.items[handle - 1];
}

void data_pool_free(struct data_pool *pool) {
    for (size_t i = 0; i < pool->slots.count; i++)
        free(pool->slots.items[i].items);
    POOL_FREE(pool->slots);
}
