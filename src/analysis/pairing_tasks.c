/* The lives of tasks, and which of them run on each thread. */
#include <stdlib.h>

#include "analysis/pairing_walk.h"

/* A reused task keeps the memory of a stack up to this size. */
#define KEPT_ZONES 16u

static struct live_task *find(const struct walk *walk, uint32_t process, uint64_t id) {
    uint32_t slot = map_get(&walk->task_slots, process, id);
    return slot == MAP_NONE ? nullptr : walk->tasks.items[slot];
}

static void set_state(struct live_task *live, enum task_state state, int64_t time) {
    live->task.state = state;
    live->task.since = time;
}

static struct live_task *create(struct walk *walk, const struct thread *thread, uint64_t id, enum task_state state) {
    uint32_t slot = (uint32_t)walk->tasks.count;
    if (walk->free_tasks.count) {
        slot = walk->free_tasks.items[--walk->free_tasks.count];
    } else {
        ARRAY_PUSH(walk->tasks, memory_zeroed(1, sizeof(struct live_task)));
        walk->held_bytes += sizeof(struct live_task);
    }
    struct live_task *live = walk->tasks.items[slot];
    live->task = (struct task){.id = id, .process = thread->process, .track = thread->place.track};
    set_state(live, state, thread->now);
    live->stack.awaited = &walk->processes[thread->process].awaited;
    live->stack.incomplete = live->told = live->carried_in = live->woken = live->named = false;
    live->phase_known = true;
    live->left = live->clock = thread->now;
    live->slot = slot;
    map_put(&walk->task_slots, thread->process, id, slot);
    return live;
}

static void remember_told(struct live_task *live) {
    live->told_state = live->task.state;
    live->told_since = live->task.since;
}

static void tell(struct walk *walk, struct thread *thread, const struct trace_event *event, struct live_task *live,
                 const struct task *before) {
    if (walk->visitor.task_event && in_window(walk, event->time)) {
        live->told = true;
        remember_told(live);
        walk->visitor.task_event(walk->visitor.context, event, &live->task, before, current_place(thread));
    }
}

/* Ends the zones of a task that is not running. */
static void drop_zones(struct walk *walk, struct live_task *live, int64_t time) {
    struct place place = {.track = live->task.track, .task = &live->task};
    zones_unwind(walk, &live->stack, &place, 0, time, live->clock, false);
    walk->held_bytes -= live->stack.naming.count * sizeof(uint32_t);
    live->stack.naming.count = 0;
}

/* The visitor hears the last of each task that it has heard of, if need be as of the window's end. */
static void release(struct walk *walk, struct live_task *live, int64_t time) {
    struct task *task = &live->task;
    bool concerns_window = live->told || (live->carried_in && time >= walk->window.from);
    if (walk->visitor.task_event && concerns_window && live->told_state != TASK_FINISHED) {
        set_state(live, live->told_state, live->told_since);
        struct task before = *task;
        task->since = time < walk->window.to ? time : walk->window.to;
        walk->visitor.task_event(walk->visitor.context, nullptr, task, &before, &(struct place){.track = task->track});
    }
    uint32_t slot = map_remove(&walk->task_slots, task->process, task->id);
    if (slot != live->slot && slot != MAP_NONE)
        map_put(&walk->task_slots, task->process, task->id, slot);
    if (live->stack.capacity > KEPT_ZONES)
        zones_free(walk, &live->stack);
    task->state = TASK_FINISHED;
    ARRAY_PUSH(walk->free_tasks, live->slot);
}

static void abandon(struct walk *walk, struct live_task *live, int64_t time) {
    drop_zones(walk, live, time);
    release(walk, live, time);
}

/* A task that seems to run elsewhere stays on that thread, no longer found by its id, until a loss there ends it. */
static struct live_task *replace(struct walk *walk, struct thread *thread, uint64_t id, enum task_state state) {
    struct live_task *old = find(walk, thread->process, id);
    uint32_t site = old ? old->task.site : 0;
    bool named = old && old->named;
    if (old && old->task.state != TASK_RUNNING)
        abandon(walk, old, thread->now > old->task.since ? thread->now : old->task.since);
    struct live_task *live = create(walk, thread, id, state);
    live->task.site = site;
    live->named = named;
    return live;
}

