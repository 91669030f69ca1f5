#include "cli/choice.h"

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
