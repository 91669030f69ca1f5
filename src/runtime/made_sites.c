#include "runtime/made_sites.h"

#include <string.h>

#include "runtime/thread.h"

#define BUCKETS 16384u

static bool matches(const struct made_site *made, const zl_str parts[SITE_PARTS], uint32_t line, uint32_t color) {
    for (int i = 0; i < SITE_PARTS; i++)
        if (made->parts[i].size != parts[i].size ||
            (parts[i].size && memcmp(made->parts[i].data, parts[i].data, parts[i].size) != 0))
            return false;
    return made->site.line == line && made->site.color == color;
}

static bool number(struct made_site *made) {
    uint32_t index = zl_process->made_count;
    if (index == MADE_SITE)
        return false;
    struct made_site ***page = &zl_process->made_pages[index / MADE_PAGE_SITES];
    if (!*page && !(*page = zl_process_allocate(MADE_PAGE_SITES * sizeof(struct made_site *))))
        return false;
    (*page)[index % MADE_PAGE_SITES] = made;
    made->id = MADE_SITE + zl_process->made_count++;
    return true;
}

static struct made_site *find_or_make(const zl_str parts[SITE_PARTS], uint32_t line, uint32_t color) {
    if (!zl_process->made_sites)
        zl_process->made_sites = zl_process_allocate(BUCKETS * sizeof(struct made_site *));
    if (!zl_process->made_sites)
        return nullptr;
    uint64_t hash = line;
    size_t size = 0;
    for (int i = 0; i < SITE_PARTS; i++) {
        hash = hash * 31 + wire_hash(parts[i].data, parts[i].size);
        size += parts[i].size + 1;
    }
    struct made_site **bucket = &zl_process->made_sites[hash % BUCKETS], *made;
    for (made = *bucket; made; made = made->next)
        if (matches(made, parts, line, color))
            return made;

    made = zl_process_allocate(sizeof *made + size);
    if (!made || !number(made))
        return nullptr;
    char *text = made->text;
    for (int i = 0; i < SITE_PARTS; i++) {
        made->parts[i] = (zl_str){text, parts[i].size};
        if (parts[i].size)
            memcpy(text, parts[i].data, parts[i].size);
        text += parts[i].size + 1;
    }
    made->domain.name = made->parts[SITE_DOMAIN].data;
    made->site = (zl_site){{0, 0},
                           made->parts[SITE_NAME].data,
                           made->parts[SITE_FUNCTION].data,
                           made->parts[SITE_FILE].data,
                           &made->domain,
                           line,
                           color};
    made->next = *bucket;
    __atomic_store_n(bucket, made, __ATOMIC_RELEASE);
    return made;
}

struct made_site *zl_made_site(const zl_str parts[SITE_PARTS], uint32_t line, uint32_t color) {
    if (!zl_process->made_count && !find_or_make((zl_str[SITE_PARTS]){{nullptr, 0}}, 0, 0))
        return nullptr;
    return find_or_make(parts, line, color);
}

zl_site *zl_site_create(zl_str domain, zl_str name, zl_str function, zl_str file, uint32_t line, uint32_t color) {
    KEEP_ERRNO;
    struct thread *thread = zl_thread_lock();
    if (!thread)
        return nullptr;
    struct made_site *made = zl_made_site((zl_str[SITE_PARTS]){domain, name, function, file}, line, color);
    zl_thread_unlock(thread);
    return made ? &made->site : nullptr;
}
