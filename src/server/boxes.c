#include "server/boxes.h"

#include <stdlib.h>

#include "server/replay.h"
#include "server/scene.h"

struct opening {
    struct index *index;
    const struct row *row;
    const struct box_walk *walk;
    ARRAY(uint32_t) run; /* places in a replay */
};

static size_t block_of(const struct index *index, const struct row *row, const struct box *box) {
    return index->track_blocks[index_block_after(index, (uint32_t)row->key, box->end)];
}

/* Returns false if the block alone does not give these zones, as after a misuse of tasks. */
static bool list_run(struct opening *opening, const struct replay *replay, const struct box *run) {
    const struct replayed_zone *zones = replay->zones.items;
    const struct replayed_zone *first = replay_find(replay, run->start, run->merged.first_tie);
    opening->run.count = 0;
    for (uint32_t at = first ? (uint32_t)(first - zones) : NO_SIBLING; at != NO_SIBLING; at = zones[at].sibling) {
        ARRAY_PUSH(opening->run, at);
        if (opening->run.count == run->count)
            return zones[at].end == run->end;
    }
    return false;
}

static bool visit_run(const struct opening *opening, const struct replay *replay) {
    const struct lane_walk *walk = &opening->walk->lane;
    for (size_t i = 0, count = opening->run.count; i < count; i++) {
        const struct replayed_zone *zone =
            &replay->zones.items[opening->run.items[walk->backwards ? count - 1 - i : i]];
        struct box box = box_of(zone->start, zone->end, zone->site, BOX_IN_BLOCK);
        box.color = zone->color;
        box.record = (uint64_t)(zone - replay->zones.items) + 1;
        if (lane_offer(walk, &box, true) == LANE_STOP)
            return false;
    }
    return true;
}

static enum lane_step open_run(struct opening *opening, const struct box *run) {
    const struct box_walk *walk = opening->walk;
    size_t block = block_of(opening->index, opening->row, run);
    enum block_choice choice = walk->choose ? walk->choose(walk->lane.context, block) : BLOCK_READ;
    if (choice == BLOCK_PASS)
        return LANE_PASS;
    const struct replay *replay = choice == BLOCK_READ ? replay_block(opening->index, block) : nullptr;
    if (!replay || !list_run(opening, replay, run))
        return walk->lane.visit(walk->lane.context, run, true);
    return visit_run(opening, replay) ? LANE_PASS : LANE_STOP;
}

static enum lane_step on_box(void *context, const struct box *box, bool leaf) {
    struct opening *opening = context;
    const struct lane_walk *walk = &opening->walk->lane;
    if (opening->walk->patient) {
        index_step_aside(opening->index);
        if (*opening->index->interrupted)
            return LANE_STOP;
    }
    bool is_run = leaf && box->count > 1;
    enum lane_step step = walk->visit(walk->context, box, leaf && !is_run);
    return is_run && step == LANE_OPEN ? open_run(opening, box) : step;
}

static bool visit_open_box(const struct index *index, const struct row *row, size_t lane,
                           const struct lane_walk *walk) {
    if (!index->scene || row->kind != THREAD_ROW || lane >= MAX_LANES)
        return true;
    struct box box = scene_open_box(index->scene, (uint32_t)row->key, lane);
    return !box.count || lane_offer(walk, &box, true) != LANE_STOP;
}

bool boxes_visit(struct index *index, const struct row *row, size_t lane, const struct box_walk *walk) {
    struct opening opening = {index, row, walk, {}};
    struct lane_walk inner = {walk->lane.from, walk->lane.to, walk->lane.backwards, on_box, &opening};
    const struct lane *boxes = row_lane(row, lane);
    bool going = (!inner.backwards || visit_open_box(index, row, lane, &walk->lane)) &&
                 (!boxes || lane_visit(boxes, row->store, &inner)) &&
                 (inner.backwards || visit_open_box(index, row, lane, &walk->lane));
    free(opening.run.items);
    return going;
}

static void details_from_block(struct index *index, const struct row *row, const struct box *box,
                               struct details *details) {
    const struct replay *replay = replay_block(index, block_of(index, row, box));
    const struct replayed_zone *zone = box->record && box->record <= replay->zones.count
                                           ? &replay->zones.items[box->record - 1]
                                           : replay_find(replay, box->start, box->tie);
    if (zone && zone->end == box->end) {
        details->whole.active = zone->active;
        details->whole.self = zone->self;
        details->data = replay_data(replay, zone);
    }
}

static void details_from_store(const struct row *row, size_t lane, const struct box *box, struct details *details) {
    uint64_t record = box->record;
    if (record && box->flags & (BOX_RESUMED | BOX_CONTINUES)) {
        store_read(row->store, box->record, &record, sizeof record);
        details->whole.finished = false;
    }
    if (!record)
        return;
    store_read_record(row->store, record, &details->bytes);
    details->data = cursor_over(details->bytes.items, details->bytes.count);
    if (lane < MAX_LANES)
        details->whole = record_get_zone(&details->data);
}

void box_details(struct index *index, const struct row *row, size_t lane, const struct box *box,
                 struct details *details) {
    int64_t length = box->end - box->start;
    details->whole = (struct span){.start = box->start,
                                   .end = box->end,
                                   .finished = !(box->flags & BOX_UNFINISHED),
                                   .active = length,
                                   .self = length};
    details->data = cursor_over(nullptr, 0);
    if (box->count > 1 || box->flags & BOX_TASK || lane == SIDE_LANE(SIDE_WAITS))
        return;
    if (box->flags & BOX_IN_BLOCK)
        details_from_block(index, row, box, details);
    else
        details_from_store(row, lane, box, details);
}
