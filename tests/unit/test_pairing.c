/* Particular situations, each compared with a transcript of what the visitor should hear. */
#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#include "analysis/pairing.h"
#include "trace_builder.h"

enum { SPANS = 1, TASKS = 2, EVENTS = 4 };

struct transcript {
    const struct trace *trace;
    FILE *out;
};

static const char *name_of(const struct transcript *transcript, uint32_t site) {
    return transcript->trace->sites.items[site].name;
}

static void note_span(void *context, const struct span *span, const struct place *) {
    struct transcript *transcript = context;
    fprintf(transcript->out, "%s %" PRId64 "-%" PRId64 "%s active %" PRId64 " self %" PRId64 "; ",
            name_of(transcript, span->site), span->start, span->end, span->finished ? "" : "?", span->active,
            span->self);
}

static void note_task(void *context, const struct trace_event *event, struct task *task, const struct task *,
                      const struct place *) {
    static const char *const states[] = {"staged", "runnable", "running", "suspended", "finished"};
    struct transcript *transcript = context;
    fprintf(transcript->out, "%s %s %" PRId64 "%s; ", name_of(transcript, task->site), states[task->state], task->since,
            event ? "" : "?");
}

static void note_event(void *context, const struct trace_event *event, const struct place *place) {
    struct transcript *transcript = context;
    const char *kind = event->kind == EVENT_LOCK_ACQUIRED ? "takes" : event->kind == EVENT_VALUE ? "value" : "gives";
    fprintf(transcript->out, "%u %s%s; ", place->track, kind, place->zone ? " in zone" : "");
}

static void note_mistake(void *context, enum mistake mistake, uint32_t site, int64_t time, const struct place *) {
    static const char *const names[MISTAKE_COUNT] = {"stray", "data", "range", "deep", "running", "finished", "idle"};
    struct transcript *transcript = context;
    fprintf(transcript->out, "!%s %s %" PRId64 "; ", names[mistake], name_of(transcript, site), time);
}

/* Mistakes are always in the transcript. */
static void expect_in(struct builder *builder, struct time_window window, unsigned parts, const char *expected) {
    char *text;
    size_t size;
    struct transcript transcript = {builder->trace ? builder->trace : builder_open(builder),
                                    open_memstream(&text, &size)};
    struct visitor visitor = {.context = &transcript,
                              .span_end = parts & SPANS ? note_span : nullptr,
                              .task_event = parts & TASKS ? note_task : nullptr,
                              .event = parts & EVENTS ? note_event : nullptr,
                              .mistake = note_mistake};
    struct error error;
    if (!pair_events(transcript.trace, window, &visitor, &error))
        fail_msg("%s", error.message);
    fclose(transcript.out);
    assert_string_equal(text, expected);
    free(text);
}

static void expect(struct builder *builder, unsigned parts, const char *expected) {
    expect_in(builder, WHOLE_TRACE, parts, expected);
}

static int set_up(void **state) {
    struct builder *builder = *state = builder_create();
    uint32_t process = builder_process(builder, 1);
    for (int tid = 1; tid <= 3; tid++)
        builder_track(builder, process, tid, "");
    return 0;
}

static int tear_down(void **state) {
    builder_destroy(*state);
    return 0;
}

static void a_zone_ends_before_those_inside_it(void **state) {
    struct builder *b = *state;
    builder_begin(b, 0, 0, "root");
    builder_begin(b, 0, 10, "a");
    builder_begin(b, 0, 20, "b");
    builder_begin(b, 0, 25, "c");
    BUILDER_EVENT(b, 0, 30, END_OUTER, nullptr, 2);
    BUILDER_EVENT(b, 0, 31, END_OUTER, nullptr, 3);
    builder_cut(b, 0);
    builder_zone(b, 0, 40, 42, "late");
    BUILDER_EVENT(b, 0, 50, END_OUTER, nullptr, 1);
    builder_end(b, 0, 70);
    builder_end(b, 0, 100);
    expect(b, SPANS,
           "a 10-30 active 20 self 10; !stray a 31; late 40-42 active 2 self 2; b 20-50 active 30 self 5; "
           "c 25-70 active 45 self 43; root 0-100 active 100 self 40; ");
    assert_int_equal(b->tracks.items[0].stack.frames.count, 0);
    expect_in(b, (struct time_window){35, 200}, SPANS, "late 40-42 active 2 self 2; ");
}

