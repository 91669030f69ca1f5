/* The phases of tasks. Misuse is caught here, so that a thread's enters and leaves always nest in the trace. */
#include "runtime/quick.h"
#include "runtime/task_creation.h"

/* A phase begins at least this many ticks after the last one ended, which is a nanosecond on any clock. So the order of
 * phases holds even where two cores disagree about the time. */
#ifdef __x86_64__
#define PHASE_GAP 8
#else
#define PHASE_GAP 2
#endif

static void misuse(struct thread *thread, enum event_misuse what, uint64_t id) {
    zl_stream_emit(thread, EVENT_MISUSE, &(struct emission){.operands = {what, id}});
}

ALWAYS_INLINE bool is_stale(const struct task_record *record, uint64_t handle) {
    return task_generation(RELAXED(record->status)) != task_generation(handle);
}

ALWAYS_INLINE const struct running_task *innermost(const struct thread *thread) {
    return &thread->tasks[thread->task_depth - 1];
}

/* Takes hold of a task that is not running. */
ALWAYS_INLINE bool seize(struct thread *thread, struct task_record *record, uint64_t handle,
                         enum event_misuse if_running) {
    uint64_t idle = task_generation(handle), status = idle;
    if (UNLIKELY(!atomic_compare_exchange_strong(&record->status, &status, idle | TASK_RUNNING))) {
        if (task_generation(status) != idle) {
            misuse(thread, MISUSE_FINISHED_TASK, 0);
            return false;
        }
        if (record->used_in == thread->era) {
            misuse(thread, if_running, RELAXED(record->id));
            return false;
        }
    }
    if (UNLIKELY(record->used_in != thread->era))
        zl_task_carry_over(thread, record);
    return true;
}

static bool grow_task_stack(struct thread *thread) {
    KEEP_ERRNO;
    size_t size = thread->task_capacity * sizeof *thread->tasks;
    struct running_task *tasks =
        thread->prepared || thread->task_capacity >= EVENT_MAX_DEPTH ? nullptr : zl_os_map(16 * size);
    if (!tasks)
        return false;
    memcpy(tasks, thread->tasks, size);
    if (thread->tasks != thread->shallow_tasks)
        zl_os_unmap(thread->tasks, size);
    thread->tasks = tasks;
    thread->task_capacity *= 16;
    return true;
}

ALWAYS_INLINE bool has_room(struct thread *thread) {
    return LIKELY(thread->task_depth < thread->task_capacity) || grow_task_stack(thread);
}

ALWAYS_INLINE void push(struct thread *thread, uint64_t handle, struct task_record *record, enum muting muting) {
    thread->tasks[thread->task_depth++] = (struct running_task){handle, record, thread->skips, thread->muting};
    thread->skips = record ? &record->skips : nullptr;
    thread->muting = (uint8_t)muting;
}

ALWAYS_INLINE void pop(struct thread *thread) {
    const struct running_task *top = &thread->tasks[--thread->task_depth];
    thread->skips = top->outer_skips;
    thread->muting = top->outer_muting;
}

/* A task created during a pause appears when it first runs outside one. */
ALWAYS_INLINE enum muting begin_phase(struct thread *thread, struct task_record *record) {
    record->phase++;
    if (UNLIKELY(!task_shown(thread, record) || RELAXED(record->lost))) {
        if (thread->state & STATE_PAUSED)
            return MUTED_SKIPPED;
        zl_task_show_late(thread, record);
        if (RELAXED(record->lost)) {
            zl_stream_count_lost(thread, 1);
            return MUTED_LOST;
        }
    }
    struct emission enter = {.operands = {RELAXED(record->id), record->phase}, .not_before = record->ticks + PHASE_GAP};
    if (UNLIKELY(!stream_emit(thread, EVENT_TASK_ENTER, enter))) {
        SET_RELAXED(record->lost, true);
        return MUTED_LOST;
    }
    record->ticks = thread->stream.ticks;
    return NOT_MUTED;
}

