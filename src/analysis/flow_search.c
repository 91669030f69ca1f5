#include "analysis/flow_search.h"

#include "base/suggestion.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool add_match(struct flow_matches *matches, const struct flow_ids *ids, struct flow_id id) {
    uint32_t number = flow_ids_find(ids, id);
    if (number != MAP_NONE)
        matches->numbers[matches->count++] = number;
    return number != MAP_NONE;
}

static bool parse_number(const char *text, struct flow_id *id) {
    enum { FULL_WIDTH = 32 }; /* as a W3C trace id is written */
    size_t size = strlen(text);
    if (strncasecmp(text, "0x", 2) == 0)
        return flow_id_parse(text + 2, size - 2, 16, id);
    if (*text == '-') { /* ZL_ID of a negative number */
        if (!flow_id_parse(text + 1, size - 1, 10, id) || id->high)
            return false;
        id->low = -id->low;
        return true;
    }
    return (size != FULL_WIDTH && flow_id_parse(text, size, 10, id)) || flow_id_parse(text, size, 16, id);
}

/* Reports show bytes that are not UTF-8 as U+FFFD, and tables hide the space around a text. */
static void search_as_shown(struct flow_matches *matches, const struct flow_ids *ids, const char *typed) {
    bool hexadecimal = strncasecmp(typed, "0x", 2) == 0;
    struct suggestion suggestion = {.typed = typed};
    for (uint32_t number = 0; number < ids->stored.count && !matches->count; number++) {
        struct flow_id id = flow_ids_get(ids, number);
        char *full = hexadecimal && !id.size && !id.high ? memory_format("0x%" PRIx64, id.low) : flow_id_format(id);
        char *shown = memory_copy_trimmed(full, strlen(full));
        free(full);
        if (strcmp(shown, typed) == 0)
            matches->numbers[matches->count++] = number;
        suggestion_offer(&suggestion, shown);
        if (suggestion.best == shown) {
            free(matches->nearest);
            matches->nearest = shown;
        } else {
            free(shown);
        }
    }
}

struct flow_matches flow_search(const struct flow_ids *ids, const char *typed) {
    struct flow_matches matches = {};
    char *text = memory_copy_trimmed(typed, strlen(typed));
    struct flow_id id;
    if (*text && !add_match(&matches, ids, (struct flow_id){.text = typed, .size = strlen(typed)}))
        add_match(&matches, ids, (struct flow_id){.text = text, .size = strlen(text)});
    if (parse_number(text, &id))
        add_match(&matches, ids, id);
    if (!matches.count && flow_id_parse(text, strlen(text), 16, &id) && flow_ids_find(ids, id) != MAP_NONE)
        matches.nearest = memory_format("0x%s", text);
    else if (!matches.count)
        search_as_shown(&matches, ids, text);
    free(text);
    return matches;
}