static void start_running(struct walk *walk, struct thread *thread, struct live_task *live) {
    uint32_t executor = walk->trace->track_executors.items[thread->place.track];
    if (!live->named && executor)
        live->task.site = executor;
    live->named = true;
    live->task.track = thread->place.track;
    set_state(live, TASK_RUNNING, thread->now);
    live->outer = running_task(thread);
    live->entered = thread->now - thread->stalled;
    live->stack.lag = live->entered - live->clock;
}

static void stop_running(struct thread *thread) {
    struct live_task *live = running_task(thread);
    live->left = thread->now;
    live->clock = stack_clock(thread, &live->stack, thread->now);
    thread->place.task = (struct task *)live->outer;
    struct span *host = innermost_zone(running_stack(thread));
    if (host)
        host->self += thread->now - thread->stalled - live->entered;
}

static void name_new_task(const struct walk *walk, struct thread *thread, struct live_task *live, uint32_t own) {
    const struct zone_stack *stack = running_stack(thread);
    const uint32_t *names = walk->trace->site_names.items;
    uint32_t scope = stack->naming.count ? stack->naming.items[stack->naming.count - 1] : 0;
    live->named = names[own] || names[scope];
    if (live->named)
        live->task.site = names[own] ? own : scope;
    else if (thread->place.task && thread->place.task->site)
        live->task.site = thread->place.task->site;
    else
        live->task.site = stack->depth ? innermost_zone(stack)->site : 0;
}

static void on_create(struct walk *walk, struct thread *thread, const struct trace_event *event) {
    enum task_state state = event->kind == EVENT_TASK_STAGE ? TASK_STAGED : TASK_RUNNABLE;
    struct live_task *live = replace(walk, thread, event->operands[0], state);
    name_new_task(walk, thread, live, event->site);
    struct task before = live->task;
    tell(walk, thread, event, live, &before);
}

static void on_enter(struct walk *walk, struct thread *thread, const struct trace_event *event) {
    const struct process_state *process = &walk->processes[thread->process];
    uint64_t id = event->operands[0], phase = event->operands[1];
    struct live_task *live = find(walk, thread->process, id);
    if (live && live->task.state == TASK_RUNNING && !process->has_gaps) {
        report_mistake(walk, thread, MISTAKE_ENTER_RUNNING_TASK, live->task.site);
        return;
    }
    if (!live && !process->allows_unknown)
        report_mistake(walk, thread, MISTAKE_FINISHED_TASK, 0);
    if (!live || live->task.state == TASK_RUNNING) {
        live = replace(walk, thread, id, TASK_RUNNABLE);
        live->stack.incomplete = phase != 1;
    } else if ((!live->phase_known || phase != live->task.phase + 1) &&
               (process->has_gaps || live->left < walk->window.from)) {
        /* Phases were missed, and with them perhaps the ends of its zones. */
        if (live->phase_known || live->left < walk->window.from)
            drop_zones(walk, live, thread->now);
        live->stack.incomplete = true;
    } else if (!live->task.phase && phase != 1) {
        /* It ran before it was recorded. */
        live->stack.incomplete = true;
    }
    struct task before = live->task;
    start_running(walk, thread, live);
    live->task.phase = phase;
    live->phase_known = true;
    tell(walk, thread, event, live, &before);
    thread->place.task = &live->task;
}

