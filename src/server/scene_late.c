/* A range or an arrow is known only at its end. They are sorted by time and drawn once the walk is over. */
#include "server/scene.h"

/* Of one end. The key holds its row, its time, the offset to the other end, and that one's track above the kind. */
struct late_arrow {
    struct sort_key key;
    uint64_t bytes;
};

/* Of two that begin together the longer comes first, and so lies above the other. */
void scene_add_range(struct scene *scene, const struct span *range) {
    const struct row *row = index_row(scene->index, RANGES_ROW, scene->threads[range->track].row->process, 0);
    struct box box = box_of(range->start, range->end, range->site, range->finished ? 0 : BOX_UNFINISHED);
    struct sort_key key = {row->number, box.start, ~(uint64_t)(box.end - box.start),
                           (uint64_t)box.site << 32 | box.flags};
    sorter_add(scene->late, &key, sizeof key);
}

static void draw_range(struct row *row, const struct sort_key *key) {
    struct box box =
        box_of(key->time, key->time + (int64_t)~key->order, (uint32_t)(key->tie >> 32), (uint32_t)key->tie);
    size_t lane = 0;
    while (lane < row->lanes.count && lane + 1 < MAX_RANGE_LANES && row->lanes.items[lane].end > box.start)
        lane++;
    row_add(row, lane, &box);
}

static void add_end(struct scene *scene, uint32_t kind_and_direction, uint32_t track, int64_t time,
                    uint32_t other_track, int64_t other_time, uint64_t bytes) {
    struct sort_key key = {track, time, zigzag((uint64_t)(other_time - time)),
                           (uint64_t)other_track << 32 | kind_and_direction};
    struct late_arrow *arrow = sorter_add(scene->late, &key, sizeof *arrow);
    arrow->bytes = bytes;
}

void scene_add_arrow(struct scene *scene, enum arrow_kind kind, uint32_t from_track, int64_t from, uint32_t to_track,
                     int64_t to, uint64_t bytes) {
    add_end(scene, kind << 1 | 1, from_track, from, to_track, to, bytes);
    add_end(scene, kind << 1, to_track, to, from_track, from, bytes);
}

static void draw_arrow(struct row *row, const struct late_arrow *arrow) {
    struct box box = box_of(arrow->key.time, arrow->key.time, 0, 0);
    box.arrow.other_track = arrow->key.tie >> 32;
    box.arrow.other_offset = arrow->key.order;
    box.arrow.bytes = arrow->bytes;
    box.arrow.kind = (uint32_t)arrow->key.tie >> 1;
    box.arrow.leaves = arrow->key.tie & 1;
    row_add_beside(row, SIDE_ARROWS, &box);
}

void scene_draw_late(struct scene *scene) {
    struct index *index = scene->index;
    for (const struct sort_key *key; !*index->interrupted && (key = sorter_next(scene->late));) {
        struct row *row = index->rows.items[key->group];
        if (row->kind == RANGES_ROW)
            draw_range(row, key);
        else
            draw_arrow(row, (const struct late_arrow *)key);
        index_step_aside(index);
    }
    struct error error;
    if (!sorter_check(scene->late, &error))
        index_fail(index, &error);
}
