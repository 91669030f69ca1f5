#include "analysis/task_lives.h"

#include <stdlib.h>

#define TELL(lives, callback, ...)                                          \
    for (size_t each = 0; each < (lives)->observers.count; each++) {        \
        const struct task_observer *told = &(lives)->observers.items[each]; \
        if (told->callback)                                                 \
            told->callback(told->context, __VA_ARGS__);                     \
    }

void task_lives_init(struct task_lives *lives, const struct filter *filter) {
    const struct trace *trace = filter->trace;
    *lives = (struct task_lives){.filter = filter, .window = filter->window};
    /* A carried stack can hold times from before a flight recorder's oldest event. */
    if (lives->window.from < trace->start)
        lives->window.from = trace->start;
    lives->workers = memory_zeroed(trace->tracks.count, sizeof *lives->workers);
    for (size_t i = 0; i < trace->tracks.count; i++)
        lives->workers[i] = (struct worker){.innermost = NO_TASK, .now = -TRACE_TIME_LIMIT};
    lives->periods = memory_zeroed(trace->processes.count, sizeof *lives->periods);
    for (size_t i = 0; i < trace->processes.count; i++)
        lives->periods[i] = (struct task_period){TRACE_TIME_LIMIT, -TRACE_TIME_LIMIT};
}

void task_lives_observe(struct task_lives *lives, struct task_observer observer) {
    ARRAY_PUSH(lives->observers, observer);
}

static int64_t clip(const struct task_lives *lives, int64_t time) {
    time = time < lives->window.to ? time : lives->window.to;
    return time > lives->window.from ? time : lives->window.from;
}

static int64_t overlap(const struct task_lives *lives, int64_t from, int64_t to) {
    return from < to ? clip(lives, to) - clip(lives, from) : 0;
}

static struct task_period *period_of(const struct task_lives *lives, size_t track) {
    return &lives->periods[lives->filter->trace->tracks.items[track].process];
}

static void widen_period(struct task_lives *lives, uint32_t track, int64_t time) {
    struct task_period *period = period_of(lives, track);
    time = clip(lives, time);
    period->from = time < period->from ? time : period->from;
    period->to = time > period->to ? time : period->to;
}

/* May move every life. */
static uint32_t slot_of(struct task_lives *lives, struct task *task, int64_t since) {
    if (!task)
        return NO_TASK;
    if (task->user)
        return (uint32_t)(task->user - 1);
    uint32_t slot = (uint32_t)lives->lives.count;
    if (lives->free_lives.count)
        slot = lives->free_lives.items[--lives->free_lives.count];
    ARRAY_EXTEND(lives->lives, slot + 1);
    struct task_life *life = &lives->lives.items[slot];
    *life = (struct task_life){.id = task->id,
                               .number = lives->count++,
                               .slot = slot,
                               .process = task->process,
                               .site = task->site,
                               .track = task->track,
                               .start = clip(lives, since),
                               .host = NO_TASK,
                               .first_wait = NO_TASK};
    task->user = (uint64_t)slot + 1;
    widen_period(lives, task->track, since);
    TELL(lives, began, life)
    return slot;
}

static struct actor actor_at(struct task_lives *lives, const struct place *place) {
    uint32_t slot = slot_of(lives, place->task, place->task ? place->task->since : 0);
    return (struct actor){slot == NO_TASK ? nullptr : &lives->lives.items[slot], place->track,
                          place->zone ? place->zone->site : 0};
}

void task_lives_catch_up(struct task_lives *lives, uint32_t track, int64_t time) {
    struct worker *worker = &lives->workers[track];
    int64_t from = worker->now, passed = overlap(lives, from, time);
    worker->now = time > from ? time : from;
    if (worker->sleeping) {
        worker->asleep += passed;
    } else if (passed && worker->innermost != NO_TASK) {
        struct task_life *life = &lives->lives.items[worker->innermost];
        worker->running += passed;
        if (filter_track(lives->filter, track))
            add_time(&life->times.running, passed);
        TELL(lives, ran, &(struct actor){life, track, 0}, clip(lives, from), clip(lives, time))
    }
}

