/* A label is a name at a site, with the handles that a profiler has for it. */
#ifndef ZONELINE_BRIDGES_LABELS_H
#define ZONELINE_BRIDGES_LABELS_H

#include <string.h>
#include <zoneline/backend.h>

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* Profilers keep every name for ever, so only this many of those made at run time get lasting labels. */
#define MAX_DYNAMIC_LABELS 8192
#define LABEL_HANDLES 3

struct label {
    void *handles[LABEL_HANDLES]; /* the bridge's, through label_handle */
    const zl_site *site;
    const char *name; /* ends in NUL */
    uint32_t size;
    bool lasting; /* else it serves one user, who drops it, and its address and handles must not be kept */
    bool dynamic;
    struct label *next, *qualified;
};

/* Never null. A null site stands for none. */
struct label *zl_bridge_label(const zl_site *site, zl_str name, bool dynamic);
struct label *zl_bridge_site_label(const zl_event *event);
void zl_bridge_free_label(struct label *label);

/* The one label, at no site, for "domain/name". Null if that cannot last. */
struct label *zl_bridge_qualified(struct label *label);

/* Makes a handle of a lasting label, once. `make` may itself ask for handles. */
void *zl_bridge_make_handle(struct label *label, int index, void *(*make)(struct label *label));

static inline zl_str str_of(const char *text) {
    return (zl_str){text, strlen(text)};
}

static inline struct label *label_named(const char *name) {
    return zl_bridge_label(nullptr, str_of(name), false);
}

static inline struct label *label_copy(struct label *label) {
    return label->lasting ? label : zl_bridge_label(label->site, (zl_str){label->name, label->size}, true);
}

ALWAYS_INLINE struct label *label_of_site(const zl_event *event) {
    struct label *label = __atomic_load_n(event->site_data, __ATOMIC_ACQUIRE);
    return LIKELY(label) ? label : zl_bridge_site_label(event);
}

ALWAYS_INLINE struct label *label_of(const zl_event *event) {
    return LIKELY(!event->name.data) ? label_of_site(event) : zl_bridge_label(event->site, event->name, true);
}

ALWAYS_INLINE void label_drop(struct label *label) {
    if (UNLIKELY(!label->lasting))
        zl_bridge_free_label(label);
}

ALWAYS_INLINE void *label_handle(struct label *label, int index, void *(*make)(struct label *label)) {
    void *handle = __atomic_load_n(&label->handles[index], __ATOMIC_ACQUIRE);
    return LIKELY(handle) ? handle : zl_bridge_make_handle(label, index, make);
}

/* The lasting "domain/name" of an event, or null. */
static inline struct label *label_qualified_of(const zl_event *event) {
    struct label *label = label_of(event), *qualified = zl_bridge_qualified(label);
    label_drop(label);
    return qualified;
}

#endif
