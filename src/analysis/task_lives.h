/* Divides the time of each task and each worker among their states. Every report on tasks is an observer of this.
 *
 * It must see the whole trace, since what a task does in a window follows from its earlier events. It clips times to
 * the filter's window itself. */
#ifndef ZONELINE_ANALYSIS_TASK_LIVES_H
#define ZONELINE_ANALYSIS_TASK_LIVES_H

#include <stdckdint.h>

#include "analysis/filter.h"
#include "base/map.h"

#define NO_TASK UINT32_MAX

/* The waits of many tasks can add up to more than any clock holds. */
static inline void add_time(int64_t *total, int64_t time) {
    if (ckd_add(total, *total, time))
        *total = INT64_MAX;
}

/* Only what happened in the window, on the filter's threads. A wait belongs to the thread that the task last left. */
struct task_times {
    int64_t running; /* less stalls, its worker's sleep and `hosting` */
    int64_t hosting; /* other tasks ran inline inside it */
    int64_t suspended, runnable, staged;
    uint64_t phases, migrations, steals;
};

/* One task's suspensions for one reason. */
struct task_wait {
    uint32_t reason; /* a site */
    uint32_t next;   /* in `waits`, or NO_TASK */
    uint64_t count;
    int64_t total, longest;
};

struct task_life {
    uint64_t id;
    uint32_t number; /* counts all tasks from 0, in the order met; NO_TASK in a free slot */
    uint32_t slot;   /* reused after it has ended, so observers can keep their state in small arrays */
    uint32_t process;
    uint32_t site;  /* its latest name */
    uint32_t track; /* where it runs or last ran */
    uint32_t host;  /* the slot of the task that it runs inside, or NO_TASK */
    int64_t start, end;
    struct task_times times;
    uint32_t first_wait;
    bool finished; /* in the window */
    bool present;  /* it was in the window, on one of the filter's threads */
};

struct worker {
    int64_t running, asleep;
    uint64_t phases, steals, sleeps;
    bool works; /* it ran a task or slept, in the window or outside */
    bool sleeping;
    uint32_t innermost; /* a slot, or NO_TASK */
    int64_t now;        /* its time is divided up to here */
};

/* From the first to the last thing that a process's tasks and workers did, clipped to the window. */
struct task_period {
    int64_t from, to;
};

/* Who does something: a task, or with a null `life` the thread itself. */
struct actor {
    const struct task_life *life;
    uint32_t track;
    uint32_t zone; /* the site of its innermost zone, or 0 */
};

/* Any callback may be null. Pointers are valid during the call. */
struct task_observer {
    void *context;
    void (*began)(void *context, const struct task_life *life);
    /* A stretch of running time in the window, on any thread. It comes before the event that ends it. */
    void (*ran)(void *context, const struct actor *actor, int64_t from, int64_t to);
    /* As a visitor's `task_event`, for the whole trace. */
    void (*changed)(void *context, const struct trace_event *event, const struct task_life *life,
                    const struct task *task, const struct task *before, const struct actor *actor);
    /* FULFIL, AWAITED, SEND and RECEIVE. */
    void (*signalled)(void *context, const struct trace_event *event, const struct actor *actor);
    void (*ended)(void *context, const struct task_life *life);
};

struct task_lives {
    const struct filter *filter;
    struct time_window window;
    ARRAY(struct task_observer) observers;
    ARRAY(struct task_life) lives;
    ARRAY(struct task_wait) waits;
    ARRAY(uint32_t) free_lives, free_waits;
    struct map wait_slots;
    struct worker *workers;      /* by track */
    struct task_period *periods; /* by process */
    uint32_t count;
    bool paused;     /* the recording was, before the window's end */
    bool late_tasks; /* some were first seen after their first phase */
};

/* The filter must outlive them. Add observers, pair the events of the WHOLE_TRACE with the visitor, then finish. */
void task_lives_init(struct task_lives *lives, const struct filter *filter);
void task_lives_observe(struct task_lives *lives, struct task_observer observer);
struct visitor task_lives_visitor(struct task_lives *lives);
void task_lives_finish(struct task_lives *lives);
void task_lives_free(struct task_lives *lives);

/* Reports what has run on another thread up to the time of the current event. */
void task_lives_catch_up(struct task_lives *lives, uint32_t track, int64_t time);

static inline bool task_lives_in_window(const struct task_lives *lives, int64_t time) {
    return time >= lives->window.from && time <= lives->window.to;
}

/* Whether the whole filter passes a task that has ended. */
static inline bool task_life_chosen(const struct task_lives *lives, const struct task_life *life) {
    return life->present && filter_site(lives->filter, life->site);
}

#endif
