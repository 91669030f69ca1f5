/* Runs random programs, and compares pairing with what a naive model of each program saw. The model knows no blocks or
 * clocks: as time passes, it adds to every zone that is running. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "analysis/pairing.h"
#include "random.h"
#include "trace_builder.h"

enum { THREADS = 4, TASKS = 6, RANGES = 8, FRAME_NAMES = 2, MAX_DEPTH = 64 };

/* All fields are of one type, so that results can be sorted and compared as arrays. */
struct result {
    int64_t kind, name, track, start, end, finished, active, self, wall_once, active_once, depth;
};

typedef ARRAY(struct result) results;

struct model_stack {
    struct result zones[MAX_DEPTH];
    int depth;
};

struct model_task {
    struct model_stack stack;
    uint64_t id, phase; /* id 0 is a free slot */
    int64_t stopped;
    bool running;
};

struct model_thread {
    struct model_stack stack;
    struct model_task *tasks[TASKS];
    int running;
};

struct model {
    struct builder *builder;
    uint64_t random, last_id;
    unsigned names, begin_share;
    bool lossy;
    int64_t now;
    struct model_thread threads[THREADS];
    struct model_task tasks[TASKS];
    struct result ranges[RANGES], frames[FRAME_NAMES];
    uint64_t range_ids[RANGES];
    results expected;
};

static uint32_t pick(struct model *model, uint64_t limit) {
    return random_below(&model->random, limit);
}

static void emit(struct model *model, uint32_t track, enum event_kind kind, int64_t name, uint64_t a, uint64_t b,
                 uint64_t c) {
    char text[24];
    snprintf(text, sizeof text, "%d", (int)name);
    struct trace_event event = {kind, builder_name(model->builder, text), model->now, {a, b, c}, nullptr, 0};
    builder_add(model->builder, track, &event);
}

static struct model_stack *top_stack(struct model_thread *thread) {
    return thread->running ? &thread->tasks[thread->running - 1]->stack : &thread->stack;
}

static void pass_time(struct model *model, int64_t duration, const struct model_thread *stalled) {
    model->now += duration;
    for (struct model_thread *thread = model->threads; thread < model->threads + THREADS; thread++) {
        for (int level = 0; level <= thread->running && thread != stalled; level++) {
            struct model_stack *stack = level ? &thread->tasks[level - 1]->stack : &thread->stack;
            for (int i = 0; i < stack->depth; i++)
                stack->zones[i].active += duration;
            if (level == thread->running && stack->depth)
                stack->zones[stack->depth - 1].self += duration;
        }
    }
}

static void open_zone(struct model *model, struct model_stack *stack, uint32_t track, int64_t name) {
    stack->zones[stack->depth] =
        (struct result){.kind = SPAN_ZONE, .name = name, .track = track, .start = model->now, .depth = stack->depth};
    stack->depth++;
}

/* What a finished zone reports once is taken from every zone of its name around it. */
static void close_zone(struct model *model, struct model_stack *stack, bool finished) {
    struct result zone = stack->zones[--stack->depth];
    zone.end = model->now;
    zone.finished = finished;
    zone.wall_once += zone.end - zone.start;
    zone.active_once += zone.active;
    for (int i = 0; i < stack->depth && finished; i++) {
        if (stack->zones[i].name == zone.name) {
            stack->zones[i].wall_once -= zone.wall_once;
            stack->zones[i].active_once -= zone.active_once;
        }
    }
    ARRAY_PUSH(model->expected, zone);
}

static void close_flat(struct model *model, struct result span, bool finished) {
    span.end = model->now;
    span.finished = finished;
    span.active = span.self = span.wall_once = span.active_once = span.end - span.start;
    ARRAY_PUSH(model->expected, span);
}

static void close_all(struct model *model, struct model_stack *stack) {
    while (stack->depth)
        close_zone(model, stack, false);
}

static struct model_task *leave(struct model *model, struct model_thread *thread) {
    struct model_task *task = thread->tasks[--thread->running];
    task->running = false;
    task->stopped = model->now;
    return task;
}

static void drop_task(struct model *model, struct model_task *task) {
    close_all(model, &task->stack);
    task->id = 0;
}

static void zone_step(struct model *model, uint32_t track) {
    struct model_stack *stack = top_stack(&model->threads[track]);
    int64_t name = pick(model, model->names);
    if (!stack->depth || (stack->depth < MAX_DEPTH && pick(model, 100) < model->begin_share)) {
        emit(model, track, EVENT_BEGIN, name, 0, 0, 0);
        open_zone(model, stack, track, name);
        return;
    }
    bool next = !pick(model, 5);
    emit(model, track, next ? EVENT_NEXT : EVENT_END, name, 0, 0, 0);
    close_zone(model, stack, true);
    if (next)
        open_zone(model, stack, track, name);
}

