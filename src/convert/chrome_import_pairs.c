/* Takes the events of one thread or one id at a time, and makes zones and ranges of their begins and ends. */
#include <stdlib.h>

#include "analysis/flow_ids.h"
#include "convert/chrome_import_state.h"

#define MAX_OPEN 500000u
#define MAX_HELD_BYTES (32u << 20)

/* A copy of an item, which outlasts its sorter's. */
struct held {
    struct item item;
    uint8_t *data;
};

/* Ends can come in any order, so what is open is a linked list. Slot 0 stands for none. */
struct open_span {
    struct held begin;
    uint32_t outer, inner, outer_namesake;
};

/* An end whose begin may yet follow at the same time. */
struct early_end {
    struct held end;
    uint64_t innermost; /* the position in the file of the innermost begin when it came, or 0 */
};

struct pairer {
    struct import *import;
    ARRAY(struct open_span) slots;
    ARRAY(uint32_t) free_slots;
    uint32_t innermost, open_count;
    struct map by_name; /* the innermost of each name */
    ARRAY(struct early_end) early_ends;
    size_t held_bytes;
    uint64_t flows_finished;
    bool flow_finished;
};

static struct held hold(struct pairer *pairer, const struct item *item) {
    struct held held = {*item, nullptr};
    if (pairer->held_bytes + item->data_size > MAX_HELD_BYTES) {
        import_note(pairer->import, NOTE_EXCESS_DATA);
        held.item.data_size = 0;
    }
    if (held.item.data_size)
        held.data = (uint8_t *)memory_copy_text((const char *)(item + 1), item->data_size);
    pairer->held_bytes += held.item.data_size;
    if (pairer->open_count + pairer->early_ends.count >= MAX_OPEN)
        import_refuse(pairer->import, "events open at once on one thread or id", MAX_OPEN);
    return held;
}

static void release(struct pairer *pairer, struct held *held) {
    pairer->held_bytes -= held->item.data_size;
    free(held->data);
    held->data = nullptr;
}

static void open_span(struct pairer *pairer, const struct item *begin) {
    uint32_t slot =
        pairer->free_slots.count ? pairer->free_slots.items[--pairer->free_slots.count] : pairer->open_count + 1;
    ARRAY_EXTEND(pairer->slots, slot + 1);
    struct open_span *slots = pairer->slots.items;
    slots[slot] =
        (struct open_span){hold(pairer, begin), pairer->innermost, 0, map_put(&pairer->by_name, 0, begin->value, slot)};
    slots[slot].begin.item.depth = ++pairer->open_count & 0xffffff;
    slots[pairer->innermost].inner = slot;
    pairer->innermost = slot;
}

/* The span must be the innermost of its name. `data` is the end's. */
static void close_span(struct pairer *pairer, uint32_t slot, int64_t end, struct cursor data) {
    struct import *import = pairer->import;
    struct open_span *slots = pairer->slots.items, *span = &slots[slot];
    const struct item *begin = &span->begin.item;
    if (begin->kind == ITEM_BEGIN) {
        put_bytes(&import->data, span->begin.data, begin->data_size);
        put_bytes(&import->data, data.at, cursor_left(&data));
        add_zone(import, *begin, end);
    } else {
        add_range(import, import->has_stalls ? import->ranges_aside : import->timeline, begin, begin->key.tie, end);
    }
    if (span->outer_namesake == MAP_NONE)
        map_remove(&pairer->by_name, 0, begin->value);
    else
        map_put(&pairer->by_name, 0, begin->value, span->outer_namesake);
    slots[span->outer].inner = span->inner;
    *(span->inner ? &slots[span->inner].outer : &pairer->innermost) = span->outer;
    release(pairer, &span->begin);
    ARRAY_PUSH(pairer->free_slots, slot);
    pairer->open_count--;
}

static bool close_namesake(struct pairer *pairer, const struct item *end, struct cursor data) {
    uint32_t slot = map_get(&pairer->by_name, 0, end->value);
    if (slot != MAP_NONE)
        close_span(pairer, slot, end->key.time, data);
    return slot != MAP_NONE;
}

