#include "analysis/zone_data.h"

#include "base/utf8.h"

#include <stdlib.h>
#include <string.h>

/* So much stays allocated for the next zone. */
#define KEPT_TEXT_ROOM 256

static struct zone_data *claim(struct zone_data_pool *pool, uint64_t *handle) {
    if (!*handle)
        *handle = POOL_TAKE(pool->slots);
    return &pool->slots.items[*handle - 1];
}

static void add_text(struct zone_data *data, const struct trace_event *event) {
    if (!event->text_size)
        return;
    ARRAY_RESERVE(data->text, data->text.count + event->text_size + 1);
    if (data->text.count)
        data->text.items[data->text.count++] = '\n';
    memcpy(data->text.items + data->text.count, event->text, event->text_size);
    data->text.count += event->text_size;
}

static void add_argument(struct zone_data_pool *pool, uint64_t *handle, const struct trace_event *event) {
    struct zone_data *data = claim(pool, handle);
    uint32_t name = pool->trace->site_names.items[event->site];
    uint32_t position = map_number(&pool->argument_positions, name, *handle, data->arguments.count);
    if (position == data->arguments.count)
        ARRAY_PUSH(data->arguments, (struct zone_argument){});
    struct zone_argument *argument = &data->arguments.items[position];
    free(argument->text);
    *argument = (struct zone_argument){.name = name, .kind = event->kind};
    if (event->kind == EVENT_ARG_TEXT)
        argument->text = utf8_clean(event->text, event->text_size);
    else
        argument->natural = event->operands[0];
}

void zone_data_add(struct zone_data_pool *pool, uint64_t *handle, const struct trace_event *event) {
    switch (event->kind) {
    case EVENT_TEXT:
        add_text(claim(pool, handle), event);
        break;
    case EVENT_VALUE:
        claim(pool, handle)->has_value = true;
        claim(pool, handle)->value = (int64_t)event->operands[0];
        break;
    case EVENT_COLOR:
        claim(pool, handle)->color = (uint32_t)event->operands[0];
        break;
    case EVENT_ARG_INT:
    case EVENT_ARG_UINT:
    case EVENT_ARG_DOUBLE:
    case EVENT_ARG_TEXT:
        add_argument(pool, handle, event);
        break;
    default:
        break;
    }
}

const struct zone_data *zone_data_get(const struct zone_data_pool *pool, uint64_t handle) {
    static const struct zone_data none;
    return handle ? &pool->slots.items[handle - 1] : &none;
}

static void clear(struct zone_data_pool *pool, uint64_t handle, size_t kept_room) {
    struct zone_data *data = &pool->slots.items[handle - 1];
    for (size_t i = 0; i < data->arguments.count; i++) {
        map_remove(&pool->argument_positions, data->arguments.items[i].name, handle);
        free(data->arguments.items[i].text);
    }
    free(data->arguments.items);
    struct zone_data empty = {};
    if (data->text.capacity <= kept_room)
        empty.text = (typeof(data->text)){data->text.items, 0, data->text.capacity};
    else
        free(data->text.items);
    *data = empty;
}

void zone_data_release(struct zone_data_pool *pool, uint64_t handle) {
    if (handle) {
        clear(pool, handle, KEPT_TEXT_ROOM);
        POOL_GIVE_BACK(pool->slots, handle);
    }
}

void zone_data_pool_free(struct zone_data_pool *pool) {
    for (size_t slot = 0; slot < pool->slots.count; slot++)
        clear(pool, slot + 1, 0);
    POOL_FREE(pool->slots);
    map_free(&pool->argument_positions);
}
