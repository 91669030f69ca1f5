/* api/timeline: goes down each lane's tree until the boxes fit the resolution, and merges those that fit it together.
 */
#include <stdlib.h>

#include "base/order.h"
#include "os/os.h"
#include "server/answers.h"
#include "server/boxes.h"
#include "server/replay.h"

#define MAX_ROWS 256
#define MAX_STEPS 8192
/* After this long no further block is read, unless the exact boxes were asked for. */
#define PATIENCE_NS 25000000
/* Only boxes that overlap can be more. The rest then joins the last. */
#define MAX_BOXES (4u * MAX_STEPS)

struct view {
    struct question *question;
    int64_t from, to, resolution, deadline;
    bool coarse;
    /* Of the lane that is being read. */
    enum lane_kind kind;
    bool is_pile; /* its boxes overlap, and those that do are merged */
    ARRAY(struct box) boxes;
};

static void add_box(struct view *view, const struct box *box) {
    struct box *last = view->boxes.count ? &view->boxes.items[view->boxes.count - 1] : nullptr;
    if (view->boxes.count &&
        (((box->end > last->end ? box->end : last->end) - (box->start < last->start ? box->start : last->start) <=
          view->resolution) ||
         (view->is_pile && box->start < last->end) || view->boxes.count == MAX_BOXES))
        box_merge(view->kind, last, box);
    else
        ARRAY_PUSH(view->boxes, *box);
}

static enum lane_step on_box(void *context, const struct box *box, bool leaf) {
    struct view *view = context;
    uint64_t width = (uint64_t)(box->end - box->start);
    if (!leaf && width > (uint64_t)view->resolution && !(view->is_pile && box->merged.busy > width) &&
        view->boxes.count < MAX_BOXES)
        return LANE_OPEN;
    add_box(view, box);
    return LANE_PASS;
}

static enum block_choice choose(void *context, size_t block) {
    struct view *view = context;
    if (replay_is_at_hand(view->question->index, block) || zl_os_monotonic() < view->deadline)
        return BLOCK_READ;
    view->coarse = true;
    return BLOCK_LEAVE_MERGED;
}

static int compare_starts(const void *left, const void *right) {
    return ORDER(((const struct box *)left)->start, ((const struct box *)right)->start);
}

static void gather(struct view *view, const struct row *row, size_t lane, enum lane_kind kind) {
    view->kind = kind;
    view->is_pile = row->kind == RANGES_ROW && lane == MAX_RANGE_LANES - 1;
    view->boxes.count = 0;
    boxes_visit(view->question->index, row, lane,
                &(struct box_walk){{view->from, view->to, false, on_box, view}, .choose = choose});
    /* A wait is added when it ends, so it follows the stalls inside it. */
    for (size_t i = 1; i < view->boxes.count; i++)
        if (view->boxes.items[i].start < view->boxes.items[i - 1].start)
            qsort(view->boxes.items, view->boxes.count, sizeof *view->boxes.items, compare_starts);
}

static void write_box(struct question *question, const struct box *box) {
    reply_raw(question, nullptr, "[");
    reply_integer(question, nullptr, box->start);
    reply_integer(question, nullptr, box->end);
    reply_site(question, nullptr, box->site);
    reply_count(question, nullptr, (box->flags & BOX_PUBLIC_FLAGS) | (box->count > 1 ? BOX_MERGED : 0));
    if (box->count > 1) {
        reply_count(question, nullptr, box->count);
        reply_count(question, nullptr, box->merged.busy);
        reply_count(question, nullptr, box->merged.longest);
        reply_integer(question, nullptr, box->start + (int64_t)box->merged.longest_offset);
    } else if (box->color || box->reason) {
        reply_count(question, nullptr, box->color & 0xffffff);
        reply_site(question, nullptr, (uint32_t)box->reason);
    }
    reply_close(question, "]");
}

static void write_boxes(struct view *view, const char *key) {
    reply_raw(view->question, key, "[");
    for (size_t i = 0; i < view->boxes.count; i++)
        write_box(view->question, &view->boxes.items[i]);
    reply_close(view->question, "]");
}

static void write_point(struct question *question, const struct box *box) {
    reply_raw(question, nullptr, "[");
    reply_integer(question, nullptr, box->start);
    reply_integer(question, nullptr, box->end);
    reply_real(question, nullptr, box->plot.min);
    reply_real(question, nullptr, box->plot.max);
    reply_real(question, nullptr, box->plot.last);
    reply_close(question, "]");
}

static enum lane_step write_first_point(void *question, const struct box *box, bool leaf) {
    if (leaf)
        write_point(question, box);
    return leaf ? LANE_STOP : LANE_OPEN;
}

static void write_plot(struct view *view, const struct row *row) {
    struct question *question = view->question;
    gather(view, row, 0, LANE_PLOT);
    int64_t from = view->from, to = view->to;
    if (view->boxes.count) {
        from = view->boxes.items[0].start < from ? view->boxes.items[0].start : from;
        to = view->boxes.items[view->boxes.count - 1].end > to ? view->boxes.items[view->boxes.count - 1].end : to;
    }
    reply_raw(question, "points", "[");
    lane_visit(row->lanes.items, row->store,
               &(struct lane_walk){INT64_MIN, from - 1, true, write_first_point, question});
    for (size_t i = 0; i < view->boxes.count; i++)
        write_point(question, &view->boxes.items[i]);
    lane_visit(row->lanes.items, row->store,
               &(struct lane_walk){to + 1, INT64_MAX, false, write_first_point, question});
    reply_close(question, "]");
}

