/* Tasks. Misuse is caught here, so that a thread's enters and leaves always nest in the trace. */
#include "runtime/sites.h"
#include "runtime/task_records.h"

/* A phase begins at least this many ticks after the last one ended, which is a nanosecond on any clock. So the order of
 * phases holds even where two cores disagree about the time. */
#ifdef __x86_64__
#define PHASE_GAP 8
#else
#define PHASE_GAP 2
#endif

#define RELAXED(variable) atomic_load_explicit(&(variable), memory_order_relaxed)
#define SET_RELAXED(variable, value) atomic_store_explicit(&(variable), value, memory_order_relaxed)

static void misuse(struct thread *thread, enum event_misuse what, uint64_t id) {
    zl_stream_emit(thread, EVENT_MISUSE, &(struct emission){.operands = {what, id}});
}

/* One task is kept from each run of `rate`, at a random place, so that no pattern in the program decides which. */
static bool choose_next_sample(struct thread *thread, uint32_t rate) {
    bool first_run = thread->sample_rate != rate;
    if (first_run) {
        thread->sample_rate = rate;
        thread->sample_rest = 0;
        thread->sample_random = ++zl_process->sample_seed * 0x9e3779b97f4a7c15u ^ (uint64_t)zl_os_monotonic();
    }
    thread->sample_random = thread->sample_random * 6364136223846793005u + 1442695040888963407u;
    uint32_t place = (uint32_t)((thread->sample_random >> 32) * rate >> 32);
    thread->sample_countdown = (uint64_t)thread->sample_rest + place;
    thread->sample_rest = rate - 1 - place;
    return !first_run;
}

ALWAYS_INLINE bool sampled(struct thread *thread) {
    uint32_t rate = RELAXED(zl_process->sample_rate);
    if (rate == 1)
        return true;
    for (;;) {
        if (LIKELY(thread->sample_countdown && thread->sample_rate == rate)) {
            thread->sample_countdown--;
            return false;
        }
        if (choose_next_sample(thread, rate))
            return true;
    }
}

ALWAYS_INLINE void show(struct thread *thread, struct task_record *record, enum event_kind kind, zl_str name) {
    struct emission creation = {.site = record->site, .name = name, .operands = {RELAXED(record->id)}};
    SET_RELAXED(record->lost, !stream_emit(thread, kind, creation));
    SET_RELAXED(record->shown_in, thread->era);
    record->ticks = thread->stream.ticks;
}

/* Zones in any domain rest on tasks, so switching off the default domain leaves its tasks alone. */
static __attribute__((noinline)) uint64_t create_kept(struct thread *thread, enum event_kind kind, zl_site *site,
                                                      zl_str name) {
    struct site_use use = site_use(thread, site);
    if (UNLIKELY(!use.enabled) && site && site->domain && site->domain->name && *site->domain->name)
        return 0;
    uint32_t index = task_records_take(thread);
    if (UNLIKELY(!index)) {
        zl_stream_count_lost(thread, 1);
        return 0;
    }
    struct task_record *record = task_record(index);
    SET_RELAXED(record->id, thread_new_id(thread));
    SET_RELAXED(record->shown_in, 0);
    SET_RELAXED(record->lost, false);
    record->used_in = thread->era;
    record->site = use.id;
    record->phase = record->inner = record->skips.depth = 0;
    if (LIKELY(!(thread->state & STATE_PAUSED)))
        show(thread, record, kind == EVENT_TASK_STAGE ? EVENT_TASK_STAGE : EVENT_TASK_CREATE, name);
    return RELAXED(record->status) | index;
}

ALWAYS_INLINE zl_task create(enum event_kind kind, zl_site *site, zl_str name) {
    struct thread *thread = thread_enter();
    if (!thread)
        return (zl_task){0};
    zl_task task = {sampled(thread) ? create_kept(thread, kind, site, name) : 0};
    /* A task that is not kept still has an identity, by which it is found among those that run inside one another. */
    if (!task.id)
        task.id = thread_new_id(thread) << TASK_INDEX_BITS;
    thread_leave(thread);
    return task;
}

zl_task zl_task_create(zl_site *site, zl_str name) {
    return create(EVENT_TASK_CREATE, site, name);
}

zl_task zl_task_stage(zl_site *site, zl_str name) {
    return create(EVENT_TASK_STAGE, site, name);
}

