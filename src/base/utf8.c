#include "base/utf8.h"

#include <string.h>
#include <utf8proc.h>

#include "base/memory.h"

static size_t valid_prefix(const char *bytes, size_t size) {
    size_t at = 0;
    while (at < size && bytes[at]) {
        const utf8proc_uint8_t *next = (const utf8proc_uint8_t *)bytes + at;
        utf8proc_int32_t character;
        utf8proc_ssize_t length = *next < 0x80 ? 1 : utf8proc_iterate(next, (utf8proc_ssize_t)(size - at), &character);
        if (length <= 0)
            break;
        at += (size_t)length;
    }
    return at;
}

char *utf8_clean(const char *bytes, size_t size) {
    static const char replacement[3] = {'\xef', '\xbf', '\xbd'};
    if (valid_prefix(bytes, size) == size)
        return memory_copy_text(bytes, size);
    char *clean = memory_resize(nullptr, size + 1, sizeof replacement), *end = clean;
    for (size_t at = 0; at < size; at++) {
        size_t valid = valid_prefix(bytes + at, size - at);
        end = mempcpy(end, bytes + at, valid);
        at += valid;
        if (at < size)
            end = mempcpy(end, replacement, sizeof replacement);
    }
    *end = '\0';
    return clean;
}

size_t utf8_cut(const char *bytes, size_t limit) {
    size_t size = limit - strlen(UTF8_ELLIPSIS);
    for (int back = 0; back < 3 && (bytes[size] & 0xc0) == 0x80; back++)
        size--;
    return size;
}