/* On a thread, whatever an end is called, only the innermost zone can be ending. */
static void close_innermost(struct pairer *pairer, const struct item *end, struct cursor data) {
    if (!pairer->innermost || (end->value && end->kind == ITEM_ASYNC_END)) {
        import_note(pairer->import, NOTE_STRAY_END);
        return;
    }
    if (end->value)
        import_note(pairer->import, NOTE_MISNAMED_END);
    close_span(pairer, pairer->innermost, end->key.time, data);
}

static uint64_t innermost_position(const struct pairer *pairer) {
    return pairer->innermost ? pairer->slots.items[pairer->innermost].begin.item.key.tie : 0;
}

static void take_end(struct pairer *pairer, const struct item *end) {
    if (end->value && close_namesake(pairer, end, item_data(end)))
        return;
    bool disordered = end->kind == ITEM_ASYNC_END || pairer->import->threads.items[end->thread].disordered;
    if (!end->value || !disordered) {
        close_innermost(pairer, end, item_data(end));
        return;
    }
    struct early_end early = {hold(pairer, end), innermost_position(pairer)};
    ARRAY_PUSH(pairer->early_ends, early);
}

static void settle_early_ends(struct pairer *pairer) {
    for (size_t i = 0; i < pairer->early_ends.count; i++) {
        struct early_end *early = &pairer->early_ends.items[i];
        struct cursor data = cursor_over(early->end.data, early->end.item.data_size);
        if (!close_namesake(pairer, &early->end.item, data)) {
            if (early->innermost == innermost_position(pairer))
                close_innermost(pairer, &early->end.item, data);
            else
                import_note(pairer->import, NOTE_STRAY_END);
        }
        release(pairer, &early->end);
    }
    pairer->early_ends.count = 0;
}

/* Here an id is one flow. So the file's id is qualified if it could clash, and numbered if it is used again. */
static void take_flow(struct pairer *pairer, const struct item *step) {
    struct import *import = pairer->import;
    pairer->flows_finished += step->kind == ITEM_FLOW_START && pairer->flow_finished;
    if (step->kind != ITEM_FLOW_STEP)
        pairer->flow_finished = step->kind == ITEM_FLOW_FINISH;
    struct trace_event id = {}, label = {};
    struct cursor data = item_data(step);
    get_event(&data, &id);
    get_event(&data, &label);
    char *text = nullptr;
    if (import->several_flow_labels || pairer->flows_finished) {
        int size = import->several_flow_labels ? (int)label.text_size : 0;
        char *plain = flow_id_format(flow_id_of(&id));
        text = memory_format("%.*s%s%s%s%.0llu", size, label.text, size ? ":" : "", plain,
                             pairer->flows_finished ? "#" : "",
                             (unsigned long long)pairer->flows_finished + (pairer->flows_finished > 0));
        free(plain);
        id = (struct trace_event){EVENT_FLOW, .text = text, .text_size = strlen(text)};
    }
    put_event(&import->data, &id);
    free(text);
    add_item(
        import, import->timeline,
        (struct item){{step->thread, step->key.time, step->value ? ORDER_BEFORE_ZONES : ORDER_LAST, step->key.group},
                      .thread = step->thread,
                      .kind = step->value ? ITEM_FOR_NEXT_ZONE : ITEM_FOR_ZONE});
}

static void end_group(struct pairer *pairer) {
    settle_early_ends(pairer);
    while (pairer->innermost)
        close_span(pairer, pairer->innermost, NEVER_ENDS, cursor_over(nullptr, 0));
    pairer->flows_finished = 0;
    pairer->flow_finished = false;
}

void import_pair(struct import *import) {
    struct pairer pairer = {.import = import};
    struct sort_key last = {};
    for (const struct item *item; (item = import_next(import, import->unpaired)); last = item->key) {
        if (item->key.group != last.group)
            end_group(&pairer);
        else if (item->key.time != last.time)
            settle_early_ends(&pairer);
        if (item->kind == ITEM_BEGIN || item->kind == ITEM_ASYNC_BEGIN)
            open_span(&pairer, item);
        else if (item->kind == ITEM_END || item->kind == ITEM_ASYNC_END)
            take_end(&pairer, item);
        else
            take_flow(&pairer, item);
    }
    end_group(&pairer);
    free(pairer.slots.items);
    free(pairer.free_slots.items);
    free(pairer.early_ends.items);
    map_free(&pairer.by_name);
}
