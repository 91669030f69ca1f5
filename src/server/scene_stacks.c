/* Zones and tasks, which nest on the thread that runs them. A zone is cut into pieces where its task leaves the thread,
 * and where it changes its level because a zone around it ends first. */
#include "server/scene.h"

#include <stdlib.h>

/* How many runs a full block is cut into, and what it costs to read any block, counted in events. Together they bound
 * the work of a view that is too fine for the runs: about four blocks for each thread. */
#define RUNS_IN_BLOCK 256
#define BLOCK_COST 4096

#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

static void push_phase(struct scene_thread *thread, const struct task *task, int64_t time) {
    ARRAY_PUSH(
        thread->stack,
        (struct open_box){
            .start = time, .identity = (uintptr_t)task, .record = task->id, .site = task->site, .flags = BOX_TASK});
    thread->task = task;
    thread->epoch++;
}

void scene_begin_zone(void *context, struct span *span, const struct place *place) {
    struct scene *scene = context;
    struct scene_thread *thread = &scene->threads[place->track];
    /* A task that ran before a flight recorder's first block has no event for its entry. */
    if (UNLIKELY(place->task != thread->task) && place->task)
        push_phase(thread, place->task, place->task->since);
    thread->tie = span->start == thread->last_begin ? thread->tie + 1 : 0;
    thread->last_begin = span->start;
    span->user = scene->zones_begun += 2; /* odd, unlike an address */
    ARRAY_PUSH(thread->stack, (struct open_box){.start = span->start,
                                                .identity = span->user,
                                                .epoch = thread->epoch,
                                                .site = span->site,
                                                .tie = thread->tie});
}

/* Searches from the innermost; returns `count` if it is absent. */
static size_t position_of(const struct open_box *boxes, size_t count, uint64_t identity) {
    for (size_t at = count; at--;)
        if (boxes[at].identity == identity)
            return at;
    return count;
}

void scene_zone_data(struct scene *scene, const struct trace_event *event, const struct place *place) {
    struct scene_thread *thread = &scene->threads[place->track];
    size_t at = position_of(thread->stack.items, thread->stack.count, place->zone->user);
    if (at == thread->stack.count)
        return;
    if (event->kind == EVENT_COLOR)
        thread->stack.items[at].color = (uint32_t)event->operands[0];
    data_pool_add(&scene->data, &thread->stack.items[at].data, event);
}

static void draw(struct scene_thread *thread, size_t lane, int64_t end, uint32_t flags, uint32_t reason) {
    const struct open_box *open = &thread->stack.items[lane];
    struct box box = box_of(open->start, end, open->site, open->flags | flags);
    box.record = open->record;
    box.color = open->color;
    box.reason = reason;
    row_add(thread->row, lane, &box);
}

/* Draws what is open from that lane inwards up to `time`, where each begins its next piece. */
static void cut(struct scene *scene, struct scene_thread *thread, size_t first_lane, int64_t time) {
    for (size_t lane = first_lane; lane < thread->stack.count; lane++) {
        struct open_box *open = &thread->stack.items[lane];
        if (!open->record)
            open->record = store_add(&scene->index->store, &(uint64_t){}, sizeof(uint64_t));
        draw(thread, lane, time, BOX_CONTINUES, 0);
        open->start = time;
        open->flags |= BOX_RESUMED;
    }
}

static void store_details(struct scene *scene, struct open_box *open, const struct span *span) {
    record_put_zone(&scene->record, span, data_pool_take(&scene->data, open->data));
    uint64_t details = store_add_record(&scene->index->store, &scene->record);
    if (open->record)
        store_patch(&scene->index->store, open->record, &details, sizeof details);
    else
        open->record = details;
}

static void end_suspended_zone(struct scene *scene, const struct span *span, const struct task *task) {
    struct scene_task *known = &scene->tasks.items[task->user - 1];
    size_t at = position_of(known->zones.items, known->zones.count, span->user);
    if (at < known->zones.count) {
        store_details(scene, &known->zones.items[at], span);
        known->zones.count = at;
    }
}

static void end_zone_exactly(struct scene *scene, struct scene_thread *thread, const struct span *span,
                             const struct place *place) {
    size_t at = position_of(thread->stack.items, thread->stack.count, span->user);
    if (at == thread->stack.count) {
        if (place->task && place->task->user)
            end_suspended_zone(scene, span, place->task);
        return;
    }
    struct open_box *open = &thread->stack.items[at];
    store_details(scene, open, span);
    draw(thread, at, span->end, span->finished ? 0 : BOX_UNFINISHED, 0);
    cut(scene, thread, at + 1, span->end);
    memmove(open, open + 1, (--thread->stack.count - at) * sizeof *open);
    thread->epoch++;
}

static void find_block(const struct index *index, struct scene_thread *thread, uint32_t track, int64_t time) {
    size_t position = index_block_after(index, track, time);
    thread->block_start = thread->block_end = INT64_MAX;
    if (position == index->track_firsts[track + 1])
        return;
    const struct trace_block *block = &index->trace->blocks.items[index->track_blocks[position]];
    double share = (double)TRACE_BLOCK_EVENTS / RUNS_IN_BLOCK / (block->event_count + BLOCK_COST);
    thread->block_start = block->first_time;
    thread->block_end = block->last_time;
    thread->run_length = (int64_t)((double)(block->last_time - block->first_time) * share);
}

static void start_run(struct lane *lane, struct store *store, const struct open_box *open, int64_t end) {
    lane_end_run(lane, store);
    lane->run = box_of(open->start, end, open->site, BOX_IN_BLOCK);
    lane->run.merged.first_tie = open->tie;
    lane->run.merged.busy = lane->run.merged.longest = (uint64_t)(end - open->start);
    lane->run_epoch = open->epoch;
    lane->run_color = open->color;
}

