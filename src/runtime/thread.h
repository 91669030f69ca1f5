/* Each thread's state, and the way into and out of the library. */
#ifndef ZONELINE_RUNTIME_THREAD_H
#define ZONELINE_RUNTIME_THREAD_H

#include "runtime/recording.h"
#include "runtime/skips.h"

/* Like ZL_I_GATE_BUSY, it equals no state that the inline path can see. */
#define GATE_CLOSED 5u
#define GATE_RELAYING 1u /* added to the state where zones may take the way of relay.h */
#define THREAD_SHALLOW_TASKS 16

/* All that is thread-local: small, because a library loaded with dlopen gets little such space. */
struct thread_anchor {
    zl_i_thread fast;
    struct thread *thread;
};

/* The events of one thread, on their way to the writer. */
struct stream {
    struct thread_slot *slot; /* null until the first event */
    uint64_t *chunk;
    uint64_t no_chunk;  /* looks like a full one. It is not static, because this copy of the runtime may be unloaded. */
    uint32_t room;      /* CHUNK_WORDS, or 0 while there is no chunk or a loss has yet to be recorded */
    bool counter;       /* whether its clock is the CPU's counter */
    uint64_t epoch;     /* of the latest event */
    uint64_t ticks;     /* of the latest event that the library wrote */
    uint64_t failed_at; /* one more than the writer's progress when no chunk was to be had */
    uint32_t failures;
    uint64_t unrecorded_stall;
    uint64_t lost_events, lost_tasks, lost_ends; /* the operands of the next LOSS event */
};

/* Why the zones of the innermost task are not recorded. */
enum muting { NOT_MUTED, MUTED_SKIPPED, MUTED_LOST };

struct running_task {
    uint64_t handle;
    struct task_record *record; /* null for a task that is not kept */
    struct skips *outer_skips;
    uint8_t outer_muting;
};

/* A thread's only listener, and the events for its plain zones. */
struct relay {
    void (*call)(void *context, const zl_event *event); /* null if there is no such backend */
    void *context;
    size_t index;
    zl_event begin, end;
};

struct thread {
    struct thread_anchor *anchor;
    uint32_t state; /* the process's, when this thread last looked */
    uint8_t muting;
    bool prepared;
    bool names_sent;
    bool forwarding;   /* it is inside a backend */
    uint32_t backends; /* the process's, like the next two, when this thread last looked */
    uint32_t era, audience;
    bool holds_lock;
    struct skips *skips; /* the innermost task's or the thread's own; null in a task that is not kept */
    struct stream stream;
    struct recording *recording;
    uint64_t next_id, id_limit;

    struct running_task *tasks;
    uint32_t task_depth, task_capacity;
    uint32_t sample_rest, sample_rate;
    uint64_t sample_countdown, sample_random;
    uint32_t spare_tasks, spare_task_count;

    struct skips own_skips;
    struct kept_text name, executor;
    uint32_t exit_rounds;
    struct thread *next_spare;
    int *error; /* its errno */
    struct relay relay;
    void *backend_data[MAX_BACKENDS];
    struct running_task shallow_tasks[THREAD_SHALLOW_TASKS];
};

struct thread *zl_thread_enter_slowly(void);
void zl_thread_retire(struct thread *thread);
void zl_thread_exit(void *anchor);
/* Puts the task that the inline path entered on the thread's stack. */
void zl_task_adopt_skipped(struct thread_anchor *anchor);

/* Takes back the skips that the inline path has not used. */
static inline void thread_recall_skips(struct thread *thread) {
    thread->sample_countdown += thread->anchor->fast.skips_ahead & ZL_I_TASK_RECORD;
    thread->anchor->fast.skips_ahead = 0;
}

/* Returns the calling thread, with its gate busy, if a recording or backend listens. Then thread_leave must follow. */
ALWAYS_INLINE struct thread *thread_enter(void) {
    uint32_t state = zl_i_state();
    if (state & STATE_DORMANT)
        return nullptr;
    if (LIKELY(state >= STATE_STEP)) {
        struct thread_anchor *anchor = (struct thread_anchor *)zl_i_this_thread();
        if (LIKELY(anchor->fast.gate != ZL_I_GATE_BUSY)) {
            zl_i_set_gate(&anchor->fast, ZL_I_GATE_BUSY);
            struct thread *thread = anchor->thread;
            if (LIKELY(thread && thread->state == state)) {
                if (UNLIKELY(anchor->fast.skipped_task))
                    zl_task_adopt_skipped(anchor);
                return thread;
            }
            zl_i_set_gate(&anchor->fast, GATE_CLOSED);
        }
    }
    return zl_thread_enter_slowly();
}

/* Opens the inline path if nothing about this thread needs the library. */
ALWAYS_INLINE void thread_leave(struct thread *thread) {
    zl_i_thread *fast = &thread->anchor->fast;
    if (UNLIKELY(fast->exited) && thread->own_skips.depth <= 1) {
        zl_thread_retire(thread);
        return;
    }
    bool plain = !thread->muting && !thread->skips->depth && thread->state != STATE_STALE;
    bool open = plain && thread->stream.room && thread->stream.counter && !thread->backends;
    zl_i_set_gate(fast, open                          ? thread->state
                        : plain && thread->relay.call ? thread->state + GATE_RELAYING
                                                      : GATE_CLOSED);
}

/* Returns the calling thread, recording or not, with the process settled and locked; null in a signal handler that
 * interrupted the library. It may emit events if its `state` is not stale. */
struct thread *zl_thread_lock(void);
void zl_thread_unlock(struct thread *thread);

/* Under the lock: has the thread follow the process into or out of a recording. */
void zl_thread_follow(struct thread *thread);

/* A number that no other range or task of this process or its ancestors has. */
static inline uint64_t thread_new_id(struct thread *thread) {
    enum { BLOCK = 1024 };
    if (UNLIKELY(thread->next_id == thread->id_limit)) {
        thread->next_id = atomic_fetch_add_explicit(&zl_process->ids_issued, BLOCK, memory_order_relaxed);
        thread->id_limit = thread->next_id + BLOCK;
    }
    return ++thread->next_id;
}

#endif
