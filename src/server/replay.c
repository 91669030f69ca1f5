#include "server/replay.h"

#include <stdlib.h>

#include "server/records.h"

#define KEPT_BYTES (64u << 20)
#define KEPT_REPLAYS 512u

struct replays {
    ARRAY(struct replay) kept;
    size_t bytes;
    uint64_t uses;
};

struct replaying {
    struct replay *replay;
    ARRAY(uint32_t) latest; /* by depth: one more than the place of a zone */
    struct data_pool data;  /* an open zone's `data` is its handle here */
};

static void on_begin(void *context, struct span *span, const struct place *) {
    struct replaying *replaying = context;
    struct replay *replay = replaying->replay;
    span->user = replay->zones.count;
    ARRAY_PUSH(replay->zones, (struct replayed_zone){.start = span->start, .site = span->site, .sibling = NO_SIBLING});
    ARRAY_EXTEND(replaying->latest, (size_t)span->depth + 1);
    uint32_t *latest = &replaying->latest.items[span->depth];
    if (*latest)
        replay->zones.items[*latest - 1].sibling = (uint32_t)span->user;
    *latest = (uint32_t)span->user + 1;
}

static void on_end(void *context, const struct span *span, const struct place *) {
    struct replaying *replaying = context;
    struct replay *replay = replaying->replay;
    if (span->kind != SPAN_ZONE)
        return;
    struct replayed_zone *zone = &replay->zones.items[span->user];
    zone->end = span->end;
    zone->active = span->active;
    zone->self = span->self;
    if (zone->data) {
        const byte_array *data = data_pool_take(&replaying->data, zone->data);
        zone->data = (uint32_t)replay->data.count + 1;
        put_sized(&replay->data, data->items, data->count);
    }
}

static void on_event(void *context, const struct trace_event *event, const struct place *place) {
    struct replaying *replaying = context;
    if (!event_is_zone_data(event->kind))
        return;
    struct replayed_zone *zone = &replaying->replay->zones.items[place->zone->user];
    if (event->kind == EVENT_COLOR)
        zone->color = (uint32_t)event->operands[0];
    data_pool_add(&replaying->data, &zone->data, event);
}

static void fill(struct index *index, struct replay *replay) {
    struct replaying replaying = {.replay = replay};
    struct visitor visitor = {.context = &replaying, .span_begin = on_begin, .span_end = on_end, .event = on_event};
    struct error error;
    ARRAY_RESERVE(replay->zones, (size_t)index->trace->blocks.items[replay->block].event_count / 2);
    if (!pair_block(index->trace, replay->block, &visitor, &error)) {
        index_fail(index, &error);
        replay->zones.count = 0;
    }
    free(replaying.latest.items);
    data_pool_free(&replaying.data);
}

static struct replay *find_kept(const struct replays *replays, size_t block) {
    for (size_t i = 0; replays && i < replays->kept.count; i++)
        if (replays->kept.items[i].block == block)
            return &replays->kept.items[i];
    return nullptr;
}

static size_t size_of(const struct replay *replay) {
    return replay->zones.capacity * sizeof *replay->zones.items + replay->data.capacity;
}

static void free_replay(struct replay *replay) {
    free(replay->zones.items);
    free(replay->data.items);
}

/* Returns the last that had to go, or an empty one. Its memory is used again, which saves the page faults. */
static struct replay make_room(struct replays *replays) {
    struct replay spare = {};
    while (replays->bytes > KEPT_BYTES || replays->kept.count >= KEPT_REPLAYS) {
        struct replay *oldest = replays->kept.items;
        for (size_t i = 1; i < replays->kept.count; i++)
            if (replays->kept.items[i].last_use < oldest->last_use)
                oldest = &replays->kept.items[i];
        free_replay(&spare);
        spare = *oldest;
        replays->bytes -= size_of(oldest);
        *oldest = replays->kept.items[--replays->kept.count];
    }
    spare.zones.count = spare.data.count = 0;
    return spare;
}

const struct replay *replay_block(struct index *index, size_t block) {
    if (!index->replays)
        index->replays = memory_zeroed(1, sizeof *index->replays);
    struct replays *replays = index->replays;
    struct replay *replay = find_kept(replays, block);
    if (!replay) {
        struct replay made = make_room(replays);
        made.block = block;
        fill(index, &made);
        replays->bytes += size_of(&made);
        ARRAY_PUSH(replays->kept, made);
        replay = &replays->kept.items[replays->kept.count - 1];
    }
    replay->last_use = ++replays->uses;
    return replay;
}

bool replay_is_at_hand(const struct index *index, size_t block) {
    return find_kept(index->replays, block);
}

const struct replayed_zone *replay_find(const struct replay *replay, int64_t start, uint64_t tie) {
    size_t low = 0, high = replay->zones.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (replay->zones.items[middle].start < start)
            low = middle + 1;
        else
            high = middle;
    }
    bool found = tie < replay->zones.count - low && replay->zones.items[low + tie].start == start;
    return found ? &replay->zones.items[low + tie] : nullptr;
}

struct cursor replay_data(const struct replay *replay, const struct replayed_zone *zone) {
    if (!zone->data)
        return cursor_over(nullptr, 0);
    struct cursor in = cursor_over(replay->data.items + zone->data - 1, replay->data.count - (zone->data - 1));
    return get_sized(&in);
}

void replays_free(struct replays *replays) {
    if (!replays)
        return;
    for (size_t i = 0; i < replays->kept.count; i++)
        free_replay(&replays->kept.items[i]);
    free(replays->kept.items);
    free(replays);
}
