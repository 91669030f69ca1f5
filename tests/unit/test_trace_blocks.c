/* Events and descriptions come back from a file as they went in. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "random.h"
#include "trace_builder.h"

/* An endless, seeded series of events. Each is given with its site's name. */
struct series {
    uint64_t random;
    unsigned sites, step_bits;
    bool zones_only;
    size_t count;
    int64_t time;
    char name[16], text[40];
};

/* The kinds that version 1 of the format began with. The sample depends on this function, so it must not change. */
static struct trace_event series_next(struct series *series) {
    uint64_t *random = &series->random;
    unsigned kinds = series->zones_only ? EVENT_END : EVENT_FREE;
    unsigned kind = 1 + (series->count < kinds ? (unsigned)series->count : random_below(random, kinds));
    struct event_shape shape = event_shape(kind);
    struct trace_event event = {.kind = (enum event_kind)kind, .text = series->text};
    if (shape.traits & EVENT_HAS_TIME) {
        unsigned bits = random_below(random, kind == EVENT_END ? series->step_bits + 1 : 5);
        series->time += (int64_t)(random_next(random) & ((UINT64_C(1) << bits) - 1));
    }
    event.time = series->time;
    series->name[0] = '\0';
    if (shape.traits & EVENT_HAS_SITE)
        snprintf(series->name, sizeof series->name, "site %u", random_below(random, series->sites));
    for (unsigned i = 0; i < shape.operands; i++) {
        unsigned shift = random_below(random, 64);
        event.operands[i] = random_next(random) >> shift;
    }
    if (shape.traits & EVENT_HAS_TEXT)
        event.text_size = random_below(random, sizeof series->text);
    for (size_t i = 0; i < event.text_size; i++)
        series->text[i] = (char)random_next(random);
    series->count++;
    return event;
}

static void add_series(struct builder *builder, uint32_t track, struct series series, size_t count) {
    while (count--) {
        struct trace_event event = series_next(&series);
        event.site = builder_name(builder, series.name[0] ? series.name : nullptr);
        builder_add(builder, track, &event);
    }
}

static void expect_series(const struct trace *trace, uint32_t track, struct series series, size_t count) {
    struct trace_decoder *decoder = trace_decoder_create(trace);
    struct trace_decoded decoded = {};
    struct error error;
    for (size_t block = 0; block < trace->blocks.count; block++) {
        if (trace->blocks.items[block].track != track)
            continue;
        if (!trace_decode(decoder, block, &decoded, &error))
            fail_msg("%s", error.message);
        for (struct trace_position at = {}; at.event < decoded.events.ops.count;) {
            struct trace_event seen, wanted = series_next(&series);
            trace_events_next(&decoded.events, &at, &seen);
            assert_int_equal(seen.kind, wanted.kind);
            assert_int_equal(seen.time, wanted.time);
            assert_string_equal(trace->sites.items[seen.site].name, series.name);
            assert_memory_equal(seen.operands, wanted.operands, sizeof seen.operands);
            assert_int_equal(seen.text_size, wanted.text_size);
            assert_memory_equal(seen.text, wanted.text, seen.text_size);
        }
    }
    assert_int_equal(series.count, count);
    trace_decoded_free(&decoded);
    trace_decoder_destroy(decoder);
}

static struct builder *with_one_track(void) {
    struct builder *builder = builder_create();
    builder_track(builder, builder_process(builder, 1), 1, "main");
    return builder;
}

static void round_trip(struct series series, size_t count, size_t block_events) {
    struct builder *builder = with_one_track();
    builder->block_events = block_events;
    add_series(builder, 0, series, count);
    struct trace *trace = builder_open(builder);
    assert_int_equal(trace->event_count, count);
    expect_series(trace, 0, series, count);
    builder_destroy(builder);
}

static void every_kind_survives_any_block_size(void **) {
    for (size_t block_events = 1; block_events <= TRACE_BLOCK_EVENTS; block_events *= 4)
        round_trip((struct series){.random = block_events, .sites = 20, .step_bits = 44}, 3 * block_events + 500,
                   block_events);
}

static void full_blocks_survive_any_number_of_sites(void **) {
    for (unsigned sites = 1; sites <= 1000000; sites *= 100)
        round_trip((struct series){.random = sites, .sites = sites, .step_bits = 16, .zones_only = true}, 140000,
                   TRACE_BLOCK_EVENTS);
}

