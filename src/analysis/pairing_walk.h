/* The state of one call of pair_events, shared by the files that implement it. */
#ifndef ZONELINE_ANALYSIS_PAIRING_WALK_H
#define ZONELINE_ANALYSIS_PAIRING_WALK_H

#include "analysis/pairing.h"
#include "base/map.h"

#define NO_ZONE UINT32_MAX

/* While it is open, its span's last fields are running figures: `active` is the stack's clock at the start, `self` the
 * active time of children, and the `_once` pair what zones of the same name inside it have reported. */
struct open_zone {
    struct span span;
    uint32_t name;
    /* Depths of the nearest zones outside it, or NO_ZONE: with its name; in its bucket; there with another name. */
    uint32_t namesake, bucket_next, bucket_other;
};

/* A stack has a clock that stands still in stalls and while its task is not running, so that a switch of tasks touches
 * no zone. While it runs, that clock is its thread's less `lag`. */
struct zone_stack {
    struct open_zone *zones;
    uint32_t *buckets; /* a hash table by name: the depth of the innermost zone in each, or NO_ZONE */
    uint32_t depth, capacity;
    int64_t lag;
    uint64_t excess;        /* begins past EVENT_MAX_DEPTH */
    uint64_t *awaited;      /* counts its open zones that began in the window */
    bool incomplete;        /* zones may have been open before it was first seen */
    ARRAY(uint32_t) naming; /* sites of the open naming scopes */
};

struct live_task {
    struct task task; /* first, so that a pointer to one is a pointer to the other */
    struct zone_stack stack;
    struct live_task *outer; /* the task that it runs inside */
    int64_t entered;         /* its thread's clock then */
    int64_t left, clock;     /* the time and its stack's clock when it last stopped running */
    int64_t told_since;      /* with `told_state`, what the visitor last heard */
    enum task_state told_state;
    uint32_t slot;
    bool told, woken;
    bool carried_in;  /* by a block's stack, before the window ended */
    bool named;       /* if not, an executor's name comes before the one it has */
    bool phase_known; /* a carried stack does not give it */
};

struct process_state {
    bool has_gaps;       /* events are missing: lost, cut off, or discarded by a flight recorder */
    bool allows_unknown; /* ranges and tasks that it never saw begin are no mistake */
    uint64_t awaited;    /* open ranges and zones of tasks that began in the window */
    uint64_t paused_at;  /* the `interruptions` of its latest pause or resumption */
};

struct thread {
    struct place place; /* its `zone` is set for each callback */
    uint32_t process;
    uint32_t last_site; /* of the zone that last ended */
    struct zone_stack stack;
    int64_t now;      /* the time of its latest event */
    int64_t stalled;  /* its clock is the time less this */
    uint64_t lost_at; /* the `interruptions` of its latest loss */
    uint64_t awaited;
    bool has_losses; /* anywhere in the trace */
};

struct early_end {
    uint64_t range;
    int64_t time;
    uint32_t track, site;
};

struct frame_boundary {
    int64_t time;
    uint64_t interruptions;
    uint32_t site, track;
};

struct walk {
    const struct trace *trace;
    struct visitor visitor;
    struct time_window window;
    bool windowed;
    struct thread *threads;
    struct process_state *processes;
    size_t held_bytes; /* in stacks, tasks, ranges and decoded blocks */
    ARRAY(struct live_task *) tasks;
    ARRAY(struct span) ranges; /* `finished` marks a free slot */
    ARRAY(uint32_t) free_tasks, free_ranges;
    struct map task_slots, range_slots, frame_slots, early_ranges;
    ARRAY(struct early_end) early_ends;
    size_t first_early_end;
    ARRAY(struct frame_boundary) frames;
    uint64_t interruptions; /* numbers the pauses and losses */
};

static inline bool in_window(const struct walk *walk, int64_t time) {
    return time >= walk->window.from && time <= walk->window.to;
}

static inline bool span_is_reported(const struct walk *walk, const struct span *span) {
    return in_window(walk, span->start) && (!span->finished || span->end <= walk->window.to);
}

static inline struct live_task *running_task(const struct thread *thread) {
    return (struct live_task *)thread->place.task;
}

static inline struct zone_stack *running_stack(struct thread *thread) {
    return thread->place.task ? &running_task(thread)->stack : &thread->stack;
}

static inline struct span *innermost_zone(const struct zone_stack *stack) {
    return stack->depth ? &stack->zones[stack->depth - 1].span : nullptr;
}

static inline const struct place *current_place(struct thread *thread) {
    thread->place.zone = innermost_zone(running_stack(thread));
    return &thread->place;
}

static inline int64_t stack_clock(const struct thread *thread, const struct zone_stack *stack, int64_t time) {
    return time - thread->stalled - stack->lag;
}

/* Reports it at the thread's time. With no site, it names the zone that last ended. */
static inline void report_mistake(struct walk *walk, struct thread *thread, enum mistake mistake, uint32_t site) {
    if (walk->visitor.mistake && in_window(walk, thread->now))
        walk->visitor.mistake(walk->visitor.context, mistake, site ? site : thread->last_site, thread->now,
                              current_place(thread));
}

/* When whatever is still open in the process is taken to end, which is not before `earliest`. */
static inline int64_t final_time(const struct walk *walk, uint32_t process, int64_t earliest) {
    int64_t end = process_final_time(walk->trace, process);
    return end > earliest ? end : earliest;
}

/* pairing_zones.c. These act at the thread's time, on its running stack, unless they are given others. */

/* Takes plain BEGIN, END and NEXT from event `at` on, and returns the first event that needs more care. */
size_t zones_run(struct walk *walk, struct thread *thread, const struct trace_events *events, size_t at);
void zones_begin(struct walk *walk, struct thread *thread, uint32_t site);
/* Returns whether a zone may have been open. */
bool zones_end(struct walk *walk, struct thread *thread, bool for_next);
void zones_end_outer(struct walk *walk, struct thread *thread, uint64_t inner);
/* Ends all but the outermost `keep` zones. */
void zones_unwind(struct walk *walk, struct zone_stack *stack, struct place *place, uint32_t keep, int64_t time,
                  int64_t clock, bool finished);
void zones_free(struct walk *walk, struct zone_stack *stack);

/* pairing_tasks.c */

void tasks_event(struct walk *walk, struct thread *thread, const struct trace_event *event);
/* Runs a task that a block's carried stack names. */
void tasks_seed(struct walk *walk, struct thread *thread, uint64_t id);
void tasks_abandon_innermost(struct walk *walk, struct thread *thread);
/* Abandons all tasks, none of which may be running. */
void tasks_finish(struct walk *walk);
void tasks_free(struct walk *walk);

/* pairing_ranges.c */

void ranges_start(struct walk *walk, struct thread *thread, const struct trace_event *event);
void ranges_end(struct walk *walk, struct thread *thread, const struct trace_event *event);
void frames_boundary(struct walk *walk, struct thread *thread, const struct trace_event *event);
void frames_past(struct walk *walk, struct thread *thread, const struct trace_event *event);
void ranges_finish(struct walk *walk);
void ranges_free(struct walk *walk);

/* pairing_threads.c */

void threads_event(struct walk *walk, struct thread *thread, const struct trace_event *event);
/* Makes the thread's stack the one that a block carries, where the events before that block have not been read. */
void threads_seed(struct walk *walk, struct thread *thread, const struct trace_decoded *decoded, int64_t time);
/* Passes a block unread. The thread has to be seeded before its next event. */
void threads_skip(struct walk *walk, struct thread *thread, const struct trace_block *block);
void threads_finish(struct walk *walk, struct thread *thread);

#endif
