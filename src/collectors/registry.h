/* What the collectors remember for the life of the process. It takes no lock and no heap memory, so it works in a
 * forked child, inside an allocator and inside a bridge. */
#ifndef ZONELINE_COLLECTORS_REGISTRY_H
#define ZONELINE_COLLECTORS_REGISTRY_H

#include <string.h>
#include <zoneline/functions.h>

enum entry_kind {
    ENTRY_NVTX_DOMAIN,
    ENTRY_TEXT,
    ENTRY_NVTX_STRING,
    ENTRY_NVTX_CATEGORY,
    ENTRY_NVTX_COUNTER,
    ENTRY_NVTX_SCHEMA,
    ENTRY_THREAD_NAME,
    ENTRY_LABEL,
    ENTRY_ITT_DOMAIN,
    ENTRY_ITT_DOMAIN_HANDLE,
    ENTRY_ITT_STRING,
    ENTRY_ITT_FUNCTION,
    ENTRY_ITT_COUNTER,
    ENTRY_ITT_TOTAL,
    ENTRY_ITT_EVENT,
    ENTRY_ITT_EVENT_NUMBER,
};

/* The first member of whatever is registered. A registered one's text is a copy, and ends in NUL. */
struct key {
    enum entry_kind kind;
    const void *owner;
    uint64_t number;
    zl_str text;
};

/* Null if there is none. */
void *registry_find(struct key key);
/* Returns the entry with the key of `model`; if there is none, a copy of `model`. Null if memory ran out. */
void *registry_add(const void *model, size_t size);
#define REGISTER(type, ...) ((type *)registry_add(&(type){__VA_ARGS__}, sizeof(type)))

/* Zeroed memory that is never freed, or null. */
void *registry_allocate(size_t size);
/* A lasting copy of the text, the same for the same text; or null. */
const struct key *registry_text(zl_str text);

static inline zl_str text_of(const char *text) {
    return (zl_str){text ? text : "", text ? strlen(text) : 0};
}

static inline uint64_t hash_mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

#endif