/* Enters and leaves go unseen while nothing records, so a task from an earlier recording starts afresh. */
static void carry_over(const struct thread *thread, struct task_record *record) {
    record->used_in = thread->era;
    record->site = 0;
    record->inner = record->skips.depth = 0;
    SET_RELAXED(record->lost, false);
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
        carry_over(thread, record);
    return true;
}

static bool grow_task_stack(struct thread *thread) {
    KEEP_ERRNO;
    size_t size = thread->task_capacity * sizeof *thread->tasks;
    struct running_task *tasks =
        thread->prepared || thread->task_capacity >= EVENT_MAX_DEPTH ? NULL : zl_os_map(16 * size);
    if (!tasks)
        return false;
    memcpy(tasks, thread->tasks, size);
    if (thread->tasks != thread->shallow_tasks)
        zl_os_unmap(thread->tasks, size);
    thread->tasks = tasks;
    thread->task_capacity *= 16;
    return true;
}

ALWAYS_INLINE void push(struct thread *thread, uint64_t handle, struct task_record *record, enum muting muting) {
    thread->tasks[thread->task_depth++] = (struct running_task){handle, record, thread->skips, thread->muting};
    thread->skips = record ? &record->skips : NULL;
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
    if (UNLIKELY(RELAXED(record->shown_in) != thread->era)) {
        if (thread->state & STATE_PAUSED)
            return MUTED_SKIPPED;
        show(thread, record, EVENT_TASK_CREATE, (zl_str){NULL, 0});
    }
    struct emission enter = {.operands = {RELAXED(record->id), record->phase}, .not_before = record->ticks + PHASE_GAP};
    if (UNLIKELY(RELAXED(record->lost))) {
        zl_stream_count_lost(thread, 1);
    } else if (LIKELY(stream_emit(thread, EVENT_TASK_ENTER, enter))) {
        record->ticks = thread->stream.ticks;
        return NOT_MUTED;
    }
    SET_RELAXED(record->lost, true);
    return MUTED_LOST;
}

/* The tasks that ran inside it when it left come back with it. */
static __attribute__((noinline)) void enter(struct thread *thread, uint64_t handle) {
    for (uint64_t next = handle + 1; next;) {
        handle = next - 1;
        if (UNLIKELY(thread->task_depth == thread->task_capacity) && !grow_task_stack(thread)) {
            zl_stream_count_lost(thread, 1);
            return;
        }
        struct task_record *record = task_record(handle);
        if (record && !seize(thread, record, handle, MISUSE_ENTER_RUNNING))
            return;
        push(thread, handle, record, record ? begin_phase(thread, record) : MUTED_SKIPPED);
        if (!record)
            return;
        next = record->inner;
        record->inner = 0;
    }
}

void zl_task_enter(zl_task task) {
    struct thread *thread = thread_enter();
    if (!thread)
        return;
    if (!(task.id & TASK_INDEX_MASK) && LIKELY(thread->task_depth < thread->task_capacity))
        push(thread, task.id, NULL, MUTED_SKIPPED);
    else
        enter(thread, task.id);
    thread_leave(thread);
}

static void retire(struct thread *thread, struct task_record *record, uint64_t handle) {
    atomic_store_explicit(&record->status, task_generation(handle) + (1u << TASK_INDEX_BITS), memory_order_release);
    task_records_give(thread, record, handle & TASK_INDEX_MASK);
}

ALWAYS_INLINE void leave_innermost(struct thread *thread, enum event_kind kind, struct emission event) {
    const struct running_task *top = &thread->tasks[thread->task_depth - 1];
    struct task_record *record = top->record;
    if (record) {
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
        if (kind == EVENT_TASK_FINISH)
            retire(thread, record, top->handle);
        else
            atomic_store_explicit(&record->status, task_generation(top->handle), memory_order_release);
    }
    pop(thread);
}

/* A fiber that blocks takes along the tasks that it runs inline, of which its scheduler knows nothing. Returns false if
 * the task is not on this thread. */
static bool leave_those_inside(struct thread *thread, uint64_t handle, enum event_kind kind,
                               const struct emission *event) {
    uint32_t depth = thread->task_depth;
    while (depth && thread->tasks[depth - 1].handle != handle)
        depth--;
    while (depth && thread->task_depth > depth) {
        const struct running_task *inner = &thread->tasks[thread->task_depth - 1];
        if (inner[-1].record)
            inner[-1].record->inner = inner->handle + 1;
        leave_innermost(thread, kind == EVENT_TASK_YIELD ? EVENT_TASK_YIELD : EVENT_TASK_SUSPEND, *event);
    }
    return depth != 0;
}