/* `running` has been innermost since the thread's last event, or else came in a carried stack, with no event. */
static void advance(struct task_lives *lives, uint32_t track, const struct task *running, uint32_t slot, int64_t time) {
    struct worker *worker = &lives->workers[track];
    if (running && worker->innermost != slot) {
        task_lives_catch_up(lives, track, running->since);
        lives->late_tasks = worker->works = true;
    }
    worker->innermost = slot;
    task_lives_catch_up(lives, track, time);
}

static void advance_place(struct task_lives *lives, const struct place *place, int64_t time) {
    advance(lives, place->track, place->task, place->task ? (uint32_t)(place->task->user - 1) : NO_TASK, time);
}

static uint32_t reason_name(const struct task_lives *lives, uint32_t site) {
    return lives->filter->trace->site_names.items[site];
}

/* A life's first reason is found without the map, as most have no other. */
static struct task_wait *wait_for(struct task_lives *lives, struct task_life *life, uint32_t reason) {
    uint32_t first = life->first_wait, name = reason_name(lives, reason);
    if (first != NO_TASK && reason_name(lives, lives->waits.items[first].reason) == name)
        return &lives->waits.items[first];
    uint32_t at = first == NO_TASK ? MAP_NONE : map_get(&lives->wait_slots, life->slot, name);
    if (at != MAP_NONE)
        return &lives->waits.items[at];
    at = lives->free_waits.count ? lives->free_waits.items[--lives->free_waits.count] : (uint32_t)lives->waits.count;
    ARRAY_EXTEND(lives->waits, at + 1);
    uint32_t *link = first == NO_TASK ? &life->first_wait : &lives->waits.items[first].next;
    lives->waits.items[at] = (struct task_wait){.reason = reason, .next = *link};
    *link = at;
    if (first != NO_TASK)
        map_put(&lives->wait_slots, life->slot, name, at);
    return &lives->waits.items[at];
}

/* The task was as `before` until that time. */
static void close_state(struct task_lives *lives, struct task_life *life, const struct task *before, int64_t time) {
    if (before->since > lives->window.to || time < lives->window.from || !filter_track(lives->filter, before->track))
        return;
    int64_t passed = overlap(lives, before->since, time);
    life->present = true;
    if (before->state == TASK_STAGED) {
        life->times.staged += passed;
    } else if (before->state == TASK_RUNNABLE) {
        add_time(&life->times.runnable, passed);
    } else if (before->state == TASK_SUSPENDED) {
        struct task_wait *wait = wait_for(lives, life, before->reason);
        add_time(&life->times.suspended, passed);
        add_time(&wait->total, passed);
        wait->longest = passed > wait->longest ? passed : wait->longest;
    }
}

static void count_event(struct task_lives *lives, const struct trace_event *event, struct task_life *life,
                        const struct task *before, uint32_t track) {
    struct worker *worker = &lives->workers[track];
    if (!task_lives_in_window(lives, event->time) || !filter_track(lives->filter, track))
        return;
    if (event->kind == EVENT_TASK_ENTER) {
        worker->phases++;
        life->times.phases++;
        life->times.migrations += before->phase && before->track != track;
    } else if (event->kind == EVENT_TASK_STOLEN) {
        worker->steals++;
        life->times.steals++;
    } else if (event->kind == EVENT_TASK_SUSPEND) {
        wait_for(lives, life, event->site)->count++;
    }
}

static void end_life(struct task_lives *lives, struct task_life *life) {
    TELL(lives, ended, life)
    for (uint32_t at = life->first_wait; at != NO_TASK; at = lives->waits.items[at].next) {
        if (at != life->first_wait)
            map_remove(&lives->wait_slots, life->slot, reason_name(lives, lives->waits.items[at].reason));
        ARRAY_PUSH(lives->free_waits, at);
    }
    life->number = NO_TASK;
    ARRAY_PUSH(lives->free_lives, life->slot);
}

static void begin_phase(struct task_lives *lives, struct task_life *life, uint32_t track) {
    struct worker *worker = &lives->workers[track];
    life->host = worker->innermost;
    worker->innermost = life->slot;
    worker->works = true;
    worker->sleeping = false;
}