/* Returns the task that the event stops or finishes, no longer running, or null if there is none. */
static struct live_task *task_to_leave(struct walk *walk, struct thread *thread, const struct trace_event *event) {
    struct live_task *live = running_task(thread);
    if (live && live->task.id == event->operands[0]) {
        stop_running(thread);
        return live;
    }
    const struct process_state *process = &walk->processes[thread->process];
    live = find(walk, thread->process, event->operands[0]);
    if (live && live->task.state != TASK_RUNNING && event->kind == EVENT_TASK_FINISH)
        return live;
    if (live && !process->has_gaps)
        report_mistake(walk, thread, MISTAKE_TASK_NOT_RUNNING, live->task.site);
    if (!live && !process->allows_unknown)
        report_mistake(walk, thread, MISTAKE_FINISHED_TASK, 0);
    return nullptr;
}

static void on_leave(struct walk *walk, struct thread *thread, const struct trace_event *event) {
    struct live_task *live = task_to_leave(walk, thread, event);
    if (!live)
        return;
    struct task before = live->task;
    enum task_state state = TASK_RUNNABLE;
    if (event->kind == EVENT_TASK_FINISH) {
        drop_zones(walk, live, event->time);
        state = TASK_FINISHED;
    } else if (event->kind == EVENT_TASK_SUSPEND) {
        live->task.reason = event->site;
        state = live->woken ? TASK_RUNNABLE : TASK_SUSPENDED;
        live->woken = false;
    }
    set_state(live, state, event->time);
    tell(walk, thread, event, live, &before);
    if (state == TASK_FINISHED)
        release(walk, live, event->time);
}

/* These may race with the task's creation or finish, so an unknown task is no mistake: the runtime reports real ones.
 */
static void on_remark(struct walk *walk, struct thread *thread, const struct trace_event *event) {
    struct live_task *live = find(walk, thread->process, event->operands[0]);
    if (!live)
        return;
    struct task before = live->task;
    bool wakes = event->kind == EVENT_TASK_WAKE;
    if (event->kind == EVENT_TASK_RENAME) {
        live->task.site = event->site;
        live->named = true;
    } else if (wakes && before.state == TASK_RUNNING) {
        live->woken = true;
    } else if ((wakes && before.state == TASK_SUSPENDED) ||
               (event->kind != EVENT_TASK_STOLEN && before.state == TASK_STAGED)) {
        set_state(live, TASK_RUNNABLE, event->time);
    }
    tell(walk, thread, event, live, &before);
}

void tasks_event(struct walk *walk, struct thread *thread, const struct trace_event *event) {
    switch (event->kind) {
    case EVENT_TASK_CREATE:
    case EVENT_TASK_STAGE:
        on_create(walk, thread, event);
        break;
    case EVENT_TASK_ENTER:
        on_enter(walk, thread, event);
        break;
    case EVENT_TASK_SUSPEND:
    case EVENT_TASK_YIELD:
    case EVENT_TASK_FINISH:
        on_leave(walk, thread, event);
        break;
    default:
        on_remark(walk, thread, event);
        break;
    }
}

void tasks_seed(struct walk *walk, struct thread *thread, uint64_t id) {
    struct live_task *live = replace(walk, thread, id, TASK_RUNNABLE);
    live->stack.incomplete = true;
    start_running(walk, thread, live);
    live->task.phase = 1;
    live->phase_known = false;
    live->carried_in = thread->now <= walk->window.to;
    remember_told(live);
    thread->place.task = &live->task;
}

void tasks_abandon_innermost(struct walk *walk, struct thread *thread) {
    struct live_task *live = running_task(thread);
    stop_running(thread);
    abandon(walk, live, thread->now);
}

void tasks_finish(struct walk *walk) {
    for (size_t i = 0; i < walk->tasks.count; i++) {
        struct live_task *live = walk->tasks.items[i];
        if (live->task.state != TASK_FINISHED)
            abandon(walk, live, final_time(walk, live->task.process, live->task.since));
    }
}

void tasks_free(struct walk *walk) {
    for (size_t i = 0; i < walk->tasks.count; i++) {
        zones_free(walk, &walk->tasks.items[i]->stack);
        free(walk->tasks.items[i]->stack.naming.items);
        free(walk->tasks.items[i]);
    }
    free(walk->tasks.items);
    free(walk->free_tasks.items);
    map_free(&walk->task_slots);
}
