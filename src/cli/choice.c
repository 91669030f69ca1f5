#include "cli/choice.h"

#include "base/units.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

bool choose(const char *option, const char *typed, const char *const *words, size_t *index, struct error *error) {
    if (!typed)
        return true;
    char list[512] = "";
    for (size_t i = 0; words[i]; i++) {
        if (strcasecmp(typed, words[i]) == 0) {
            *index = i;
            return true;
        }
        size_t size = strlen(list);
        const char *joint = words[i + 1] ? ", " : " or ";
        snprintf(list + size, sizeof list - size, "%s%s", i ? joint : "", words[i]);
    }
    return error_set(error, "%s takes %s, not '%.80s'", option, list, typed);
}

bool choose_several(const char *option, const char *const *typed, const char *const *words, unsigned *bits,
                    struct error *error) {
    for (; typed && *typed; typed++) {
        const char *at = *typed;
        do {
            char word[81];
            size_t size = strcspn(at, ", "), index = 0;
            snprintf(word, sizeof word, "%.*s", (int)size, at);
            if (!choose(option, word, words, &index, error))
                return false;
            *bits |= 1U << index;
            at += size + strspn(at + size, ", ");
        } while (*at);
    }
    return true;
}

bool parse_limit(const char *option, const char *text, uint64_t *limit, struct error *error) {
    *limit = UINT64_MAX;
    if (text && !parse_count(text, limit, error))
        return error_prefix(error, "%s", option);
    return *limit || error_set(error, "%s must be at least 1", option);
}
