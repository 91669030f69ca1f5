#include "runtime/domains.h"

#include <string.h>

#include "wire/domains.h"

/* The list has the newest first. */
struct domain_switch {
    struct domain_switch *next;
    _Atomic bool enabled;
    bool is_pattern;
    size_t size;
    char name[];
};

static struct domain_switch *find(struct domain_text name) {
    struct domain_switch *found = zl_process->domain_switches;
    while (found && (found->size != name.size || memcmp(found->name, name.data, name.size) != 0))
        found = found->next;
    return found;
}

static bool is_enabled(struct domain_text name) {
    const struct domain_switch *found = find(name);
    for (const struct domain_switch *each = zl_process->domain_switches; each && !found; each = each->next)
        if (each->is_pattern && domain_matches((struct domain_text){each->name, each->size}, name))
            found = each;
    return found ? found->enabled : !zl_process->unlisted_domains_off;
}

static void set(struct domain_text name, bool enabled, bool is_pattern) {
    struct domain_switch *found = find(name);
    if (found) {
        found->enabled = enabled;
    } else if ((found = zl_process_allocate(sizeof *found + name.size))) {
        *found = (struct domain_switch){zl_process->domain_switches, enabled, is_pattern, name.size};
        memcpy(found->name, name.data, name.size);
        zl_process->domain_switches = found;
    }
}

bool zl_domains_enabled(zl_str name) {
    return is_enabled(domain_name(name.data, name.size));
}

bool zl_domains_switch(zl_str name, bool enabled) {
    bool before = zl_domains_enabled(name);
    set(domain_name(name.data, name.size), enabled, false);
    return zl_domains_enabled(name) != before;
}

void zl_domains_read_environment(void) {
    struct domain_choice choice;
    for (const char *list = zl_os_getenv(DOMAINS_VARIABLE); domain_list_next(&list, &choice);) {
        set(choice.pattern, choice.enabled, true);
        zl_process->unlisted_domains_off |= choice.enabled;
    }
}