/* Returns the `inner` of the task, or 0. */
ALWAYS_INLINE uint64_t enter_one(struct thread *thread, uint64_t handle) {
    if (!has_room(thread)) {
        zl_stream_count_lost(thread, 1);
        return 0;
    }
    uint64_t kept = LIKELY(handle) ? handle : zl_task_create_stand_in(thread);
    struct task_record *record = task_record(kept);
    if (UNLIKELY(!record)) {
        push(thread, handle, nullptr, MUTED_SKIPPED);
        return zl_task_records_unpark(handle);
    }
    if (UNLIKELY(!seize(thread, record, kept, MISUSE_ENTER_RUNNING)))
        return 0;
    push(thread, handle, record, begin_phase(thread, record));
    uint64_t inner = record->inner;
    record->inner = 0;
    return inner;
}

/* The tasks that ran inside it when it left come back with it, unless they were cancelled meanwhile. */
SLOW_PATH void enter_those_inside(struct thread *thread, uint64_t inner) {
    while (inner && !(task_record(inner - 1) && is_stale(task_record(inner - 1), inner - 1)))
        inner = enter_one(thread, inner - 1);
}

SLOW_PATH void enter_any(zl_task task) {
    struct thread *thread = thread_enter();
    if (!thread)
        return;
    uint64_t inner = enter_one(thread, task.id);
    if (UNLIKELY(inner))
        enter_those_inside(thread, inner);
    thread_leave(thread);
}

/* Whether the task can run with the gate left open. */
ALWAYS_INLINE bool is_ordinary(const struct thread *thread, const struct task_record *record) {
    return record->used_in == thread->era && task_shown(thread, record) && !RELAXED(record->lost) &&
           !(record->inner | record->skips.depth);
}

ALWAYS_INLINE bool enter_quickly(uint64_t handle) {
    struct quick quick;
    if (!quick_start(&quick, EVENT_TASK_ENTER, nullptr, &(struct emission){}))
        return false;
    struct thread *thread = quick.anchor->thread;
    struct task_record *record = task_record(handle);
    uint64_t idle = task_generation(handle);
    if (UNLIKELY(!record || thread->task_depth == thread->task_capacity ||
                 !atomic_compare_exchange_strong(&record->status, &idle, idle | TASK_RUNNING)))
        return quick_abandon(&quick);
    if (UNLIKELY(!is_ordinary(thread, record) || quick.ticks < record->ticks + PHASE_GAP)) {
        atomic_store_explicit(&record->status, idle, memory_order_release);
        return quick_abandon(&quick);
    }
    push(thread, handle, record, NOT_MUTED);
    record->ticks = quick.ticks;
    return quick_finish(&quick, EVENT_TASK_ENTER,
                        (struct emission){.operands = {RELAXED(record->id), ++record->phase}});
}

void zl_task_enter(zl_task task) {
    if (task.id & TASK_INDEX_MASK ? !enter_quickly(task.id) : !zl_i_enter_skipped(task))
        enter_any(task);
}

void zl_task_adopt_skipped(struct thread_anchor *anchor) {
    if (has_room(anchor->thread))
        push(anchor->thread, anchor->fast.skipped_task, nullptr, MUTED_SKIPPED);
    anchor->fast.skipped_task = 0;
}

ALWAYS_INLINE void let_go(struct thread *thread, struct task_record *record, bool for_good) {
    uint64_t idle = task_generation(RELAXED(record->status));
    atomic_store_explicit(&record->status, idle + ((uint64_t)for_good << TASK_INDEX_BITS), memory_order_release);
    if (for_good)
        task_records_give(thread, record);
}

ALWAYS_INLINE void end_phase(struct thread *thread, struct task_record *record, enum event_kind kind,
                             struct emission event) {
    event.operands[0] = RELAXED(record->id);
    event.not_before = record->ticks;
    if (UNLIKELY(thread->muting)) {
        if (thread->muting == MUTED_LOST)
            zl_stream_count_lost(thread, 1);
    } else if (LIKELY(stream_emit(thread, kind, event))) {
        record->ticks = thread->stream.ticks;
    } else {
        SET_RELAXED(record->lost, true);
        thread->stream.lost_tasks++;
        thread->stream.lost_ends = 0;
    }
    let_go(thread, record, kind == EVENT_TASK_FINISH);
}

