/* The views of single tasks: the list of all, and the life of one. */
#include "base/order.h"
#include "cli/tasks.h"
#include "cli/terminal.h"

#include <inttypes.h>
#include <stdlib.h>

static const struct column life_columns[] = {
    TASK_NAME_COLUMNS,
    {"id", "id", .type = COLUMN_ID},
    PROCESS_COLUMNS,
    {"start_ns", "start", COLUMN_TIME, .spare = 4},
    {"end_ns", nullptr, .type = COLUMN_TIME},
    {.key = "finished"},
    {.title = "unfinished", .if_used = true},
    TASK_TIME_COLUMNS,
};

/* One line of a task's life. */
struct moment {
    enum event_kind kind;
    enum task_state state; /* afterwards */
    int64_t time, lasted;  /* how long that state did, or -1 if the event did not begin it */
    uint64_t phase, actor, victim;
    uint32_t site, track, actor_site, zone;
    bool by_task;
};

struct listing {
    struct report *report;
    const struct tasks_settings *settings;
    struct task_lives lives;
    ARRAY(struct task_life) kept;
    ARRAY(struct moment) moments;
    size_t *state_moments; /* by process: the moment that began the task's state, plus one */
};

static void write_life(const struct listing *listing, const struct task_life *life) {
    const struct trace *trace = listing->lives.filter->trace;
    struct origin_text text;
    struct cell cells[CELLS_FOR(life_columns)], *cell = task_name_cells(cells, trace, life->site);
    *cell++ = cell_unsigned(life->id);
    cell = process_cells(cell, trace, life->process, &text);
    *cell++ = cell_signed(life->start);
    *cell++ = cell_signed(life->end);
    *cell++ = cell_bool(life->finished);
    *cell++ = cell_if(!life->finished, cell_bool(true));
    task_time_cells(cell, &life->times);
    report_row(listing->report, cells);
}

static void open_lives(const struct listing *listing, enum layout layout) {
    report_begin_trace(listing->report, listing->lives.filter->trace);
    report_section(listing->report,
                   &(struct section){.key = "tasks", COLUMNS(life_columns), .layout = layout, .if_empty = "No tasks."});
}

static void write_kept(const struct listing *listing, enum layout layout) {
    open_lives(listing, layout);
    for (size_t i = 0; i < listing->kept.count; i++)
        write_life(listing, &listing->kept.items[i]);
}

static int order_lives(const void *first, const void *second, void *settings) {
    const struct task_life *a = first, *b = second;
    int order = order_task_times(&a->times, &b->times, ((const struct tasks_settings *)settings)->sort);
    return order ? order : ORDER(a->number, b->number);
}

static void keep_first(struct listing *listing) {
    ARRAY_SORT_WITH(listing->kept, order_lives, (void *)listing->settings);
    if (listing->kept.count > listing->settings->top)
        listing->kept.count = listing->settings->top;
}

static void list_life(void *context, const struct task_life *life) {
    struct listing *listing = context;
    if (!task_life_chosen(&listing->lives, life))
        return;
    if (listing->settings->sort == TASKS_UNSORTED) {
        write_life(listing, life);
        return;
    }
    ARRAY_PUSH(listing->kept, *life);
    if (listing->kept.count / 2 > listing->settings->top)
        keep_first(listing);
}

static int close_listing(struct listing *listing, bool whole) {
    free(listing->kept.items);
    free(listing->moments.items);
    free(listing->state_moments);
    task_lives_free(&listing->lives);
    return whole ? STATUS_OK : STATUS_UNUSABLE;
}

int tasks_list(struct report *report, struct inputs *inputs, void *context) {
    struct listing listing = {.report = report, .settings = context};
    bool streams = listing.settings->sort == TASKS_UNSORTED;
    task_lives_init(&listing.lives, &inputs->filter);
    task_lives_observe(&listing.lives, (struct task_observer){.context = &listing, .ended = list_life});
    if (streams)
        open_lives(&listing, LAYOUT_ROWS);
    bool whole = tasks_walk(&listing.lives, streams);
    if (whole && !streams) {
        keep_first(&listing);
        write_kept(&listing, LAYOUT_ROWS);
    }
    return close_listing(&listing, whole);
}

static bool is_subject(const struct listing *listing, const struct task_life *life) {
    return life->id == listing->settings->id && filter_passes(listing->lives.filter, FILTER_PROCESS, life->process);
}

static void note_change(void *context, const struct trace_event *event, const struct task_life *life,
                        const struct task *task, const struct task *before, const struct actor *actor) {
    struct listing *listing = context;
    if (!is_subject(listing, life))
        return;
    size_t *began = &listing->state_moments[life->process];
    bool moved =
        !event || task->state != before->state || event->kind == EVENT_TASK_CREATE || event->kind == EVENT_TASK_STAGE;
    if (moved && *began) {
        listing->moments.items[*began - 1].lasted = task->since - before->since;
        *began = 0;
    }
    if (!event || !task_lives_in_window(&listing->lives, event->time))
        return;
    ARRAY_PUSH(listing->moments, (struct moment){.kind = event->kind,
                                                 .state = task->state,
                                                 .time = event->time,
                                                 .lasted = -1,
                                                 .phase = task->phase,
                                                 .actor = actor->life ? actor->life->id : 0,
                                                 .victim = event->operands[1],
                                                 .site = event->kind == EVENT_TASK_SUSPEND ? event->site : task->site,
                                                 .track = actor->track,
                                                 .actor_site = actor->life ? actor->life->site : 0,
                                                 .zone = actor->zone,
                                                 .by_task = actor->life});
    if (moved && task->state != TASK_FINISHED)
        *began = listing->moments.count;
}

