/* The annotations that stand outside the stack of zones. */
#include "runtime/quick.h"

enum owner {
    OF_TASK,    /* skipped in a task that is not kept */
    OF_PROCESS, /* kept there too, or totals and pairs would be wrong */
};

SLOW_PATH void record_slowly(enum event_kind kind, enum owner owner, zl_site *site, struct emission *event) {
    struct thread *thread = thread_enter();
    if (!thread)
        return;
    uint32_t id = site_wanted(thread, site, owner == OF_TASK, 1);
    if (LIKELY(id)) {
        event->site = event_shape(kind).traits & EVENT_HAS_SITE ? id : 0;
        zl_stream_emit(thread, kind, event);
    }
    thread_leave(thread);
}

ALWAYS_INLINE void record(enum event_kind kind, enum owner owner, zl_site *site, struct emission event) {
    if (UNLIKELY(!quick_emit(kind, site_or_plain(site), event))) {
        struct emission copy = event;
        record_slowly(kind, owner, site, &copy);
    }
}

SLOW_PATH zl_range start_range_slowly(zl_site *site, zl_str name) {
    zl_range range = {};
    struct thread *thread = thread_enter();
    if (!thread)
        return range;
    uint32_t id = site_wanted(thread, site, true, 2);
    if (LIKELY(id)) {
        range.id = thread_new_id(thread);
        if (UNLIKELY(!stream_emit(thread, EVENT_RANGE_START,
                                  (struct emission){.site = id, .name = name, .operands = {range.id}}))) {
            zl_stream_count_lost(thread, 1);
            range.id = 0;
        }
    }
    thread_leave(thread);
    return range;
}

zl_range zl_range_start(zl_site *site, zl_str name) {
    struct quick quick;
    struct emission start = {.name = name};
    if (UNLIKELY(!quick_start(&quick, EVENT_RANGE_START, site_or_plain(site), &start)))
        return start_range_slowly(site, name);
    start.operands[0] = thread_new_id(quick.anchor->thread);
    quick_finish(&quick, EVENT_RANGE_START, start);
    return (zl_range){start.operands[0]};
}

SLOW_PATH void end_range_slowly(zl_range range) {
    struct thread *thread = thread_enter();
    if (!thread)
        return;
    stream_emit(thread, EVENT_RANGE_END, (struct emission){.operands = {range.id}});
    thread_leave(thread);
}

void zl_range_end(zl_range range) {
    if (range.id && UNLIKELY(!quick_emit(EVENT_RANGE_END, nullptr, (struct emission){.operands = {range.id}})))
        end_range_slowly(range);
}

void zl_mark(zl_site *site, zl_str name) {
    record(EVENT_MARK, OF_TASK, site, (struct emission){.name = name});
}

void zl_message(zl_site *site, int severity, uint32_t color, zl_str text) {
    uint64_t level = (uint64_t)(severity < ZL_TRACE ? ZL_TRACE : severity > ZL_FATAL ? ZL_FATAL : severity);
    if (text.size)
        record(EVENT_MESSAGE, OF_TASK, site, (struct emission){.text = text, .operands = {level, color}});
}

void zl_plot(zl_site *site, zl_str name, double value) {
    record(EVENT_PLOT, OF_PROCESS, site, (struct emission){.name = name, .operands = {double_bits(value)}});
}

void zl_frame(zl_site *site, zl_str name) {
    record(EVENT_FRAME, OF_PROCESS, site, (struct emission){.name = name});
}

void zl_past_frame(zl_site *site, zl_str name, uint64_t began, uint64_t ended) {
    record(EVENT_PAST_FRAME, OF_PROCESS, site, (struct emission){.name = name, .operands = {began, ended}});
}

void zl_worker_sleep(void) {
    record(EVENT_WORKER_SLEEP, OF_PROCESS, nullptr, (struct emission){});
}

void zl_worker_wake(void) {
    record(EVENT_WORKER_WAKE, OF_PROCESS, nullptr, (struct emission){});
}

void zl_fulfil(zl_id id, int ok) {
    if (id_links(id))
        record(EVENT_FULFIL, OF_TASK, nullptr, id_emission(id, ok != 0));
}

void zl_awaited(zl_id id) {
    if (id_links(id))
        record(EVENT_AWAITED, OF_TASK, nullptr, id_emission(id, 0));
}

void zl_send(zl_id id, uint64_t bytes) {
    if (id_links(id))
        record(EVENT_SEND, OF_TASK, nullptr, id_emission(id, bytes));
}

void zl_receive(zl_id id) {
    if (id_links(id))
        record(EVENT_RECEIVE, OF_TASK, nullptr, id_emission(id, 0));
}

/* A lock is named once, so its name is recorded during a pause too. An empty name ends an earlier one. */
void zl_lock_name(uint64_t address, zl_str name) {
    struct thread *thread = thread_enter();
    if (!thread)
        return;
    zl_stream_emit(thread, EVENT_LOCK_NAME, &(struct emission){.name = name, .operands = {address}});
    thread_leave(thread);
}

ALWAYS_INLINE void record_lock(enum event_kind kind, uint64_t address, int mode) {
    record(kind, OF_PROCESS, nullptr, (struct emission){.operands = {address, mode == ZL_SHARED}});
}

void zl_lock_wait(uint64_t address, int mode) {
    record_lock(EVENT_LOCK_WAIT, address, mode);
}

void zl_lock_acquired(uint64_t address, int mode) {
    record_lock(EVENT_LOCK_ACQUIRED, address, mode);
}

void zl_lock_try(uint64_t address, int mode, int acquired) {
    if (acquired)
        zl_lock_acquired(address, mode);
    else
        record_lock(EVENT_LOCK_FAILED, address, mode);
}

void zl_lock_released(uint64_t address, int mode) {
    record_lock(EVENT_LOCK_RELEASED, address, mode);
}

void zl_alloc(zl_site *site, zl_str pool, uint64_t address, uint64_t size) {
    if (address)
        record(EVENT_ALLOC, OF_PROCESS, site, (struct emission){.name = pool, .operands = {address, size}});
}

void zl_free(zl_site *site, zl_str pool, uint64_t address) {
    if (address)
        record(EVENT_FREE, OF_PROCESS, site, (struct emission){.name = pool, .operands = {address}});
}
