/* Runs random programs, and compares the viewer's answers with a naive model that keeps every box in a list. */
#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

#include "api_client.h"
#include "random.h"
#include "server/lane.h"
#include "trace_builder.h"

enum { THREADS = 3, TASKS = 4, TASK_DEPTH = 6, LANES = 64, NAMES = 12 };

/* A zone, or with `task` a phase of one. */
struct thing {
    int64_t start, end, self; /* `end` is -1 until it has finished */
    unsigned name, task;
    bool has_text;
};

struct piece {
    int64_t start, end;
    uint32_t flags;
    size_t thing;
};

struct model_thread {
    struct piece stack[LANES];
    size_t depth;
    ARRAY(struct piece) lanes[LANES];
};

struct model_task {
    struct piece zones[TASK_DEPTH];
    size_t depth;
    unsigned id, phase;
    int64_t stopped_at;
    bool running;
};

struct model {
    struct builder *builder;
    struct client *client;
    uint64_t random;
    unsigned task_share, last_id;
    int64_t now;
    ARRAY(struct thing) things;
    struct model_thread threads[THREADS];
    struct model_task tasks[TASKS];
};

static uint32_t pick(struct model *model, uint64_t limit) {
    return random_below(&model->random, limit);
}

struct name {
    char text[16];
};

static struct name name_of(unsigned number) {
    struct name name;
    snprintf(name.text, sizeof name.text, "name%c", 'a' + number);
    return name;
}

static struct thing *thing_of(struct model *model, const struct piece *piece) {
    return &model->things.items[piece->thing];
}

static void push(struct model *model, struct model_thread *thread, unsigned name, unsigned task) {
    thread->stack[thread->depth++] = (struct piece){model->now, 0, task ? BOX_TASK : 0, model->things.count};
    ARRAY_PUSH(model->things, (struct thing){.start = model->now, .end = -1, .name = name, .task = task});
}

/* Ends the piece on that lane, and returns the next one of the same zone. */
static struct piece draw(struct model *model, struct model_thread *thread, size_t lane, uint32_t flags) {
    struct piece piece = thread->stack[lane];
    ARRAY_PUSH(thread->lanes[lane], (struct piece){piece.start, model->now, piece.flags | flags, piece.thing});
    if (!flags)
        thing_of(model, &piece)->end = model->now;
    return (struct piece){model->now, 0, BOX_RESUMED, piece.thing};
}

/* Of the innermost task, or else of the thread. */
static size_t own_zones(const struct model_thread *thread) {
    size_t count = 0;
    while (count < thread->depth && !(thread->stack[thread->depth - 1 - count].flags & BOX_TASK))
        count++;
    return count;
}

static void zone_step(struct model *model, uint32_t track) {
    struct model_thread *thread = &model->threads[track];
    size_t own = own_zones(thread);
    unsigned name = pick(model, pick(model, 30) ? 3 : NAMES), choice = pick(model, 100);
    if (!own || (choice < 42 && own < TASK_DEPTH)) {
        builder_begin(model->builder, track, model->now, name_of(name).text);
        push(model, thread, name, 0);
    } else if (choice < 45 && own > 1 && model->task_share) {
        size_t inner = 1 + pick(model, own - 1), lane = --thread->depth - inner;
        BUILDER_EVENT(model->builder, track, model->now, END_OUTER, nullptr, inner);
        for (draw(model, thread, lane, 0); lane < thread->depth; lane++)
            thread->stack[lane] = draw(model, thread, lane + 1, BOX_CONTINUES);
    } else if (choice < 47) {
        builder_add(model->builder, track, &(struct trace_event){EVENT_TEXT, .time = model->now, .text = "A Note", 6});
        thing_of(model, &thread->stack[thread->depth - 1])->has_text = true;
    } else if (choice < 57) {
        BUILDER_EVENT(model->builder, track, model->now, NEXT, name_of(name).text, 0);
        draw(model, thread, --thread->depth, 0);
        push(model, thread, name, 0);
    } else {
        builder_end(model->builder, track, model->now);
        draw(model, thread, --thread->depth, 0);
    }
}

