#include "server/needle.h"

#include <stdlib.h>

static void set_lower(byte_array *lower, const char *text, size_t size) {
    lower->count = 0;
    uint8_t *bytes = put_room(lower, size);
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)(text[i] >= 'A' && text[i] <= 'Z' ? text[i] + ('a' - 'A') : text[i]);
    lower->count = size;
}

struct needle needle_create(const char *text) {
    struct needle needle = {};
    set_lower(&needle.text, text, strlen(text));
    return needle;
}

bool needle_is_in(struct needle *needle, const char *text, size_t size) {
    set_lower(&needle->haystack, text, size);
    return memmem(needle->haystack.items, size, needle->text.items, needle->text.count);
}

void needle_free(struct needle *needle) {
    free(needle->text.items);
    free(needle->haystack.items);
}