/* A stand-in lasts for one phase. */
static void leave_innermost(struct thread *thread, enum event_kind kind, const struct emission *event) {
    const struct running_task *top = innermost(thread);
    kind = top->handle ? kind : EVENT_TASK_FINISH;
    if (top->record)
        end_phase(thread, top->record, kind, kind == EVENT_TASK_SUSPEND ? *event : (struct emission){});
    pop(thread);
}

/* A fiber that blocks takes along the tasks that it runs inline, of which its scheduler knows nothing. Returns false if
 * the task is not on this thread. */
static bool leave_with_those_inside(struct thread *thread, uint64_t handle, enum event_kind kind,
                                    const struct emission *event) {
    uint32_t depth = thread->task_depth;
    while (depth && thread->tasks[depth - 1].handle != handle)
        depth--;
    if (!depth)
        return false;
    for (bool any_kept = false; thread->task_depth > depth;) {
        const struct running_task *inner = innermost(thread), *outer = inner - 1;
        any_kept |= inner->record != nullptr;
        if (outer->record)
            outer->record->inner = inner->handle + 1;
        else if (any_kept && outer->handle && kind != EVENT_TASK_FINISH &&
                 !zl_task_records_park(thread, outer->handle, inner->handle + 1))
            zl_stream_count_lost(thread, 1);
        leave_innermost(thread, kind == EVENT_TASK_YIELD ? EVENT_TASK_YIELD : EVENT_TASK_SUSPEND, event);
    }
    leave_innermost(thread, kind, event);
    return true;
}

static void leave_elsewhere(struct thread *thread, uint64_t handle, enum event_kind kind) {
    struct task_record *record = task_record(handle);
    if (!record) {
        while (kind == EVENT_TASK_FINISH && (handle = zl_task_records_unpark(handle)))
            handle--;
        return;
    }
    if (kind != EVENT_TASK_FINISH) {
        if (is_stale(record, handle))
            misuse(thread, MISUSE_FINISHED_TASK, 0);
        else if (task_shown(thread, record))
            misuse(thread, MISUSE_NOT_RUNNING, RELAXED(record->id));
        return;
    }
    if (!seize(thread, record, handle, MISUSE_NOT_RUNNING))
        return;
    if (RELAXED(record->lost))
        zl_stream_count_lost(thread, 1);
    else if (task_shown(thread, record))
        zl_stream_emit(thread, kind,
                       &(struct emission){.operands = {RELAXED(record->id)}, .not_before = record->ticks + PHASE_GAP});
    let_go(thread, record, true);
}

SLOW_PATH void leave_slowly(struct thread *thread, uint64_t handle, enum event_kind kind, uint32_t site,
                            zl_str reason) {
    if (!leave_with_those_inside(thread, handle, kind, &(struct emission){.site = site, .name = reason}))
        leave_elsewhere(thread, handle, kind);
}

ALWAYS_INLINE bool is_innermost(const struct thread *thread, zl_task task) {
    return thread->task_depth && innermost(thread)->handle == task.id;
}

ALWAYS_INLINE void leave(zl_task task, enum event_kind kind, zl_site *site, zl_str reason) {
    struct thread *thread = thread_enter();
    if (!thread)
        return;
    uint32_t site_id = kind == EVENT_TASK_SUSPEND ? site_use(thread, site).id : 0;
    if (LIKELY(task.id && is_innermost(thread, task))) {
        if (innermost(thread)->record)
            end_phase(thread, innermost(thread)->record, kind, (struct emission){.site = site_id, .name = reason});
        pop(thread);
    } else {
        leave_slowly(thread, task.id, kind, site_id, reason);
    }
    thread_leave(thread);
}

SLOW_PATH void suspend_any(zl_task task, zl_site *site, zl_str reason) {
    leave(task, EVENT_TASK_SUSPEND, site, reason);
}

SLOW_PATH void yield_any(zl_task task) {
    leave(task, EVENT_TASK_YIELD, nullptr, (zl_str){nullptr, 0});
}

SLOW_PATH void finish_any(zl_task task) {
    leave(task, EVENT_TASK_FINISH, nullptr, (zl_str){nullptr, 0});
}

