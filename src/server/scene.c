/* Everything that does not nest: marks, messages, plots and waits. */
#include "server/scene.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/statistics.h"
#include "zoneline/functions.h"

#define SORTING_MEMORY (24u << 20)

static uint32_t process_of(const struct scene *scene, uint32_t track) {
    return scene->index->trace->tracks.items[track].process;
}

static void add_message(struct scene *scene, const struct trace_event *event, uint32_t track) {
    uint64_t severity = event->operands[0];
    struct box box = box_of(event->time, event->time, event->site,
                            severity >= ZL_ERROR     ? BOX_ERROR
                            : severity == ZL_WARNING ? BOX_WARNING
                                                     : 0);
    scene->record.count = 0;
    put_event(&scene->record, event);
    put_varint(&scene->record, track);
    box.record = store_add_record(&scene->index->store, &scene->record);
    box.color = (uint32_t)event->operands[1];
    row_add_beside(scene->threads[track].row, SIDE_MESSAGES, &box);
    lane_add(&scene->index->log, &scene->index->store, &box);
}

static void add_sample(struct row *row, int64_t time, double value) {
    struct box box = box_of(time, time, 0, 0);
    box.plot.min = box.plot.max = box.plot.last = isfinite(value) ? value : NAN;
    row_add(row, 0, &box);
}

static void end_wait(struct scene *scene, uint32_t track, struct box *wait, int64_t time, uint32_t flags) {
    if (wait->count) {
        struct box box = box_of(wait->start, time, wait->site, wait->flags | flags);
        row_add_beside(scene->threads[track].row, SIDE_WAITS, &box);
    }
    wait->count = 0;
}

static void follow_lock(struct scene *scene, const struct trace_event *event, uint32_t track) {
    struct box *wait = &scene->threads[track].lock_wait;
    uint64_t address = event->operands[0];
    if (event->kind == EVENT_LOCK_NAME) {
        map_put(&scene->lock_names, process_of(scene, track), address, event->site);
    } else if (event->kind == EVENT_LOCK_WAIT) {
        uint32_t site = map_get(&scene->lock_names, process_of(scene, track), address);
        *wait = box_of(event->time, event->time, site == MAP_NONE ? 0 : site, BOX_LOCK_WAIT);
        wait->record = address;
    } else if (wait->record == address) {
        end_wait(scene, track, wait, event->time, 0);
    }
}

static void add_stall_or_loss(struct scene *scene, const struct trace_event *event, uint32_t track) {
    struct scene_thread *thread = &scene->threads[track];
    struct box box = box_of(event->time, event->time, 0, event->kind == EVENT_STALL ? BOX_STALL : BOX_LOSS);
    uint64_t elapsed = (uint64_t)(event->time - scene->index->trace->start);
    if (event->kind == EVENT_STALL) {
        box.start -= (int64_t)(event->operands[0] < elapsed ? event->operands[0] : elapsed);
    } else {
        box.record = event->operands[0];
        thread->lock_wait.count = thread->sleep.count = 0;
        thread->epoch++;
    }
    row_add_beside(thread->row, SIDE_WAITS, &box);
}

static void follow_pause(struct scene *scene, const struct trace_event *event, uint32_t track) {
    struct scene_pause *pause = &scene->pauses[process_of(scene, track)];
    if (event->kind == EVENT_RESUME)
        end_wait(scene, pause->track, &pause->box, event->time, 0);
    else if (!pause->box.count)
        *pause = (struct scene_pause){box_of(event->time, event->time, 0, BOX_PAUSE), track};
}

