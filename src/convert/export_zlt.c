/* A smaller .zlt, whose statistics are those of the original under the filter. It replays what the pairing found. */
#include <stdlib.h>

#include "base/pool.h"
#include "convert/export_recut.h"
#include "convert/export_selection.h"
#include "convert/range_points.h"

#define RANGE_MEMORY (32u << 20)

/* A zone's `user`. */
enum { ZONE_OUTSIDE, ZONE_KEPT, ZONE_LEFT_OUT /* inside a kept one */ };

/* Of a thread or a task. */
struct zone_counts {
    uint32_t open; /* kept zones */
    uint32_t lost; /* those that never ended, and that the new trace still has open */
};

struct cut_task {
    struct zone_counts zones;
    uint32_t site;
    uint64_t phase;
    bool created, running; /* in the new trace */
    bool leaving_out;      /* when it last left its thread */
};

/* The time of a zone that is left out must not become its parent's self time. So a made-up task runs for that long. */
struct cut_thread {
    struct zone_counts zones;
    int64_t seen, written; /* the times of its latest event in the old and the new trace */
    int64_t left_out;      /* since `written` */
    bool leaving_out;
    uint64_t filler_phase, lost_tasks;
};

struct cut {
    const struct filter *filter;
    struct selection selection;
    struct recut recut;
    struct cut_thread *threads;
    bool *wanted_processes;
    POOL(struct cut_task) tasks; /* a task's `user` is its index plus one */
    struct range_points *points; /* the pairing gives a range only at its end, so a first walk gathers these */
    uint64_t ranges;
    uint32_t filler_site;
    bool frame_ended; /* a kept one, at the boundary that comes next */
};

static void gather_range(void *context, const struct span *span, const struct place *place) {
    struct cut *cut = context;
    if (span->kind != SPAN_RANGE || !export_keeps_span(cut->filter, span))
        return;
    uint64_t number = 2 * ++cut->ranges;
    range_points_add(cut->points, span->track, (struct range_point){span->start, number, span->site});
    uint32_t track = filter_track(cut->filter, place->track) ? place->track : span->track;
    if (span->finished)
        range_points_add(cut->points, track, (struct range_point){span->end, number + 1, 0});
}

static void add_ranges(struct cut *cut, uint32_t track, int64_t until) {
    for (const struct range_point *point; (point = range_points_take(cut->points, track, until));) {
        enum event_kind kind = point->number & 1 ? EVENT_RANGE_END : EVENT_RANGE_START;
        recut_add(&cut->recut, track,
                  &(struct trace_event){kind, point->site, point->time, .operands = {point->number / 2}});
    }
}

/* A range that begins as a stall ends comes after it, or the stall would not count. */
static void add(struct cut *cut, uint32_t track, struct trace_event event) {
    add_ranges(cut, track, event.time - 1);
    recut_add(&cut->recut, track, &event);
    cut->threads[track].written = event.time;
}

static uint64_t filler_id(const struct cut *cut, uint32_t track) {
    return (cut->recut.run.id + track) | UINT64_C(1) << 63;
}

static void put(struct cut *cut, uint32_t track, struct trace_event event) {
    struct cut_thread *thread = &cut->threads[track];
    if (thread->left_out) {
        uint64_t id = filler_id(cut, track);
        int64_t start = thread->written;
        if (!cut->filler_site)
            cut->filler_site = recut_extra_site(&cut->recut, "(left out)");
        if (!thread->filler_phase)
            add(cut, track, (struct trace_event){EVENT_TASK_CREATE, cut->filler_site, start, .operands = {id}});
        add(cut, track, (struct trace_event){EVENT_TASK_ENTER, 0, start, .operands = {id, ++thread->filler_phase}});
        add(cut, track, (struct trace_event){EVENT_TASK_YIELD, 0, start + thread->left_out, .operands = {id}});
        thread->left_out = 0;
    }
    add(cut, track, event);
}

static bool is_left_out(const struct span *zone) {
    return zone && zone->user == ZONE_LEFT_OUT;
}

/* `leaving_out` holds from that time on. */
static void advance(struct cut *cut, uint32_t track, int64_t time, bool leaving_out) {
    struct cut_thread *thread = &cut->threads[track];
    if (thread->leaving_out && time > thread->seen)
        thread->left_out += time - thread->seen;
    thread->seen = time;
    thread->leaving_out = leaving_out;
}

static struct cut_task *task_of(struct cut *cut, struct task *task) {
    if (!task->user) {
        task->user = POOL_TAKE(cut->tasks);
        cut->tasks.items[task->user - 1] = (struct cut_task){};
    }
    return &cut->tasks.items[task->user - 1];
}

static struct zone_counts *zones_at(struct cut *cut, const struct place *place) {
    return place->task ? &task_of(cut, place->task)->zones : &cut->threads[place->track].zones;
}

