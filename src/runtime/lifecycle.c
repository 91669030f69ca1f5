#include "runtime/lifecycle.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "runtime/backends.h"
#include "runtime/domains.h"
#include "runtime/thread.h"

/* No aligned pointer looks like this, so no thread's gate seems open while the hook still has no offset. */
#define STATE_UNSTARTED 2u

static uint32_t state_before_start = STATE_UNSTARTED;
static struct process first_copy;
static thread_local
    __attribute__((tls_model("initial-exec"))) struct thread_anchor anchor = {{.gate = GATE_CLOSED}, nullptr};

zl_i_hook zl_hook_v1 = {&state_before_start, 0};
__attribute__((used)) struct process *zl_process;
OS_PUBLISH(zl_process, RUNTIME_LAYOUT);

static void open_doorbell(void) {
    int segment;
    struct doorbell *doorbell = zl_os_segment_create(DOORBELL_SIZE, &segment);
    if (doorbell)
        doorbell->version = SESSION_VERSION;
    else
        zl_os_complain("process %d cannot be attached to: no shared memory: %s", zl_os_pid(), zl_os_error_text(errno));
    zl_process->rings_answered = 0;
    zl_process->doorbell = doorbell;
}

/* The parent's doorbell turns into zeros, which send every copy that still looks at it to the library. */
static void forget_doorbell(void) {
    if (zl_process->doorbell)
        zl_os_replace(zl_process->doorbell, DOORBELL_SIZE, DOORBELL_SIZE);
    zl_process->doorbell = nullptr;
}

void zl_lifecycle_settle(void) {
    struct process *process = zl_process;
    if (!process->unforked->settled) {
        process->unforked->settled = true;
        process->backends_running = 0;
        process->audience++;
        forget_doorbell();
        if (process->attachable)
            open_doorbell();
        zl_recording_rejoin_after_fork();
    }
    if (process->recording && zl_recording_over(process->recording))
        zl_recording_leave();
    struct doorbell *doorbell = process->doorbell;
    if (doorbell && process_doorbell_rung()) {
        process->rings_answered = doorbell->rings;
        zl_recording_join(doorbell->segment, doorbell->key, true, true);
    }
    if (!process_awake())
        zl_process_announce_change();
    __atomic_store_n(&zl_hook_v1.state, process->state, __ATOMIC_RELEASE);
}

/* A child that only goes on to exec should not appear in the trace, so it joins at its first annotation. */
static void after_fork(void) {
    KEEP_ERRNO;
    memset(zl_process->unforked, 0, sizeof *zl_process->unforked);
    if (!zl_process->recording)
        zl_lifecycle_settle();
}

static void announce_exit(struct recording *recording, int status) {
    struct process_slot *slot = &recording->session->processes[recording->slot];
    slot->exit_status = status & 0xff;
    slot->state = SLOT_EXITING;
    zl_recording_flush(recording);
}

static void at_exit(int status, void *) {
    KEEP_ERRNO;
    if (!zl_process->unforked->settled || !zl_process->recording)
        return;
    /* In a signal handler that interrupted an annotation the lock may be ours. The thread keeps the session mapped. */
    if (anchor.fast.gate == ZL_I_GATE_BUSY) {
        struct recording *recording = zl_process->recording;
        if (recording && anchor.thread && anchor.thread->recording == recording)
            announce_exit(recording, status);
        return;
    }
    struct thread *thread = zl_thread_lock();
    if (!thread)
        return;
    if (zl_process->recording) {
        announce_exit(zl_process->recording, status);
        if (zl_recording_over(zl_process->recording))
            zl_recording_leave();
    }
    zl_thread_unlock(thread);
}

static uint32_t sample_rate(void) {
    const char *text = zl_os_getenv("ZONELINE_SAMPLE");
    if (!text)
        return ZONELINE_DEFAULT_SAMPLE;
    char *end;
    long long rate = strtoll(text, &end, 10);
    if (rate >= 1 && rate <= UINT32_MAX && !end[strspn(end, " \t\r\n")])
        return (uint32_t)rate;
    zl_os_complain("ZONELINE_SAMPLE=%s is not a whole number from 1 up; every task is kept", text);
    return 1;
}