static void a_block_carries_its_threads_stack(void **) {
    struct builder *builder = with_one_track();
    builder_begin(builder, 0, 1, "first");
    BUILDER_EVENT(builder, 0, 2, NEXT, "loop", 0);
    BUILDER_EVENT(builder, 0, 3, TASK_ENTER, nullptr, 7, 2);
    builder_end(builder, 0, 4); /* of a zone from the task's first phase */
    builder_begin(builder, 0, 5, "step");
    BUILDER_EVENT(builder, 0, 6, TASK_ENTER, nullptr, 8, 1);
    builder_begin(builder, 0, 7, "leaves with its task");
    BUILDER_EVENT(builder, 0, 8, TASK_SUSPEND, "io", 8);
    BUILDER_EVENT(builder, 0, 9, TASK_FINISH, nullptr, 8);
    BUILDER_EVENT(builder, 0, 10, TASK_ENTER, nullptr, 9, 1);
    BUILDER_EVENT(builder, 0, 11, LOSS, nullptr, 4, 1, 0);
    builder_discard(builder, 0);
    builder_cut(builder, 0);
    struct trace *trace = builder_open(builder);
    struct trace_decoder *decoder = trace_decoder_create(trace);
    struct trace_decoded decoded = {};
    struct error error;
    assert_true(trace_decode(decoder, 0, &decoded, &error));
    assert_int_equal(decoded.events.ops.count, 0);
    assert_int_equal(decoded.stack.count, 3);
    const struct trace_frame wanted[] = {{.start = 2}, {.start = 3, .task = 7}, {.start = 5}};
    const char *names[] = {"loop", "", "step"};
    for (size_t i = 0; i < 3; i++) {
        assert_int_equal(decoded.stack.items[i].start, wanted[i].start);
        assert_int_equal(decoded.stack.items[i].task, wanted[i].task);
        assert_string_equal(trace->sites.items[decoded.stack.items[i].site].name, names[i]);
    }
    trace_decoded_free(&decoded);
    trace_decoder_destroy(decoder);
    builder_destroy(builder);
}

static void add_duration(void *context, uint32_t site, int64_t duration) {
    ((int64_t *)context)[site] += duration;
}

static void advancing_a_stack_reports_each_zone_that_ends(void **) {
    const struct trace_event list[] = {{EVENT_BEGIN, 1, 10, {}, nullptr, 0},
                                       {EVENT_BEGIN, 2, 11, {}, nullptr, 0},
                                       {EVENT_NEXT, 3, 15, {}, nullptr, 0},
                                       {EVENT_END, 0, 22, {}, nullptr, 0}};
    struct trace_events events = {};
    struct trace_stack stack = {};
    int64_t durations[4] = {}, wanted[4] = {0, 0, 4, 7};
    for (size_t i = 0; i < 4; i++)
        trace_events_add(&events, &list[i]);
    trace_stack_advance(&stack, &events, add_duration, durations);
    assert_memory_equal(durations, wanted, sizeof wanted);
    assert_int_equal(stack.frames.count, 1);
    free(stack.frames.items);
    trace_events_free(&events);
}

static void descriptions_are_replaced_shared_and_cleaned(void **) {
    struct builder *builder = with_one_track();
    struct trace_site site = {"a\xff\xf0\x9f\x99\x82\xe2\x82", "io", "a.c", "main", 12, 0xff0000};
    builder_site(builder, &site);
    builder_site(builder, &site);
    site.line++;
    builder_site(builder, &site);
    trace_output_process(builder->output, UINT32_MAX, &(struct trace_process){.pid = 9, .sample_rate = 16});
    trace_output_track(builder->output, UINT32_MAX, &(struct trace_track){.process = UINT32_MAX, .executor = "pool"});
    trace_output_info(builder->output, &(struct trace_info){0, "build", "debug"});
    builder_seal(builder);
    trace_output_info(builder->output, &(struct trace_info){0, "build", "release"});
    builder->tracks.items[0].description.name = "renamed";
    struct trace *trace = builder_open(builder);
    assert_int_equal(trace->sites.count, 4);
    assert_int_equal(trace->names.count, 3);
    assert_int_equal(trace->site_names.items[1], trace->site_names.items[2]);
    assert_string_equal(trace->sites.items[1].name, "a\xef\xbf\xbd\xf0\x9f\x99\x82\xef\xbf\xbd\xef\xbf\xbd");
    assert_int_equal(trace->tracks.count, 2);
    assert_string_equal(trace->tracks.items[0].name, "renamed");
    assert_int_equal(trace->tracks.items[1].process, 1);
    assert_string_equal(trace->sites.items[trace->track_executors.items[1]].name, "pool");
    assert_int_equal(trace->sample_rate, 16);
    assert_int_equal(trace->infos.count, 1);
    assert_string_equal(trace->infos.items[0].value, "release");
    builder_destroy(builder);
}