static void add_wall_once(void *context, const struct span *span, const struct place *) {
    *(int64_t *)context += span->finished ? span->wall_once : 0;
}

static void overlapping_namesakes_count_their_time_once(void **state) {
    struct builder *b = *state;
    for (int64_t time = 0; time < 40; time += 10)
        builder_begin(b, 0, time, "same");
    BUILDER_EVENT(b, 0, 40, END_OUTER, nullptr, 2);
    BUILDER_EVENT(b, 0, 50, END_OUTER, nullptr, 2);
    BUILDER_EVENT(b, 0, 60, END_OUTER, nullptr, 1);
    builder_end(b, 0, 70);
    int64_t total = 0;
    struct error error;
    assert_true(pair_events(builder_open(b), WHOLE_TRACE,
                            &(struct visitor){.context = &total, .span_end = add_wall_once}, &error));
    assert_int_equal(total, 70);
}

static void past_frames_overlap_and_leave_gaps(void **state) {
    struct builder *b = *state;
    builder_zone(b, 0, 0, 1, "first");
    BUILDER_EVENT(b, 0, 30, PAST_FRAME, "f", 20, 5);
    BUILDER_EVENT(b, 0, 31, PAST_FRAME, "f", 11, 0);
    BUILDER_EVENT(b, 0, 32, PAST_FRAME, "before the trace", UINT64_MAX, 0);
    BUILDER_EVENT(b, 0, 33, PAST_FRAME, "backwards", 1, 2);
    expect(b, SPANS, "first 0-1 active 1 self 1; f 10-25 active 15 self 15; f 20-31 active 11 self 11; ");
}

static void a_fiber_keeps_its_zone_across_threads(void **state) {
    struct builder *b = *state;
    BUILDER_EVENT(b, 0, 1, TASK_CREATE, "fiber", 5);
    BUILDER_EVENT(b, 0, 10, TASK_ENTER, nullptr, 5, 1);
    builder_begin(b, 0, 10, "work");
    BUILDER_EVENT(b, 0, 20, TASK_SUSPEND, "io", 5);
    BUILDER_EVENT(b, 2, 60, TASK_WAKE, nullptr, 5);
    builder_begin(b, 1, 65, "loop");
    BUILDER_EVENT(b, 1, 70, TASK_ENTER, nullptr, 5, 2);
    builder_end(b, 1, 80);
    builder_begin(b, 1, 80, "open");
    BUILDER_EVENT(b, 1, 82, TASK_FINISH, nullptr, 5);
    builder_end(b, 1, 85);
    expect(
        b, SPANS | TASKS,
        "fiber runnable 1; fiber running 10; fiber suspended 20; fiber runnable 60; fiber running 70; "
        "work 10-80 active 20 self 20; open 80-82? active 2 self 2; fiber finished 82; loop 65-85 active 20 self 8; ");
}

static void a_wake_before_the_suspension_is_remembered_once(void **state) {
    struct builder *b = *state;
    b->run.end = 20;
    BUILDER_EVENT(b, 0, 1, TASK_STAGE, "t", 5);
    BUILDER_EVENT(b, 0, 2, TASK_READY, nullptr, 5);
    BUILDER_EVENT(b, 1, 3, TASK_WAKE, nullptr, 5);
    BUILDER_EVENT(b, 0, 4, TASK_ENTER, nullptr, 5, 1);
    BUILDER_EVENT(b, 1, 5, TASK_WAKE, nullptr, 5);
    BUILDER_EVENT(b, 0, 6, TASK_SUSPEND, "io", 5);
    BUILDER_EVENT(b, 0, 7, TASK_ENTER, nullptr, 5, 2);
    BUILDER_EVENT(b, 0, 8, TASK_SUSPEND, "io", 5);
    expect(b, TASKS,
           "t staged 1; t runnable 2; t runnable 2; t running 4; t running 4; t runnable 6; t running 7; "
           "t suspended 8; t suspended 20?; ");
    expect_in(b, (struct time_window){5, 7}, TASKS, "t running 4; t runnable 6; t running 7; t running 7?; ");
}

