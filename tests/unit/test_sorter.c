#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "base/order.h"
#include "convert/sorter.h"
#include "random.h"

#define COUNT 20000u

struct record {
    struct sort_key key;
    uint32_t size;
    uint8_t bytes[];
};

static int compare_keys(const void *left, const void *right) {
    const struct sort_key *a = left, *b = right;
    return 8 * ORDER(a->group, b->group) + 4 * ORDER(a->time, b->time) + 2 * ORDER(a->order, b->order) +
           ORDER(a->tie, b->tie);
}

/* A few records are larger than the sorter's memory and its buffers. */
static uint32_t size_for(const struct sort_key *key) {
    return key->tie % 5000 == 1 ? 300000 : (uint32_t)(key->tie % 23);
}

static void sort_with(size_t memory, uint64_t seed) {
    static struct sort_key keys[COUNT];
    struct sorter *sorter = sorter_create(memory);
    for (uint32_t i = 0; i < COUNT; i++) {
        keys[i] = (struct sort_key){random_below(&seed, 3), (int64_t)random_below(&seed, 500) - 250,
                                    random_below(&seed, 2), i * 7919u % COUNT};
        uint32_t size = size_for(&keys[i]);
        struct record *record = sorter_add(sorter, &keys[i], sizeof *record + size);
        record->size = size;
        memset(record->bytes, (uint8_t)keys[i].tie, size);
    }
    qsort(keys, COUNT, sizeof *keys, compare_keys);
    for (uint32_t i = 0; i < COUNT; i++) {
        const struct record *record = sorter_next(sorter);
        assert_non_null(record);
        assert_memory_equal(&record->key, &keys[i], sizeof keys[i]);
        assert_int_equal(record->size, size_for(&keys[i]));
        if (record->size)
            assert_int_equal(record->bytes[record->size - 1], (uint8_t)keys[i].tie);
    }
    assert_null(sorter_next(sorter));
    assert_true(sorter_check(sorter, &(struct error){}));
    sorter_destroy(sorter);
}

static void sorts_in_memory_in_one_merge_and_in_several(void **) {
    sort_with(64u << 20, 1);
    sort_with(256u << 10, 2);
    sort_with(1024, 3);
}

static void reports_a_failing_file(void **) {
    setenv("TMPDIR", "/dev/null", 1);
    struct sorter *sorter = sorter_create(1024);
    for (int64_t time = 0; time < 10000; time++)
        sorter_add(sorter, &(struct sort_key){.time = time}, sizeof(struct sort_key));
    struct error error;
    assert_null(sorter_next(sorter));
    assert_false(sorter_check(sorter, &error));
    assert_non_null(strstr(error.message, "temporary file in /dev/null"));
    sorter_destroy(sorter);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sorts_in_memory_in_one_merge_and_in_several),
        cmocka_unit_test(reports_a_failing_file),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
