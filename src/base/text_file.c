#include "base/text_file.h"

#include "base/memory.h"
#include "base/units.h"

#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PIECE 65536u
#define UTF8_MARK "\xef\xbb\xbf"

bool text_is_utf16(const char *bytes, size_t size) {
    return size >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0);
}

static char *from_utf16(char *bytes, size_t size, struct error *error) {
    size_t room = 2 * size;
    char *text = memory_zeroed(room + 1, 1), *out = text;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if (converter != (iconv_t)-1) {
        iconv(converter, &bytes, &size, &out, &room);
        iconv_close(converter);
    }
    if (!size && text + strlen(text) == out)
        return text;
    error_set(error, "it begins like UTF-16 text, but is not; save it as UTF-8");
    free(text);
    return nullptr;
}

static char *decode(char *bytes, size_t size, struct error *error) {
    if (text_is_utf16(bytes, size))
        return from_utf16(bytes, size, error);
    if (memchr(bytes, '\0', size)) {
        error_set(error, "it is not text; save it as UTF-8");
        return nullptr;
    }
    size_t mark = size >= strlen(UTF8_MARK) && memcmp(bytes, UTF8_MARK, strlen(UTF8_MARK)) == 0 ? strlen(UTF8_MARK) : 0;
    return memory_copy_text(bytes + mark, size - mark);
}

static char *read_all(FILE *file, size_t limit, struct error *error) {
    ARRAY(char) bytes = {};
    do {
        ARRAY_RESERVE(bytes, bytes.count + PIECE);
        bytes.count += fread(bytes.items + bytes.count, 1, PIECE, file);
    } while (!feof(file) && !ferror(file) && bytes.count <= limit);
    char *text = nullptr;
    if (ferror(file))
        error_set(error, "%s", strerror(errno));
    else if (bytes.count > limit)
        error_set(error, "it is over the limit of %s", format_size(limit).text);
    else
        text = decode(bytes.items, bytes.count, error);
    free(bytes.items);
    return text;
}

char *text_file_read(const char *path, size_t limit, struct error *error) {
    FILE *file = fopen(path, "re");
    char *text = file ? read_all(file, limit, error) : nullptr;
    if (file)
        fclose(file);
    else
        error_set(error, "%s", strerror(errno));
    if (!text)
        error_prefix(error, "%s", path);
    return text;
}
