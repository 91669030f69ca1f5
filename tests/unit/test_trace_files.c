/* Files that are cut, damaged, foreign, newer, growing or many. */
#include <fcntl.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cmocka.h>

#include "trace/layout.h"
#include "trace_builder.h"

enum { BLOCKS = 6, EVENTS_EACH = 5 };

static struct builder *with_blocks(void) {
    struct builder *builder = builder_create();
    builder_track(builder, builder_process(builder, 1), 1, "main");
    for (int64_t time = 0; time < 100 * BLOCKS; time += 100) {
        builder_begin(builder, 0, time, time < 300 ? "early" : "late");
        builder_add(builder, 0, &(struct trace_event){EVENT_SEND, 0, time + 5, {1, 2, 3}, "id", 2});
        builder_add(builder, 0, &(struct trace_event){EVENT_TEXT, 0, 0, {}, "text", 4});
        BUILDER_EVENT(builder, 0, time + 7, VALUE, nullptr, 77);
        builder_end(builder, 0, time + 10);
        builder_cut(builder, 0);
    }
    return builder;
}

static byte_array contents(const struct builder *builder) {
    byte_array bytes = {};
    bytes.count = (size_t)lseek(builder->fd, 0, SEEK_END);
    bytes.items = memory_zeroed(bytes.count, 1);
    assert_int_equal(pread(builder->fd, bytes.items, bytes.count, 0), bytes.count);
    return bytes;
}

static void overwrite(const struct builder *builder, const void *bytes, size_t size) {
    assert_int_equal(pwrite(builder->fd, bytes, size, 0), size);
    assert_int_equal(ftruncate(builder->fd, (off_t)size), 0);
}

struct outcome {
    bool ok, truncated, growing;
    size_t events, text;
    int64_t last_time;
    struct error error;
};

static struct outcome read_all(const char *const *paths, size_t count) {
    struct outcome outcome = {};
    struct trace *trace = trace_open(paths, count, &outcome.error);
    if (!trace)
        return outcome;
    struct trace_decoder *decoder = trace_decoder_create(trace);
    struct trace_decoded decoded = {};
    outcome.ok = true;
    outcome.truncated = trace->truncated;
    outcome.growing = trace->files.items[0].growing;
    for (size_t i = 0; i < trace->blocks.count && (outcome.ok = trace_decode(decoder, i, &decoded, &outcome.error));
         i++) {
        outcome.events += decoded.events.ops.count;
        outcome.text += decoded.events.text.count;
        outcome.last_time = decoded.events.times.items[decoded.events.times.count - 1];
    }
    trace_decoded_free(&decoded);
    trace_decoder_destroy(decoder);
    trace_close(trace);
    return outcome;
}

static struct outcome read_one(const char *path) {
    return read_all(&path, 1);
}

static void expect_error(struct outcome outcome, const char *path, const char *cause) {
    assert_false(outcome.ok);
    if (!strstr(outcome.error.message, path) || !strstr(outcome.error.message, cause))
        fail_msg("\"%s\" does not name %s and \"%s\"", outcome.error.message, path, cause);
}

static void a_file_cut_at_any_byte_gives_every_whole_block(void **) {
    struct builder *builder = with_blocks();
    const struct trace *whole = builder_open(builder);
    for (uint64_t size = whole->files.items[0].size - 1; size > 0; size--) {
        size_t blocks = 0;
        while (blocks < BLOCKS && whole->blocks.items[blocks].offset + whole->blocks.items[blocks].size <= size)
            blocks++;
        assert_int_equal(ftruncate(builder->fd, (off_t)size), 0);
        struct outcome outcome = read_one(builder->path);
        assert_true(outcome.ok && outcome.truncated);
        assert_int_equal(outcome.events, blocks * EVENTS_EACH);
    }
    builder_destroy(builder);
}

static void a_tail_of_zeros_is_a_cut(void **) {
    struct builder *builder = with_blocks();
    const struct trace_block *block = &builder_open(builder)->blocks.items[3];
    for (uint64_t size = block->offset; size < block->offset + block->size - 8; size++) {
        byte_array bytes = contents(builder);
        overwrite(builder, bytes.items, size);
        assert_int_equal(ftruncate(builder->fd, 4096), 0);
        struct outcome outcome = read_one(builder->path);
        assert_true(outcome.ok && outcome.truncated);
        assert_int_equal(outcome.events, 3 * EVENTS_EACH);
        overwrite(builder, bytes.items, bytes.count);
        free(bytes.items);
    }
    builder_destroy(builder);
}

static void a_flipped_bit_is_always_noticed(void **) {
    struct builder *builder = with_blocks();
    builder_seal(builder);
    byte_array bytes = contents(builder);
    for (size_t size = bytes.count; size >= bytes.count - SEAL_SIZE; size -= SEAL_SIZE) {
        for (size_t at = FILE_HEADER_SIZE; at < size; at++) {
            bytes.items[at] ^= (uint8_t)(1u << at % 8);
            overwrite(builder, bytes.items, size);
            expect_error(read_one(builder->path), builder->path, "damaged at byte");
            bytes.items[at] ^= (uint8_t)(1u << at % 8);
        }
    }
    free(bytes.items);
    builder_destroy(builder);
}