static void end_phase(struct task_lives *lives, const struct task_life *life, const struct task *before, int64_t time) {
    struct worker *worker = &lives->workers[before->track];
    advance(lives, before->track, before, life->slot, time);
    worker->innermost = life->host;
    worker->sleeping = false;
    if (life->host != NO_TASK && filter_track(lives->filter, before->track))
        add_time(&lives->lives.items[life->host].times.hosting, overlap(lives, before->since, time));
}

static void on_task_event(void *context, const struct trace_event *event, struct task *task, const struct task *before,
                          const struct place *place) {
    struct task_lives *lives = context;
    int64_t time = event ? event->time : task->since;
    uint32_t slot = slot_of(lives, task, before->since);
    struct actor actor = actor_at(lives, place);
    struct task_life *life = &lives->lives.items[slot];
    /* A carried stack had no event to tell the host. */
    if (event && before->state == TASK_RUNNING && task->state != TASK_RUNNING)
        life->host = actor.life ? actor.life->slot : NO_TASK; /* NOLINT(*NullDereference): slot_of made the life */
    bool moved = !event || task->state != before->state;
    if (moved && before->state == TASK_RUNNING)
        end_phase(lives, life, before, time);
    else if (event)
        advance_place(lives, place, time);
    if (moved)
        close_state(lives, life, before, time);
    if (event || before->state == TASK_RUNNING)
        widen_period(lives, place->track, time);
    if (event && event->kind == EVENT_TASK_ENTER) {
        begin_phase(lives, life, place->track);
        lives->late_tasks |= task->phase != before->phase + 1;
    }
    if (event)
        count_event(lives, event, life, before, place->track);
    life->site = task->site;
    life->track = task->track;
    life->end = clip(lives, time);
    life->finished = task->state == TASK_FINISHED && time <= lives->window.to;
    TELL(lives, changed, event, life, task, before, &actor)
    if (!event || task->state == TASK_FINISHED)
        end_life(lives, life);
}

static void on_sleep_or_wake(struct task_lives *lives, const struct trace_event *event, uint32_t track) {
    struct worker *worker = &lives->workers[track];
    bool sleeps = event->kind == EVENT_WORKER_SLEEP;
    worker->sleeps += sleeps && !worker->sleeping && task_lives_in_window(lives, event->time);
    worker->sleeping = sleeps;
    worker->works = true;
    widen_period(lives, track, event->time);
}

static void on_event(void *context, const struct trace_event *event, const struct place *place) {
    struct task_lives *lives = context;
    struct actor actor;
    switch (event->kind) {
    case EVENT_PAUSE:
    case EVENT_RESUME:
        lives->paused |= event->time <= lives->window.to;
        break;
    case EVENT_STALL:
        actor_at(lives, place);
        advance_place(lives, place,
                      event->operands[0] < TRACE_TIME_LIMIT ? event->time - (int64_t)event->operands[0]
                                                            : -TRACE_TIME_LIMIT);
        lives->workers[place->track].now = event->time;
        break;
    case EVENT_WORKER_SLEEP:
    case EVENT_WORKER_WAKE:
        actor_at(lives, place);
        advance_place(lives, place, event->time);
        on_sleep_or_wake(lives, event, place->track);
        break;
    case EVENT_FULFIL:
    case EVENT_AWAITED:
    case EVENT_SEND:
    case EVENT_RECEIVE:
        actor = actor_at(lives, place);
        advance_place(lives, place, event->time);
        TELL(lives, signalled, event, &actor)
        break;
    default:
        break;
    }
}

struct visitor task_lives_visitor(struct task_lives *lives) {
    return (struct visitor){.context = lives, .event = on_event, .task_event = on_task_event};
}

void task_lives_finish(struct task_lives *lives) {
    for (uint32_t track = 0; track < lives->filter->trace->tracks.count; track++)
        if (lives->workers[track].sleeping)
            task_lives_catch_up(lives, track, period_of(lives, track)->to);
}

void task_lives_free(struct task_lives *lives) {
    free(lives->observers.items);
    free(lives->lives.items);
    free(lives->waits.items);
    free(lives->free_lives.items);
    free(lives->free_waits.items);
    map_free(&lives->wait_slots);
    free(lives->workers);
    free(lives->periods);
}
