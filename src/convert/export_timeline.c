#include "convert/export_timeline.h"

#include <stdlib.h>
#include <xxhash.h>

#include "analysis/health.h"
#include "base/pool.h"
#include "convert/export_walk.h"

/* The open slices of a thread or a task. */
struct slice_stack {
    ARRAY(uint32_t) lanes;
    uint32_t depth;
    /* The innermost slices that never ended. Viewers show such a slice as unfinished if it is left open, so it gets an
     * end only when something has to follow it. */
    uint32_t unfinished;
    int64_t latest;
    bool in_phase; /* of a task: its slice is open on a thread */
};

/* A zone's begin waits for the thread's next stroke, so that it can carry the data and flows that follow it. */
struct thread_state {
    struct slice_stack stack;
    uint32_t waiting; /* its handle, or 0 */
    uint32_t site;
    int64_t start;
    struct task *task;
    ARRAY(uint64_t) flows;
};

struct timeline {
    const struct filter *filter;
    struct lanes *lanes;
    struct painter painter;
    struct export_walk walk;
    int64_t origin;
    bool *described; /* by process */
    struct thread_state *threads;
    POOL(struct slice_stack) tasks; /* a task's `user` is its index plus one */
    struct export_fields fields;
    struct buffer name;
};

static uint32_t process_of(struct timeline *timeline, uint32_t track) {
    uint32_t process = timeline->filter->trace->tracks.items[track].process;
    if (!timeline->described[process])
        timeline->painter.process(timeline->painter.context, process);
    timeline->described[process] = true;
    return process;
}

static uint32_t take_lane(struct timeline *timeline, enum lane_kind kind, uint32_t track, uint32_t subject,
                          int64_t time) {
    size_t known = timeline->lanes->all.count;
    uint32_t lane = lanes_take(timeline->lanes, (struct lane_key){kind, process_of(timeline, track), subject}, time);
    if (lane == known)
        timeline->painter.lane(timeline->painter.context, lane);
    return lane;
}

static inline void paint(struct timeline *timeline, struct stroke *stroke) {
    stroke->time = stroke->time > timeline->origin ? stroke->time - timeline->origin : 0;
    timeline->painter.stroke(timeline->painter.context, stroke);
}

/* Paints with the fields that have been gathered. */
static inline void paint_fields(struct timeline *timeline, struct stroke *stroke) {
    stroke->fields = timeline->fields.count ? &timeline->fields : nullptr;
    paint(timeline, stroke);
    if (timeline->fields.count)
        fields_clear(&timeline->fields);
}

static inline struct slice_stack *stack_of(struct timeline *timeline, uint32_t track, struct task *task) {
    if (!task)
        return &timeline->threads[track].stack;
    if (!task->user) {
        task->user = POOL_TAKE(timeline->tasks);
        timeline->tasks.items[task->user - 1].latest = timeline->origin;
    }
    return &timeline->tasks.items[task->user - 1];
}

static void end_unfinished(struct timeline *timeline, struct slice_stack *stack, uint32_t track) {
    struct export_field field = {.key = "unfinished", .type = FIELD_BOOL, .natural = true};
    for (; stack->unfinished; stack->unfinished--)
        paint(timeline, &(struct stroke){.kind = STROKE_END,
                                         .lane = stack->lanes.items[--stack->depth / LEVELS_PER_LANE],
                                         .track = track,
                                         .time = stack->latest,
                                         .fields = &(struct export_fields){.items = &field, .count = 1},
                                         .unfinished = true});
}

/* Paints in the lane of the task's stack, or with no task of the thread's. */
static inline void paint_stacked(struct timeline *timeline, struct task *task, struct stroke *stroke) {
    struct slice_stack *stack = stack_of(timeline, stroke->track, task);
    if (stack->unfinished)
        end_unfinished(timeline, stack, stroke->track);
    stack->latest = stroke->time = stroke->time > stack->latest ? stroke->time : stack->latest;
    stack->depth += stroke->kind == STROKE_BEGIN;
    uint32_t level = stack->depth ? (stack->depth - 1) / LEVELS_PER_LANE : 0;
    stack->depth -= stroke->kind == STROKE_END;
    if (level == stack->lanes.count) {
        enum lane_kind kind = task ? LANE_TASKS : level ? LANE_DEEPER : LANE_THREAD;
        uint32_t subject = task ? timeline->filter->trace->site_names.items[task->site] : stroke->track;
        uint32_t lane = take_lane(timeline, kind, stroke->track, subject, stroke->time);
        ARRAY_PUSH(stack->lanes, lane);
    }
    stroke->lane = stack->lanes.items[level];
    paint_fields(timeline, stroke);
}

