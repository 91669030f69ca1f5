/* The list that chooses domains. The runtime obeys it, and `zoneline record` reports entries that chose nothing. */
#ifndef ZONELINE_WIRE_DOMAINS_H
#define ZONELINE_WIRE_DOMAINS_H

#include <stddef.h>
#include <string.h>

#define DOMAINS_VARIABLE "ZONELINE_DOMAINS"
#define DOMAIN_LIST_SPACE " \t\r\n"

struct domain_text {
    const char *data;
    size_t size;
};

struct domain_choice {
    struct domain_text pattern;
    bool enabled;
};

/* What people call the domain. */
static inline struct domain_text domain_name(const char *data, size_t size) {
    return size ? (struct domain_text){data, size} : (struct domain_text){"default", sizeof "default" - 1};
}

/* Moves `*list`, which may be null, past its next entry. Returns false at the end. */
static inline bool domain_list_next(const char **list, struct domain_choice *choice) {
    for (const char *at = *list; at && *(at += strspn(at, "," DOMAIN_LIST_SPACE));) {
        choice->enabled = *at != '-';
        if (!choice->enabled)
            at += 1 + strspn(at + 1, DOMAIN_LIST_SPACE);
        size_t size = strcspn(at, ",");
        choice->pattern.data = at;
        *list = at += size;
        while (size && strchr(DOMAIN_LIST_SPACE, choice->pattern.data[size - 1]))
            size--;
        if ((choice->pattern.size = size))
            return true;
    }
    return false;
}

/* `*` stands for any text. fnmatch may allocate, which the runtime must not. */
static inline bool domain_matches(struct domain_text pattern, struct domain_text name) {
    size_t at = 0, after_star = 0, resume = 0;
    for (size_t i = 0; i < name.size;) {
        if (at < pattern.size && pattern.data[at] == '*') {
            after_star = ++at;
            resume = i;
        } else if (at < pattern.size && pattern.data[at] == name.data[i]) {
            at++;
            i++;
        } else if (after_star) {
            at = after_star;
            i = ++resume;
        } else {
            return false;
        }
    }
    while (at < pattern.size && pattern.data[at] == '*')
        at++;
    return at == pattern.size;
}

#endif
