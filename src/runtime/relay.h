/* The short way for a plain zone into a backend, where that is all that listens. As for the inline path, the gate says
 * that nothing about the thread is unusual. Where one of these returns false it has changed nothing. */
#ifndef ZONELINE_RUNTIME_RELAY_H
#define ZONELINE_RUNTIME_RELAY_H

#include "runtime/made_sites.h"
#include "runtime/thread.h"

/* Under the lock, once the thread has followed the process. */
void zl_relay_prepare(struct thread *thread);

ALWAYS_INLINE bool relay_call(zl_i_thread *fast, uint32_t gate, const struct thread *thread, const zl_event *event) {
    int *error = thread->error, kept = *error;
    thread->relay.call(thread->relay.context, event);
    if (UNLIKELY(*error != kept))
        *error = kept;
    zl_i_set_gate(fast, gate);
    return true;
}

ALWAYS_INLINE bool relay_begin(const zl_site *site, zl_str name) {
    zl_i_thread *fast = zl_i_this_thread();
    uint32_t state = zl_i_state();
    if (UNLIKELY(fast->gate != state + GATE_RELAYING))
        return false;
    uint64_t cached = __atomic_load_n(&site->cache[0], __ATOMIC_ACQUIRE);
    if (UNLIKELY((uint32_t)cached != state))
        return false;
    zl_i_set_gate(fast, ZL_I_GATE_BUSY);
    struct thread *thread = ((struct thread_anchor *)fast)->thread;
    struct made_site *made = made_site_at(event_op_site((uint32_t)(cached >> 32)) | MADE_SITE);
    zl_event *event = &thread->relay.begin;
    event->site = &made->site;
    event->name = name;
    event->site_data = &made->backend_data[thread->relay.index];
    return relay_call(fast, state + GATE_RELAYING, thread, event);
}

ALWAYS_INLINE bool relay_end(void) {
    zl_i_thread *fast = zl_i_this_thread();
    uint32_t gate = zl_i_state() + GATE_RELAYING;
    if (UNLIKELY(fast->gate != gate))
        return false;
    zl_i_set_gate(fast, ZL_I_GATE_BUSY);
    struct thread *thread = ((struct thread_anchor *)fast)->thread;
    return relay_call(fast, gate, thread, &thread->relay.end);
}

#endif
