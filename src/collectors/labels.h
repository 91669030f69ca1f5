/* Turns a domain, a name and a colour into a site. */
#ifndef ZONELINE_COLLECTORS_LABELS_H
#define ZONELINE_COLLECTORS_LABELS_H

#include <zoneline/detail/fast_path.h>

#include "collectors/registry.h"

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define EXPORTED __attribute__((visibility("default")))

/* An NVTX and an ITT domain of one name are two of these, because each has its own stack. */
struct domain {
    struct key key;
    uint32_t index; /* small, and its own */
    struct label *_Atomic plain;
};

/* The arguments for an annotation. Its key's owner is the domain, and its number the colour. */
struct label {
    struct key key;
    zl_site *site;
    zl_str name;
};

/* Stands in for a null NVTX domain, and for any domain once memory has run out. */
extern __attribute__((visibility("hidden"))) struct domain default_domain;

struct domain *domain_named(enum entry_kind kind, zl_str name);

/* Never null. Labels are kept for good, so `name` must be one that the program has registered, or empty. Neither
 * function may be called inside the runtime, which then makes no site. */
struct label *label_for(const struct domain *domain, zl_str name, uint32_t color);

/* For names that come with each call. */
ALWAYS_INLINE zl_site *domain_site(struct domain *domain) {
    struct label *plain = domain->plain;
    if (UNLIKELY(!plain))
        domain->plain = plain = label_for(domain, (zl_str){"", 0}, 0);
    return plain->site;
}

/* Whether the call comes from a bridge, or from a signal handler that interrupted an annotation. Such calls are
 * ignored. zl_active tells the same, but costs as much as a zone's end. */
ALWAYS_INLINE bool inside_runtime(void) {
    return UNLIKELY(__atomic_load_n(&zl_i_this_thread()->gate, __ATOMIC_RELAXED) == ZL_I_GATE_BUSY);
}

#endif