static inline void paint_zone(struct timeline *timeline, const struct export_span *zone, struct task *task,
                              struct stroke *stroke) {
    stroke->lane = zone->lane;
    if (zone->ends_early)
        paint_fields(timeline, stroke);
    else
        paint_stacked(timeline, task, stroke);
}

static inline void gather_data(struct timeline *timeline, struct export_span *zone, const struct task *task) {
    if (task)
        fields_add_task(&timeline->fields, task->id);
    if (!zone->changed)
        return;
    fields_add_text(&timeline->fields, "text", zone->data->text.items, zone->data->text.count);
    if (zone->data->has_value)
        fields_add_number(&timeline->fields, "value", FIELD_SIGNED, (uint64_t)zone->data->value);
    fields_add_color(&timeline->fields, zone->data->color);
    fields_add_arguments(&timeline->fields, timeline->filter->trace, zone->data);
    zone->changed = false;
}

static void paint_waiting(struct timeline *timeline, uint32_t track) {
    struct thread_state *thread = &timeline->threads[track];
    if (!thread->waiting)
        return;
    struct export_span *zone = export_walk_zone(&timeline->walk, thread->waiting);
    gather_data(timeline, zone, thread->task);
    if (zone->ends_early)
        zone->lane = take_lane(timeline, LANE_OVERLAPPING, track, track, thread->start);
    paint_zone(timeline, zone, thread->task,
               &(struct stroke){.kind = STROKE_BEGIN,
                                .track = track,
                                .time = thread->start,
                                .site = thread->site,
                                .flows = thread->flows.items,
                                .flow_count = thread->flows.count});
    thread->waiting = 0;
    thread->flows.count = 0;
}

/* Names a stroke "kind" or "kind: name", so that it is not taken for a zone or a mark. */
static void name_by_kind(struct timeline *timeline, struct stroke *stroke, const char *kind, uint32_t site) {
    const char *name = timeline->filter->trace->sites.items[site].name;
    timeline->name.count = 0;
    buffer_text(&timeline->name, kind);
    buffer_text(&timeline->name, *name ? ": " : "");
    buffer_text(&timeline->name, name);
    stroke->name = timeline->name.items;
    stroke->name_size = timeline->name.count;
    stroke->category = "zoneline";
}

static bool shows_task(const struct timeline *timeline, const struct task *task, uint32_t track) {
    return filter_track(timeline->filter, track) && filter_site(timeline->filter, task->site);
}

/* Also for a task that was already running when the window or the trace began. */
static void begin_phase(struct timeline *timeline, struct task *task, const struct task *running) {
    struct slice_stack *stack = stack_of(timeline, running->track, task);
    if (stack->in_phase || !shows_task(timeline, running, running->track))
        return;
    stack->in_phase = true;
    int64_t from = timeline->filter->window.from;
    struct trace_event event = {.kind = EVENT_TASK_ENTER, .operands = {task->id, running->phase}};
    struct stroke stroke = {.kind = STROKE_BEGIN,
                            .track = running->track,
                            .time = running->since > from ? running->since : from,
                            .site = running->site,
                            .event = &event};
    name_by_kind(timeline, &stroke, "task", running->site);
    fields_add_task(&timeline->fields, task->id);
    fields_add_event(&timeline->fields, &event);
    paint_stacked(timeline, nullptr, &stroke);
}

static inline void catch_up(struct timeline *timeline, const struct place *place) {
    paint_waiting(timeline, place->track);
    if (place->task)
        begin_phase(timeline, place->task, place->task);
}

static void on_zone_begin(void *context, const struct span *span, uint32_t handle, const struct place *place) {
    struct timeline *timeline = context;
    catch_up(timeline, place);
    struct thread_state *thread = &timeline->threads[place->track];
    thread->waiting = handle;
    thread->site = span->site;
    thread->start = span->start;
    thread->task = place->task;
}

