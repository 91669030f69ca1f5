#include "server/task_row.h"

#include <stdlib.h>

#include "server/records.h"

/* The oldest gives way to a further one. */
#define MAX_TASK_ROWS 64u

struct following {
    const struct index *index;
    struct row *row;
    struct data_pool data;
    byte_array record;
    bool ended;
};

/* An open zone's `user` holds its colour above the handle of its data. */
static uint32_t data_handle(const struct span *zone) {
    return (uint32_t)zone->user;
}

static bool is_followed(const struct following *following, const struct task *task) {
    return task && task->id == following->row->key && !following->ended;
}

static void on_span_end(void *context, const struct span *span, const struct place *place) {
    struct following *following = context;
    if (span->kind != SPAN_ZONE || !is_followed(following, place->task))
        return;
    struct box box = box_of(span->start, span->end, span->site, span->finished ? 0 : BOX_UNFINISHED);
    record_put_zone(&following->record, span, data_pool_take(&following->data, data_handle(span)));
    box.record = store_add_record(following->row->store, &following->record);
    box.color = span->user >> 32;
    row_add(following->row, (size_t)span->depth + 1, &box);
}

static void on_event(void *context, const struct trace_event *event, const struct place *place) {
    struct following *following = context;
    if (!event_is_zone_data(event->kind) || !is_followed(following, place->task))
        return;
    uint32_t handle = data_handle(place->zone);
    uint64_t color = event->kind == EVENT_COLOR ? event->operands[0] : place->zone->user >> 32;
    data_pool_add(&following->data, &handle, event);
    place->zone->user = color << 32 | handle;
}

static void on_task_event(void *context, const struct trace_event *event, struct task *task, const struct task *before,
                          const struct place *) {
    struct following *following = context;
    if (!is_followed(following, task))
        return;
    following->row->site = task->site;
    following->ended = !event || task->state == TASK_FINISHED;
    if (event && task->state == before->state)
        return;
    struct box box = box_of(before->since, task->since, task->site, event ? 0 : BOX_UNFINISHED);
    if (before->state == TASK_RUNNING) {
        box.flags |= BOX_TASK;
        box.record = task->id;
        box.reason = event && event->kind == EVENT_TASK_SUSPEND ? task->reason : 0;
    } else if (before->state == TASK_SUSPENDED) {
        box.flags |= BOX_SUSPENDED;
        box.site = before->reason;
    } else {
        box.flags |= BOX_RUNNABLE;
    }
    row_add(following->row, 0, &box);
}

static bool gives_up(void *context) {
    const struct following *following = context;
    return following->ended || *following->index->interrupted;
}

static bool fill(const struct index *index, struct row *row, struct error *error) {
    const struct trace *whole = index->trace;
    struct trace part = *whole;
    memset(&part.blocks, 0, sizeof part.blocks);
    for (size_t i = 0; i < whole->blocks.count; i++)
        if (whole->tracks.items[whole->blocks.items[i].track].process == row->process)
            ARRAY_PUSH(part.blocks, whole->blocks.items[i]);
    struct following following = {.index = index, .row = row};
    struct visitor visitor = {.context = &following,
                              .span_end = on_span_end,
                              .event = on_event,
                              .task_event = on_task_event,
                              .gives_up = gives_up};
    bool ok = pair_events(&part, WHOLE_TRACE, &visitor, error) || following.ended;
    free(part.blocks.items);
    free(following.record.items);
    data_pool_free(&following.data);
    return row->store->failed ? error_set(error, "%s", row->store->failure.message) : ok;
}

const struct row *task_row_find(const struct index *index, uint32_t process, uint64_t id) {
    for (size_t i = 0; i < index->task_rows.count; i++)
        if (index->task_rows.items[i]->process == process && index->task_rows.items[i]->key == id)
            return index->task_rows.items[i];
    return nullptr;
}

static void keep(struct index *index, struct row *row) {
    struct row **rows = index->task_rows.items;
    if (index->task_rows.count == MAX_TASK_ROWS) {
        row_destroy(rows[0]);
        memmove(rows, rows + 1, --index->task_rows.count * sizeof *rows);
    }
    ARRAY_PUSH(index->task_rows, row);
}

bool task_row_add(struct index *index, uint32_t process, uint64_t id, struct error *error) {
    index_lock(index);
    bool known = task_row_find(index, process, id);
    index_unlock(index);
    if (known)
        return true;
    struct row *row = row_create(TASK_ROW, process, id, memory_zeroed(1, sizeof(struct store)));
    bool ok = fill(index, row, error);
    index_lock(index);
    if (ok && row->lanes.count && !task_row_find(index, process, id))
        keep(index, row);
    else
        row_destroy(row);
    index_unlock(index);
    return ok;
}

void task_rows_carry_over(struct index *index, struct index *earlier) {
    for (size_t i = 0;; i++) {
        index_lock(earlier);
        struct row task = i < earlier->task_rows.count ? *earlier->task_rows.items[i] : (struct row){};
        index_unlock(earlier);
        struct error ignored; /* the index reports a damaged block itself */
        if (task.kind != TASK_ROW || !task_row_add(index, task.process, task.key, &ignored))
            return;
    }
}
