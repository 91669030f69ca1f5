/* Allocation for the tools, which end with a message when memory runs out. The runtime never uses it. */
#ifndef ZONELINE_BASE_MEMORY_H
#define ZONELINE_BASE_MEMORY_H

#include <stddef.h>
#include <stdlib.h>

void *memory_zeroed(size_t count, size_t size) __attribute__((returns_nonnull));
void *memory_resize(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));
/* Copies `size` bytes and adds a NUL. */
char *memory_copy_text(const char *text, size_t size) __attribute__((returns_nonnull));
/* The same, without the white space at either end. */
char *memory_copy_trimmed(const char *text, size_t size) __attribute__((returns_nonnull));
char *memory_format(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

/* A growable array; all zeros is an empty one. Release it with free(array.items). */
#define ARRAY(type)             \
    struct {                    \
        typeof(type) *items;    \
        size_t count, capacity; \
    }

/* Makes room for `needed` items in all. */
#define ARRAY_RESERVE(array, needed)                                                                             \
    ((needed) > (array).capacity                                                                                 \
         ? (void)((array).items = array_grow((array).items, &(array).capacity, (needed), sizeof *(array).items)) \
         : (void)0)

#define ARRAY_PUSH(array, ...) (ARRAY_RESERVE(array, (array).count + 1), (array).items[(array).count++] = (__VA_ARGS__))

/* Lengthens the array to at least `wanted` items; the new ones are zeros. */
#define ARRAY_EXTEND(array, wanted)                                                                                   \
    ((wanted) > (array).count ? (void)((array).items = array_extend((array).items, &(array).count, &(array).capacity, \
                                                                    (wanted), sizeof *(array).items))                 \
                              : (void)0)

/* qsort must not be given the null of an empty array. */
#define ARRAY_SORT(array, compare) \
    ((array).count ? qsort((array).items, (array).count, sizeof *(array).items, (compare)) : (void)0)
#define ARRAY_SORT_WITH(array, compare, context) \
    ((array).count ? qsort_r((array).items, (array).count, sizeof *(array).items, (compare), (context)) : (void)0)

void *array_grow(void *items, size_t *capacity, size_t needed, size_t size) __attribute__((returns_nonnull));
void *array_extend(void *items, size_t *count, size_t *capacity, size_t wanted, size_t size)
    __attribute__((returns_nonnull));

#endif