static void task_step(struct model *model, uint32_t track) {
    struct model_thread *thread = &model->threads[track];
    struct model_task *task = &model->tasks[pick(model, TASKS)];
    if (thread->running && pick(model, 2)) {
        static const enum event_kind kinds[] = {EVENT_TASK_SUSPEND, EVENT_TASK_SUSPEND, EVENT_TASK_YIELD,
                                                EVENT_TASK_YIELD, EVENT_TASK_FINISH};
        enum event_kind kind = kinds[pick(model, 5)];
        task = leave(model, thread);
        emit(model, track, kind, 0, task->id, 0, 0);
        if (kind == EVENT_TASK_FINISH)
            drop_task(model, task);
    } else if (!task->id) {
        *task = (struct model_task){.id = ++model->last_id, .stopped = model->now};
        emit(model, track, EVENT_TASK_CREATE, 0, task->id, 0, 0);
    } else if (!task->running && task->stopped < model->now) {
        emit(model, track, EVENT_TASK_ENTER, 0, task->id, ++task->phase, 0);
        task->running = true;
        thread->tasks[thread->running++] = task;
    } else {
        emit(model, track, EVENT_TASK_WAKE, 0, task->id, 0, 0);
    }
}

static void range_step(struct model *model, uint32_t track) {
    uint32_t slot = pick(model, RANGES);
    struct result *range = &model->ranges[slot];
    if (model->range_ids[slot]) {
        emit(model, track, EVENT_RANGE_END, 0, model->range_ids[slot], 0, 0);
        close_flat(model, *range, true);
        model->range_ids[slot] = 0;
    } else {
        *range = (struct result){.kind = SPAN_RANGE, .name = pick(model, 3), .track = track, .start = model->now};
        emit(model, track, EVENT_RANGE_START, range->name, model->range_ids[slot] = ++model->last_id, 0, 0);
    }
}

static void frame_step(struct model *model, uint32_t track) {
    struct result *frame = &model->frames[pick(model, FRAME_NAMES)];
    pass_time(model, 1, nullptr);
    if (frame->kind == SPAN_FRAME)
        close_flat(model, *frame, true);
    *frame = (struct result){.kind = SPAN_FRAME, .name = frame - model->frames, .track = track, .start = model->now};
    emit(model, track, EVENT_FRAME, frame->name, 0, 0, 0);
}

static void loss_step(struct model *model, uint32_t track) {
    struct model_thread *thread = &model->threads[track];
    uint32_t tasks = pick(model, (uint64_t)thread->running + 1);
    for (uint32_t i = 0; i < tasks; i++)
        drop_task(model, leave(model, thread));
    uint32_t zones = pick(model, (uint64_t)top_stack(thread)->depth + 1);
    for (uint32_t i = 0; i < zones; i++)
        close_zone(model, top_stack(thread), false);
    emit(model, track, EVENT_LOSS, 0, 1 + pick(model, 9), tasks, zones);
}

static void step(struct model *model, bool zones_only) {
    uint32_t track = pick(model, THREADS), choice = pick(model, 100), stall = pick(model, 500);
    pass_time(model, pick(model, 3) ? pick(model, pick(model, 20) ? 50 : 50000) : 0, nullptr);
    if (choice < 2) {
        pass_time(model, stall, &model->threads[track]);
        emit(model, track, EVENT_STALL, 0, stall, 0, 0);
    } else if (choice < 4 && model->lossy) {
        loss_step(model, track);
    } else if (choice < 65 || zones_only) {
        zone_step(model, track);
    } else if (choice < 90) {
        task_step(model, track);
    } else if (choice < 96 || model->lossy) {
        range_step(model, track);
    } else {
        frame_step(model, track);
    }
}

static void finish(struct model *model) {
    pass_time(model, 7, nullptr);
    model->builder->run.end = model->now;
    for (int i = 0; i < THREADS; i++)
        close_all(model, &model->threads[i].stack);
    for (int i = 0; i < TASKS; i++)
        drop_task(model, &model->tasks[i]);
    for (int i = 0; i < RANGES; i++)
        if (model->range_ids[i])
            close_flat(model, model->ranges[i], false);
}

struct observer {
    const struct trace *trace;
    results seen;
    int64_t shared_time, live_tasks;
};

static void note_begin(void *, struct span *span, const struct place *place) {
    assert_int_equal(span->user, 0);
    span->user = (place->zone ? place->zone->user : 0) + 1;
}

