/* api/zone: one box, with its data, its relatives and its rank. */
#include <math.h>
#include <stdlib.h>

#include "convert/export_fields.h"
#include "server/answers.h"
#include "server/boxes.h"
#include "server/records.h"

#define MAX_CHILDREN 100

struct selection {
    struct question *question;
    const struct row *row;
    size_t lane;
    struct box box;
    struct details details;
};

struct nearest {
    int64_t at;
    struct box box;
};

static int64_t distance(const struct box *box, int64_t at) {
    return box->start > at ? box->start - at : at > box->end ? at - box->end : 0;
}

/* Where boxes touch, the time belongs to the one that begins. Where they overlap, it belongs to the latest to begin. */
static bool is_nearer(const struct box *box, const struct box *best, int64_t at) {
    if (distance(box, at) != distance(best, at))
        return distance(box, at) < distance(best, at);
    return box->start != best->start ? box->start > best->start : box->end > best->end;
}

static enum lane_step keep_nearest(void *context, const struct box *box, bool leaf) {
    struct nearest *nearest = context;
    if (leaf && box->count == 1 && (!nearest->box.count || is_nearer(box, &nearest->box, nearest->at)))
        nearest->box = *box;
    bool too_far = nearest->box.count && distance(box, nearest->at) > distance(&nearest->box, nearest->at);
    return too_far ? LANE_PASS : LANE_OPEN;
}

static struct box find_nearest(const struct selection *selection, int64_t at, int64_t within) {
    struct nearest nearest = {.at = at};
    struct box_walk after = {.lane = {at, at + within, false, keep_nearest, &nearest}};
    struct box_walk before = {.lane = {at - within, at, true, keep_nearest, &nearest}};
    boxes_visit(selection->question->index, selection->row, selection->lane, &after);
    boxes_visit(selection->question->index, selection->row, selection->lane, &before);
    return nearest.box;
}

struct around {
    uint32_t flags;
    struct box box;
};

static enum lane_step keep_first(void *context, const struct box *box, bool leaf) {
    struct around *around = context;
    if ((box->flags & around->flags) != around->flags || (leaf && box->count > 1))
        return LANE_PASS;
    if (leaf)
        around->box = *box;
    return leaf ? LANE_STOP : LANE_OPEN;
}

/* The box of that lane, with those flags, that holds the selected one. A walk from an end to a start meets just those.
 */
static struct box find_around(const struct selection *selection, size_t lane, uint32_t flags) {
    struct around around = {.flags = flags};
    struct box_walk walk = {.lane = {selection->box.end, selection->box.start, true, keep_first, &around}};
    boxes_visit(selection->question->index, selection->row, lane, &walk);
    return around.box;
}

static void write_relative(const struct selection *selection, const char *key, size_t lane, const struct box *box) {
    struct question *question = selection->question;
    reply_raw(question, key, box->count ? "{" : "null");
    if (!box->count)
        return;
    reply_place(question, selection->row, lane);
    reply_site(question, "site", box->site);
    reply_integer(question, "start", box->start);
    reply_integer(question, "end", box->end);
    reply_close(question, "}");
}

struct children {
    const struct selection *selection;
    uint64_t count;
};

static enum lane_step add_child(void *context, const struct box *box, bool leaf) {
    struct children *children = context;
    const struct selection *selection = children->selection;
    bool inside = box->start >= selection->box.start && box->end <= selection->box.end;
    if (!inside || (!leaf && children->count < MAX_CHILDREN))
        return LANE_OPEN;
    if (children->count < MAX_CHILDREN && box->count == 1)
        write_relative(selection, nullptr, selection->lane + 1, box);
    children->count += box->count;
    return LANE_PASS;
}

/* On a task's row the first lane has its states, in which nothing lies. */
static void write_family(const struct selection *selection) {
    struct question *question = selection->question;
    size_t top = selection->row->kind == TASK_ROW, lane = selection->lane;
    bool nests = (selection->row->kind == THREAD_ROW || top) && lane >= top && lane < MAX_LANES;
    struct box parent = nests && lane > top ? find_around(selection, lane - 1, 0) : (struct box){};
    write_relative(selection, "parent", lane - 1, &parent);
    struct children children = {selection, 0};
    struct box_walk walk = {.lane = {selection->box.start, selection->box.end, false, add_child, &children}};
    reply_raw(question, "children", "[");
    if (nests && lane + 1 < MAX_LANES)
        boxes_visit(question->index, selection->row, lane + 1, &walk);
    reply_close(question, "]");
    reply_count(question, "child_count", children.count);
}

static void write_task(const struct selection *selection) {
    struct question *question = selection->question;
    const struct row *row = selection->row;
    struct box phase = selection->box.flags & BOX_TASK ? selection->box : (struct box){};
    if (row->kind == TASK_ROW)
        phase = (struct box){.count = 1, .site = row->site, .record = row->key};
    for (size_t lane = selection->lane < MAX_LANES ? selection->lane : row->lanes.count; !phase.count && lane--;)
        phase = find_around(selection, lane, BOX_TASK);
    reply_raw(question, "task", phase.count ? "{" : "null");
    if (!phase.count)
        return;
    reply_count(question, "process", row->process);
    reply_id(question, "id", phase.record);
    reply_site(question, "site", phase.site);
    reply_close(question, "}");
}

