/* Joining and leaving sessions. */
#include "runtime/recording.h"

#include <stdio.h>
#include <strings.h>

#include "runtime/launch.h"

#define SESSION_VARIABLE_SIZE 128
#define USABLE_STEP 64u

bool zl_recording_make_usable(struct recording *recording, uint32_t chunks) {
    uint32_t usable = recording->usable_chunks;
    if (chunks <= usable)
        return true;
    if (recording != zl_process->recording)
        return false;
    chunks = chunks + USABLE_STEP < SESSION_CHUNKS ? (chunks + USABLE_STEP) & ~(USABLE_STEP - 1) : SESSION_CHUNKS;
    if (!zl_os_set_usable(session_chunk(recording->session, usable), CHUNK_OFFSET(chunks) - CHUNK_OFFSET(usable), true))
        return false;
    recording->usable_chunks = chunks;
    return true;
}

static struct recording *new_recording(void) {
    struct recording *recording = zl_process->spare_recordings;
    if (!recording)
        return zl_process_allocate(sizeof *recording);
    zl_process->spare_recordings = recording->next_spare;
    return recording;
}

static bool claim_process_slot(struct recording *recording) {
    struct session *session = recording->session;
    struct patience patience = {};
    for (;;) {
        uint32_t progress = session->progress;
        recording->slot = zl_claim_bit(session->processes_taken, 0, SESSION_PROCESSES);
        if (recording->slot < SESSION_PROCESSES)
            return true;
        if (recording->settings.drop_when_full ||
            !zl_recording_await(recording, &patience, &session->progress, progress))
            return false;
    }
}

/* Makes this process a member of the session that `base` describes, or unmaps that. */
static bool enrol(const struct recording *base, bool late) {
    struct process *process = zl_process;
    struct session *session = base->session;
    struct recording *recording = new_recording();
    if (recording)
        *recording = (struct recording){.session = session,
                                        .settings = base->settings,
                                        .segment = base->segment,
                                        .clock = base->clock,
                                        .usable_chunks = base->usable_chunks,
                                        .serial = ++process->recordings_joined,
                                        .beacon = {nullptr, -1},
                                        .users = 1};
    if (!recording || !claim_process_slot(recording)) {
        session->unrecorded_processes++;
        zl_os_complain("process %d is not recorded: the recording has no room for another", zl_os_pid());
        zl_os_unmap(session, SESSION_SIZE);
        return false;
    }
    if (zl_os_segment_visible(recording->segment, SESSION_SIZE))
        recording->beacon = zl_os_beacon_light(false);

    struct process_slot *slot = &session->processes[recording->slot];
    slot->beacon = recording->beacon.id;
    slot->pid = zl_os_pid();
    slot->parent_pid = zl_os_parent_pid();
    slot->sample_rate = process->sample_rate;
    slot->clock = (uint8_t)recording->clock;
    slot->joined_late = late;
    slot->inherited_open = process->zones_may_be_open;
    slot->start = zl_os_monotonic();
    snprintf(slot->name, sizeof slot->name, "%s", zl_os_program_name());
    zl_os_command_line(slot->command, sizeof slot->command);
    slot->state = SLOT_LIVE;
    zl_recording_ring_bell(recording);

    if (process->doorbell) {
        process->doorbell->segment = recording->segment;
        process->doorbell->key = recording->settings.key;
    }
    zl_process_gain_audience();
    process->recording = recording;
    zl_process_announce_change();
    return true;
}

