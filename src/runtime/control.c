/* Control of the recording from inside the program. */
#include <limits.h>

#include "runtime/domains.h"
#include "runtime/sites.h"
#include "runtime/task_records.h"

int zl_active(void) {
    struct thread *thread = thread_enter();
    if (thread)
        thread_leave(thread);
    return thread != nullptr;
}

static bool start(zl_str path) {
    if (zl_process->recording) {
        zl_os_complain("not recording to %.*s: this process is being recorded already", (int)path.size, path.data);
        zl_process->refused_starts++;
        return false;
    }
    if (!path.size || path.size >= PATH_MAX || memchr(path.data, '\0', path.size)) {
        zl_os_complain("cannot record: ZL_START needs the name of a file");
        return false;
    }
    char *copy = zl_os_map(PATH_MAX);
    if (!copy) {
        zl_os_complain("cannot record: out of memory");
        return false;
    }
    memcpy(copy, path.data, path.size);
    bool started = zl_recording_start(copy, true);
    zl_os_unmap(copy, PATH_MAX);
    return started;
}

int zl_start(zl_str path) {
    KEEP_ERRNO;
    struct thread *thread = zl_thread_lock();
    if (!thread)
        return -1;
    bool started = start(path);
    zl_thread_unlock(thread);
    return started ? 0 : -1;
}

/* The stop that belongs to a refused start leaves the outer recording running. */
void zl_stop(void) {
    KEEP_ERRNO;
    struct thread *thread = zl_thread_lock();
    if (!thread)
        return;
    struct recording *recording = zl_process->recording;
    if (zl_process->refused_starts) {
        zl_process->refused_starts--;
    } else if (recording) {
        recording->session->processes[recording->slot].state = SLOT_STOPPING;
        zl_recording_flush(recording);
        zl_recording_leave();
    }
    zl_thread_unlock(thread);
}

/* Readers learn from these events that annotations are missing on purpose. */
static void switched(struct thread *thread, bool on, bool whole_process) {
    enum event_kind kind = on ? EVENT_RESUME : EVENT_PAUSE;
    zl_process_announce_change();
    if (whole_process && thread->backends)
        zl_stream_emit(thread, kind, &(struct emission){});
    else if (thread->recording)
        zl_stream_write(thread, kind, &(struct emission){});
}

static void set_paused(bool paused) {
    KEEP_ERRNO;
    struct thread *thread = zl_thread_lock();
    if (!thread)
        return;
    if (zl_process->paused != paused) {
        zl_process->paused = paused;
        switched(thread, !paused, true);
    }
    zl_thread_unlock(thread);
}

void zl_pause(void) {
    set_paused(true);
}

void zl_resume(void) {
    set_paused(false);
}

void zl_domain_enable(zl_str domain, int enabled) {
    KEEP_ERRNO;
    struct thread *thread = zl_thread_lock();
    if (!thread)
        return;
    if (zl_domains_switch(domain, enabled != 0))
        switched(thread, enabled != 0, false);
    zl_thread_unlock(thread);
}

void zl_sample_tasks(uint32_t one_in) {
    KEEP_ERRNO;
    struct thread *thread = zl_thread_lock();
    if (!thread)
        return;
    zl_process->sample_rate = one_in ? one_in : 1;
    zl_process_announce_change();
    if (thread->recording)
        thread->recording->session->processes[thread->recording->slot].sample_rate = zl_process->sample_rate;
    zl_thread_unlock(thread);
}

static void snapshot(struct thread *thread, zl_str reason) {
    struct recording *recording = thread->recording;
    struct session *session = recording->session;
    /* With the buffer full the request goes round it, as one from outside does. */
    if (!zl_stream_write(thread, WIRE_SNAPSHOT, &(struct emission){.text = reason})) {
        session->snapshot_reason[zl_text_copy(session->snapshot_reason, reason, SESSION_NOTE_SIZE - 1)] = '\0';
        session->snapshot.asked++;
    }
    if (thread->prepared)
        zl_recording_ring_bell(recording);
    else
        zl_recording_flush(recording);
}

void zl_snapshot(zl_str reason) {
    KEEP_ERRNO;
    struct thread *thread = thread_enter();
    if (!thread)
        return;
    if (thread->recording)
        snapshot(thread, reason);
    thread_leave(thread);
}

static void prefault(struct thread *thread) {
    struct recording *recording = thread->recording;
    if (!thread->stream.slot)
        zl_stream_advance(thread);
    zl_recording_make_usable(recording, recording->session->chunk_limit);
    zl_os_prefault(recording->session, CHUNK_OFFSET(recording->usable_chunks));
}

void zl_thread_prepare(void) {
    KEEP_ERRNO;
    struct thread *thread = zl_thread_lock();
    if (!thread)
        return;
    thread->prepared = false;
    if (thread->recording)
        prefault(thread);
    if (!thread->own_skips.deep)
        thread->own_skips.deep = zl_os_map(SKIPS_DEEP_SIZE);
    if (thread->own_skips.deep)
        zl_os_prefault(thread->own_skips.deep, SKIPS_DEEP_SIZE);
    zl_task_records_reserve(thread);
    thread->prepared = true;
    zl_thread_unlock(thread);
}