static void leave_task(struct model *model, uint32_t track) {
    struct model_thread *thread = &model->threads[track];
    size_t own = own_zones(thread), lane = thread->depth - own - 1;
    struct model_task *task = model->tasks;
    while (task->id != thing_of(model, &thread->stack[lane])->task)
        task++;
    unsigned choice = pick(model, 8);
    for (size_t i = 0; i < own; i++)
        task->zones[i] = draw(model, thread, lane + 1 + i, choice > 1 ? BOX_CONTINUES : BOX_UNFINISHED);
    draw(model, thread, lane, choice ? 0 : BOX_UNFINISHED);
    thread->depth = lane;
    if (choice > 1)
        BUILDER_EVENT(model->builder, track, model->now, TASK_YIELD, nullptr, task->id);
    else if (choice)
        BUILDER_EVENT(model->builder, track, model->now, TASK_FINISH, nullptr, task->id);
    else
        BUILDER_EVENT(model->builder, track, model->now, LOSS, nullptr, 5, 1, 0);
    task->depth = choice > 1 ? own : 0;
    task->id = choice > 1 ? task->id : 0;
    task->running = false;
    task->stopped_at = model->now;
}

static void task_step(struct model *model, uint32_t track) {
    struct model_thread *thread = &model->threads[track];
    struct model_task *task = &model->tasks[pick(model, TASKS)];
    if (own_zones(thread) < thread->depth && pick(model, 3)) {
        leave_task(model, track);
    } else if (!task->id) {
        *task = (struct model_task){.id = ++model->last_id, .stopped_at = model->now};
        BUILDER_EVENT(model->builder, track, model->now, TASK_CREATE, name_of(NAMES).text, task->id);
    } else if (!task->running && task->stopped_at < model->now) {
        BUILDER_EVENT(model->builder, track, model->now, TASK_ENTER, nullptr, task->id, ++task->phase);
        task->running = true;
        push(model, thread, NAMES, task->id);
        for (size_t i = 0; i < task->depth; i++)
            thread->stack[thread->depth++] = (struct piece){model->now, 0, BOX_RESUMED, task->zones[i].thing};
    }
}

static void pass_time(struct model *model, int64_t duration) {
    model->now += duration;
    for (struct model_thread *thread = model->threads; thread < model->threads + THREADS; thread++)
        if (thread->depth)
            thing_of(model, &thread->stack[thread->depth - 1])->self += duration;
}

static void run_program(struct model *model, unsigned steps) {
    uint32_t process = builder_process(model->builder, 100);
    for (int i = 0; i < THREADS; i++)
        builder_track(model->builder, process, 100 + i, "");
    for (unsigned i = 0; i < steps; i++) {
        pass_time(model, pick(model, 4) ? pick(model, pick(model, 500) ? 20 : 20000) : 0);
        (pick(model, 100) < model->task_share ? task_step : zone_step)(model, pick(model, THREADS));
    }
    pass_time(model, 7);
    model->builder->run.end = model->now;
    for (struct model_thread *thread = model->threads; thread < model->threads + THREADS; thread++)
        while (thread->depth)
            draw(model, thread, --thread->depth, BOX_UNFINISHED);
}

struct window {
    int64_t from, to, resolution;
};

static const char *site_name(struct model *model, int64_t site) {
    return json_text(json_at(model->client->answer, "sites/%" PRId64, site), "name");
}

