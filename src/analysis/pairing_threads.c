/* What each event does to its thread, and how a thread's events begin and end. */
#include "analysis/pairing_walk.h"

/* The thread's clock never runs backwards, whatever the duration claims. */
static void stall(struct thread *thread, int64_t until, uint64_t duration) {
    uint64_t elapsed = (uint64_t)(until - thread->now);
    thread->stalled += (int64_t)(duration < elapsed ? duration : elapsed);
    thread->now = until;
}

static void unwind(struct walk *walk, struct thread *thread, uint32_t keep, bool finished) {
    struct zone_stack *stack = running_stack(thread);
    zones_unwind(walk, stack, &thread->place, keep, thread->now, stack_clock(thread, stack, thread->now), finished);
}

static void abandon_tasks(struct walk *walk, struct thread *thread, uint64_t count) {
    for (; count && thread->place.task; count--)
        tasks_abandon_innermost(walk, thread);
}

static void on_loss(struct walk *walk, struct thread *thread, uint64_t tasks, uint64_t zones) {
    thread->lost_at = ++walk->interruptions;
    abandon_tasks(walk, thread, tasks);
    struct zone_stack *stack = running_stack(thread);
    if (zones <= stack->excess) {
        stack->excess -= zones;
        return;
    }
    zones -= stack->excess;
    unwind(walk, thread, zones < stack->depth ? stack->depth - (uint32_t)zones : 0, false);
}

static void on_misuse(struct walk *walk, struct thread *thread, uint64_t misuse, uint64_t task) {
    static const enum mistake mistakes[] = {[MISUSE_ENTER_RUNNING] = MISTAKE_ENTER_RUNNING_TASK,
                                            [MISUSE_FINISHED_TASK] = MISTAKE_FINISHED_TASK,
                                            [MISUSE_NOT_RUNNING] = MISTAKE_TASK_NOT_RUNNING};
    uint32_t slot = map_get(&walk->task_slots, thread->process, task);
    if (misuse >= MISUSE_ENTER_RUNNING && misuse <= MISUSE_NOT_RUNNING)
        report_mistake(walk, thread, mistakes[misuse], slot == MAP_NONE ? 0 : walk->tasks.items[slot]->task.site);
}

static void on_naming(struct walk *walk, struct zone_stack *stack, const struct trace_event *event) {
    if (event->kind == EVENT_NAMING_BEGIN) {
        ARRAY_PUSH(stack->naming, event->site);
        walk->held_bytes += sizeof event->site;
    } else if (stack->naming.count) {
        stack->naming.count--;
        walk->held_bytes -= sizeof event->site;
    }
}

static bool has_zone_for_data(struct walk *walk, struct thread *thread, const struct trace_event *event) {
    const struct zone_stack *stack = running_stack(thread);
    if (!stack->depth && !stack->incomplete && !walk->trace->processes.items[thread->process].joined_late)
        report_mistake(walk, thread, MISTAKE_DATA_OUTSIDE_ZONE, event->site);
    return stack->depth && !stack->excess;
}

/* Returns whether the visitor's `event` callback gets it. */
static bool apply(struct walk *walk, struct thread *thread, const struct trace_event *event) {
    switch (event->kind) {
    case EVENT_BEGIN:
        zones_begin(walk, thread, event->site);
        return false;
    case EVENT_END:
        zones_end(walk, thread, false);
        return false;
    case EVENT_END_OUTER:
        zones_end_outer(walk, thread, event->operands[0]);
        return false;
    case EVENT_PAST_FRAME:
        frames_past(walk, thread, event);
        return false;
    case EVENT_NEXT:
        if (zones_end(walk, thread, true))
            zones_begin(walk, thread, event->site);
        return false;
    case EVENT_TEXT ... EVENT_ARG_TEXT:
    case EVENT_FLOW:
        return has_zone_for_data(walk, thread, event);
    case EVENT_RANGE_START:
        ranges_start(walk, thread, event);
        return false;
    case EVENT_RANGE_END:
        ranges_end(walk, thread, event);
        return false;
    case EVENT_TASK_CREATE ... EVENT_TASK_FINISH:
        tasks_event(walk, thread, event);
        return false;
    case EVENT_FRAME:
        frames_boundary(walk, thread, event);
        return true;
    case EVENT_LOSS:
        on_loss(walk, thread, event->operands[1], event->operands[2]);
        return true;
    case EVENT_MISUSE:
        on_misuse(walk, thread, event->operands[0], event->operands[1]);
        return true;
    case EVENT_PAUSE:
    case EVENT_RESUME:
        walk->processes[thread->process].paused_at = ++walk->interruptions;
        return true;
    case EVENT_NAMING_BEGIN:
    case EVENT_NAMING_END:
        on_naming(walk, running_stack(thread), event);
        return true;
    default:
        return true;
    }
}

void threads_event(struct walk *walk, struct thread *thread, const struct trace_event *event) {
    if (event->kind == EVENT_STALL)
        stall(thread, event->time, event->operands[0]);
    thread->now = event->time;
    if (apply(walk, thread, event) && walk->visitor.event && in_window(walk, event->time))
        walk->visitor.event(walk->visitor.context, event, current_place(thread));
}

/* Time that was not observed is nobody's self time. */
static void pass_unobserved(struct thread *thread, int64_t time) {
    struct span *zone = innermost_zone(running_stack(thread));
    if (zone && time > thread->now)
        zone->self += time - thread->now;
    if (time > thread->now)
        thread->now = time;
}

void threads_skip(struct walk *walk, struct thread *thread, const struct trace_block *block) {
    stall(thread, block->last_time, block->stalled_ns);
    abandon_tasks(walk, thread, UINT64_MAX);
}

static bool is_same_zone(const struct span *zone, const struct trace_frame *frame) {
    return !frame->task && frame->start == zone->start && frame->site == zone->site;
}

void threads_seed(struct walk *walk, struct thread *thread, const struct trace_decoded *decoded, int64_t time) {
    uint32_t kept = 0;
    while (kept < thread->stack.depth && kept < decoded->stack.count &&
           is_same_zone(&thread->stack.zones[kept].span, &decoded->stack.items[kept]))
        kept++;
    unwind(walk, thread, kept, true);
    for (size_t i = kept; i < decoded->stack.count; i++) {
        const struct trace_frame *frame = &decoded->stack.items[i];
        pass_unobserved(thread, frame->start);
        if (frame->task)
            tasks_seed(walk, thread, frame->task);
        else
            zones_begin(walk, thread, frame->site);
    }
    pass_unobserved(thread, time);
}

void threads_finish(struct walk *walk, struct thread *thread) {
    thread->now = final_time(walk, thread->process, thread->now);
    abandon_tasks(walk, thread, UINT64_MAX);
    unwind(walk, thread, 0, false);
}