static void name_task(struct cut *cut, uint32_t track, int64_t time, struct task *task, enum event_kind creation) {
    struct cut_task *state = task_of(cut, task);
    if (!state->created || state->site != task->site)
        put(cut, track,
            (struct trace_event){state->created ? EVENT_TASK_RENAME : creation, task->site, time,
                                 .operands = {task->id}});
    state->created = true;
    state->site = task->site;
}

/* Also for a task that was already running when the window or the trace began. */
static void enter(struct cut *cut, uint32_t track, int64_t time, struct task *task) {
    struct cut_task *state = task ? task_of(cut, task) : nullptr;
    if (!state || state->running)
        return;
    name_task(cut, track, time, task, EVENT_TASK_CREATE);
    put(cut, track, (struct trace_event){EVENT_TASK_ENTER, 0, time, .operands = {task->id, ++state->phase}});
    state->running = true;
    if (state->zones.lost)
        put(cut, track, (struct trace_event){EVENT_LOSS, 0, time, .operands = {0, 0, state->zones.lost}});
    state->zones.lost = 0;
}

static void on_span_begin(void *context, struct span *span, const struct place *place) {
    struct cut *cut = context;
    bool kept = selection_takes(&cut->selection, span);
    span->user = kept ? ZONE_KEPT : place->zone && place->zone->user ? ZONE_LEFT_OUT : ZONE_OUTSIDE;
    advance(cut, place->track, span->start, is_left_out(span));
    if (kept) {
        enter(cut, place->track, span->start, place->task);
        put(cut, place->track, (struct trace_event){.kind = EVENT_BEGIN, .site = span->site, .time = span->start});
        zones_at(cut, place)->open++;
    }
}

static void put_past_frame(struct cut *cut, const struct span *frame) {
    const struct cut_thread *thread = &cut->threads[frame->track];
    int64_t time = thread->seen > frame->end ? thread->seen : frame->end;
    advance(cut, frame->track, time, thread->leaving_out);
    put(cut, frame->track,
        (struct trace_event){EVENT_PAST_FRAME, frame->site, time,
                             .operands = {(uint64_t)(time - frame->start), (uint64_t)(time - frame->end)}});
}

static void put_end(struct cut *cut, const struct span *zone, const struct place *place) {
    uint64_t inner = 0;
    for (uint32_t number = 1; number <= place->outliving; number++)
        inner += span_outliving(zone, number)->user == ZONE_KEPT;
    put(cut, place->track,
        (struct trace_event){inner ? EVENT_END_OUTER : EVENT_END, 0, zone->end, .operands = {inner}});
}

static void on_span_end(void *context, const struct span *span, const struct place *place) {
    struct cut *cut = context;
    if (span->kind == SPAN_FRAME && export_keeps_span(cut->filter, span)) {
        cut->frame_ended = !span->past;
        if (span->past)
            put_past_frame(cut, span);
    }
    if (span->kind != SPAN_ZONE)
        return;
    if (span->finished)
        advance(cut, place->track, span->end,
                is_left_out(place->outliving ? span_outliving(span, place->outliving) : place->zone));
    if (span->user != ZONE_KEPT)
        return;
    zones_at(cut, place)->open--;
    if (span->finished)
        put_end(cut, span, place);
    else
        zones_at(cut, place)->lost++;
}

static void on_loss(struct cut *cut, const struct trace_event *event, const struct place *place, bool kept) {
    struct cut_thread *thread = &cut->threads[place->track];
    struct zone_counts *zones = zones_at(cut, place);
    struct trace_event loss = {EVENT_LOSS, 0, event->time,
                               .operands = {kept ? event->operands[0] : 0, thread->lost_tasks, zones->lost}};
    if (kept || thread->lost_tasks || zones->lost)
        put(cut, place->track, loss);
    thread->lost_tasks = zones->lost = 0;
}

/* A kept frame may end on a thread that is left out. A loss of nothing keeps another from beginning there. */
static void end_frame_elsewhere(struct cut *cut, const struct trace_event *event, uint32_t track) {
    put(cut, track, *event);
    put(cut, track, (struct trace_event){.kind = EVENT_LOSS, .time = event->time});
}

static void on_event(void *context, const struct trace_event *event, const struct place *place) {
    struct cut *cut = context;
    struct cut_thread *thread = &cut->threads[place->track];
    bool kept = export_keeps_event(cut->filter, event, place->track, place->zone && place->zone->user == ZONE_KEPT);
    struct trace_event copy = *event;
    if (event->kind == EVENT_STALL) {
        uint64_t elapsed = event->time > thread->seen ? (uint64_t)(event->time - thread->seen) : 0;
        copy.operands[0] = elapsed < event->operands[0] ? elapsed : event->operands[0];
        thread->seen += (int64_t)copy.operands[0];
        kept |= place->task && task_of(cut, place->task)->running;
    } else if (event->kind == EVENT_PAUSE || event->kind == EVENT_RESUME) {
        kept = cut->wanted_processes[cut->filter->trace->tracks.items[place->track].process];
    }
    advance(cut, place->track, event->time, is_left_out(place->zone));
    if (event->kind == EVENT_LOSS) {
        on_loss(cut, event, place, kept);
    } else if (kept) {
        if (filter_track(cut->filter, place->track))
            enter(cut, place->track, event->time, place->task);
        put(cut, place->track, copy);
    } else if (event->kind == EVENT_FRAME && cut->frame_ended) {
        end_frame_elsewhere(cut, event, place->track);
    }
    cut->frame_ended = false;
}