static void paint_loose(struct timeline *timeline, const struct span *span) {
    uint32_t lane = MAP_NONE, name = timeline->filter->trace->site_names.items[span->site];
    process_of(timeline, span->track);
    if (!timeline->painter.overlaps)
        lane = span->kind == SPAN_RANGE ? take_lane(timeline, LANE_RANGES, span->track, 0, span->start)
                                        : take_lane(timeline, LANE_FRAMES, span->track, name, span->start);
    struct stroke stroke = {STROKE_BEGIN, lane, span->track, span->start, span->site, .loose = span};
    paint(timeline, &stroke);
    if (!span->finished)
        return;
    stroke.kind = STROKE_END;
    stroke.time = span->end;
    paint(timeline, &stroke);
    if (lane != MAP_NONE)
        lanes_give_back(timeline->lanes, lane, span->end);
}

static void leave_unfinished(struct slice_stack *stack, int64_t time) {
    stack->unfinished++;
    stack->latest = time > stack->latest ? time : stack->latest;
}

static void on_span_end(void *context, const struct span *span, struct export_span *kept, const struct place *place) {
    struct timeline *timeline = context;
    if (span->kind != SPAN_ZONE) {
        paint_loose(timeline, span);
        return;
    }
    paint_waiting(timeline, place->track);
    if (!span->finished && !kept->changed) {
        leave_unfinished(stack_of(timeline, place->track, place->task), span->end);
        return;
    }
    if (!span->finished) /* only an end can still carry its data */
        fields_add_number(&timeline->fields, "unfinished", FIELD_BOOL, true);
    if (kept->changed)
        gather_data(timeline, kept, place->task);
    paint_zone(timeline, kept, place->task,
               &(struct stroke){.kind = STROKE_END,
                                .track = place->track,
                                .time = span->end,
                                .unfinished = !span->finished,
                                .outliving = place->outliving});
    if (kept->ends_early)
        lanes_give_back(timeline->lanes, kept->lane, span->end);
}

uint64_t export_flow_number(const struct trace_event *event) {
    struct flow_id id = flow_id_of(event);
    if (id.size)
        return XXH3_64bits(id.text, id.size);
    return id.high ? XXH3_64bits(event->operands, 2 * sizeof *event->operands) : id.low;
}

static void on_event(void *context, const struct trace_event *event, uint64_t, const struct place *place) {
    struct timeline *timeline = context;
    struct thread_state *thread = &timeline->threads[place->track];
    bool links = event->kind >= EVENT_FLOW && event->kind <= EVENT_RECEIVE;
    uint64_t flow = links ? export_flow_number(event) : 0;
    struct stroke stroke = {STROKE_INSTANT, MAP_NONE,       place->track,        event->time,
                            event->site,    .flows = &flow, .flow_count = links, .event = event};
    if (event->kind == EVENT_FLOW && thread->waiting) {
        ARRAY_PUSH(thread->flows, flow);
        return;
    }
    if (event->kind == EVENT_PLOT) {
        process_of(timeline, place->track);
        stroke.kind = STROKE_COUNTER;
        paint(timeline, &stroke);
        return;
    }
    catch_up(timeline, place);
    if (event->kind == EVENT_MESSAGE) {
        stroke.name = event->text;
        stroke.name_size = event->text_size;
        stroke.category = "zoneline.message";
    } else if (event->kind == EVENT_FRAME) {
        stroke.kind = STROKE_BOUNDARY;
    } else if (event->kind != EVENT_MARK) {
        name_by_kind(timeline, &stroke, export_kind_name(event->kind), event->site);
    }
    fields_add_event(&timeline->fields, event);
    if (event->kind == EVENT_FLOW) {
        stroke.kind = STROKE_FLOW;
        paint_zone(timeline, export_walk_innermost(&timeline->walk, place), place->task, &stroke);
    } else {
        paint_stacked(timeline, nullptr, &stroke);
    }
}

/* The lanes of a task that was lost with zones open stay its own. */
static void forget_task(struct timeline *timeline, struct task *task) {
    struct slice_stack *stack = stack_of(timeline, task->track, task);
    if (task->state == TASK_FINISHED)
        end_unfinished(timeline, stack, task->track);
    for (size_t i = stack->lanes.count; i > 0 && !stack->depth; i--)
        lanes_give_back(timeline->lanes, stack->lanes.items[i - 1], stack->latest);
    stack->lanes.count = stack->depth = stack->unfinished = 0;
    stack->in_phase = false;
    POOL_GIVE_BACK(timeline->tasks, task->user);
}

