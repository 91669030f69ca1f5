/* Nests each thread's zones and writes its events. A zone that partly overlaps another cannot share its stack, so it
 * goes to a further lane: another track of the same thread. */
#include <stdlib.h>

#include "convert/chrome_import_state.h"

#define MAX_LANES 256u
/* Further lanes write smaller blocks, since many may be filling at once. */
#define SIDE_BLOCK_EVENTS 4096u
#define SIDE_BLOCK_TEXT (64u << 10)
#define MAX_WAITING_BYTES (1u << 20)

struct open_zone {
    int64_t start, end;
    uint32_t depth;
};

struct lane {
    uint32_t track;
    ARRAY(struct open_zone) zones;
    struct trace_events events;
    struct trace_stack stack; /* as of the first of `events` */
};

struct nester {
    struct import *import;
    struct trace_encoder *encoder;
    int64_t origin;
    uint32_t thread, next_track;
    struct {
        struct lane items[MAX_LANES];
        size_t count;
    } lanes;
    size_t busy_lanes; /* no zone is open in any later one */
    size_t open_count;
    byte_array waiting; /* data for the next zone */
    uint64_t waiting_count;
    uint64_t last_range;
};

static void write_block(struct nester *nester, struct lane *lane) {
    if (!lane->events.ops.count)
        return;
    trace_output_block(nester->import->output,
                       trace_encode(nester->encoder, lane->track, &lane->stack, &lane->events, 0));
    trace_stack_advance(&lane->stack, &lane->events, nullptr, nullptr);
    (lane == nester->lanes.items ? trace_events_clear : trace_events_free)(&lane->events);
}

static void write_event(struct nester *nester, struct lane *lane, struct trace_event *event, int64_t time) {
    const struct trace_events *events = &lane->events;
    event->time = time - nester->origin;
    trace_events_add(&lane->events, event);
    if (trace_events_full(events) ||
        (lane != nester->lanes.items &&
         (events->ops.count >= SIDE_BLOCK_EVENTS + lane->zones.count || events->text.count >= SIDE_BLOCK_TEXT)))
        write_block(nester, lane);
}

static void write_data(struct nester *nester, struct lane *lane, struct cursor data, int64_t time) {
    for (struct trace_event event; get_event(&data, &event);)
        write_event(nester, lane, &event, time);
}

static const struct open_zone *innermost(const struct lane *lane) {
    return lane->zones.count ? &lane->zones.items[lane->zones.count - 1] : nullptr;
}

/* Ends the zones that are over before `time`, and those that end then unless they are less deep than `depth`. */
static void end_zones(struct nester *nester, int64_t time, uint32_t depth) {
    size_t busy = 0;
    for (size_t i = 0; i < nester->busy_lanes; i++) {
        struct lane *lane = &nester->lanes.items[i];
        const struct open_zone *zone;
        while ((zone = innermost(lane)) && (zone->end < time || (zone->end == time && zone->depth >= depth))) {
            write_event(nester, lane, &(struct trace_event){.kind = EVENT_END}, zone->end);
            lane->zones.count--;
            nester->open_count--;
        }
        busy = zone ? i + 1 : busy;
    }
    nester->busy_lanes = busy;
}

/* The lane of the latest zone that lasts until `end`, or null. A zone that never ends and fitted in no parent has lost
 * its end, so it adopts nothing that ends. */
static struct lane *enclosing_lane(struct nester *nester, int64_t end, bool *overlaps) {
    struct lane *best = nullptr;
    for (size_t i = 0; i < nester->busy_lanes; i++) {
        const struct open_zone *zone = innermost(&nester->lanes.items[i]);
        if (!zone || (i && zone->end == NEVER_ENDS && end != NEVER_ENDS))
            continue;
        if (zone->end < end)
            *overlaps = true;
        else if (!best || zone->start > innermost(best)->start)
            best = &nester->lanes.items[i];
    }
    return best;
}

static struct lane *add_lane(struct nester *nester, bool new_track) {
    struct lane lane = {.track = new_track ? nester->next_track++ : nester->thread};
    if (new_track)
        import_describe_track(nester->import, nester->thread, lane.track);
    nester->lanes.items[nester->lanes.count] = lane;
    return &nester->lanes.items[nester->lanes.count++];
}

static struct lane *empty_lane(struct nester *nester) {
    size_t i = 0;
    while (i < nester->lanes.count && nester->lanes.items[i].zones.count)
        i++;
    if (i == MAX_LANES)
        return nullptr;
    nester->busy_lanes += i == nester->busy_lanes;
    return i < nester->lanes.count ? &nester->lanes.items[i] : add_lane(nester, true);
}