static void each_wrong_input_has_its_own_message(void **) {
    struct builder *builder = with_blocks();
    builder_seal(builder);
    expect_error(read_one("/nonexistent/a.zlt"), "/nonexistent/a.zlt", "No such file");
    expect_error(read_one(ZONELINE_TESTS_DIR), ZONELINE_TESTS_DIR, "directory");
    expect_error(read_one("/dev/null"), "/dev/null", "not a regular file");
    overwrite(builder, FILE_MAGIC "\2\0\0\0", FILE_HEADER_SIZE);
    expect_error(read_one(builder->path), builder->path, "newer Zoneline: its format is version 2");
    overwrite(builder, "{\"traceEvents\":[]}", 18);
    expect_error(read_one(builder->path), builder->path, "not a Zoneline trace");
    overwrite(builder, "", 0);
    expect_error(read_one(builder->path), builder->path, "empty");
    builder_destroy(builder);
}

static void a_file_that_shrinks_after_opening_is_an_error(void **) {
    struct builder *builder = with_blocks();
    struct trace_decoder *decoder = trace_decoder_create(builder_open(builder));
    struct trace_decoded decoded = {};
    struct outcome outcome = {};
    assert_int_equal(ftruncate(builder->fd, 20), 0);
    outcome.ok = trace_decode(decoder, 2, &decoded, &outcome.error);
    expect_error(outcome, builder->path, "shrunk");
    trace_decoder_destroy(decoder);
    builder_destroy(builder);
}

static void add_block(struct builder *builder, uint32_t type, const void *payload, size_t size) {
    byte_array block = {};
    block_begin(&block);
    put_bytes(&block, payload, size);
    block_end(&block, 0, (enum block_type)type);
    trace_output_block(builder->output, (struct trace_encoded){block.items, block.count});
    free(block.items);
}

static void unknown_blocks_records_and_fields_are_skipped(void **) {
    struct builder *builder = with_blocks();
    add_block(builder, 99, "from the future", 15);
    /* A plain column of 15 bytes: a record of type 77, and an info record with two bytes too many. */
    static const uint8_t records[] = {15 << 1, 77, 4, 1, 2, 3, 4, RECORD_INFO, 7, 0, 1, 'k', 1, 'v', 8, 9};
    add_block(builder, BLOCK_DESCRIPTIONS, records, sizeof records);
    builder_zone(builder, 0, 1000, 1001, "after");
    assert_string_equal(builder_open(builder)->infos.items[0].value, "v");
    assert_int_equal(read_one(builder->path).events, BLOCKS * EVENTS_EACH + 2);
    assert_int_equal(ftruncate(builder->fd, (off_t)builder->trace->files.items[0].size - 1), 0);
    assert_int_equal(read_one(builder->path).events, BLOCKS * EVENTS_EACH + 2);
    builder_destroy(builder);
}

/* Gives each block's SEND another kind in its table of ops. */
static struct outcome read_with_send_as(uint8_t kind) {
    struct builder *builder = with_blocks();
    const struct trace *trace = builder_open(builder);
    byte_array bytes = contents(builder);
    for (size_t i = 0; i < BLOCKS; i++) {
        byte_array block = {bytes.items + trace->blocks.items[i].offset, trace->blocks.items[i].size, 0};
        const uint8_t entry[] = {EVENT_SEND, 3 << 4 | EVENT_HAS_TIME | EVENT_SHARED | EVENT_HAS_TEXT};
        *(uint8_t *)memmem(block.items + BLOCK_HEADER_SIZE, block.count - BLOCK_HEADER_SIZE, entry, 2) = kind;
        block_end(&block, 0, BLOCK_EVENTS);
    }
    overwrite(builder, bytes.items, bytes.count);
    struct outcome outcome = read_one(builder->path);
    free(bytes.items);
    builder_destroy(builder);
    return outcome;
}

static void unknown_kinds_are_skipped_by_their_shape(void **) {
    struct outcome outcome = read_with_send_as(200);
    assert_true(outcome.ok);
    assert_int_equal(outcome.events, BLOCKS * (EVENTS_EACH - 1));
    assert_int_equal(outcome.text, BLOCKS * strlen("text"));
    assert_int_equal(outcome.last_time, 510);
    expect_error(read_with_send_as(EVENT_MARK), ".zlt", "table of ops");
}

static void inconsistent_content_is_damage(void **) {
    const char *causes[] = {"unknown site", "unknown track", "unknown process", "begins before", "out of range"};
    for (size_t fault = 0; fault < sizeof causes / sizeof *causes; fault++) {
        struct builder *builder = with_blocks();
        struct trace_events events = {};
        int64_t time = fault == 3 ? 5 : fault == 4 ? INT64_MAX : 1000;
        trace_events_add(&events, &(struct trace_event){.kind = EVENT_MARK, .site = fault == 0, .time = time});
        if (fault == 2)
            trace_output_track(builder->output, 5, &(struct trace_track){.process = 5});
        trace_output_block(builder->output,
                           trace_encode(builder->encoder, fault == 1, &(struct trace_stack){}, &events, 0));
        expect_error(read_one(builder_seal(builder)), builder->path, causes[fault]);
        trace_events_free(&events);
        builder_destroy(builder);
    }
}

