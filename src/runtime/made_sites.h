/* Sites that the runtime owns: for callers with no static storage, and for backends, which keep pointers to them. */
#ifndef ZONELINE_RUNTIME_MADE_SITES_H
#define ZONELINE_RUNTIME_MADE_SITES_H

#include "runtime/process.h"

/* While backends run, a site's id is this plus the index of its made twin. No id in a dictionary is as high. */
#define MADE_SITE (1u << 23)
#define MADE_PAGE_SITES (MADE_SITE / MADE_PAGES)

enum { SITE_DOMAIN, SITE_NAME, SITE_FUNCTION, SITE_FILE, SITE_PARTS };

struct made_site {
    void *backend_data[MAX_BACKENDS];
    zl_site site;
    zl_domain domain;
    uint32_t id;
    struct made_site *next;
    zl_str parts[SITE_PARTS];
    char text[];
};

/* Needs the lock. Null if memory or ids have run out. The first site that is made is an empty one, with index 0. */
struct made_site *zl_made_site(const zl_str parts[SITE_PARTS], uint32_t line, uint32_t color);

/* The empty site for any other id. */
static inline struct made_site *made_site_at(uint32_t id) {
    uint32_t index = id & MADE_SITE ? id & (MADE_SITE - 1) : 0;
    return zl_process->made_pages[index / MADE_PAGE_SITES][index % MADE_PAGE_SITES];
}

#endif
