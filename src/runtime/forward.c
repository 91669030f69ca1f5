/* Hands events to the backends, and to the recording if there is one. */
#include "runtime/relay.h"
#include "runtime/sites.h"

#define SAME_CODE(name) static_assert((int)ZL_EVENT_##name == EVENT_##name, "backends get the events' own codes")
SAME_CODE(FRAME);
SAME_CODE(PAUSE);
SAME_CODE(TASK_FINISH);
SAME_CODE(FREE);
SAME_CODE(PAST_FRAME);
static_assert((int)ZL_EVENT_THREAD_NAME == WIRE_THREAD_NAME && (int)ZL_EVENT_INFO == WIRE_INFO, "and the writer's");

static inline void call_backends(struct thread *thread, unsigned kind, struct made_site *site,
                                 const struct emission *emission) {
    int *error = thread->error, kept = *error;
    zl_event event = {kind == EVENT_END_OUTER ? EVENT_END : kind,
                      &site->site,
                      emission->name,
                      emission->text,
                      {emission->operands[0], emission->operands[1], emission->operands[2]},
                      nullptr,
                      nullptr};
    thread->forwarding = true;
    for (uint32_t rest = thread->backends; rest; rest &= rest - 1) {
        int index = __builtin_ctz(rest);
        event.site_data = &site->backend_data[index];
        event.thread_data = &thread->backend_data[index];
        zl_process->backends[index].event(zl_process->backends[index].context, &event);
    }
    thread->forwarding = false;
    *error = kept;
}

/* The rest of the runtime skips the end of a begin that was dropped, so the backends must not have that begin. */
static unsigned if_dropped(unsigned kind) {
    switch (kind) {
    case EVENT_BEGIN:
    case EVENT_RANGE_START:
    case EVENT_TASK_CREATE:
    case EVENT_TASK_STAGE:
    case EVENT_TASK_ENTER:
        return 0;
    case EVENT_NEXT:
        return EVENT_END;
    default:
        return kind;
    }
}

static __attribute__((noinline)) bool record_and_forward(struct thread *thread, unsigned kind, struct made_site *site,
                                                         const struct emission *emission) {
    struct emission recorded = *emission;
    if (recorded.site & MADE_SITE)
        recorded.site = zl_site_in_recording(thread->recording, &site->site);
    bool written = zl_stream_write(thread, kind, &recorded);
    if (written || (kind = if_dropped(kind)))
        call_backends(thread, kind, site, emission);
    return written;
}

bool zl_forward(struct thread *thread, unsigned kind, const struct emission *emission) {
    struct made_site *site = made_site_at(emission->site);
    if (thread->recording)
        return record_and_forward(thread, kind, site, emission);
    /* No other thing would make a process that only has backends look at its doorbell. */
    if (UNLIKELY(zl_process->attachable) && process_doorbell_rung())
        thread->state = STATE_STALE;
    call_backends(thread, kind, site, emission);
    return true;
}

void zl_forward_thread_exit(struct thread *thread) {
    call_backends(thread, ZL_EVENT_THREAD_EXIT, made_site_at(0), &(struct emission){});
}

void zl_relay_prepare(struct thread *thread) {
    uint32_t backends = thread->backends;
    thread->relay.call = nullptr;
    if (!backends || backends & (backends - 1) || thread->recording || zl_process->attachable)
        return;
    unsigned index = (unsigned)__builtin_ctz(backends);
    zl_event event = {.site = &made_site_at(0)->site,
                      .site_data = &made_site_at(0)->backend_data[index],
                      .thread_data = &thread->backend_data[index]};
    thread->relay = (struct relay){.call = zl_process->backends[index].event,
                                   .context = zl_process->backends[index].context,
                                   .index = index,
                                   .begin = event,
                                   .end = event};
    thread->relay.begin.kind = ZL_EVENT_BEGIN;
    thread->relay.end.kind = ZL_EVENT_END;
}