static bool box_sums_up(struct model *model, yajl_val box, const struct piece *pieces, size_t count) {
    const struct piece *longest = pieces;
    int64_t busy = 0, flags = count > 1 ? BOX_MERGED : 0;
    for (const struct piece *piece = pieces; piece < pieces + count; piece++) {
        busy += piece->end - piece->start;
        flags |= piece->flags;
        longest = piece->end - piece->start > longest->end - longest->start ? piece : longest;
    }
    return json_integer(box, "0") == pieces->start && json_integer(box, "1") == pieces[count - 1].end &&
           strcmp(site_name(model, json_integer(box, "2")), name_of(thing_of(model, longest)->name).text) == 0 &&
           json_integer(box, "3") == flags &&
           (count == 1 || (json_integer(box, "5") == busy && json_integer(box, "6") == longest->end - longest->start &&
                           json_integer(box, "7") == longest->start));
}

/* The boxes have to sum up the pieces from `at` on, leave out none that meets the window, and be about the resolution.
 */
static bool lane_matches(struct model *model, yajl_val lane, const struct piece *at, const struct piece *end,
                         struct window window) {
    size_t boxes = lane ? lane->u.array.len : 0;
    for (size_t i = 0; i < boxes; i++) {
        yajl_val box = lane->u.array.values[i];
        int64_t count = json_integer(box, "3") & BOX_MERGED ? json_integer(box, "4") : 1;
        if (count > end - at || !box_sums_up(model, box, at, (size_t)count))
            return false;
        assert_true(at->start <= window.to && at[count - 1].end >= window.from);
        assert_true(count == 1 || at[count - 1].end - at->start <= window.resolution);
        assert_true(!i || at[count - 1].end - json_integer(lane->u.array.values[i - 1], "0") > window.resolution);
        at += count;
    }
    return at == end || at->start > window.to;
}

static void check_view(struct model *model, uint32_t track) {
    int64_t span = 1 + pick(model, 1 + (uint64_t)model->now * 2 / (1U << pick(model, 12)));
    struct window window = {.from = pick(model, (uint64_t)model->now) - span / 2};
    window.to = window.from + span;
    yajl_val answer = client_ask(
        model->client, "timeline?from=%" PRId64 "&to=%" PRId64 "&resolution=%" PRId64 "&exact=1&rows=thread.%u",
        window.from, window.to, span >> pick(model, 14), track);
    window.resolution = json_integer(answer, "resolution");
    for (size_t lane = 0; lane < LANES; lane++) {
        const struct piece *pieces = model->threads[track].lanes[lane].items;
        size_t count = model->threads[track].lanes[lane].count, first = 0;
        while (first < count && pieces[first].end < window.from)
            first++;
        yajl_val boxes = json_at(answer, "rows/thread.%u/lanes/%zu", track, lane);
        if (!count) {
            assert_true(!boxes || !boxes->u.array.len);
            continue;
        }
        /* A merged box may reach back before the window. */
        while (!lane_matches(model, boxes, pieces + first, pieces + count, window)) {
            assert_true(first > 0);
            first--;
            assert_true(pieces[first].start >= window.from - window.resolution);
        }
    }
}

static void check_selection(struct model *model, uint32_t track) {
    size_t lane = pick(model, 5), count = model->threads[track].lanes[lane].count;
    const struct piece *piece = count ? &model->threads[track].lanes[lane].items[pick(model, count)] : nullptr;
    if (!piece || piece->start == piece->end)
        return;
    const struct thing *thing = thing_of(model, piece);
    yajl_val zone = client_ask(model->client, "zone?row=thread.%u&lane=%zu&at=%" PRId64, track, lane, piece->start);
    assert_int_equal(json_integer(zone, "start"), thing->start);
    assert_string_equal(site_name(model, json_integer(zone, "site")), name_of(thing->name).text);
    assert_int_equal(YAJL_IS_TRUE(json_at(zone, "finished")), thing->end >= 0);
    assert_int_equal(YAJL_IS_STRING(json_at(zone, "text")), thing->has_text);
    if (thing->end >= 0)
        assert_int_equal(json_integer(zone, "end"), thing->end);
    if (thing->end >= 0 && !thing->task)
        assert_int_equal(json_integer(zone, "self"), thing->self);
    if (lane && !model->task_share)
        assert_true(json_integer(zone, "parent/start") <= piece->start &&
                    json_integer(zone, "parent/end") >= piece->end);
}

