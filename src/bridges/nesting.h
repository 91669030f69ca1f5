/* Adapts zones, tasks and ranges to a profiler that wants strict nesting on each thread.
 *
 * A task's open zones are closed when it leaves a thread and opened again where it next runs, unless the profiler has
 * a stack for that task. Every close follows its own open, innermost first, whatever the program did.
 */
#ifndef ZONELINE_BRIDGES_NESTING_H
#define ZONELINE_BRIDGES_NESTING_H

#include "labels.h"
#include "store.h"

/* Deeper zones are left out. */
#define MAX_DEPTH 16384

struct zone {
    struct label *label;
    uint64_t handle[3]; /* the bridge's */
};

struct naming {
    struct naming *outer;
    struct label *label;
};

/* What a thread and a task each have their own of. */
struct strand {
    uint32_t floor;  /* the place of its first zone in the thread's stack */
    uint64_t hidden; /* open zones that were left out */
    struct naming *naming;
};

struct task {
    struct entry entry;
    struct zone segment; /* for the bridge to show it running; the label is that of its latest phase */
    uint64_t phase;
    bool keeps_zones; /* set by `enter` in its first phase, if the profiler has a stack for it */
    bool resumed, running;
    struct task *outer;

    struct label *label, *creator; /* under the lock of its place */
    struct strand strand;          /* while it runs, that of what it interrupted */
    struct zone *zones;            /* while it does not run */
    uint32_t depth, capacity;
};

struct range {
    struct entry entry;
    struct zone zone;
    void *row; /* the bridge's */
};

struct bridge_thread {
    struct zone *zones;
    uint32_t depth, capacity;
    struct strand strand;
    struct task *task;
    struct label *executor;
    uint64_t own[3]; /* the bridge's, which start as zeros */
};

struct consumer {
    size_t task_size; /* of a structure that begins with `struct task` */
    /* `split` is set where only a part of the zone opens or closes. */
    void (*open)(struct bridge_thread *thread, struct zone *zone, bool split);
    void (*close)(struct bridge_thread *thread, struct zone *zone, bool split);
    /* Around each phase, with the task innermost. One that keeps its zones is also entered to be finished. */
    void (*enter)(struct bridge_thread *thread, struct task *task, const zl_event *event);
    void (*leave)(struct bridge_thread *thread, struct task *task, const zl_event *event);
    /* May be null. A task was created, readied, woken, stolen, renamed or finished. */
    void (*mention)(struct bridge_thread *thread, const struct label *task, const zl_event *event);
    void (*start_range)(struct bridge_thread *thread, struct range *range);
    void (*end_range)(struct bridge_thread *thread, struct range *range);
    /* Every other event. That of a thread's exit is the last use of `thread`. */
    void (*other)(struct bridge_thread *thread, const zl_event *event);
    bool stack_per_domain; /* so zones of different domains need not nest */
};

/* Takes any event. follow_event is the quicker way to it. */
void zl_bridge_follow(const struct consumer *consumer, const zl_event *event);

/* Null without memory. */
static inline struct bridge_thread *thread_of(const zl_event *event) {
    if (UNLIKELY(!*event->thread_data))
        *event->thread_data = zl_bridge_allocate(sizeof(struct bridge_thread));
    return *event->thread_data;
}

/* The zone that data belongs to, or null. */
ALWAYS_INLINE struct zone *innermost_zone(struct bridge_thread *thread) {
    return thread->depth > thread->strand.floor && !thread->strand.hidden ? &thread->zones[thread->depth - 1] : nullptr;
}

/* Inline, so that with a constant consumer a plain begin or end is a few tests and a jump into the profiler. */
ALWAYS_INLINE void follow_event(const struct consumer *consumer, const zl_event *event) {
    struct bridge_thread *thread = *event->thread_data;
    if (LIKELY(thread && !thread->strand.hidden)) {
        uint32_t depth = thread->depth;
        if (event->kind == ZL_EVENT_BEGIN) {
            struct label *label = __atomic_load_n(event->site_data, __ATOMIC_ACQUIRE);
            if (LIKELY(label && !event->name.data && depth < thread->capacity)) {
                thread->depth = depth + 1;
                thread->zones[depth].label = label;
                consumer->open(thread, &thread->zones[depth], false);
                return;
            }
        } else if (LIKELY(event->kind == ZL_EVENT_END && !event->operands[0] && depth > thread->strand.floor) &&
                   LIKELY(thread->zones[depth - 1].label->lasting)) {
            thread->depth = depth - 1;
            consumer->close(thread, &thread->zones[depth - 1], false);
            return;
        }
    }
    zl_bridge_follow(consumer, event);
}

#endif