static bool shown(const struct thread *thread, const struct task_record *record) {
    return RELAXED(record->shown_in) == thread->era;
}

static void leave_elsewhere(struct thread *thread, uint64_t handle, enum event_kind kind) {
    struct task_record *record = task_record(handle);
    if (!record)
        return;
    if (kind != EVENT_TASK_FINISH) {
        if (task_generation(record->status) != task_generation(handle))
            misuse(thread, MISUSE_FINISHED_TASK, 0);
        else if (shown(thread, record))
            misuse(thread, MISUSE_NOT_RUNNING, RELAXED(record->id));
        return;
    }
    if (!seize(thread, record, handle, MISUSE_NOT_RUNNING))
        return;
    if (RELAXED(record->lost))
        zl_stream_count_lost(thread, 1);
    else if (shown(thread, record))
        zl_stream_emit(thread, kind,
                       &(struct emission){.operands = {RELAXED(record->id)}, .not_before = record->ticks + PHASE_GAP});
    retire(thread, record, handle);
}

ALWAYS_INLINE void leave(zl_task task, enum event_kind kind, zl_site *site, zl_str reason) {
    struct thread *thread = thread_enter();
    if (!thread)
        return;
    bool innermost = thread->task_depth && thread->tasks[thread->task_depth - 1].handle == task.id;
    if (innermost && !(task.id & TASK_INDEX_MASK)) {
        pop(thread);
    } else {
        uint32_t site_id = kind == EVENT_TASK_SUSPEND ? site_use(thread, site).id : 0;
        if (LIKELY(innermost) ||
            leave_those_inside(thread, task.id, kind, &(struct emission){.site = site_id, .name = reason}))
            leave_innermost(thread, kind, (struct emission){.site = site_id, .name = reason});
        else
            leave_elsewhere(thread, task.id, kind);
    }
    thread_leave(thread);
}

void zl_task_suspend(zl_task task, zl_site *site, zl_str reason) {
    leave(task, EVENT_TASK_SUSPEND, site, reason);
}

void zl_task_yield(zl_task task) {
    leave(task, EVENT_TASK_YIELD, NULL, (zl_str){NULL, 0});
}

void zl_task_finish(zl_task task) {
    leave(task, EVENT_TASK_FINISH, NULL, (zl_str){NULL, 0});
}

/* An event about a task, from any thread. */
ALWAYS_INLINE void mention(zl_task task, enum event_kind kind, zl_str name, uint64_t detail) {
    struct thread *thread = task.id & TASK_INDEX_MASK ? thread_enter() : NULL;
    if (!thread)
        return;
    struct task_record *record = task_record(task.id);
    if (record) {
        /* The id is read first: if the generation still matches afterwards, it was this task's. */
        uint64_t id = atomic_load_explicit(&record->id, memory_order_acquire);
        if (UNLIKELY(task_generation(RELAXED(record->status)) != task_generation(task.id)))
            misuse(thread, MISUSE_FINISHED_TASK, 0);
        else if (UNLIKELY(RELAXED(record->lost)))
            zl_stream_count_lost(thread, 1);
        else if (LIKELY(shown(thread, record)))
            stream_emit(thread, kind, (struct emission){.name = name, .operands = {id, detail}});
    }
    thread_leave(thread);
}

void zl_task_ready(zl_task task) {
    mention(task, EVENT_TASK_READY, (zl_str){NULL, 0}, 0);
}

void zl_task_wake(zl_task task) {
    mention(task, EVENT_TASK_WAKE, (zl_str){NULL, 0}, 0);
}

void zl_task_stolen(zl_task task, int64_t victim) {
    mention(task, EVENT_TASK_STOLEN, (zl_str){NULL, 0}, (uint64_t)victim);
}

void zl_task_rename(zl_task task, zl_str name) {
    if (name.size)
        mention(task, EVENT_TASK_RENAME, name, 0);
}

zl_task zl_task_current(void) {
    struct thread *thread = thread_enter();
    if (!thread)
        return (zl_task){0};
    zl_task task = {thread->task_depth ? thread->tasks[thread->task_depth - 1].handle : 0};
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
    mark_naming(EVENT_NAMING_END, (zl_str){NULL, 0});
}
