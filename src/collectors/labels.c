#include "collectors/labels.h"

#include <stdatomic.h>

/* A recording has room for only so many sites, and some programs register every message. Later labels pass their name
 * with each call instead. */
#define MAX_NAMED_SITES 65536u

struct domain default_domain = {.key = {.text = {"", 0}}};

struct domain *domain_named(enum entry_kind kind, zl_str name) {
    static _Atomic uint32_t domains;
    struct key key = {.kind = kind, .text = name};
    struct domain *domain = registry_find(key);
    if (!domain)
        domain = REGISTER(struct domain, key, ++domains, nullptr);
    return domain ? domain : &default_domain;
}

struct label *label_for(const struct domain *domain, zl_str name, uint32_t color) {
    static struct label nameless = {.name = {"", 0}};
    static _Atomic uint32_t named_sites;
    const zl_str none = {"", 0};
    struct key key = {ENTRY_LABEL, domain, color, name};
    struct label *label = registry_find(key);
    if (label)
        return label;
    /* A program that computes its colours keeps the first so many. */
    bool own_site = named_sites < MAX_NAMED_SITES || (!name.size && !color);
    if (!own_site && !name.size)
        return label_for(domain, none, 0);
    named_sites += own_site;
    zl_site *site =
        own_site ? zl_site_create(domain->key.text, name, none, none, 0, color) : label_for(domain, none, color)->site;
    const struct key *kept = own_site ? nullptr : registry_text(name);
    if (site && (own_site || kept))
        label = REGISTER(struct label, key, site, kept ? kept->text : (zl_str){nullptr, 0});
    return label ? label : &nameless;
}