/* A message is an event of its own, followed by its track. */
static void gather_data(struct selection *selection, struct zone_data_pool *pool, uint64_t *handle) {
    struct question *question = selection->question;
    struct trace_event event;
    reply_raw(question, "flows", "[");
    while (get_event(&selection->details.data, &event)) {
        if (event.kind == EVENT_MESSAGE) {
            event.kind = EVENT_TEXT;
            selection->details.data.at = selection->details.data.end;
        } else if (event.kind == EVENT_FLOW) {
            char *id = flow_id_format(flow_id_of(&event));
            reply_text(question, nullptr, id);
            free(id);
        }
        zone_data_add(pool, handle, &event);
    }
    reply_close(question, "]");
}

static void write_data(struct selection *selection) {
    struct question *question = selection->question;
    struct zone_data_pool pool = {.trace = question->index->trace};
    uint64_t handle = 0;
    gather_data(selection, &pool, &handle);
    const struct zone_data *data = zone_data_get(&pool, handle);
    if (data->text.count)
        reply_bytes(question, "text", data->text.items, data->text.count);
    else
        reply_raw(question, "text", "null");
    reply_key(question, "value");
    if (data->has_value || selection->box.flags & BOX_LOSS)
        buffer_json_integer(&question->json, data->has_value,
                            data->has_value ? (uint64_t)data->value : selection->box.record);
    else
        buffer_text(&question->json, "null");
    reply_color(question, "color", data->color ? data->color : selection->box.color);
    struct export_fields arguments = {};
    fields_add_arguments(&arguments, pool.trace, data);
    reply_key(question, "args");
    buffer_fields(&question->json, &arguments);
    fields_free(&arguments);
    zone_data_pool_free(&pool);
}

/* The percentiles are all that a distribution tells, so this looks for the last rank that is not over 1% longer. */
static uint64_t count_longer(const struct distribution *durations, int64_t duration) {
    uint64_t low = 0, high = durations->count;
    while (low < high) {
        uint64_t rank = high - (high - low) / 2;
        int64_t value = distribution_percentile(durations, 100 * ((double)rank - 0.5) / (double)durations->count);
        if (value - duration > duration / 100)
            high = rank - 1;
        else
            low = rank;
    }
    return durations->count - low;
}

static void write_rank(const struct selection *selection, bool is_span) {
    struct question *question = selection->question;
    const struct index *index = question->index;
    const struct span *whole = &selection->details.whole;
    enum span_kind kind = row_span_kind(selection->row);
    uint32_t name = index->trace->site_names.items[selection->box.site];
    bool ranks =
        is_span && whole->finished && name < index->durations[kind].count && index->durations[kind].items[name].count;
    reply_raw(question, "rank", ranks ? "{" : "null");
    if (!ranks)
        return;
    const struct distribution *durations = &index->durations[kind].items[name];
    reply_count(question, "count", durations->count);
    reply_count(question, "longer", count_longer(durations, whole->end - whole->start));
    reply_real(question, "mean", round(distribution_mean(durations)));
    reply_integer(question, "p50", distribution_percentile(durations, 50));
    reply_integer(question, "p99", distribution_percentile(durations, 99));
    reply_integer(question, "max", durations->max);
    reply_close(question, "}");
}

/* Null for a zone, a range or a frame. */
static const char *other_kind(const struct selection *selection) {
    static const char *const sides[] = {"mark", "message", "wait"};
    if (selection->lane >= MAX_LANES)
        return sides[selection->lane - MAX_LANES];
    return selection->box.flags & BOX_TASK                         ? "task"
           : selection->box.flags & (BOX_SUSPENDED | BOX_RUNNABLE) ? "state"
                                                                   : nullptr;
}

static void write_selection(struct selection *selection) {
    struct question *question = selection->question;
    const struct box *box = &selection->box;
    const struct span *whole = &selection->details.whole;
    const char *other = other_kind(selection);
    box_details(question->index, selection->row, selection->lane, box, &selection->details);
    write_data(selection);
    reply_text(question, "kind", other ? other : span_kind_names[row_span_kind(selection->row)]);
    reply_place(question, selection->row, selection->lane);
    reply_site(question, "site", box->site);
    reply_count(question, "flags", box->flags & BOX_PUBLIC_FLAGS);
    reply_integer(question, "start", whole->start);
    reply_integer(question, "end", whole->end);
    reply_bool(question, "finished", whole->finished);
    reply_real(question, "active", other ? NAN : (double)whole->active);
    reply_real(question, "self", other ? NAN : (double)whole->self);
    if (box->reason)
        reply_site(question, "reason", (uint32_t)box->reason);
    else
        reply_raw(question, "reason", "null");
    write_task(selection);
    write_family(selection);
    write_rank(selection, !other);
    reply_sites(question);
}

static size_t asked_lane(struct question *question) {
    for (enum side side = 0; side < SIDE_ARROWS; side++)
        if (strcmp(asked_text(question, "lane", ""), side_names[side]) == 0)
            return SIDE_LANE(side);
    return (size_t)asked_integer(question, "lane", 0, MAX_LANES - 1, 0);
}

void answer_zone(struct question *question) {
    struct selection selection = {.question = question, .lane = asked_lane(question)};
    asked_require(question, "row");
    asked_require(question, "at");
    int64_t at = asked_time(question, "at", 0), within = asked_integer(question, "within", 0, TRACE_TIME_LIMIT, 0);
    index_lock(question->index);
    selection.row = index_row_by_id(question->index, asked_text(question, "row", ""));
    if (selection.row && selection.row->kind != PLOT_ROW)
        selection.box = find_nearest(&selection, at, within);
    if (selection.box.count)
        write_selection(&selection);
    else
        question_fail(question, NOT_FOUND, "there is nothing there");
    index_unlock(question->index);
    free(selection.details.bytes.items);
}
