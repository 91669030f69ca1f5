/* A merge sort on fibers, whose zones stay open while they wait and move between threads.
 *
 *     zoneline record -o fibers.zlt -- build/examples/fibers
 *     zoneline tasks fibers.zlt
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zoneline/zoneline.h>

#include "scheduler.h"

enum { LEAVES = 32, LEAF_SIZE = 8192, COUNT = LEAVES * LEAF_SIZE };

static int numbers[COUNT], merged[COUNT];

struct slice {
    size_t first, count;
};

static int compare(const void *a, const void *b) {
    return *(const int *)a - *(const int *)b;
}

static void sort_leaf(void *argument) {
    const struct slice *slice = argument;
    ZL_ZONE("leaf");
    ZL_BEGIN("generate");
    for (size_t i = slice->first; i < slice->first + slice->count; i++)
        numbers[i] = (int)(i * 40503 % COUNT);
    /* A real program would wait for its input here, and go on wherever a worker is free. */
    fiber_migrate();
    ZL_NEXT("qsort");
    qsort(numbers + slice->first, slice->count, sizeof *numbers, compare);
    ZL_END();
}

static void merge(struct slice slice) {
    ZL_ZONE("merge");
    size_t middle = slice.first + slice.count / 2, end = slice.first + slice.count;
    for (size_t at = slice.first, left = at, right = middle; at < end; at++)
        merged[at] = numbers[right == end || (left < middle && numbers[left] <= numbers[right]) ? left++ : right++];
    memcpy(numbers + slice.first, merged + slice.first, slice.count * sizeof *numbers);
}

static void sort_halves(void *argument) {
    const struct slice *slice = argument;
    ZL_ZONE("halves");
    size_t half = slice->count / 2;
    struct slice halves[] = {{slice->first, half}, {slice->first + half, half}};
    struct fiber *children[2];
    for (int i = 0; i < 2; i++)
        children[i] = half > LEAF_SIZE ? fiber_spawn("split", sort_halves, &halves[i])
                                       : fiber_spawn("sort", sort_leaf, &halves[i]);
    for (int i = 0; i < 2; i++)
        fiber_join(children[i]);
    merge(*slice);
}

int main(void) {
    scheduler_run("split", sort_halves, &(struct slice){0, COUNT});
    for (int i = 0; i < COUNT; i++)
        if (numbers[i] != i)
            return 1;
    printf("sorted %d numbers\n", COUNT);
    return 0;
}