static bool attach_allowed(void) {
    static const char *const answers[][2] = {{"0", "1"}, {"no", "yes"}, {"off", "on"}, {"false", "true"}};
    const char *text = zl_os_getenv("ZONELINE_ATTACH");
    if (!text)
        return false;
    for (size_t i = 0; i < sizeof answers / sizeof *answers; i++)
        for (size_t allowed = 0; allowed < 2; allowed++)
            if (strcasecmp(text, answers[i][allowed]) == 0)
                return allowed;
    zl_os_complain("ZONELINE_ATTACH=%s is neither 0 nor 1; attaching is not allowed", text);
    return false;
}

/* A child that is given an output of its own records there. One that merely inherits the variable joins. */
static void record_if_asked(void) {
    const char *output = zl_os_getenv("ZONELINE_OUTPUT"), *offer = zl_os_getenv(SESSION_VARIABLE);
    if (offer) {
        char *end;
        int segment = (int)strtol(offer, &end, 10);
        uint64_t key = *end == ':' ? strtoull(end + 1, &end, 16) : 0;
        uint64_t offered_hash = *end == ':' ? strtoull(end + 1, &end, 16) : 0;
        if (!output || wire_output_hash(output) == offered_hash) {
            if (segment != SESSION_STOPPED)
                zl_recording_join(segment, key, false, false);
            return;
        }
    }
    if (output)
        zl_recording_start(output, false);
}

static bool become_first_copy(void) {
    struct process *process = &first_copy;
    process->unforked = zl_os_map_unforked(sizeof *process->unforked);
    if (!process->unforked || pthread_key_create(&process->thread_key, zl_thread_exit) != 0) {
        zl_os_complain("cannot record: no memory or thread key is left");
        return false;
    }
    process->unforked->settled = true;
    process->unforked->lock = 1;
    process->state = &process->unforked->state;
    process->thread_offset = (char *)&anchor - (char *)zl_i_this_thread();
    zl_os_pin_module_of(process);
    pthread_atfork(nullptr, nullptr, after_fork);
    zl_os_on_exit(at_exit);

    zl_i_set_gate(&anchor.fast, ZL_I_GATE_BUSY);
    __atomic_store_n(&zl_hook_v1.thread_offset, process->thread_offset, __ATOMIC_RELEASE);
    __atomic_store_n(&zl_process, process, __ATOMIC_RELEASE);
    process->sample_rate = sample_rate();
    zl_domains_read_environment();
    process->attachable = attach_allowed();
    if (process->attachable)
        open_doorbell();
    record_if_asked();
    zl_lifecycle_settle();
    zl_process_unlock();
    zl_i_set_gate(&anchor.fast, GATE_CLOSED);
    zl_backends_start_defaults();
    return true;
}

bool zl_lifecycle_start(void) {
    static atomic_flag tried = ATOMIC_FLAG_INIT;
    if (LIKELY(__atomic_load_n(&zl_process, __ATOMIC_ACQUIRE)))
        return true;
    /* Starting calls the loader, which calls an allocator that may be annotated. */
    if (atomic_flag_test_and_set(&tried))
        return false;
    KEEP_ERRNO;
    zl_os_program_name();
    struct process *first = zl_os_find_published(RUNTIME_LAYOUT);
    if (first) {
        __atomic_store_n(&zl_hook_v1.thread_offset, first->thread_offset, __ATOMIC_RELEASE);
        __atomic_store_n(&zl_process, first, __ATOMIC_RELEASE);
        __atomic_store_n(&zl_hook_v1.state, first->state, __ATOMIC_RELEASE);
    } else if (!become_first_copy()) {
        __atomic_store_n(&state_before_start, STATE_DORMANT, __ATOMIC_RELAXED);
        return false;
    }
    return true;
}

__attribute__((constructor(101))) static void start_at_load(void) {
    zl_lifecycle_start();
}