static void add_to_run(struct scene_thread *thread, size_t level, const struct open_box *open, int64_t end) {
    ARRAY_EXTEND(thread->row->lanes, level + 1);
    struct lane *lane = &thread->row->lanes.items[level];
    struct box *run = &lane->run;
    if (UNLIKELY(end - run->start > thread->run_length || !run->count || run->start <= thread->block_start ||
                 lane->run_epoch != open->epoch)) {
        start_run(lane, thread->row->store, open, end);
        return;
    }
    uint64_t length = (uint64_t)(end - open->start);
    run->end = end;
    run->count++;
    run->merged.busy += length;
    if (UNLIKELY(length > run->merged.longest)) {
        run->merged.longest = length;
        run->merged.longest_offset = (uint64_t)(open->start - run->start);
        run->site = open->site;
    }
}

static void end_range_or_frame(struct scene *scene, const struct span *span) {
    struct box box = box_of(span->start, span->end, span->site, 0);
    if (span->kind == SPAN_RANGE)
        scene_add_range(scene, span);
    else
        row_add(index_row(scene->index, FRAMES_ROW, scene->threads[span->track].row->process, span->site), 0, &box);
}

void scene_end_span(void *context, const struct span *span, const struct place *place) {
    struct scene *scene = context;
    if (span->finished)
        scene_count_duration(scene, span);
    if (UNLIKELY(span->kind != SPAN_ZONE)) {
        end_range_or_frame(scene, span);
        return;
    }
    struct scene_thread *thread = &scene->threads[place->track];
    if (UNLIKELY(span->end >= thread->block_end && span->finished))
        find_block(scene->index, thread, place->track, span->end);
    size_t level = thread->stack.count - 1;
    const struct open_box *open = thread->stack.count ? &thread->stack.items[level] : nullptr;
    if (UNLIKELY(!open || open->identity != span->user || open->flags || !span->finished ||
                 span->start <= thread->block_start)) {
        end_zone_exactly(scene, thread, span, place);
        return;
    }
    thread->stack.count = level;
    if (open->data)
        data_pool_take(&scene->data, open->data);
    if (level < MAX_LANES)
        add_to_run(thread, level, open, span->end);
}

static struct scene_task *known_task(struct scene *scene, struct task *task) {
    if (!task->user)
        task->user = POOL_TAKE(scene->tasks);
    return &scene->tasks.items[task->user - 1];
}

static void enter(struct scene *scene, struct task *task, const struct task *outer, int64_t time) {
    struct scene_thread *thread = &scene->threads[task->track];
    struct scene_task *known = known_task(scene, task);
    if (outer && outer != thread->task)
        push_phase(thread, outer, outer->since);
    push_phase(thread, task, time);
    for (size_t i = 0; i < known->zones.count; i++) {
        known->zones.items[i].start = time;
        ARRAY_PUSH(thread->stack, known->zones.items[i]);
    }
    if (known->cause)
        scene_add_arrow(scene, known->cause, known->cause_track, known->cause_time, task->track, time, 0);
    known->zones.count = 0;
    known->cause = ARROW_NONE;
}

static void leave(struct scene *scene, const struct trace_event *event, struct task *task, const struct task *before) {
    struct scene_thread *thread = &scene->threads[task->track];
    if (thread->task != task)
        push_phase(thread, task, before->since);
    size_t at = position_of(thread->stack.items, thread->stack.count, (uintptr_t)task);
    struct scene_task *known = known_task(scene, task);
    thread->stack.items[at].site = task->site;
    draw(thread, at, task->since, event ? 0 : BOX_UNFINISHED,
         event && event->kind == EVENT_TASK_SUSPEND ? task->reason : 0);
    cut(scene, thread, at + 1, task->since);
    for (size_t i = at + 1; i < thread->stack.count; i++)
        ARRAY_PUSH(known->zones, thread->stack.items[i]);
    thread->stack.count = at;
    while (at && !(thread->stack.items[at - 1].flags & BOX_TASK))
        at--;
    thread->task = at ? (const struct task *)(uintptr_t)thread->stack.items[at - 1].identity : nullptr;
    thread->lock_wait.count = 0;
    thread->epoch++;
}

static void note_cause(struct scene_task *known, enum arrow_kind kind, int64_t time, uint32_t track) {
    known->cause = kind;
    known->cause_time = time;
    known->cause_track = track;
}

void scene_task_event(void *context, const struct trace_event *event, struct task *task, const struct task *before,
                      const struct place *place) {
    struct scene *scene = context;
    index_step_aside(scene->index);
    if (before->state == TASK_RUNNING && (!event || task->state != TASK_RUNNING))
        leave(scene, event, task, before);
    if (!event || task->state == TASK_FINISHED) {
        struct scene_task *known = known_task(scene, task);
        known->zones.count = 0;
        known->cause = ARROW_NONE;
        POOL_GIVE_BACK(scene->tasks, task->user);
        task->user = 0;
    } else if (event->kind == EVENT_TASK_ENTER) {
        enter(scene, task, place->task, event->time);
    } else if (event->kind == EVENT_TASK_CREATE || event->kind == EVENT_TASK_STAGE) {
        note_cause(known_task(scene, task), ARROW_SPAWN, event->time, place->track);
    } else if (event->kind == EVENT_TASK_WAKE && (before->state == TASK_SUSPENDED || before->state == TASK_RUNNING)) {
        note_cause(known_task(scene, task), ARROW_WAKE, event->time, place->track);
    }
}