static void write_arrows(struct view *view, const struct row *row) {
    static const char *const kinds[] = {"", "message", "wake", "spawn"};
    struct question *question = view->question;
    reply_raw(question, "arrows", "[");
    for (const struct box *box = view->boxes.items; box < view->boxes.items + view->boxes.count; box++) {
        const struct row *rows[] = {question->index->rows.items[box->arrow.other_track], row};
        int64_t times[] = {box->start + (int64_t)unzigzag(box->arrow.other_offset), box->start};
        reply_raw(question, nullptr, "[");
        reply_text(question, nullptr, kinds[box->arrow.kind]);
        reply_text(question, nullptr, rows[box->arrow.leaves]->id);
        reply_integer(question, nullptr, times[box->arrow.leaves]);
        reply_text(question, nullptr, rows[!box->arrow.leaves]->id);
        reply_integer(question, nullptr, times[!box->arrow.leaves]);
        reply_count(question, nullptr, box->count);
        reply_count(question, nullptr, box->arrow.bytes);
        reply_close(question, "]");
    }
    reply_close(question, "]");
}

static void write_pending(struct view *view, uint32_t track) {
    struct question *question = view->question;
    const struct index *index = question->index;
    view->kind = LANE_SPANS;
    view->boxes.count = 0;
    for (size_t at = index_block_after(index, track, view->from - 1); at < index->track_firsts[track + 1]; at++) {
        const struct trace_block *block = &index->trace->blocks.items[index->track_blocks[at]];
        struct box box = {block->first_time, block->last_time, .count = block->event_count};
        if (block->first_time > view->to)
            break;
        if (index->track_blocks[at] >= index->blocks_done && box.count)
            add_box(view, &box);
    }
    if (!view->boxes.count)
        return;
    reply_raw(question, "pending", "[");
    for (const struct box *box = view->boxes.items; box < view->boxes.items + view->boxes.count; box++) {
        reply_raw(question, nullptr, "[");
        reply_integer(question, nullptr, box->start);
        reply_integer(question, nullptr, box->end);
        reply_count(question, nullptr, box->count);
        reply_close(question, "]");
    }
    reply_close(question, "]");
}

static void write_lanes(struct view *view, const struct row *row) {
    reply_raw(view->question, "lanes", "[");
    for (size_t lane = 0; lane < index_lane_count(view->question->index, row); lane++) {
        gather(view, row, lane, LANE_SPANS);
        write_boxes(view, nullptr);
    }
    reply_close(view->question, "]");
    for (enum side side = 0; side < SIDES; side++) {
        gather(view, row, SIDE_LANE(side), side == SIDE_ARROWS ? LANE_ARROWS : LANE_SPANS);
        if (view->boxes.count && side == SIDE_ARROWS)
            write_arrows(view, row);
        else if (view->boxes.count)
            write_boxes(view, side_names[side]);
    }
    if (row->kind == THREAD_ROW && !view->question->index->complete)
        write_pending(view, (uint32_t)row->key);
}

static void write_row(struct view *view, const char *id) {
    struct index *index = view->question->index;
    index_lock(index);
    const struct row *row = index_row_by_id(index, id);
    if (row) {
        reply_raw(view->question, row->id, "{");
        if (row->kind == PLOT_ROW)
            write_plot(view, row);
        else
            write_lanes(view, row);
        reply_close(view->question, "}");
    }
    index_unlock(index);
}

static void write_rows(struct view *view, const char *list) {
    char *ids = memory_copy_text(list, strlen(list)), *rest = ids;
    reply_raw(view->question, "rows", "{");
    for (int count = 0; rest && question_stands(view->question) && !*view->question->index->interrupted; count++) {
        if (count == MAX_ROWS)
            question_fail(view->question, BAD_PARAMETER, "ask for at most %d rows", MAX_ROWS);
        write_row(view, strsep(&rest, ","));
    }
    reply_close(view->question, "}");
    free(ids);
}

void answer_timeline(struct question *question) {
    struct index *index = question->index;
    struct view view = {.question = question,
                        .from = asked_time(question, "from", index->trace->start),
                        .to = asked_time(question, "to", index->trace->end),
                        .resolution = asked_time(question, "resolution", 0)};
    view.deadline = asked_integer(question, "exact", 0, 1, 0) ? INT64_MAX : zl_os_monotonic() + PATIENCE_NS;
    if (view.from > view.to || view.resolution < 0)
        question_fail(question, BAD_PARAMETER, view.from > view.to ? "from is after to" : "resolution is below 0");
    if (view.resolution < (view.to - view.from) / MAX_STEPS)
        view.resolution = (view.to - view.from) / MAX_STEPS;
    index_lock(index);
    reply_count(question, "generation", index->generation);
    reply_count(question, "revision", index_revision(index));
    index_unlock(index);
    reply_integer(question, "resolution", view.resolution);
    write_rows(&view, asked_text(question, "rows", ""));
    reply_bool(question, "coarse", view.coarse);
    reply_sites(question);
    free(view.boxes.items);
}
