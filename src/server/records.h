/* What the index keeps of a zone or a message besides its box, as bytes. */
#ifndef ZONELINE_SERVER_RECORDS_H
#define ZONELINE_SERVER_RECORDS_H

#include "analysis/pairing.h"
#include "base/pool.h"
#include "trace/event_bytes.h"

static inline bool event_is_zone_data(enum event_kind kind) {
    return (kind >= EVENT_TEXT && kind <= EVENT_ARG_TEXT) || kind == EVENT_FLOW;
}

/* Starts the record anew with the times of a zone that has ended. Its data follows as events, unless that is null. */
void record_put_zone(byte_array *record, const struct span *zone, const byte_array *data);
/* Gives `start`, `end`, `finished`, `active` and `self`. */
struct span record_get_zone(struct cursor *record);

/* The data events of open zones. All zeros is an empty pool, and a handle is 0 while its zone has none. */
struct data_pool {
    POOL(byte_array) slots;
};

/* Once a zone has 2 MiB, further events are left out. */
void data_pool_add(struct data_pool *pool, uint32_t *handle, const struct trace_event *event);
/* Gives the handle up. The bytes last until the pool next changes, and are null for handle 0. */
const byte_array *data_pool_take(struct data_pool *pool, uint32_t handle);
void data_pool_free(struct data_pool *pool);

#endif
