#include "analysis/statistics.h"
#include "random.h"
#include "trace_builder.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

struct collected {
    struct filter filter;
    struct statistics statistics;
};

static void collect(struct collected *collected, struct builder *builder, struct grouping grouping) {
    collected->filter = filter_create(builder_open(builder));
    statistics_init(&collected->statistics, &collected->filter, grouping);
    struct visitor visitor = statistics_visitor(&collected->statistics);
    struct error error;
    assert_true(pair_events(builder->trace, WHOLE_TRACE, &visitor, &error));
}

static void release(struct collected *collected, struct builder *builder) {
    statistics_free(&collected->statistics);
    filter_free(&collected->filter);
    builder_destroy(builder);
}

static const char *row_name(const struct collected *collected, size_t row) {
    return collected->filter.trace->sites.items[collected->statistics.span_rows.keys.items[row].site].name;
}

static void assert_row(const struct collected *collected, size_t row, const char *name, uint64_t count, uint64_t total,
                       uint64_t active, uint64_t self) {
    assert_in_range(row, 0, collected->statistics.spans.count - 1);
    const struct span_totals *totals = &collected->statistics.spans.items[row];
    assert_string_equal(row_name(collected, row), name);
    assert_int_equal(totals->wall.count, count);
    assert_int_equal(totals->total, total);
    assert_int_equal(totals->active, active);
    assert_int_equal(totals->self, self);
}

static void recursion_counts_once_inside_an_unfinished_zone(void **) {
    struct builder *b = builder_create();
    uint32_t thread = builder_track(b, builder_process(b, 1), 1, "");
    builder_begin(b, thread, 0, "walk");
    builder_begin(b, thread, 10, "walk");
    builder_begin(b, thread, 20, "visit");
    builder_zone(b, thread, 30, 70, "walk");
    builder_end(b, thread, 80);
    builder_end(b, thread, 110);
    struct collected collected;
    collect(&collected, b, (struct grouping){});
    assert_row(&collected, 0, "walk", 2, 100, 100, 80);
    assert_row(&collected, 1, "visit", 1, 60, 60, 20);
    assert_int_equal(collected.statistics.spans.items[0].unfinished, 1);
    assert_true(span_totals_measure(&collected.statistics.spans.items[0], MEASURE_MEAN) == 70);
    release(&collected, b);
}

static void suspensions_and_stalls_are_not_active(void **) {
    struct builder *b = builder_create();
    uint32_t process = builder_process(b, 1);
    uint32_t first = builder_track(b, process, 1, ""), second = builder_track(b, process, 2, "");
    BUILDER_EVENT(b, first, 0, TASK_CREATE, "fiber", 1);
    BUILDER_EVENT(b, first, 0, TASK_ENTER, nullptr, 1, 1);
    builder_begin(b, first, 0, "work");
    BUILDER_EVENT(b, first, 10, TASK_SUSPEND, "io", 1);
    BUILDER_EVENT(b, second, 60, TASK_ENTER, nullptr, 1, 2);
    BUILDER_EVENT(b, second, 65, STALL, nullptr, 3);
    builder_end(b, second, 70);
    struct collected collected;
    collect(&collected, b, (struct grouping){.place = PLACE_THREAD});
    assert_row(&collected, 0, "work", 1, 70, 17, 17);
    assert_int_equal(collected.statistics.span_rows.keys.items[0].track, first);
    release(&collected, b);
}

static void totals_stop_instead_of_wrapping(void **) {
    struct builder *b = builder_create();
    uint32_t process = builder_process(b, 1);
    for (int i = 1; i <= 5; i++)
        builder_zone(b, builder_track(b, process, i, ""), 0, TRACE_TIME_LIMIT, "age");
    struct collected collected;
    collect(&collected, b, (struct grouping){});
    assert_row(&collected, 0, "age", 5, UINT64_MAX, UINT64_MAX, UINT64_MAX);
    assert_true(distribution_mean(&collected.statistics.spans.items[0].wall) == (double)TRACE_TIME_LIMIT);
    release(&collected, b);
}

/* Blocks of three events make the threads take turns, so the index's hints keep missing. */
static void rows_by_thread_match_a_tally_and_merge(void **) {
    enum { THREADS = 5, NAMES = 20, ZONES = 5000 };
    struct builder *b = builder_create();
    b->block_events = 3;
    uint32_t process = builder_process(b, 1);
    for (int i = 1; i <= THREADS; i++)
        builder_track(b, process, i, "");
    uint64_t seed = 7, tally[THREADS][NAMES] = {{}}, sum = 0;
    for (int64_t i = 0; i < ZONES; i++) {
        uint32_t thread = random_below(&seed, THREADS), name = random_below(&seed, NAMES);
        uint32_t length = random_below(&seed, 1000);
        builder_zone(b, thread, i * 1000, i * 1000 + length, (char[]){(char)('a' + name), '\0'});
        tally[thread][name] += length;
        sum += length;
    }
    struct collected collected;
    collect(&collected, b, (struct grouping){.place = PLACE_THREAD});
    assert_int_equal(collected.statistics.spans.count, THREADS * NAMES);
    struct span_totals all = {};
    for (size_t row = 0; row < collected.statistics.spans.count; row++) {
        uint32_t thread = collected.statistics.span_rows.keys.items[row].track;
        assert_int_equal(collected.statistics.spans.items[row].total, tally[thread][*row_name(&collected, row) - 'a']);
        span_totals_merge(&all, &collected.statistics.spans.items[row]);
    }
    assert_int_equal(all.wall.count, ZONES);
    assert_int_equal(all.self, sum);
    distribution_free(&all.wall);
    release(&collected, b);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(recursion_counts_once_inside_an_unfinished_zone),
        cmocka_unit_test(suspensions_and_stalls_are_not_active),
        cmocka_unit_test(totals_stop_instead_of_wrapping),
        cmocka_unit_test(rows_by_thread_match_a_tally_and_merge),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