/* The start of the nearest thing with that name, or with none that has a text; or -1. */
static int64_t nearest_start(const struct model *model, const unsigned *name, int64_t from, bool backwards) {
    int64_t best = -1;
    for (const struct thing *thing = model->things.items; thing < model->things.items + model->things.count; thing++)
        if ((name ? thing->name == *name : thing->has_text) &&
            (backwards ? thing->start <= from : thing->start >= from && best < 0))
            best = thing->start;
    return best;
}

static void check_search(struct model *model) {
    unsigned name = pick(model, NAMES + 1);
    bool backwards = pick(model, 2), by_text = !pick(model, 3);
    int64_t from = pick(model, (uint64_t)model->now);
    int64_t expected = nearest_start(model, by_text ? nullptr : &name, from, backwards);
    yajl_val answer;
    do {
        answer = client_ask(model->client, "search?q=%s&from=%" PRId64 "&direction=%s",
                            by_text ? "a nOT" : name_of(name).text, from, backwards ? "previous" : "next");
    } while (YAJL_IS_INTEGER(json_at(answer, "resume")) && (from = json_integer(answer, "resume"), true));
    assert_int_equal(json_at(answer, "hit/time") ? json_integer(answer, "hit/time") : -1, expected);
}

static void check_instance(struct model *model) {
    unsigned name = pick(model, NAMES);
    int64_t shortest = pick(model, 100), longest = shortest + pick(model, 1U << pick(model, 18)), expected = -1;
    for (const struct thing *thing = model->things.items; thing < model->things.items + model->things.count; thing++) {
        int64_t duration = thing->end - thing->start;
        if (thing->name == name && duration >= shortest && duration <= longest && duration > expected)
            expected = duration;
    }
    yajl_val answer = client_ask(model->client, "instance?name=%s&min=%" PRId64 "&max=%" PRId64, name_of(name).text,
                                 shortest, longest);
    assert_int_equal(json_at(answer, "hit/end") ? json_integer(answer, "hit/end") - json_integer(answer, "hit/start")
                                                : -1,
                     expected);
}

static void check_program(uint64_t seed, unsigned steps, size_t block_events) {
    static const unsigned task_shares[] = {0, 1, 20};
    struct model *model = memory_zeroed(1, sizeof *model);
    *model = (struct model){.builder = builder_create(), .random = seed, .task_share = task_shares[seed % 3]};
    model->builder->block_events = block_events;
    run_program(model, steps);
    model->client = client_open(builder_seal(model->builder), nullptr);
    client_ask(model->client, "timeline?rows=thread.0,thread.1"); /* perhaps while it is being indexed */
    client_await_index(model->client);
    for (int i = 0; i < 12; i++) {
        check_view(model, pick(model, THREADS));
        for (int j = 0; j < 5; j++)
            check_selection(model, pick(model, THREADS));
        check_search(model);
        check_instance(model);
    }
    client_close(model->client);
    builder_destroy(model->builder);
    for (size_t i = 0; i < (size_t)THREADS * LANES; i++)
        free(model->threads[i / LANES].lanes[i % LANES].items);
    free(model->things.items);
    free(model);
}

static void short_programs_in_blocks_of_any_size(void **) {
    for (uint64_t seed = 0; seed < 60; seed++)
        check_program(seed, 3000, (size_t)2 << seed % 11);
}

/* Their indexes have several levels, and do not fit in memory. */
static void long_programs(void **) {
    for (uint64_t seed = 0; seed < 3; seed++)
        check_program(seed, 400000, seed ? 5000 : TRACE_BLOCK_EVENTS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(short_programs_in_blocks_of_any_size),
        cmocka_unit_test(long_programs),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
