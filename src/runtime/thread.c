#include "runtime/thread.h"

#include "runtime/facts.h"
#include "runtime/lifecycle.h"
#include "runtime/relay.h"
#include "runtime/stream.h"

/* Destructors run in up to four rounds. Staying for two keeps the zones of other destructors on the thread's track. */
#define EXIT_ROUNDS 2

/* A spare keeps its buffers, ids and spare task records for the next thread. */
static struct thread *create_thread(struct thread_anchor *anchor) {
    struct thread *thread = zl_process->spare_threads;
    if (thread) {
        zl_process->spare_threads = thread->next_spare;
    } else {
        thread = zl_process_allocate(sizeof *thread);
        if (!thread)
            return nullptr;
        thread->tasks = thread->shallow_tasks;
        thread->task_capacity = THREAD_SHALLOW_TASKS;
        thread->skips = &thread->own_skips;
    }
    thread->anchor = anchor;
    thread->prepared = false;
    thread->era = thread->audience = thread->backends = 0;
    thread->error = &errno;
    memset((void *)thread->backend_data, 0, sizeof thread->backend_data);
    zl_stream_reset(thread, nullptr);
    thread->exit_rounds = thread->name.size = thread->executor.size = 0;
    anchor->thread = thread;
    anchor->fast.parked_tasks = (void *const *)&zl_process->parked_tasks;
    if (!anchor->fast.exited)
        pthread_setspecific(zl_process->thread_key, anchor);
    return thread;
}

static void change_recording(struct thread *thread, struct recording *recording) {
    struct recording *before = thread->recording;
    zl_stream_reset(thread, recording);
    if (before)
        zl_recording_release(before);
    if (recording)
        recording->users++;
    thread->recording = recording;
}

static void begin_era(struct thread *thread) {
    thread->era = zl_process->era;
    thread->task_depth = 0;
    thread->muting = NOT_MUTED;
    /* One level, as of a recorded zone, makes the skips count the zones of a thread that has exited. */
    thread->own_skips.shallow = thread->own_skips.depth = thread->anchor->fast.exited;
    thread->skips = &thread->own_skips;
}

void zl_thread_follow(struct thread *thread) {
    struct recording *recording = zl_process->recording;
    if (thread->recording != recording)
        change_recording(thread, recording);
    if (thread->era != zl_process->era)
        begin_era(thread);
    thread->names_sent &= thread->audience == zl_process->audience;
    thread->audience = zl_process->audience;
    thread->backends = zl_process->backends_running;
    zl_relay_prepare(thread);
    thread->state = process_awake() ? zl_process->unforked->state : STATE_STALE;
    if (process_awake())
        zl_facts_send(thread);
}

/* An annotation in a signal handler that interrupted another. */
static void count_intrusion(const struct thread_anchor *anchor) {
    struct thread_slot *slot = anchor->thread && !anchor->thread->forwarding ? anchor->thread->stream.slot : nullptr;
    if (slot && zl_process->unforked->settled)
        slot->lost_events++;
}

static struct thread_anchor *make_busy(void) {
    if (!zl_lifecycle_start())
        return nullptr;
    struct thread_anchor *anchor = (struct thread_anchor *)zl_i_this_thread();
    if (anchor->fast.gate == ZL_I_GATE_BUSY) {
        count_intrusion(anchor);
        return nullptr;
    }
    zl_i_set_gate(&anchor->fast, ZL_I_GATE_BUSY);
    if (anchor->fast.skipped_task)
        zl_task_adopt_skipped(anchor);
    return anchor;
}

static struct thread *lock_and_follow(struct thread_anchor *anchor) {
    zl_process_lock();
    zl_lifecycle_settle();
    struct thread *thread = anchor->thread ? anchor->thread : create_thread(anchor);
    if (thread) {
        thread->holds_lock = true;
        zl_thread_follow(thread);
        return thread;
    }
    if (zl_process->recording)
        zl_process->recording->session->lost_events++;
    zl_process_unlock();
    zl_i_set_gate(&anchor->fast, GATE_CLOSED);
    return nullptr;
}

struct thread *zl_thread_lock(void) {
    struct thread_anchor *anchor = make_busy();
    return anchor ? lock_and_follow(anchor) : nullptr;
}

void zl_thread_unlock(struct thread *thread) {
    zl_thread_follow(thread);
    thread->holds_lock = false;
    zl_process_unlock();
    thread_leave(thread);
}

/* A pause or a switched domain takes no lock, so that a real-time thread never waits for one. */
static bool follow_unlocked(struct thread *thread) {
    uint32_t state = zl_i_state();
    if (!thread || state < STATE_STEP || !thread->audience || thread->audience != zl_process->audience ||
        (thread->recording ? zl_recording_over(thread->recording) : process_doorbell_rung()))
        return false;
    thread->state = state;
    return true;
}

struct thread *zl_thread_enter_slowly(void) {
    KEEP_ERRNO;
    struct thread_anchor *anchor = make_busy();
    if (!anchor)
        return nullptr;
    if (follow_unlocked(anchor->thread))
        return anchor->thread;
    struct thread *thread = lock_and_follow(anchor);
    if (!thread)
        return nullptr;
    thread->holds_lock = false;
    zl_process_unlock();
    if (thread->recording || thread->backends)
        return thread;
    thread_leave(thread);
    return nullptr;
}

void zl_thread_retire(struct thread *thread) {
    KEEP_ERRNO;
    struct thread_anchor *anchor = thread->anchor;
    if (thread->backends && zl_process->unforked->settled && thread->era == zl_process->era && zl_i_awake())
        zl_forward_thread_exit(thread);
    zl_process_lock();
    if (!zl_process->unforked->settled)
        zl_lifecycle_settle();
    if (thread->recording && thread->recording == zl_process->recording)
        zl_stream_end(thread);
    change_recording(thread, nullptr);
    thread->state = STATE_STALE;
    thread_recall_skips(thread);
    anchor->fast.skipped_task = 0;
    anchor->thread = nullptr;
    thread->next_spare = zl_process->spare_threads;
    __atomic_store_n(&zl_process->spare_threads, thread, __ATOMIC_RELEASE);
    zl_process_unlock();
    zl_i_set_gate(&anchor->fast, GATE_CLOSED);
}

/* Whatever the thread records after this gets a stream of its own, which ends once no zone is open. */
void zl_thread_exit(void *context) {
    struct thread_anchor *anchor = context;
    if (++anchor->thread->exit_rounds < EXIT_ROUNDS) {
        pthread_setspecific(zl_process->thread_key, anchor);
        return;
    }
    zl_i_set_gate(&anchor->fast, ZL_I_GATE_BUSY);
    anchor->fast.exited = 1;
    zl_thread_retire(anchor->thread);
}