static void a_task_takes_the_nearest_name(void **state) {
    struct builder *b = *state;
    b->tracks.items[1].description.executor = "pool";
    builder_begin(b, 0, 1, "zone");
    BUILDER_EVENT(b, 0, 1, NAMING_BEGIN, "scope", 0);
    BUILDER_EVENT(b, 0, 1, TASK_CREATE, "own", 1);
    BUILDER_EVENT(b, 0, 2, TASK_CREATE, nullptr, 2);
    BUILDER_EVENT(b, 0, 2, NAMING_END, nullptr, 0);
    BUILDER_EVENT(b, 0, 3, TASK_CREATE, "", 3);
    BUILDER_EVENT(b, 1, 4, TASK_ENTER, nullptr, 2, 1);
    BUILDER_EVENT(b, 1, 5, TASK_ENTER, nullptr, 3, 1);
    BUILDER_EVENT(b, 1, 6, TASK_CREATE, nullptr, 4);
    BUILDER_EVENT(b, 0, 7, TASK_RENAME, "new", 4);
    expect_in(b, (struct time_window){0, 7}, TASKS,
              "own runnable 1; scope runnable 2; zone runnable 3; scope running 4; pool running 5; pool runnable 6; "
              "new runnable 6; pool running 7?; scope running 7?; own runnable 7?; new runnable 7?; ");
}

static void add_mistakes(struct builder *b) {
    builder_zone(b, 0, 1, 2, "a");
    builder_end(b, 0, 3);
    BUILDER_EVENT(b, 0, 3, VALUE, nullptr, 1);
    BUILDER_EVENT(b, 0, 4, NEXT, "never", 0);
    BUILDER_EVENT(b, 0, 5, TASK_ENTER, nullptr, 9, 3);
    builder_end(b, 0, 6);
    BUILDER_EVENT(b, 0, 7, TASK_FINISH, nullptr, 9);
    BUILDER_EVENT(b, 0, 8, RANGE_END, nullptr, 4);
    builder_zone(b, 0, 9, 10, "b");
}

static void mistakes_are_named_and_harm_nothing(void **state) {
    add_mistakes(*state);
    expect(*state, SPANS | EVENTS,
           "a 1-2 active 1 self 1; !stray a 3; !data a 3; !stray a 4; !finished a 5; b 9-10 active 1 self 1; "
           "!range a 8; ");
}

static void what_was_open_before_joining_is_no_mistake(void **state) {
    struct builder *b = *state;
    b->processes.items[0].joined_late = b->processes.items[0].inherited_open = true;
    add_mistakes(b);
    expect(b, SPANS | EVENTS, "a 1-2 active 1 self 1; b 9-10 active 1 self 1; ");
}

static void misused_tasks_keep_running(void **state) {
    struct builder *b = *state;
    BUILDER_EVENT(b, 0, 1, TASK_CREATE, "t", 5);
    BUILDER_EVENT(b, 0, 2, TASK_ENTER, nullptr, 5, 1);
    BUILDER_EVENT(b, 1, 3, MISUSE, nullptr, MISUSE_ENTER_RUNNING, 5);
    BUILDER_EVENT(b, 1, 4, TASK_ENTER, nullptr, 5, 2);
    BUILDER_EVENT(b, 1, 5, TASK_FINISH, nullptr, 5);
    BUILDER_EVENT(b, 0, 6, TASK_FINISH, nullptr, 5);
    BUILDER_EVENT(b, 0, 7, TASK_FINISH, nullptr, 5);
    expect(b, TASKS, "t runnable 1; t running 2; !running t 3; !running t 4; !idle t 5; t finished 6; !finished  7; ");
}