static void paint_task_event(struct timeline *timeline, const struct trace_event *event, struct task *task, bool leaves,
                             uint32_t track) {
    struct slice_stack *stack = stack_of(timeline, track, task);
    struct stroke stroke = {.track = track, .time = event->time, .site = task->site, .event = event};
    if (leaves && stack->in_phase) {
        const char *how = export_kind_name(event->kind) + strlen("task_");
        const char *reason = timeline->filter->trace->sites.items[event->site].name;
        fields_add_text(&timeline->fields, "left_by", how, strlen(how));
        fields_add_text(&timeline->fields, "reason", reason, strlen(reason));
        stack->in_phase = false;
        stroke.kind = STROKE_END;
    } else if (!leaves && shows_task(timeline, task, track)) {
        name_by_kind(timeline, &stroke, export_kind_name(event->kind), task->site);
        fields_add_task(&timeline->fields, task->id);
        fields_add_event(&timeline->fields, event);
        stroke.kind = STROKE_INSTANT;
    } else {
        return;
    }
    paint_stacked(timeline, nullptr, &stroke);
}

static void on_task_event(void *context, const struct trace_event *event, struct task *task, const struct task *before,
                          uint64_t, const struct place *place) {
    struct timeline *timeline = context;
    if (!event) {
        if (stack_of(timeline, task->track, task)->in_phase)
            leave_unfinished(&timeline->threads[task->track].stack, task->since);
        forget_task(timeline, task);
        return;
    }
    catch_up(timeline, place);
    bool leaves = before->state == TASK_RUNNING && task->state != TASK_RUNNING;
    if (leaves)
        begin_phase(timeline, task, before);
    if (event->kind == EVENT_TASK_ENTER)
        begin_phase(timeline, task, task);
    else
        paint_task_event(timeline, event, task, leaves, place->track);
    if (task->state == TASK_FINISHED)
        forget_task(timeline, task);
}

bool export_timeline(struct export_job *job, struct selection *selection, struct lanes *lanes, struct painter painter) {
    const struct trace *trace = job->filter->trace;
    struct timeline timeline = {.filter = job->filter,
                                .lanes = lanes,
                                .painter = painter,
                                .origin = trace->start < 0 ? trace->start : 0,
                                .described = memory_zeroed(trace->processes.count, sizeof(bool)),
                                .threads = memory_zeroed(trace->tracks.count, sizeof(struct thread_state))};
    for (size_t i = 0; i < trace->tracks.count; i++)
        timeline.threads[i].stack.latest = timeline.origin;
    bool whole = export_walk(&timeline.walk, job, selection,
                             (struct export_sink){&timeline, on_zone_begin, on_span_end, on_event, on_task_event});
    for (size_t i = 0; i < trace->tracks.count; i++) {
        free(timeline.threads[i].stack.lanes.items);
        free(timeline.threads[i].flows.items);
    }
    for (size_t i = 0; i < timeline.tasks.count; i++)
        free(timeline.tasks.items[i].lanes.items);
    POOL_FREE(timeline.tasks);
    free(timeline.threads);
    free(timeline.described);
    free(timeline.name.items);
    fields_free(&timeline.fields);
    return whole;
}

void export_labels(const struct trace *trace, uint32_t process, void (*add)(void *context, const char *label),
                   void *context) {
    struct health health = {};
    health_add(&health, trace);
    struct notices notices = health_notices(&health);
    for (size_t i = 0; i < notices.count; i++)
        add(context, notices.lines[i]);
    const struct trace_process *described = &trace->processes.items[process];
    if (trace->host_count > 1 || described->rank >= 0) {
        char *label = memory_format(described->rank < 0 ? "on %s" : "on %s, rank %d", described->host, described->rank);
        add(context, label);
        free(label);
    }
    for (size_t i = 0; i < trace->infos.count; i++) {
        const struct trace_info *info = &trace->infos.items[i];
        if (info->process != process)
            continue;
        char *label = memory_format("%s=%s", info->key, info->value);
        add(context, label);
        free(label);
    }
}