static void note_end(void *context, const struct span *span, const struct place *place) {
    struct observer *observer = context;
    if (span->kind == SPAN_ZONE) {
        assert_int_equal(span->user, span->depth + 1);
        assert_int_equal(place->zone ? place->zone->user : 0, span->depth);
    }
    int64_t name = strtol(observer->trace->sites.items[span->site].name, nullptr, 10);
    ARRAY_PUSH(observer->seen,
               (struct result){span->kind, name, span->track, span->start, span->end, span->finished, span->active,
                               span->self, span->wall_once, span->active_once, span->depth});
}

static void note_task(void *context, const struct trace_event *event, struct task *task, const struct task *before,
                      const struct place *place) {
    struct observer *observer = context;
    assert_true(task->since >= before->since);
    assert_ptr_not_equal(event && event->kind == EVENT_TASK_ENTER ? place->task : nullptr, task);
    observer->live_tasks += !task->user - (!event || event->kind == EVENT_TASK_FINISH);
    task->user = 1;
    if (event) {
        assert_true(event->time >= observer->shared_time);
        observer->shared_time = event->time;
    }
}

static void note_mistake(void *, enum mistake mistake, uint32_t site, int64_t time, const struct place *place) {
    fail_msg("mistake %d with site %u at %lld on track %u", mistake, site, (long long)time, place->track);
}

static int compare_results(const void *left, const void *right) {
    return memcmp(left, right, sizeof(struct result));
}

/* A window cannot know all that is outside it: how deep a task's zone is, or the times of one that never ends. */
static void normalise(results *list, bool windowed) {
    for (struct result *r = list->items; windowed && r < list->items + list->count; r++) {
        r->depth = 0;
        if (!r->finished)
            r->active = r->self = r->wall_once = r->active_once = 0;
    }
    qsort(list->items, list->count, sizeof *list->items, compare_results);
}

static void check(const struct model *model, struct time_window window, uint64_t seed) {
    struct observer observer = {.trace = model->builder->trace};
    struct visitor visitor = {.context = &observer,
                              .span_begin = note_begin,
                              .span_end = note_end,
                              .task_event = note_task,
                              .mistake = note_mistake};
    struct error error;
    results expected = {};
    ARRAY_RESERVE(expected, 1);
    ARRAY_RESERVE(observer.seen, 1);
    assert_true(pair_events(observer.trace, window, &visitor, &error));
    assert_int_equal(observer.live_tasks, 0);
    for (const struct result *r = model->expected.items; r < model->expected.items + model->expected.count; r++)
        if (r->start >= window.from && r->start <= window.to && (!r->finished || r->end <= window.to))
            ARRAY_PUSH(expected, *r);
    normalise(&expected, window.to != INT64_MAX);
    normalise(&observer.seen, window.to != INT64_MAX);
    if (expected.count != observer.seen.count ||
        memcmp(expected.items, observer.seen.items, expected.count * sizeof *expected.items) != 0)
        fail_msg("seed %llu, window %lld to %lld: %zu spans expected, %zu seen", (unsigned long long)seed,
                 (long long)window.from, (long long)window.to, expected.count, observer.seen.count);
    free(expected.items);
    free(observer.seen.items);
}

static void run_program(uint64_t seed, unsigned steps, size_t block_events) {
    struct model *model = memory_zeroed(1, sizeof *model);
    model->random = seed;
    model->builder = builder_create();
    model->builder->block_events = block_events;
    model->names = pick(model, 2) ? 3 : 150;
    model->begin_share = pick(model, 2) ? 40 : 65;
    model->lossy = !pick(model, 3);
    bool zones_only = !pick(model, 4);
    uint32_t process = builder_process(model->builder, 1);
    for (int i = 0; i < THREADS; i++)
        builder_track(model->builder, process, i + 1, "");
    for (unsigned i = 0; i < steps; i++)
        step(model, zones_only);
    finish(model);
    builder_open(model->builder);
    assert_true(model->expected.count > steps / 10);
    check(model, WHOLE_TRACE, seed);
    for (int i = 0; i < 4; i++) {
        int64_t from = pick(model, (uint64_t)model->now);
        check(model, (struct time_window){i ? from : INT64_MIN, from + pick(model, (uint64_t)model->now / 2)}, seed);
    }
    builder_destroy(model->builder);
    free(model->expected.items);
    free(model);
}

static void agrees_with_the_model_in_tiny_blocks(void **) {
    for (uint64_t seed = 1; seed <= 200; seed++)
        run_program(seed, 600, 1 + seed % 12);
}

static void agrees_with_the_model_in_middling_blocks(void **) {
    for (uint64_t seed = 1001; seed <= 1040; seed++)
        run_program(seed, 4000, 200);
}

static void agrees_with_the_model_while_threads_decode_ahead(void **) {
    run_program(2001, 300000, 6000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agrees_with_the_model_in_tiny_blocks),
        cmocka_unit_test(agrees_with_the_model_in_middling_blocks),
        cmocka_unit_test(agrees_with_the_model_while_threads_decode_ahead),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
