#include "analysis/filter.h"

#include "base/suggestion.h"
#include "base/utf8.h"

#include <fnmatch.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

struct filter filter_create(const struct trace *trace) {
    return (struct filter){.trace = trace, .window = WHOLE_TRACE};
}

void filter_free(struct filter *filter) {
    for (int field = 0; field < FILTER_FIELDS; field++)
        free(filter->chosen[field]);
}

static size_t candidate_count(const struct trace *trace, enum filter_field field) {
    if (field == FILTER_PROCESS || field == FILTER_HOST || field == FILTER_RANK)
        return trace->processes.count;
    return field == FILTER_THREAD ? trace->tracks.count : trace->names.count;
}

static const char *candidate_name(const struct trace *trace, enum filter_field field, size_t id) {
    switch (field) {
    case FILTER_NAME:
        return trace->names.items[id].name;
    case FILTER_DOMAIN:
        return trace->names.items[id].domain;
    case FILTER_PROCESS:
        return trace->processes.items[id].name;
    case FILTER_HOST:
        return trace->processes.items[id].host;
    case FILTER_RANK:
        return "";
    default:
        return trace->tracks.items[id].name;
    }
}

static bool is_number(const char *pattern, int64_t number) {
    char *end;
    return strtoll(pattern, &end, 10) == number && end != pattern && !*end;
}

static bool has_rank(const char *pattern, int32_t rank) {
    char *end;
    long long first = strtoll(pattern, &end, 10), last = *end == '-' ? strtoll(end + 1, &end, 10) : first;
    return end != pattern && !*end && rank >= 0 && first <= rank && rank <= last;
}

static bool is_exactly(const struct trace *trace, enum filter_field field, size_t id, const char *pattern) {
    if (field == FILTER_RANK)
        return has_rank(pattern, trace->processes.items[id].rank);
    const char *name = candidate_name(trace, field, id);
    return strcmp(name, pattern) == 0 || (field == FILTER_DOMAIN && !*name && strcmp(pattern, "default") == 0) ||
           (field == FILTER_PROCESS && is_number(pattern, trace->processes.items[id].pid)) ||
           (field == FILTER_THREAD && is_number(pattern, trace->tracks.items[id].tid));
}

/* Names are UTF-8 in any locale, and `?` must match a whole character. */
static bool add_glob(struct filter *filter, enum filter_field field, const char *pattern) {
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0), previous = uselocale(utf8);
    bool found = false;
    for (size_t id = 0, count = candidate_count(filter->trace, field); id < count; id++)
        if (fnmatch(pattern, candidate_name(filter->trace, field, id), 0) == 0)
            found = filter->chosen[field][id] = true;
    uselocale(previous);
    if (utf8)
        freelocale(utf8);
    return found;
}

bool filter_add(struct filter *filter, enum filter_field field, const char *pattern) {
    size_t count = candidate_count(filter->trace, field);
    if (!filter->chosen[field])
        filter->chosen[field] = memory_zeroed(count, sizeof(bool));
    char *clean = utf8_clean(pattern, strlen(pattern)); /* as the reader has cleaned the names */
    bool found = false;
    for (size_t id = 0; id < count; id++)
        if (is_exactly(filter->trace, field, id, clean))
            found = filter->chosen[field][id] = true;
    if (!found && field != FILTER_RANK && strpbrk(clean, "*?[\\"))
        found = add_glob(filter, field, clean);
    free(clean);
    return found;
}

const char *filter_suggest(const struct trace *trace, enum filter_field field, const char *pattern) {
    struct suggestion suggestion = {.typed = pattern};
    for (size_t id = 0, count = candidate_count(trace, field); id < count && field != FILTER_RANK; id++)
        suggestion_offer(&suggestion, candidate_name(trace, field, id));
    return suggestion.best;
}
