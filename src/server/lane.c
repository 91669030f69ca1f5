#include "server/lane.h"

#include <math.h>
#include <stdlib.h>

#define FAN_OUT 8u
#define CHUNK_BOXES 64u
#define MAX_BOX_BYTES (1 + (5 + BOX_FIELDS) * VARINT_MAX)
#define CHUNK_SIZE_BITS 16

/* A box is stored as its difference from the one before. The first byte says which parts follow its times. */
enum part { PART_COUNT = 1 << BOX_FIELDS, PART_SITE = PART_COUNT << 1, PART_FLAGS = PART_COUNT << 2 };

struct predecessor {
    int64_t end;
    uint32_t site, flags;
};

struct lane_level {
    uint64_t count;
    ARRAY(uint64_t) chunks; /* the place in the store, above the size */
    byte_array last_chunk;
    struct predecessor before;
    struct box parent; /* of the boxes that have none yet */
};

static void merge_spans(struct box *into, const struct box *from, int64_t start) {
    if (into->count == 1) {
        into->merged.busy = into->merged.longest = (uint64_t)(into->end - into->start);
        into->merged.longest_offset = 0;
    }
    bool single = from->count == 1;
    uint64_t length = (uint64_t)(from->end - from->start), longest = single ? length : from->merged.longest;
    into->merged.busy = add_saturating(into->merged.busy, single ? length : from->merged.busy);
    into->merged.longest_offset += (uint64_t)(into->start - start);
    if (longest > into->merged.longest) {
        into->merged.longest = longest;
        into->merged.longest_offset = (uint64_t)(from->start - start) + (single ? 0 : from->merged.longest_offset);
        into->site = from->site;
    }
}

void box_merge(enum lane_kind kind, struct box *into, const struct box *from) {
    if (!into->count) {
        *into = *from;
        return;
    }
    int64_t start = from->start < into->start ? from->start : into->start;
    if (kind == LANE_SPANS) {
        merge_spans(into, from, start);
    } else if (kind == LANE_PLOT) {
        into->plot.min = fmin(into->plot.min, from->plot.min);
        into->plot.max = fmax(into->plot.max, from->plot.max);
        into->plot.last = from->plot.last;
    } else if (from->start < into->start) {
        into->arrow = from->arrow;
    }
    into->start = start;
    into->end = from->end > into->end ? from->end : into->end;
    into->count += from->count;
    into->flags |= from->flags;
}

/* The low bytes of most samples are zeros. */
static uint64_t pack_field(enum lane_kind kind, uint64_t field) {
    return kind == LANE_PLOT ? __builtin_bswap64(field) : field;
}

static void encode(struct lane_level *level, enum lane_kind kind, const struct box *box) {
    uint8_t *first = put_room(&level->last_chunk, MAX_BOX_BYTES), *at = first + 1;
    unsigned parts = (box->count != 1 ? PART_COUNT : 0) | (box->site != level->before.site ? PART_SITE : 0) |
                     (box->flags != level->before.flags ? PART_FLAGS : 0);
    at = store_varint(at, zigzag((uint64_t)(box->start - level->before.end)));
    at = store_varint(at, (uint64_t)(box->end - box->start));
    at = parts & PART_COUNT ? store_varint(at, box->count) : at;
    at = parts & PART_SITE ? store_varint(at, box->site) : at;
    at = parts & PART_FLAGS ? store_varint(at, box->flags) : at;
    for (unsigned i = 0; i < BOX_FIELDS; i++) {
        if (box->fields[i]) {
            parts |= 1U << i;
            at = store_varint(at, pack_field(kind, box->fields[i]));
        }
    }
    *first = (uint8_t)parts;
    level->last_chunk.count += (size_t)(at - first);
    level->before = (struct predecessor){box->end, box->site, box->flags};
}

static void decode(struct cursor in, enum lane_kind kind, struct box *boxes) {
    struct predecessor before = {};
    for (struct box *box = boxes; box < boxes + CHUNK_BOXES; box++) {
        unsigned parts = get_byte(&in);
        box->start = before.end + get_signed(&in);
        box->end = before.end = box->start + (int64_t)get_varint(&in);
        box->count = parts & PART_COUNT ? get_varint(&in) : 1;
        box->site = before.site = parts & PART_SITE ? get_u32(&in) : before.site;
        box->flags = before.flags = parts & PART_FLAGS ? get_u32(&in) : before.flags;
        for (unsigned i = 0; i < BOX_FIELDS; i++)
            box->fields[i] = parts >> i & 1 ? pack_field(kind, get_varint(&in)) : 0;
    }
}

