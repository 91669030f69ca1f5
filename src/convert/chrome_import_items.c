#include "convert/chrome_import_arguments.h"

void data_put_arguments(struct import *import, struct cursor arguments) {
    struct text key;
    struct json_value value;
    while (arguments_next(&arguments, &key, &value)) {
        struct trace_event argument = {EVENT_ARG_TEXT, import_site(import, TEXT(""), key, text_hash(key, 0)),
                                       .text = value.text.bytes, .text_size = value.text.size};
        if (value.type == JSON_NUMBER)
            read_number(value.text, &argument);
        put_event(&import->data, &argument);
    }
}

void add_item(struct import *import, struct sorter *sorter, struct item item) {
    item.data_size = (uint32_t)import->data.count;
    struct item *added = sorter_add(sorter, &item.key, sizeof item + item.data_size);
    *added = item;
    if (item.data_size)
        memcpy(added + 1, import->data.items, item.data_size);
    import->data.count = 0;
    import->items_added++;
}

void add_events(struct import *import, struct item item) {
    item.kind = ITEM_EVENTS;
    item.key.order = ORDER_LAST;
    add_item(import, import->timeline, item);
}

void add_zone(struct import *import, struct item zone, int64_t end) {
    zone.kind = ITEM_ZONE;
    zone.value = (uint64_t)end;
    zone.key.group = zone.thread;
    zone.key.order = ORDER_BEFORE_ZONES + 1 + ((uint64_t)NEVER_ENDS - (uint64_t)end);
    add_item(import, zone.depth && end == zone.key.time ? import->empty_zones : import->timeline, zone);
}

/* The end goes on the thread of the start, since a range belongs to one process. */
void add_range(struct import *import, struct sorter *sorter, const struct item *start, uint64_t id, int64_t end) {
    struct item item = {
        {start->thread, start->key.time, ORDER_RANGE_START, id}, .thread = start->thread, .kind = ITEM_EVENTS};
    put_event(&import->data, &(struct trace_event){EVENT_RANGE_START, start->site, .operands = {id}});
    add_item(import, sorter, item);
    if (end == NEVER_ENDS)
        return;
    item.key.time = end;
    item.key.order = ORDER_LAST;
    put_event(&import->data, &(struct trace_event){EVENT_RANGE_END, .operands = {id}});
    add_item(import, sorter, item);
}