static void keep_subject(void *context, const struct task_life *life) {
    struct listing *listing = context;
    if (is_subject(listing, life))
        ARRAY_PUSH(listing->kept, *life);
}

/* To be freed. */
static char *describe(const struct trace *trace, const struct moment *moment) {
    switch (moment->kind) {
    case EVENT_TASK_ENTER:
        return memory_format("phase %" PRIu64, moment->phase);
    case EVENT_TASK_STOLEN:
        return memory_format("from worker %" PRId64, (int64_t)moment->victim);
    case EVENT_TASK_CREATE:
    case EVENT_TASK_STAGE:
    case EVENT_TASK_RENAME:
    case EVENT_TASK_SUSPEND:
        return memory_format("%s", trace->sites.items[moment->site].name);
    default:
        return memory_copy_text("", 0);
    }
}

static void write_moments(const struct listing *listing) {
    static const char *const events[EVENT_KIND_LIMIT] = {
        [EVENT_TASK_CREATE] = "created",    [EVENT_TASK_STAGE] = "staged",  [EVENT_TASK_READY] = "ready",
        [EVENT_TASK_ENTER] = "entered",     [EVENT_TASK_YIELD] = "yielded", [EVENT_TASK_WAKE] = "woken",
        [EVENT_TASK_SUSPEND] = "suspended", [EVENT_TASK_STOLEN] = "stolen", [EVENT_TASK_RENAME] = "renamed",
        [EVENT_TASK_FINISH] = "finished",
    };
    static const char *const states[] = {"staged", "runnable", "running", "suspended", "finished"};
    static const struct column columns[] = {
        {"time_ns", "time", .type = COLUMN_TIME},
        {"event", "event", .type = COLUMN_TEXT},
        {.title = "what"},
        {.key = "name"},
        {.key = "reason"},
        {.key = "victim", .type = COLUMN_VALUE},
        {.key = "phase", .type = COLUMN_COUNT},
        {"state", "then", .spare = 1},
        {"duration_ns", "for", .type = COLUMN_DURATION},
        THREAD_COLUMNS,
        {"by_name", "by task", .if_used = true},
        {"by_id", "id", COLUMN_ID, .if_used = true},
        {"zone", "in zone", .if_used = true, .spare = 2},
    };
    const struct trace *trace = listing->lives.filter->trace;
    report_section(listing->report, &(struct section){.key = "events", COLUMNS(columns)});
    for (size_t i = 0; i < listing->moments.count; i++) {
        const struct moment *moment = &listing->moments.items[i];
        struct cell name = cell_text(trace->sites.items[moment->site].name);
        char *what = describe(trace, moment);
        struct cell cells[CELLS_FOR(columns)] = {
            cell_signed(moment->time),
            cell_text(events[moment->kind]),
            cell_text(what),
            cell_if(moment->kind != EVENT_TASK_SUSPEND, name),
            cell_if(moment->kind == EVENT_TASK_SUSPEND, name),
            cell_if(moment->kind == EVENT_TASK_STOLEN, cell_signed((int64_t)moment->victim)),
            cell_unsigned(moment->phase),
            cell_text(states[moment->state]),
            cell_if(moment->lasted >= 0, cell_signed(moment->lasted)),
        };
        struct origin_text text;
        struct cell *cell = thread_cells(cells + CELLS_FOR(columns) - THREAD_CELLS - 3, trace, moment->track, &text);
        *cell++ = cell_if(moment->by_task, cell_text(trace->sites.items[moment->actor_site].name));
        *cell++ = cell_if(moment->by_task, cell_unsigned(moment->actor));
        *cell = cell_if(moment->zone, cell_text(trace->sites.items[moment->zone].name));
        report_row(listing->report, cells);
        free(what);
    }
}

/* Ids are unique in a process, so the subject must be in only one. */
static bool has_one_subject(const struct listing *listing) {
    uint64_t id = listing->settings->id;
    if (!listing->kept.count)
        complain("no task has the id %" PRIu64 "; --list shows the ids", id);
    for (size_t i = 1; i < listing->kept.count; i++) {
        if (listing->kept.items[i].process != listing->kept.items[0].process) {
            complain("several processes have a task %" PRIu64 "; choose one with --process", id);
            return false;
        }
    }
    return listing->kept.count;
}

int tasks_story(struct report *report, struct inputs *inputs, void *context) {
    struct listing listing = {.report = report,
                              .settings = context,
                              .state_moments = memory_zeroed(inputs->trace->processes.count, sizeof(size_t))};
    task_lives_init(&listing.lives, &inputs->filter);
    task_lives_observe(&listing.lives,
                       (struct task_observer){.context = &listing, .changed = note_change, .ended = keep_subject});
    bool found = tasks_walk(&listing.lives, false) && has_one_subject(&listing);
    if (found) {
        write_kept(&listing, LAYOUT_CARDS);
        write_moments(&listing);
    }
    return close_listing(&listing, found);
}