static void the_longest_texts_fit_and_a_longer_description_is_cut(void **) {
    size_t size = 3u << 20;
    char *text = memory_zeroed(size + 1, 1);
    for (size_t i = 0; i < size; i++)
        text[i] = "\xc3\xa9"[i % 2];
    struct builder *builder = with_one_track();
    builder->run.command = text;
    builder_add(builder, 0, &(struct trace_event){.kind = EVENT_TEXT, .text = text, .text_size = TRACE_BLOCK_TEXT - 1});
    builder_add(builder, 0, &(struct trace_event){.kind = EVENT_TEXT, .text = text, .text_size = EVENT_MAX_TEXT});
    struct trace *trace = builder_open(builder);
    const char *command = trace->files.items[0].run.command;
    assert_int_equal(strlen(command), (2u << 20) - 1);
    assert_string_equal(command + strlen(command) - 5, "\xc3\xa9\xe2\x80\xa6");
    struct trace_decoder *decoder = trace_decoder_create(trace);
    struct trace_decoded decoded = {};
    assert_true(trace_decode(decoder, 0, &decoded, &(struct error){}));
    assert_int_equal(decoded.events.text.count, TRACE_BLOCK_TEXT - 1 + EVENT_MAX_TEXT);
    assert_memory_equal(decoded.events.text.items + TRACE_BLOCK_TEXT - 1, text, EVENT_MAX_TEXT);
    trace_decoded_free(&decoded);
    trace_decoder_destroy(decoder);
    builder_destroy(builder);
    free(text);
}

/* Written by the first release. Every later one has to read it. */
static void the_version_1_sample_opens_whole(void **) {
    const char *path = ZONELINE_TESTS_DIR "/samples/version-1.zlt";
    struct error error;
    struct trace *trace = trace_open(&path, 1, &error);
    assert_non_null(trace);
    const struct trace_file *file = &trace->files.items[0];
    assert_int_equal(file->version, 1);
    assert_false(trace->truncated);
    assert_int_equal(file->run.id, 0x1234);
    assert_int_equal(file->run.wall_origin, 1700000000000000000);
    assert_int_equal(file->run.rank, 3);
    assert_string_equal(file->run.command, "./sample --all");
    const struct trace_process *process = &trace->processes.items[0];
    assert_int_equal(process->pid, 4321);
    assert_int_equal(process->ending, TRACE_SIGNALLED);
    assert_int_equal(process->status, 9);
    assert_string_equal(trace->tracks.items[1].name, "worker");
    assert_string_equal(trace->tracks.items[1].executor, "pool");
    assert_string_equal(trace->infos.items[0].value, "release");
    assert_string_equal(trace->sites.items[1].file, "parse.c");
    assert_int_equal(trace->sites.items[1].line, 42);
    expect_series(trace, 0, (struct series){.random = 1, .sites = 5, .step_bits = 30}, 100);
    expect_series(trace, 1, (struct series){.random = 2, .sites = 250, .step_bits = 16, .zones_only = true}, 4200);
    trace_close(trace);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_survives_any_block_size),
        cmocka_unit_test(full_blocks_survive_any_number_of_sites),
        cmocka_unit_test(a_block_carries_its_threads_stack),
        cmocka_unit_test(advancing_a_stack_reports_each_zone_that_ends),
        cmocka_unit_test(descriptions_are_replaced_shared_and_cleaned),
        cmocka_unit_test(the_longest_texts_fit_and_a_longer_description_is_cut),
        cmocka_unit_test(the_version_1_sample_opens_whole),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