static bool enter_session(struct session *session, int segment, bool late) {
    struct recording base = {.session = session, .settings = session->settings, .segment = segment};
    if (base.settings.buffer_chunks > SESSION_CHUNKS / 2)
        base.settings.buffer_chunks = SESSION_CHUNKS / 2;
    const char *clock = zl_os_getenv("ZONELINE_CLOCK");
    bool counter = base.settings.clock == OS_CLOCK_COUNTER && !(clock && strcasecmp(clock, "monotonic") == 0);
    base.clock = counter ? OS_CLOCK_COUNTER : OS_CLOCK_MONOTONIC;
    base.usable_chunks = (base.settings.buffer_chunks + 2 * USABLE_STEP) & ~(USABLE_STEP - 1);
    zl_os_set_usable(session_chunk(session, base.usable_chunks), SESSION_SIZE - CHUNK_OFFSET(base.usable_chunks),
                     false);
    return enrol(&base, late);
}

bool zl_recording_join(int segment, uint64_t key, bool late, bool quiet) {
    size_t size = 0;
    struct session *session = zl_os_segment_attach(segment, &size);
    const char *cause = "it has ended, or is in another IPC namespace";
    if (!session && errno != EINVAL && errno != EIDRM)
        cause = errno == EACCES ? "it is another user's" : zl_os_error_text(errno);
    if (session && size >= sizeof session->settings && session->settings.magic == SESSION_MAGIC) {
        if (session->settings.version != SESSION_VERSION || size != SESSION_SIZE)
            cause = "its writer and this program's libzoneline are different versions";
        else if (session->settings.key == key && session->status == SESSION_OPEN)
            return enter_session(session, segment, late);
    }
    if (session)
        zl_os_segment_detach(session);
    if (!quiet)
        zl_os_complain("%s (process %d) cannot join the recording: %s", zl_os_program_name(), zl_os_pid(), cause);
    return false;
}

/* Programs that this one runs join through the environment. The one buffer is reused. */
static void offer_to_children(int segment, uint64_t key) {
    if (!zl_process->session_variable)
        zl_process->session_variable = zl_process_allocate(SESSION_VARIABLE_SIZE);
    if (!zl_process->session_variable)
        return;
    snprintf(zl_process->session_variable, SESSION_VARIABLE_SIZE, SESSION_ASSIGNMENT, segment, key,
             wire_output_hash(zl_os_getenv("ZONELINE_OUTPUT")));
    zl_os_putenv(zl_process->session_variable);
}

bool zl_recording_start(const char *path, bool late) {
    int segment;
    struct session *session = zl_os_segment_create(SESSION_SIZE, &segment);
    if (!session) {
        zl_os_complain("cannot record to %s: no shared memory: %s", path, zl_os_error_text(errno));
        return false;
    }
    if (!zl_launch_writer(session, segment, path)) {
        zl_os_segment_detach(session);
        return false;
    }
    if (!enter_session(session, segment, late))
        return false;
    offer_to_children(segment, zl_process->recording->settings.key);
    return true;
}

void zl_recording_rejoin_after_fork(void) {
    struct recording *parents = atomic_exchange(&zl_process->recording, nullptr);
    if (!parents)
        return;
    parents->parents = true;
    if (parents->session->status == SESSION_OPEN)
        enrol(parents, true);
    else
        zl_os_unmap(parents->session, SESSION_SIZE);
}

void zl_recording_leave(void) {
    struct recording *recording = atomic_exchange(&zl_process->recording, nullptr);
    zl_process->audience++;
    zl_process_announce_change();
    zl_recording_report_failure(recording);
    if (zl_process->session_variable)
        offer_to_children(SESSION_STOPPED, 0);
    /* Other threads may be in the middle of an event. They finish it in memory that nobody reads. */
    zl_os_replace(recording->session, CHUNK_OFFSET(recording->usable_chunks), SESSION_SIZE);
    if (recording->beacon.memory)
        zl_os_segment_detach(recording->beacon.memory);
    zl_recording_release(recording);
}

void zl_recording_release(struct recording *recording) {
    if (recording->parents || --recording->users > 0)
        return;
    zl_os_unmap(recording->session, SESSION_SIZE);
    recording->next_spare = zl_process->spare_recordings;
    __atomic_store_n(&zl_process->spare_recordings, recording, __ATOMIC_RELEASE);
}