static void a_task_that_left_during_a_loss_runs_on_elsewhere(void **state) {
    struct builder *b = *state;
    BUILDER_EVENT(b, 0, 1, TASK_CREATE, "t", 5);
    BUILDER_EVENT(b, 0, 2, TASK_ENTER, nullptr, 5, 1);
    builder_begin(b, 0, 3, "lost");
    BUILDER_EVENT(b, 1, 10, TASK_ENTER, nullptr, 5, 2);
    builder_end(b, 1, 11);
    builder_begin(b, 1, 12, "kept");
    BUILDER_EVENT(b, 0, 20, LOSS, nullptr, 3, 1, 0);
    BUILDER_EVENT(b, 0, 21, TASK_RENAME, "u", 5);
    builder_end(b, 1, 22);
    BUILDER_EVENT(b, 1, 23, TASK_FINISH, nullptr, 5);
    expect(b, TASKS, "t runnable 1; t running 2; t running 10; t running 20?; u running 10; u finished 23; ");
    expect(b, SPANS, "kept 12-22 active 10 self 10; lost 3-20? active 17 self 17; ");
}

static void a_range_survives_skew_and_ends_with_its_process(void **state) {
    struct builder *b = *state;
    b->run.end = 900000;
    b->processes.items[0].ending = TRACE_SIGNALLED;
    b->processes.items[0].end = 500000;
    BUILDER_EVENT(b, 0, 1000, RANGE_END, nullptr, 1);
    BUILDER_EVENT(b, 1, 4000, RANGE_START, "skewed", 1);
    BUILDER_EVENT(b, 0, 5000, RANGE_END, nullptr, 2);
    BUILDER_EVENT(b, 1, 400000, RANGE_START, "late", 2);
    expect(b, SPANS, "skewed 4000-4000 active 0 self 0; !range  5000; late 400000-500000? active 100000 self 100000; ");
}

static void frames_do_not_span_a_pause_or_a_loss(void **state) {
    struct builder *b = *state;
    BUILDER_EVENT(b, 0, 10, FRAME, "f", 0);
    BUILDER_EVENT(b, 1, 20, FRAME, "f", 0);
    BUILDER_EVENT(b, 2, 21, PAUSE, nullptr, 0);
    BUILDER_EVENT(b, 2, 90, RESUME, nullptr, 0);
    BUILDER_EVENT(b, 0, 100, FRAME, "f", 0);
    BUILDER_EVENT(b, 0, 150, LOSS, nullptr, 4, 0, 0);
    BUILDER_EVENT(b, 0, 160, FRAME, "f", 0);
    BUILDER_EVENT(b, 2, 165, LOSS, nullptr, 4, 0, 0);
    BUILDER_EVENT(b, 0, 170, FRAME, "f", 0);
    expect(b, SPANS, "f 10-20 active 10 self 10; f 160-170 active 10 self 10; ");
}

static void at_one_time_giving_comes_before_taking(void **state) {
    struct builder *b = *state;
    BUILDER_EVENT(b, 0, 5, LOCK_ACQUIRED, nullptr, 1, 0);
    BUILDER_EVENT(b, 1, 5, LOCK_ACQUIRED, nullptr, 1, 0);
    BUILDER_EVENT(b, 1, 5, LOCK_RELEASED, nullptr, 1, 0);
    BUILDER_EVENT(b, 2, 1, LOCK_ACQUIRED, nullptr, 1, 0);
    BUILDER_EVENT(b, 2, 5, LOCK_RELEASED, nullptr, 1, 0);
    expect(b, EVENTS, "2 takes; 2 gives; 1 takes; 1 gives; 0 takes; ");
}

