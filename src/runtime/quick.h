/* The library's side of the inline path. An open gate says that nothing about the thread is unusual, so an event needs
 * almost none of the checks, and no call. Where one of these returns false it has changed nothing. */
#ifndef ZONELINE_RUNTIME_QUICK_H
#define ZONELINE_RUNTIME_QUICK_H

#include "runtime/sites.h"

/* For the way that a function takes when the quick one fails: out of line, so that the quick one saves no registers. */
#define SLOW_PATH static __attribute__((noinline))

struct quick {
    struct thread_anchor *anchor;
    uint32_t state;
    uint64_t *chunk, *at;
    uint64_t ticks;
};

ALWAYS_INLINE bool quick_abandon(const struct quick *quick) {
    zl_i_set_gate(&quick->anchor->fast, quick->state);
    return false;
}

/* Makes the gate busy, finds room for the event, and gives it its site and time. quick_finish or quick_abandon must
 * follow. The site must be enabled even if the kind stores none. */
ALWAYS_INLINE bool quick_start(struct quick *quick, enum event_kind kind, const zl_site *site, struct emission *event) {
    uint32_t state = zl_i_state();
    zl_i_thread *fast = zl_i_this_thread();
    uint64_t cached = site ? __atomic_load_n(&site->cache[0], __ATOMIC_ACQUIRE) : state & ~(uint32_t)STATE_PAUSED;
    if (UNLIKELY(fast->gate != state || (uint32_t)cached != state || event->text.size > SHORT_TEXT ||
                 (event->name.data && event->name.size > SHORT_TEXT)))
        return false;
    zl_i_set_gate(fast, ZL_I_GATE_BUSY);
    uint64_t used = fast->chunk[CHUNK_USED];
    *quick = (struct quick){.anchor = (struct thread_anchor *)fast, .state = state, .chunk = fast->chunk};
    if (UNLIKELY(used > CHUNK_WORDS - emission_words(kind, *event)))
        return quick_abandon(quick);
    quick->at = quick->chunk + used;
    if (event_shape(kind).traits & EVENT_HAS_SITE)
        event->site = event_op_site((uint32_t)(cached >> 32));
    if (!(event_shape(kind).traits & EVENT_HAS_TIME))
        return true;
    quick->ticks = zl_i_ticks();
    return LIKELY(zl_i_epoch_of(quick->ticks) == fast->epoch) || quick_abandon(quick);
}

ALWAYS_INLINE bool quick_finish(const struct quick *quick, enum event_kind kind, struct emission event) {
    chunk_append(quick->chunk, quick->at, kind, event, quick->ticks);
    zl_i_set_gate(&quick->anchor->fast, quick->state);
    return true;
}

ALWAYS_INLINE bool quick_emit(enum event_kind kind, const zl_site *site, struct emission event) {
    struct quick quick;
    return quick_start(&quick, kind, site, &event) && quick_finish(&quick, kind, event);
}

#endif