/* A task's phase is kept on a chosen thread, and wherever it concerns a kept zone. */
static void on_enter(struct cut *cut, int64_t time, struct task *task, const struct place *place) {
    struct zone_counts zones = task_of(cut, task)->zones;
    bool chosen = filter_track(cut->filter, place->track);
    if (chosen)
        enter(cut, place->track, time, place->task);
    if (chosen || zones.open || zones.lost || (place->task && task_of(cut, place->task)->running))
        enter(cut, place->track, time, task);
}

static void on_task_change(struct cut *cut, const struct trace_event *event, struct task *task, bool leaves,
                           uint32_t track) {
    struct cut_task *state = task_of(cut, task);
    bool chosen = filter_track(cut->filter, track);
    if (event->kind == EVENT_TASK_CREATE || event->kind == EVENT_TASK_STAGE || event->kind == EVENT_TASK_RENAME) {
        if (chosen)
            name_task(cut, track, event->time, task, event->kind == EVENT_TASK_STAGE ? event->kind : EVENT_TASK_CREATE);
        return;
    }
    /* The end of a task is kept wherever it is, so that the task does not seem to be stuck. */
    if (state->running ? leaves || chosen : state->created && (event->kind == EVENT_TASK_FINISH || (chosen && !leaves)))
        put(cut, track, *event);
    state->running &= !leaves;
}

static void on_task_event(void *context, const struct trace_event *event, struct task *task, const struct task *before,
                          const struct place *place) {
    struct cut *cut = context;
    struct cut_thread *thread = &cut->threads[place->track];
    if (!event) {
        thread->lost_tasks += task_of(cut, task)->running;
    } else if (event->kind == EVENT_TASK_ENTER) {
        advance(cut, place->track, event->time, task_of(cut, task)->leaving_out);
        on_enter(cut, event->time, task, place);
    } else {
        bool leaves = before->state == TASK_RUNNING && task->state != TASK_RUNNING;
        if (leaves)
            task_of(cut, task)->leaving_out = thread->leaving_out;
        advance(cut, place->track, event->time, is_left_out(place->zone));
        on_task_change(cut, event, task, leaves, place->track);
    }
    if (!event || task->state == TASK_FINISHED)
        POOL_GIVE_BACK(cut->tasks, task->user);
}

static bool prepare(struct cut *cut, struct export_job *job) {
    const struct trace *trace = cut->filter->trace;
    if (!selection_init(&cut->selection, job, false) ||
        !export_pair_events(job, (struct visitor){.context = cut, .span_end = gather_range}))
        return false;
    range_points_sort(cut->points);
    for (uint32_t track = 0; track < trace->tracks.count; track++) {
        cut->wanted_processes[trace->tracks.items[track].process] |= filter_track(cut->filter, track);
        cut->threads[track].seen = -TRACE_TIME_LIMIT;
    }
    return true;
}

static void finish_thread(struct cut *cut, uint32_t track) {
    struct cut_thread *thread = &cut->threads[track];
    if (thread->filler_phase)
        add(cut, track,
            (struct trace_event){EVENT_TASK_FINISH, 0, thread->written, .operands = {filler_id(cut, track)}});
    add_ranges(cut, track, INT64_MAX);
}

bool export_zlt(struct export_job *job) {
    const struct trace *trace = job->filter->trace;
    struct cut cut = {.filter = job->filter,
                      .points = range_points_create(trace->tracks.count, RANGE_MEMORY),
                      .threads = memory_zeroed(trace->tracks.count, sizeof *cut.threads),
                      .wanted_processes = memory_zeroed(trace->processes.count, sizeof(bool))};
    recut_begin(&cut.recut, job);
    bool whole = prepare(&cut, job) && export_pair_events(job, (struct visitor){.context = &cut,
                                                                                .span_begin = on_span_begin,
                                                                                .span_end = on_span_end,
                                                                                .event = on_event,
                                                                                .task_event = on_task_event});
    for (uint32_t track = 0; whole && track < trace->tracks.count; track++)
        finish_thread(&cut, track);
    selection_free(&cut.selection);
    free(cut.threads);
    free(cut.wanted_processes);
    POOL_FREE(cut.tasks);
    whole = whole && range_points_check(cut.points, &job->error);
    range_points_destroy(cut.points);
    return recut_end(&cut.recut, job, whole);
}