static void zones_survive_the_wrap_of_a_flight_recorder(void **state) {
    struct builder *b = *state;
    b->run.wrapped = true;
    builder_begin(b, 0, 1, "main");
    BUILDER_EVENT(b, 0, 2, TASK_ENTER, nullptr, 5, 7);
    builder_begin(b, 0, 3, "step");
    builder_discard(b, 0);
    builder_zone(b, 0, 100, 104, "new");
    builder_end(b, 0, 110);
    builder_end(b, 0, 111);
    BUILDER_EVENT(b, 0, 112, TASK_YIELD, nullptr, 5);
    builder_end(b, 0, 120);
    builder_begin(b, 1, 4, "idle");
    builder_discard(b, 1);
    builder_cut(b, 1);
    expect(b, SPANS,
           "new 100-104 active 4 self 4; step 3-110 active 107 self 6; main 1-120 active 119 self 8; "
           "idle 4-120? active 116 self 116; ");
}

/* Damage shows which blocks are read. */
static void a_window_reads_only_the_blocks_it_needs(void **state) {
    struct builder *b = *state;
    for (int64_t time = 0; time < 1000; time += 100) {
        if (time == 300) {
            builder_begin(b, 0, time, "endless");
            builder_begin(b, 0, time, "ends later");
        }
        builder_zone(b, 0, time + 1, time + 2, "z");
        if (time == 600)
            builder_end(b, 0, time + 3);
        builder_cut(b, 0);
    }
    const struct trace *trace = builder_open(b);
    for (size_t i = 0; i < 9; i++)
        if (i != 3)
            assert_int_equal(pwrite(b->fd, "damage", 6, (off_t)trace->blocks.items[i].offset + 20), 6);
    expect_in(b, (struct time_window){250, 350}, SPANS,
              "z 301-302 active 1 self 1; endless 300-902? active 602 self 0; ");
    struct error error;
    assert_false(pair_events(trace, WHOLE_TRACE, &(struct visitor){}, &error));
    assert_non_null(strstr(error.message, "damaged"));
}

static void recursion_counts_once_at_any_depth(void **state) {
    enum { NAMES = 5000, DEPTH = 3 * NAMES };
    struct builder *b = *state;
    for (int i = 0; i < DEPTH; i++) {
        char name[16];
        snprintf(name, sizeof name, "%d", i % NAMES);
        builder_begin(b, 0, 0, name);
    }
    for (int i = 0; i < DEPTH - NAMES / 2; i++)
        builder_end(b, 0, 10);
    int64_t total = 0;
    assert_true(pair_events(builder_open(b), WHOLE_TRACE,
                            &(struct visitor){.context = &total, .span_end = add_wall_once}, &(struct error){}));
    assert_int_equal(total, 10 * NAMES);
}

static void nesting_past_the_limit_is_a_mistake(void **state) {
    struct builder *b = *state;
    struct trace_event begin = {.kind = EVENT_BEGIN, .site = builder_name(b, "r"), .time = 1};
    for (uint32_t i = 0; i <= EVENT_MAX_DEPTH; i++)
        builder_add(b, 0, &begin);
    builder_end(b, 0, 2);
    builder_end(b, 0, 3);
    expect(b, 0, "!deep r 1; ");
    int64_t total = 0;
    assert_true(pair_events(b->trace, WHOLE_TRACE, &(struct visitor){.context = &total, .span_end = add_wall_once},
                            &(struct error){}));
    assert_int_equal(total, 2);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_fiber_keeps_its_zone_across_threads),
        TEST(a_zone_ends_before_those_inside_it),
        TEST(overlapping_namesakes_count_their_time_once),
        TEST(past_frames_overlap_and_leave_gaps),
        TEST(a_wake_before_the_suspension_is_remembered_once),
        TEST(a_task_takes_the_nearest_name),
        TEST(mistakes_are_named_and_harm_nothing),
        TEST(what_was_open_before_joining_is_no_mistake),
        TEST(misused_tasks_keep_running),
        TEST(a_task_that_left_during_a_loss_runs_on_elsewhere),
        TEST(a_range_survives_skew_and_ends_with_its_process),
        TEST(frames_do_not_span_a_pause_or_a_loss),
        TEST(at_one_time_giving_comes_before_taking),
        TEST(zones_survive_the_wrap_of_a_flight_recorder),
        TEST(a_window_reads_only_the_blocks_it_needs),
        TEST(recursion_counts_once_at_any_depth),
        TEST(nesting_past_the_limit_is_a_mistake),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