static void sealing_again_costs_only_what_is_new(void **) {
    struct builder *builder = with_blocks();
    struct error error;
    for (int64_t i = 1; i <= 300; i++) {
        builder_zone(builder, 0, 1000 * i, 1000 * i + 1, "again");
        builder_cut(builder, 0);
        assert_true(trace_output_seal(builder->output, &error));
    }
    struct outcome outcome = read_one(builder->path);
    assert_true(outcome.ok && !outcome.truncated);
    assert_int_equal(outcome.events, BLOCKS * EVENTS_EACH + 600);
    assert_in_range(lseek(builder->fd, 0, SEEK_END), 1, 300 * 150);
    builder_zone(builder, 0, 400000, 400001, "unsealed");
    builder_cut(builder, 0);
    assert_true(trace_output_flush(builder->output, &error));
    outcome = read_one(builder->path);
    assert_true(outcome.ok && outcome.truncated);
    assert_int_equal(outcome.last_time, 400001);
    assert_int_equal(flock(builder->fd, LOCK_EX), 0);
    assert_true(trace_output_seal(builder->output, &error));
    outcome = read_one(builder->path);
    assert_true(outcome.ok && outcome.growing && !outcome.truncated);
    builder_destroy(builder);
}

static void fifty_thousand_tracks_are_small(void **) {
    struct builder *builder = builder_create();
    uint32_t process = builder_process(builder, 1);
    for (int64_t i = 0; i < 50000; i++)
        builder_zone(builder, builder_track(builder, process, i, ""), i * 50000, i * 50000 + 70, "work");
    struct outcome outcome = read_one(builder_seal(builder));
    assert_true(outcome.ok && !outcome.truncated);
    assert_int_equal(outcome.events, 100000);
    assert_in_range(lseek(builder->fd, 0, SEEK_END), 1, 50000 * 80);
    builder_destroy(builder);
}

static void a_failed_write_keeps_failing(void **) {
    int fd = open("/dev/full", O_WRONLY);
    struct trace_output *output = trace_output_create(fd, &(struct trace_run){});
    struct error error;
    assert_false(trace_output_flush(output, &error));
    assert_false(trace_output_seal(output, &error));
    assert_non_null(strstr(error.message, "No space left"));
    trace_output_destroy(output);
    close(fd);
}

static void many_files_form_one_run_on_one_clock(void **) {
    enum { FILES = 100 };
    struct builder *builders[FILES];
    const char *paths[FILES];
    for (int i = 0; i < FILES; i++) {
        builders[i] = with_blocks();
        builders[i]->run.wall_origin = 1700000000000000000 - 1000 * i;
        paths[i] = builder_seal(builders[i]);
        close(builders[i]->fd);
        builders[i]->fd = -1;
    }
    struct rlimit limit;
    assert_int_equal(getrlimit(RLIMIT_NOFILE, &limit), 0);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){FILES / 2, limit.rlim_max}), 0);
    struct outcome outcome = read_all(paths, FILES);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &limit), 0);
    assert_true(outcome.ok);
    assert_int_equal(outcome.events, FILES * BLOCKS * EVENTS_EACH);
    assert_int_equal(outcome.last_time, 1000 * (FILES - 1) + 510);

    struct trace *trace = trace_open(paths, 2, &outcome.error);
    assert_int_equal(trace->processes.count, 2);
    assert_int_equal(trace->tracks.items[1].process, 1);
    assert_int_equal(trace->sites.count, 3);
    assert_int_equal(trace->files.items[0].run.start, 1000);
    assert_int_equal(trace->blocks.items[0].file, 1);
    assert_int_equal(trace->end, 1510);
    trace_close(trace);

    paths[2] = paths[0];
    expect_error(read_all(paths, 3), paths[0], "the same recording");
    for (int i = 0; i < FILES; i++)
        builder_destroy(builders[i]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_cut_at_any_byte_gives_every_whole_block),
        cmocka_unit_test(a_tail_of_zeros_is_a_cut),
        cmocka_unit_test(a_flipped_bit_is_always_noticed),
        cmocka_unit_test(each_wrong_input_has_its_own_message),
        cmocka_unit_test(a_file_that_shrinks_after_opening_is_an_error),
        cmocka_unit_test(unknown_blocks_records_and_fields_are_skipped),
        cmocka_unit_test(unknown_kinds_are_skipped_by_their_shape),
        cmocka_unit_test(inconsistent_content_is_damage),
        cmocka_unit_test(sealing_again_costs_only_what_is_new),
        cmocka_unit_test(fifty_thousand_tracks_are_small),
        cmocka_unit_test(a_failed_write_keeps_failing),
        cmocka_unit_test(many_files_form_one_run_on_one_clock),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
