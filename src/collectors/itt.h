/* What the parts of the ITT collector share. */
#ifndef ZONELINE_COLLECTORS_ITT_H
#define ZONELINE_COLLECTORS_ITT_H

#define INTEL_NO_MACRO_BODY
#include <ittnotify.h>

#include "collectors/threads.h"
#include "collectors/values.h"

/* One of ITT's functions, named without "__itt_". A list of them ends with a null name. */
struct itt_binding {
    const char *name;
    void (*function)(void);
};

#define ITT_BIND(name) {#name, (void (*)(void))(name)}

extern const struct itt_binding itt_task_bindings[], itt_counter_bindings[];

ALWAYS_INLINE bool itt_ignored(void) {
    return inside_runtime() || UNLIKELY(this_thread.ignores_itt);
}

/* The program made some handles before it loaded us, so only their names count. Each keeps what we last found for it
 * in `extra2`, which ITT leaves to the collector. */
struct domain *itt_find_domain(const __itt_domain *handle);
struct label *itt_find_label(const struct domain *domain, __itt_string_handle *name);

ALWAYS_INLINE struct domain *itt_domain(const __itt_domain *handle) {
    struct domain *domain = handle ? __atomic_load_n(&handle->extra2, __ATOMIC_ACQUIRE) : nullptr;
    return LIKELY(domain) ? domain : itt_find_domain(handle);
}

ALWAYS_INLINE const struct label *itt_label(const struct domain *domain, __itt_string_handle *name) {
    const struct label *label = name ? __atomic_load_n(&name->extra2, __ATOMIC_ACQUIRE) : nullptr;
    return LIKELY(label && label->key.owner == domain) ? label : itt_find_label(domain, name);
}

static inline zl_str itt_text(const __itt_string_handle *string) {
    return text_of(string ? string->strA : nullptr);
}

/* Its size is 0 if it is unknown. */
struct number_type itt_number_type(__itt_metadata_type type);

/* itt_pairs.c: what has begun under an id, until it ends on any thread. */

enum itt_pair_kind { PAIR_TASK, PAIR_REGION, PAIR_FRAME, PAIR_EVENT };

struct itt_pair {
    enum itt_pair_kind kind;
    const void *owner;
    __itt_id id;
};

/* With `once`, a pair that has begun stays as it is. Otherwise the latest of equal pairs ends first. */
void itt_pair_begin(const struct itt_pair *pair, uint64_t value, bool once);
/* Returns the value, or 0 if it has not begun. */
uint64_t itt_pair_end(const struct itt_pair *pair);

static inline uint64_t itt_id_hash(const __itt_id *id) {
    return hash_mix(hash_mix(hash_mix(0, id->d1), id->d2), id->d3);
}

#endif