static void append(struct lane *lane, struct store *store, const struct box *box) {
    struct box parent;
    lane->end = box->end;
    for (size_t height = 0;; height++, box = &parent) {
        if (height == lane->levels.count) {
            lane->levels.items = memory_resize(lane->levels.items, ++lane->levels.count, sizeof *lane->levels.items);
            lane->levels.items[height] = (struct lane_level){};
        }
        struct lane_level *level = &lane->levels.items[height];
        encode(level, lane->kind, box);
        box_merge(lane->kind, &level->parent, box);
        if (++level->count % FAN_OUT)
            return;
        if (level->count % CHUNK_BOXES == 0) {
            uint64_t offset = store_add(store, level->last_chunk.items, level->last_chunk.count);
            ARRAY_PUSH(level->chunks, offset << CHUNK_SIZE_BITS | level->last_chunk.count);
            level->last_chunk.count = 0;
            level->before = (struct predecessor){};
        }
        parent = level->parent;
        level->parent.count = 0;
    }
}

static struct box run_as_box(const struct lane *lane) {
    struct box box = lane->run;
    if (box.count == 1) {
        box.record = box.reason = 0;
        box.color = lane->run_color;
    }
    return box;
}

void lane_end_run(struct lane *lane, struct store *store) {
    if (lane->run.count) {
        struct box box = run_as_box(lane);
        append(lane, store, &box);
        lane->run.count = 0;
    }
}

void lane_add(struct lane *lane, struct store *store, const struct box *box) {
    lane_end_run(lane, store);
    append(lane, store, box);
}

void lane_free(struct lane *lane) {
    for (size_t i = 0; i < lane->levels.count; i++) {
        free(lane->levels.items[i].chunks.items);
        free(lane->levels.items[i].last_chunk.items);
    }
    free(lane->levels.items);
}

/* A walk goes through each level in order, so it needs only one chunk of each at a time. */
struct reading {
    const struct lane *lane;
    struct store *store;
    const struct lane_walk *walk;
    struct loaded_chunk {
        uint64_t number;
        struct box boxes[CHUNK_BOXES];
    } *loaded;
};

static const struct box *box_at(struct reading *reading, size_t height, uint64_t position) {
    const struct lane_level *level = &reading->lane->levels.items[height];
    struct loaded_chunk *loaded = &reading->loaded[height];
    uint64_t number = position / CHUNK_BOXES;
    if (loaded->number != number) {
        uint8_t bytes[CHUNK_BOXES * MAX_BOX_BYTES];
        struct cursor in = cursor_over(level->last_chunk.items, level->last_chunk.count);
        if (number < level->chunks.count) {
            size_t size = level->chunks.items[number] & ((1U << CHUNK_SIZE_BITS) - 1);
            store_read(reading->store, level->chunks.items[number] >> CHUNK_SIZE_BITS, bytes, size);
            in = cursor_over(bytes, size);
        }
        decode(in, reading->lane->kind, loaded->boxes);
        loaded->number = number;
    }
    return &loaded->boxes[position % CHUNK_BOXES];
}

static bool visit_boxes(struct reading *reading, size_t height, uint64_t first, uint64_t count) {
    for (uint64_t i = 0; i < count; i++) {
        uint64_t position = first + (reading->walk->backwards ? count - 1 - i : i);
        enum lane_step step = lane_offer(reading->walk, box_at(reading, height, position), !height);
        if (step == LANE_STOP ||
            (step == LANE_OPEN && height && !visit_boxes(reading, height - 1, position * FAN_OUT, FAN_OUT)))
            return false;
    }
    return true;
}

static bool visit_run(const struct lane *lane, const struct lane_walk *walk) {
    struct box run = run_as_box(lane);
    return !run.count || lane_offer(walk, &run, true) != LANE_STOP;
}

/* The roots are the last few boxes of each level, and the higher ones come earlier. */
bool lane_visit(const struct lane *lane, struct store *store, const struct lane_walk *walk) {
    size_t heights = lane->levels.count;
    struct reading reading = {lane, store, walk, memory_resize(nullptr, heights + 1, sizeof *reading.loaded)};
    for (size_t i = 0; i < heights; i++)
        reading.loaded[i].number = UINT64_MAX;
    bool going = !walk->backwards || visit_run(lane, walk);
    for (size_t i = 0; going && i < heights; i++) {
        size_t height = walk->backwards ? i : heights - 1 - i;
        uint64_t count = lane->levels.items[height].count;
        going = visit_boxes(&reading, height, count - count % FAN_OUT, count % FAN_OUT);
    }
    free(reading.loaded);
    return going && (walk->backwards || visit_run(lane, walk));
}

struct box lane_total(const struct lane *lane) {
    struct box total = {}, run = run_as_box(lane);
    for (size_t height = lane->levels.count; height--;)
        if (lane->levels.items[height].parent.count)
            box_merge(lane->kind, &total, &lane->levels.items[height].parent);
    if (run.count)
        box_merge(lane->kind, &total, &run);
    return total;
}
