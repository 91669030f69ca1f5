#include "runtime/task_creation.h"

#include "runtime/quick.h"

#define UNKNOWN_NAME "(created before the recording)"
/* With sanitizers GCC keeps the copy for longer texts, and would warn that it reads past the end. */
static const char unknown_name[SHORT_TEXT + 1] = UNKNOWN_NAME;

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
    thread_recall_skips(thread);
    if (rate == 1)
        return true;
    while (!thread->sample_countdown || thread->sample_rate != rate)
        if (choose_next_sample(thread, rate))
            return true;
    thread->sample_countdown--;
    return false;
}

/* Lets the inline path skip the next tasks, as far as the thread has ids for them. */
static void grant_skips(struct thread *thread) {
    zl_i_thread *fast = &thread->anchor->fast;
    uint64_t ids = thread->id_limit - thread->next_id;
    uint64_t count = thread->sample_countdown < ids ? thread->sample_countdown : ids;
    fast->skips_ahead = (thread->next_id + 1) << TASK_INDEX_BITS | count;
    fast->skips_state = thread->state;
    thread->next_id += count;
    thread->sample_countdown -= count;
}

ALWAYS_INLINE void show(struct thread *thread, struct task_record *record, enum event_kind kind, zl_str name) {
    struct emission creation = {
        .site = record->site, .name = name, .operands = {RELAXED(record->id)}, .not_before = record->ticks};
    bool written = stream_emit(thread, kind, creation);
    SET_RELAXED(record->lost, !written);
    SET_RELAXED(record->shown_in, thread->era);
    if (written)
        record->ticks = thread->stream.ticks;
}

void zl_task_show_late(struct thread *thread, struct task_record *record) {
    show(thread, record, EVENT_TASK_CREATE, (zl_str){record->name_size ? record->name : nullptr, record->name_size});
}

/* Zones in any domain rest on tasks, so switching off the default domain leaves its tasks alone. */
ALWAYS_INLINE uint64_t create_kept(struct thread *thread, enum event_kind kind, zl_site *site, zl_str name) {
    struct site_use use = site_use(thread, site);
    if (UNLIKELY(!use.enabled) && site && site->domain && site->domain->name && *site->domain->name)
        return 0;
    uint32_t index = task_records_take(thread);
    if (UNLIKELY(!index)) {
        zl_stream_count_lost(thread, 1);
        return 0;
    }
    struct task_record *record = task_record(index);
    /* Whoever reads this id through a stale handle must also see the generation that came before it. */
    atomic_store_explicit(&record->id, thread_new_id(thread), memory_order_release);
    SET_RELAXED(record->shown_in, 0);
    SET_RELAXED(record->lost, false);
    record->used_in = thread->era;
    record->site = use.id;
    record->phase = record->ticks = record->inner = record->skips.depth = record->name_size = 0;
    if (name.data)
        task_keep_name(record, name);
    if (LIKELY(!(thread->state & STATE_PAUSED)))
        show(thread, record, kind == EVENT_TASK_STAGE ? EVENT_TASK_STAGE : EVENT_TASK_CREATE, name);
    return task_generation(RELAXED(record->status)) | index;
}

SLOW_PATH zl_task create_any(zl_site *site, zl_str name, enum event_kind kind) {
    struct thread *thread = thread_enter();
    if (!thread)
        return (zl_task){};
    zl_task task = {sampled(thread) ? create_kept(thread, kind, site, name) : 0};
    /* A task that is not kept still has an identity, by which it is found among those that run inside one another. */
    if (!task.id)
        task.id = thread_new_id(thread) << TASK_INDEX_BITS;
    if (RELAXED(zl_process->sample_rate) != 1)
        grant_skips(thread);
    thread_leave(thread);
    return task;
}

ALWAYS_INLINE zl_task create(zl_site *site, zl_str name, enum event_kind kind) {
    zl_task task;
    return zl_i_create_skipped(&task) ? task : create_any(site, name, kind);
}

zl_task zl_task_create(zl_site *site, zl_str name) {
    return create(site, name, EVENT_TASK_CREATE);
}

zl_task zl_task_stage(zl_site *site, zl_str name) {
    return create(site, name, EVENT_TASK_STAGE);
}

/* A first phase that is not number 1 tells readers that zones may be open. */
uint64_t zl_task_create_stand_in(struct thread *thread) {
    zl_str name = {unknown_name, sizeof UNKNOWN_NAME - 1};
    uint64_t handle = sampled(thread) ? create_kept(thread, EVENT_TASK_CREATE, nullptr, name) : 0;
    if (handle)
        task_record(handle)->phase = 1;
    return handle;
}

void zl_task_carry_over(const struct thread *thread, struct task_record *record) {
    record->used_in = thread->era;
    record->site = 0;
    if (!record->name_size)
        task_keep_name(record, (zl_str){unknown_name, sizeof UNKNOWN_NAME - 1});
    record->phase += !record->phase;
    record->ticks = record->inner = record->skips.depth = 0;
    SET_RELAXED(record->lost, false);
}
