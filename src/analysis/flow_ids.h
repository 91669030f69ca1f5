/* The ids of flows: numbered densely as they are met, printed, and read back from what people type. */
#ifndef ZONELINE_ANALYSIS_FLOW_IDS_H
#define ZONELINE_ANALYSIS_FLOW_IDS_H

#include "base/map.h"
#include "trace/model.h"

/* Its text, which is the program's own bytes, if `size` is not 0; else the number. */
struct flow_id {
    uint64_t high, low;
    const char *text;
    size_t size;
};

/* Of a FLOW, SEND or RECEIVE; or the text of a TEXT. */
static inline struct flow_id flow_id_of(const struct trace_event *event) {
    if (event->text_size)
        return (struct flow_id){.text = event->text, .size = event->text_size};
    return (struct flow_id){.high = event->operands[0], .low = event->operands[1]};
}

/* A hash so wide that it can stand for the id. */
struct flow_digest {
    uint64_t high, low;
};

struct flow_digest flow_id_digest(struct flow_id id);

/* All zeros is an empty table. */
struct flow_ids {
    ARRAY(struct stored_flow_id) stored;
    ARRAY(char) text;
    uint64_t *slots; /* a hash above a number plus one: a third of what a `struct map` would take */
    size_t capacity;
};

/* A new id gets the number `stored.count`. */
uint32_t flow_ids_add(struct flow_ids *ids, struct flow_id id);
/* Returns MAP_NONE if the id is absent. */
uint32_t flow_ids_find(const struct flow_ids *ids, struct flow_id id);
/* Its text lasts until the next id is added. */
struct flow_id flow_ids_get(const struct flow_ids *ids, uint32_t number);
void flow_ids_free(struct flow_ids *ids);

/* Text as valid UTF-8, a 64-bit number in decimal, and a larger one as 0x and 32 hexadecimal digits. Free it. */
char *flow_id_format(struct flow_id id);

/* Reads up to 128 bits in that base, 10 or 16; hexadecimal digits may be grouped by hyphens, as in a UUID. */
bool flow_id_parse(const char *digits, size_t size, unsigned base, struct flow_id *id);

#endif