static void begin_zone(struct nester *nester, const struct item *item) {
    struct open_zone zone = {item->key.time, (int64_t)item->value, item->depth ? item->depth : UINT32_MAX - 1};
    bool overlaps = false;
    end_zones(nester, zone.start, zone.end == zone.start ? item->depth : 0);
    struct lane *lane = enclosing_lane(nester, zone.end, &overlaps);
    if (!lane && !(lane = empty_lane(nester))) {
        import_note(nester->import, NOTE_OVERLAP_AS_RANGE);
        add_range(nester->import, nester->import->ranges_aside, item, ++nester->last_range, zone.end);
        return;
    }
    if (overlaps)
        import_note(nester->import, NOTE_OVERLAP);
    if (++nester->open_count > EVENT_MAX_DEPTH)
        import_refuse(nester->import, "zones open at once on one thread", EVENT_MAX_DEPTH);
    ARRAY_PUSH(lane->zones, zone);
    write_event(nester, lane, &(struct trace_event){.kind = EVENT_BEGIN, .site = item->site}, zone.start);
    write_data(nester, lane, item_data(item), zone.start);
    write_data(nester, lane, cursor_over(nester->waiting.items, nester->waiting.count), zone.start);
    nester->waiting.count = nester->waiting_count = 0;
}

static void take_item(struct nester *nester, const struct item *item) {
    int64_t time = item->key.time;
    if (item->kind == ITEM_ZONE) {
        begin_zone(nester, item);
    } else if (item->kind == ITEM_FOR_NEXT_ZONE && nester->waiting.count < MAX_WAITING_BYTES) {
        put_bytes(&nester->waiting, item + 1, item->data_size);
        nester->waiting_count++;
    } else {
        end_zones(nester, time, UINT32_MAX);
        struct lane *lane = item->kind == ITEM_EVENTS     ? nester->lanes.items
                            : item->kind == ITEM_FOR_ZONE ? enclosing_lane(nester, time, &(bool){})
                                                          : nullptr;
        if (lane)
            write_data(nester, lane, item_data(item), time);
        else
            import_note(nester->import, NOTE_LOOSE_FLOW);
    }
}

static void end_thread(struct nester *nester) {
    end_zones(nester, NEVER_ENDS, UINT32_MAX);
    for (size_t i = 0; i < nester->lanes.count; i++) {
        struct lane *lane = &nester->lanes.items[i];
        write_block(nester, lane);
        trace_events_free(&lane->events);
        free(lane->zones.items);
        free(lane->stack.frames.items);
    }
    nester->import->result->notes[NOTE_LOOSE_FLOW] += nester->waiting_count;
    nester->lanes.count = nester->busy_lanes = nester->open_count = 0;
    nester->waiting.count = nester->waiting_count = 0;
}

static void take_on_thread(struct nester *nester, const struct item *item, bool new_track) {
    if (!nester->lanes.count || item->thread != nester->thread) {
        end_thread(nester);
        nester->thread = item->thread;
        add_lane(nester, new_track);
    }
    take_item(nester, item);
}

/* Between B events at one time the file's order holds. */
static bool empty_comes_first(const struct item *empty, const struct item *other) {
    if (empty->thread != other->thread)
        return empty->thread < other->thread;
    if (empty->key.time != other->key.time)
        return empty->key.time < other->key.time;
    return other->kind == ITEM_ZONE ? other->depth && empty->key.tie < other->key.tie
                                    : other->key.order != ORDER_BEFORE_ZONES;
}

void import_write_tracks(struct import *import, int64_t origin) {
    struct nester nester = {import, trace_encoder_create(), origin, .next_track = (uint32_t)import->threads.count,
                            .last_range = import->result->events};
    const struct item *item = import_next(import, import->timeline), *empty = import_next(import, import->empty_zones);
    while (item || empty) {
        bool takes_empty = empty && (!item || empty_comes_first(empty, item));
        take_on_thread(&nester, takes_empty ? empty : item, false);
        if (takes_empty)
            empty = import_next(import, import->empty_zones);
        else
            item = import_next(import, import->timeline);
    }
    end_thread(&nester);
    while ((item = import_next(import, import->ranges_aside)))
        take_on_thread(&nester, item, true);
    end_thread(&nester);
    trace_encoder_destroy(nester.encoder);
    free(nester.waiting.items);
}
