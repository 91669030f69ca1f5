#include "runtime/domains.h"

#include <string.h>

#define SPACE " \t\r\n"

struct domain_switch {
    struct domain_switch *next;
    _Atomic bool enabled;
    size_t size;
    char name[];
};

static zl_str canonical(zl_str name) {
    static const char unnamed[] = "default";
    return name.size ? name : (zl_str){unnamed, sizeof unnamed - 1};
}

static struct domain_switch *find(zl_str name) {
    struct domain_switch *found = zl_process->domain_switches;
    while (found && (found->size != name.size || memcmp(found->name, name.data, name.size) != 0))
        found = found->next;
    return found;
}

bool zl_domains_enabled(zl_str name) {
    const struct domain_switch *found = find(canonical(name));
    return found ? found->enabled : !zl_process->unlisted_domains_off;
}

bool zl_domains_switch(zl_str name, bool enabled) {
    name = canonical(name);
    struct domain_switch *found = find(name);
    if (found)
        return atomic_exchange(&found->enabled, enabled) != enabled;
    found = zl_process_allocate(sizeof *found + name.size);
    if (!found)
        return false;
    found->next = zl_process->domain_switches;
    found->enabled = enabled;
    found->size = name.size;
    memcpy(found->name, name.data, name.size);
    zl_process->domain_switches = found;
    return enabled == zl_process->unlisted_domains_off;
}

void zl_domains_read_environment(void) {
    for (const char *item = zl_os_getenv("ZONELINE_DOMAINS"); item && *(item += strspn(item, "," SPACE));) {
        bool enabled = *item != '-';
        if (!enabled)
            item += 1 + strspn(item + 1, SPACE);
        zl_str name = {item, strcspn(item, ",")};
        item += name.size;
        while (name.size && strchr(SPACE, name.data[name.size - 1]))
            name.size--;
        if (name.size)
            zl_domains_switch(name, enabled);
        zl_process->unlisted_domains_off |= enabled;
    }
}
