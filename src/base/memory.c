#include "base/memory.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *checked(void *memory) {
    if (!memory) {
        fputs("zoneline: out of memory\n", stderr);
        quick_exit(2);
    }
    return memory;
}

void *memory_zeroed(size_t count, size_t size) {
    return checked(calloc(count ? count : 1, size));
}

void *memory_resize(void *memory, size_t count, size_t size) {
    return checked(reallocarray(memory, count ? count : 1, size));
}

char *memory_copy_text(const char *text, size_t size) {
    char *copy = memory_resize(nullptr, size + 1, 1);
    if (size)
        memcpy(copy, text, size);
    copy[size] = '\0';
    return copy;
}

char *memory_copy_trimmed(const char *text, size_t size) {
    while (size && isspace((unsigned char)text[size - 1]))
        size--;
    for (; size && isspace((unsigned char)*text); size--)
        text++;
    return memory_copy_text(text, size);
}

char *memory_format(const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int size = vasprintf(&text, format, arguments);
    va_end(arguments);
    return checked(size < 0 ? nullptr : text);
}

void *array_grow(void *items, size_t *capacity, size_t needed, size_t size) {
    *capacity = needed > 2 * *capacity ? needed : 2 * *capacity;
    return memory_resize(items, *capacity, size);
}

void *array_extend(void *items, size_t *count, size_t *capacity, size_t wanted, size_t size) {
    if (wanted > *capacity)
        items = array_grow(items, capacity, wanted, size);
    memset((char *)items + *count * size, 0, (wanted - *count) * size);
    *count = wanted;
    return items;
}
