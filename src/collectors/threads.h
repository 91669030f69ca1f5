/* The zones that the collectors have open on each thread. Each domain has a stack of its own, while the runtime has one
 * for the thread, so a domain's innermost zone may have other domains' zones inside it. */
#ifndef ZONELINE_COLLECTORS_THREADS_H
#define ZONELINE_COLLECTORS_THREADS_H

#include "collectors/labels.h"

struct open_zone {
    uint32_t domain; /* its index */
    uint32_t tag;    /* the collector's own */
};

struct collected_thread {
    struct open_zone *zones;
    uint32_t *depths; /* by the domain's index */
    uint32_t count, capacity, domains;
    uint32_t names_seen;
    bool ignores_itt;
};

#define THREAD_LOCAL thread_local __attribute__((tls_model("initial-exec")))
extern THREAD_LOCAL struct collected_thread this_thread;
extern __attribute__((visibility("hidden"))) _Atomic uint32_t thread_names_given;

bool thread_make_room(const struct domain *domain);
int thread_end_outer(const struct domain *domain);

/* `id` is a kernel thread id, or the low half of a pthread_t. Another thread takes its name when it next begins
 * something, or exits. */
void thread_give_name(uint32_t id, zl_str name);
void thread_take_name(void);

ALWAYS_INLINE void thread_check_name(void) {
    if (UNLIKELY(this_thread.names_seen != thread_names_given))
        thread_take_name();
}

/* The thread's innermost zone if it is of this domain, or else null. */
ALWAYS_INLINE const struct open_zone *thread_innermost(const struct domain *domain) {
    const struct open_zone *zone = this_thread.count ? &this_thread.zones[this_thread.count - 1] : nullptr;
    return zone && zone->domain == domain->index ? zone : nullptr;
}

/* Both return the zone's depth in its domain, from 0; or -1, and do nothing. */

ALWAYS_INLINE int thread_begin(const struct domain *domain, zl_site *site, zl_str name, uint32_t tag) {
    uint32_t index = domain->index;
    if (UNLIKELY(this_thread.count == this_thread.capacity || index >= this_thread.domains) &&
        !thread_make_room(domain))
        return -1;
    this_thread.zones[this_thread.count++] = (struct open_zone){index, tag};
    int depth = (int)this_thread.depths[index]++;
    if (name.data)
        zl_begin(site, name);
    else
        zl_i_begin(site);
    return depth;
}

ALWAYS_INLINE int thread_end(const struct domain *domain) {
    uint32_t index = domain->index;
    if (UNLIKELY(!thread_innermost(domain)))
        return thread_end_outer(domain);
    this_thread.count--;
    int depth = (int)--this_thread.depths[index];
    zl_i_end();
    return depth;
}

#endif
