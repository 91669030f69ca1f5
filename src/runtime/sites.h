/* Gives sites their ids in a recording. */
#ifndef ZONELINE_RUNTIME_SITES_H
#define ZONELINE_RUNTIME_SITES_H

#include "runtime/stream.h"

/* In the cached state: the inline path must not use this site. */
#define SITE_OFF 4u

struct site_use {
    uint32_t id; /* 0 if the dictionary is full */
    bool enabled;
};

/* Stands in for a null site, and so for the default domain. */
extern __attribute__((visibility("hidden"))) zl_site zl_plain_site;

/* 0 if the dictionary is full. */
uint32_t zl_site_in_recording(const struct recording *recording, zl_site *site);
uint64_t zl_site_resolve(const struct thread *thread, zl_site *site);

ALWAYS_INLINE zl_site *site_or_plain(zl_site *site) {
    return site ? site : &zl_plain_site;
}

ALWAYS_INLINE struct site_use site_use(const struct thread *thread, zl_site *site) {
    site = site_or_plain(site);
    uint64_t cached = __atomic_load_n(&site->cache[0], __ATOMIC_ACQUIRE);
    if (UNLIKELY(((uint32_t)cached & ~SITE_OFF) != (thread->state & ~(uint32_t)STATE_PAUSED) || !cached))
        cached = zl_site_resolve(thread, site);
    return (struct site_use){event_op_site((uint32_t)(cached >> 32)), !(cached & SITE_OFF)};
}

/* Returns the site's id if an annotation there is to be recorded now, else 0. Where that is a loss, it counts `events`.
 * What belongs to a task is skipped with it. */
ALWAYS_INLINE uint32_t site_wanted(struct thread *thread, zl_site *site, bool belongs_to_task, uint64_t events) {
    bool muted = belongs_to_task && thread->muting;
    if (UNLIKELY(thread->state & STATE_PAUSED || (muted && thread->muting == MUTED_SKIPPED)))
        return 0;
    struct site_use use = site_use(thread, site);
    if (LIKELY(use.enabled && use.id && !muted))
        return use.id;
    if (use.enabled)
        zl_stream_count_lost(thread, events);
    return 0;
}

#endif