static void on_event(void *context, const struct trace_event *event, const struct place *place) {
    struct scene *scene = context;
    struct scene_thread *thread = &scene->threads[place->track];
    struct box instant = box_of(event->time, event->time, event->site, 0);
    index_step_aside(scene->index);
    thread->row->has_text |= event->text_size > 0;
    switch (event->kind) {
    case EVENT_MARK:
        row_add_beside(thread->row, SIDE_MARKS, &instant);
        break;
    case EVENT_MESSAGE:
        add_message(scene, event, place->track);
        break;
    case EVENT_PLOT:
        add_sample(index_row(scene->index, PLOT_ROW, thread->row->process, event->site), event->time,
                   event_real(event));
        break;
    case EVENT_STALL:
    case EVENT_LOSS:
        add_stall_or_loss(scene, event, place->track);
        break;
    case EVENT_PAUSE:
    case EVENT_RESUME:
        follow_pause(scene, event, place->track);
        break;
    case EVENT_WORKER_SLEEP:
        thread->sleep = box_of(event->time, event->time, 0, BOX_SLEEP);
        break;
    case EVENT_WORKER_WAKE:
        end_wait(scene, place->track, &thread->sleep, event->time, 0);
        break;
    case EVENT_LOCK_NAME ... EVENT_LOCK_FAILED:
        follow_lock(scene, event, place->track);
        break;
    case EVENT_SEND:
    case EVENT_RECEIVE:
        scene_send_or_receive(scene, event, place->track);
        break;
    default:
        if (event_is_zone_data(event->kind))
            scene_zone_data(scene, event, place);
        break;
    }
}

struct scene *scene_create(struct index *index) {
    struct scene *scene = memory_zeroed(1, sizeof *scene);
    const struct trace *trace = index->trace;
    scene->index = index;
    scene->zones_begun = 1;
    scene->threads = memory_zeroed(trace->tracks.count, sizeof *scene->threads);
    scene->pauses = memory_zeroed(trace->processes.count, sizeof *scene->pauses);
    for (size_t i = 0; i < trace->tracks.count; i++)
        scene->threads[i] =
            (struct scene_thread){.row = index->rows.items[i], .block_end = INT64_MIN, .last_begin = INT64_MIN};
    scene->late = sorter_create(SORTING_MEMORY);
    return scene;
}

struct visitor scene_visitor(struct scene *scene) {
    return (struct visitor){.context = scene,
                            .span_begin = scene_begin_zone,
                            .span_end = scene_end_span,
                            .event = on_event,
                            .task_event = scene_task_event};
}

/* Only a damaged block leaves anything on a stack. */
static void finish_thread(struct scene *scene, uint32_t track) {
    struct scene_thread *thread = &scene->threads[track];
    int64_t end = process_final_time(scene->index->trace, thread->row->process);
    end_wait(scene, track, &thread->lock_wait, end, BOX_UNFINISHED);
    end_wait(scene, track, &thread->sleep, end, BOX_UNFINISHED);
    for (size_t lane = 0; lane < thread->stack.count; lane++) {
        struct box box = scene_open_box(scene, track, lane);
        row_add(thread->row, lane, &box);
    }
    free(thread->stack.items);
}

struct box scene_open_box(const struct scene *scene, uint32_t track, size_t lane) {
    const struct scene_thread *thread = &scene->threads[track];
    if (lane >= thread->stack.count)
        return (struct box){};
    const struct open_box *open = &thread->stack.items[lane];
    int64_t reach = index_reach(scene->index);
    struct box box = box_of(open->start, reach > thread->last_begin ? reach : thread->last_begin, open->site,
                            open->flags | BOX_UNFINISHED);
    box.record = open->record;
    box.color = open->color;
    return box;
}

void scene_finish(struct scene *scene) {
    const struct trace *trace = scene->index->trace;
    scene_empty_postbox(scene);
    scene_draw_late(scene);
    for (uint32_t i = 0; i < trace->processes.count; i++)
        end_wait(scene, scene->pauses[i].track, &scene->pauses[i].box, process_final_time(trace, i), BOX_UNFINISHED);
    for (uint32_t i = 0; i < trace->tracks.count; i++)
        finish_thread(scene, i);
    for (size_t i = 0; i < scene->tasks.count; i++)
        free(scene->tasks.items[i].zones.items);
    sorter_destroy(scene->late);
    data_pool_free(&scene->data);
    map_free(&scene->lock_names);
    POOL_FREE(scene->tasks);
    free(scene->record.items);
    free(scene->pauses);
    free(scene->threads);
    free(scene);
}
