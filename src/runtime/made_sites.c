/* Sites for callers that have no static storage to keep one in. */
#include <string.h>

#include "runtime/thread.h"

#define BUCKETS 16384u

enum { DOMAIN, NAME, FUNCTION, FILE_NAME, PARTS };

struct made_site {
    zl_site site;
    zl_domain domain;
    struct made_site *next;
    zl_str parts[PARTS];
    char text[];
};

static bool matches(const struct made_site *made, const zl_str parts[PARTS], uint32_t line, uint32_t color) {
    for (int i = 0; i < PARTS; i++)
        if (made->parts[i].size != parts[i].size ||
            (parts[i].size && memcmp(made->parts[i].data, parts[i].data, parts[i].size) != 0))
            return false;
    return made->site.line == line && made->site.color == color;
}

static zl_site *find_or_make(const zl_str parts[PARTS], uint32_t line, uint32_t color) {
    if (!zl_process->made_sites)
        zl_process->made_sites = zl_process_allocate(BUCKETS * sizeof(struct made_site *));
    if (!zl_process->made_sites)
        return NULL;
    uint64_t hash = line;
    size_t size = 0;
    for (int i = 0; i < PARTS; i++) {
        hash = hash * 31 + wire_hash(parts[i].data, parts[i].size);
        size += parts[i].size + 1;
    }
    struct made_site **bucket = &zl_process->made_sites[hash % BUCKETS], *made;
    for (made = *bucket; made; made = made->next)
        if (matches(made, parts, line, color))
            return &made->site;

    made = zl_process_allocate(sizeof *made + size);
    if (!made)
        return NULL;
    char *text = made->text;
    for (int i = 0; i < PARTS; i++) {
        made->parts[i] = (zl_str){text, parts[i].size};
        if (parts[i].size)
            memcpy(text, parts[i].data, parts[i].size);
        text += parts[i].size + 1;
    }
    made->domain.name = made->parts[DOMAIN].data;
    made->site = (zl_site){
        {0, 0}, made->parts[NAME].data, made->parts[FUNCTION].data, made->parts[FILE_NAME].data, &made->domain, line,
        color};
    made->next = *bucket;
    __atomic_store_n(bucket, made, __ATOMIC_RELEASE);
    return &made->site;
}

zl_site *zl_site_create(zl_str domain, zl_str name, zl_str function, zl_str file, uint32_t line, uint32_t color) {
    KEEP_ERRNO;
    struct thread *thread = zl_thread_lock();
    if (!thread)
        return NULL;
    zl_site *site = find_or_make((zl_str[PARTS]){domain, name, function, file}, line, color);
    zl_thread_unlock(thread);
    return site;
}