ALWAYS_INLINE bool leave_quickly(zl_task task, enum event_kind kind, const zl_site *site, zl_str reason) {
    struct quick quick;
    struct emission event = {.name = reason};
    if (!(task.id & TASK_INDEX_MASK))
        return zl_i_leave_skipped(task);
    if (!quick_start(&quick, kind, site, &event))
        return false;
    struct thread *thread = quick.anchor->thread;
    if (UNLIKELY(!is_innermost(thread, task)))
        return quick_abandon(&quick);
    const struct running_task *top = innermost(thread);
    struct task_record *record = top->record;
    if (UNLIKELY(top->outer_muting || top->outer_skips->depth || quick.ticks < record->ticks))
        return quick_abandon(&quick);
    event.operands[0] = RELAXED(record->id);
    record->ticks = quick.ticks;
    pop(thread);
    let_go(thread, record, kind == EVENT_TASK_FINISH);
    return quick_finish(&quick, kind, event);
}

void zl_task_suspend(zl_task task, zl_site *site, zl_str reason) {
    if (!leave_quickly(task, EVENT_TASK_SUSPEND, site_or_plain(site), reason))
        suspend_any(task, site, reason);
}

void zl_task_yield(zl_task task) {
    if (!leave_quickly(task, EVENT_TASK_YIELD, nullptr, (zl_str){nullptr, 0}))
        yield_any(task);
}

void zl_task_finish(zl_task task) {
    if (!leave_quickly(task, EVENT_TASK_FINISH, nullptr, (zl_str){nullptr, 0}))
        finish_any(task);
}

/* An event about a task, from any thread. */
ALWAYS_INLINE void mention(zl_task task, enum event_kind kind, zl_str name, uint64_t detail) {
    struct thread *thread = task.id & TASK_INDEX_MASK ? thread_enter() : nullptr;
    if (!thread)
        return;
    struct task_record *record = task_record(task.id);
    if (record) {
        /* The id is read first: if the generation still matches afterwards, it was this task's. */
        uint64_t id = atomic_load_explicit(&record->id, memory_order_acquire);
        bool stale = is_stale(record, task.id), shown = task_shown(thread, record);
        /* Only the thread that runs a task may write its record, but one that waits unshown would have no name. */
        if (kind == EVENT_TASK_RENAME && !stale &&
            (is_innermost(thread, task) || !(shown || RELAXED(record->status) & TASK_RUNNING)))
            task_keep_name(record, name);
        if (UNLIKELY(stale))
            misuse(thread, MISUSE_FINISHED_TASK, 0);
        else if (UNLIKELY(RELAXED(record->lost)))
            zl_stream_count_lost(thread, 1);
        else if (LIKELY(shown))
            stream_emit(thread, kind, (struct emission){.name = name, .operands = {id, detail}});
    }
    thread_leave(thread);
}

void zl_task_ready(zl_task task) {
    mention(task, EVENT_TASK_READY, (zl_str){nullptr, 0}, 0);
}

void zl_task_wake(zl_task task) {
    mention(task, EVENT_TASK_WAKE, (zl_str){nullptr, 0}, 0);
}

void zl_task_stolen(zl_task task, int64_t victim) {
    mention(task, EVENT_TASK_STOLEN, (zl_str){nullptr, 0}, (uint64_t)victim);
}

void zl_task_rename(zl_task task, zl_str name) {
    if (name.size)
        mention(task, EVENT_TASK_RENAME, name, 0);
}

zl_task zl_task_current(void) {
    struct thread *thread = thread_enter();
    if (!thread)
        return (zl_task){};
    zl_task task = {thread->task_depth ? innermost(thread)->handle : 0};
    thread_leave(thread);
    return task;
}

static void mark_naming(enum event_kind kind, zl_str name) {
    struct thread *thread = thread_enter();
    if (!thread)
        return;
    if (!thread->muting)
        zl_stream_emit(thread, kind, &(struct emission){.name = name});
    thread_leave(thread);
}

void zl_task_naming_begin(zl_str name) {
    mark_naming(EVENT_NAMING_BEGIN, name);
}

void zl_task_naming_end(void) {
    mark_naming(EVENT_NAMING_END, (zl_str){nullptr, 0});
}
