/* What the index keeps of a zone or a message besides its box, as bytes. */
#ifndef ZONELINE_SERVER_RECORDS_H
#define ZONELINE_SERVER_RECORDS_H

#include "analysis/pairing.h"
#include "trace/bytes.h"

static inline bool event_is_zone_data(enum event_kind kind) {
    return (kind >= EVENT_TEXT && kind <= EVENT_ARG_TEXT) || kind == EVENT_FLOW;
}

/* Events without their times. Once the bytes pass 2 MiB, further ones are left out. */
void record_put_event(byte_array *record, const struct trace_event *event);
/* Returns false after the last. The text stays in the record. */
bool record_get_event(struct cursor *record, struct trace_event *event);

/* Starts the record anew with the times of a zone that has ended. Its data follows as events, unless that is null. */
void record_put_zone(byte_array *record, const struct span *zone, const byte_array *data);
/* Gives `start`, `end`, `finished`, `active` and `self`. */
struct span record_get_zone(struct cursor *record);

/* The data events of open zones. All zeros is an empty pool, and a handle is 0 while its zone has none. */
struct data_pool {
    ARRAY(byte_array) slots;
    ARRAY(uint32_t) free_handles;
};

void data_pool_add(struct data_pool *pool, uint32_t *handle, const struct trace_event *event);
/* Gives the handle up. The bytes last until the pool next changes, and are null for handle 0. */
const byte_array *data_pool_take(struct data_pool *pool, uint32_t handle);
void data_pool_free(struct data_pool *pool);

#endif
