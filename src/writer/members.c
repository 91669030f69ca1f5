#include "writer/members.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ROLL_CALL_INTERVAL (5 * MILLISECOND)
#define ROLL_CALL_INTERVAL_PER_PROCESS (25 * MICROSECOND)
/* The sampling takes at most one part in this many of a core. */
#define TIME_SHARE 100
/* A process that lives this long after its beacon went out has called exec. */
#define FATE_PATIENCE SECOND
#define MAX_WATCHED 512

static int64_t time_now(const struct members *members) {
    return zl_os_monotonic() - members->store->run.monotonic_origin;
}

static void set_from_slot(const char **text, const char *shared, size_t capacity) {
    char copy[sizeof(struct process_slot)];
    memcpy(copy, shared, capacity);
    catalog_set_text(text, copy, strnlen(copy, capacity));
}

static void set_ending(struct members *members, struct member *member, enum trace_ending ending, int status) {
    struct trace_process *about = &member->subject->about;
    if (about->ending == ending && about->status == status)
        return;
    if (about->ending == TRACE_STILL_RUNNING)
        about->end = time_now(members);
    about->ending = ending;
    about->status = status;
    store_describe_subject(members->store, member->subject);
    if (ending == TRACE_SIGNALLED && members->present > (member->gone ? 0 : 1)) {
        char *reason = memory_format("process %lld was killed by signal %d", (long long)about->pid, status);
        store_want_snapshot(members->store, reason, strlen(reason));
        free(reason);
    }
}

/* The beacon of a process that calls exec is out before the new program joins. */
static void note_exec(struct members *members, const struct member *successor) {
    for (size_t i = 0; i < members->all.count; i++) {
        struct member *member = members->all.items[i];
        if (member == successor || member->fate_known || member->subject->about.pid != successor->subject->about.pid ||
            member->subject->about.start > successor->subject->about.start || member->beacon < 0 ||
            zl_os_beacon_lit(member->beacon))
            continue;
        member->fate_known = true;
        set_ending(members, member, TRACE_REPLACED, 0);
    }
}

void members_expect(struct members *members, int32_t pid) {
    members->expected_pid = pid;
    members->expected_watch = os_fate_watch(pid);
}

static void start_watching(struct members *members, struct member *member) {
    member->pid = zl_os_beacon_lit(member->beacon) ? os_segment_creator(member->beacon) : 0;
    if (members->expected_watch >= 0 && (member->pid ? member->pid : member->slot->pid) == members->expected_pid) {
        member->pid = members->expected_pid;
        member->watch = members->expected_watch;
        members->expected_watch = -1;
    } else {
        member->watch = members->watched < MAX_WATCHED ? os_fate_watch(member->pid) : -1;
    }
    members->watched += member->watch >= 0;
}

/* It lets a reader tell that the last ranks' files are missing. */
static void state_job_size(struct store *store, struct subject *subject) {
    static const char key[] = "mpi.size";
    int32_t ranks = destination_ranks();
    if (ranks <= 0)
        return;
    char *size = memory_format("%d", ranks);
    store_info(store, subject, key, sizeof key - 1, size, strlen(size));
    free(size);
}

static struct member *take_on(struct members *members, struct process_slot *slot) {
    struct member *member = memory_zeroed(1, sizeof *member);
    member->slot = slot;
    member->beacon = slot->beacon;
    member->counter = slot->clock != OS_CLOCK_MONOTONIC;
    start_watching(members, member);
    members->present++;

    member->subject = catalog_add_subject(&members->store->catalog);
    struct trace_process *about = &member->subject->about;
    uint64_t start = (uint64_t)slot->start - (uint64_t)members->store->run.monotonic_origin;
    int64_t now = time_now(members);
    about->start = about->end = start <= (uint64_t)now ? (int64_t)start : now;
    about->pid = slot->pid;
    about->parent_pid = slot->parent_pid;
    about->sample_rate = slot->sample_rate;
    about->joined_late = slot->joined_late;
    about->inherited_open = slot->inherited_open;
    set_from_slot(&about->name, slot->name, sizeof slot->name);
    set_from_slot(&about->command, slot->command, sizeof slot->command);
    store_describe_subject(members->store, member->subject);
    state_job_size(members->store, member->subject);
    ARRAY_PUSH(members->all, member);
    note_exec(members, member);
    return member;
}

struct member *members_find(struct members *members, uint32_t slot) {
    if (slot >= SESSION_PROCESSES)
        return nullptr;
    uint32_t state = members->session->processes[slot].state;
    if (!members->by_slot[slot] && state >= SLOT_LIVE && state <= SLOT_EXITING)
        members->by_slot[slot] = take_on(members, &members->session->processes[slot]);
    return members->by_slot[slot];
}

static void read_slot(struct members *members, struct member *member) {
    uint32_t state = member->slot->state, rate = member->slot->sample_rate;
    struct trace_process *about = &member->subject->about;
    bool inherited_open = member->slot->inherited_open;
    if (rate > about->sample_rate || inherited_open > about->inherited_open) {
        about->sample_rate = rate > about->sample_rate ? rate : about->sample_rate;
        about->inherited_open |= inherited_open;
        store_describe_subject(members->store, member->subject);
    }
    if (member->leaving || (state != SLOT_STOPPING && state != SLOT_EXITING))
        return;
    member->leaving = true;
    members->leaving += !member->gone;
    if (state == SLOT_EXITING && !member->fate_known)
        set_ending(members, member, TRACE_EXITED, member->slot->exit_status & 0xff);
    member->fate_known = true;
}

void members_take_on_new(struct members *members) {
    for (uint32_t word = 0; word < SESSION_PROCESSES / 64; word++)
        for (uint64_t taken = members->session->processes_taken[word]; taken; taken &= taken - 1) {
            struct member *member = members_find(members, word * 64 + (uint32_t)__builtin_ctzll(taken));
            if (member)
                read_slot(members, member);
        }
}

static void mark_gone(struct members *members, struct member *member) {
    read_slot(members, member);
    member->gone = true;
    member->gone_since = time_now(members);
    members->present--;
    members->leaving -= member->leaving;
    if (!member->fate_known)
        set_ending(members, member, TRACE_VANISHED, 0);
}

void members_roll_call(struct members *members, bool now) {
    int64_t began = time_now(members);
    if (!now && began < members->next_roll_call)
        return;
    for (size_t i = 0; i < members->all.count; i++) {
        struct member *member = members->all.items[i];
        if (!member->gone && member->beacon >= 0 && !zl_os_beacon_lit(member->beacon))
            mark_gone(members, member);
    }
    members->next_roll_call = began + ROLL_CALL_INTERVAL + (int64_t)members->present * ROLL_CALL_INTERVAL_PER_PROCESS;
}

void members_all_gone(struct members *members) {
    for (size_t i = 0; i < members->all.count; i++)
        if (!members->all.items[i]->gone)
            mark_gone(members, members->all.items[i]);
}

bool members_release_gone(struct members *members) {
    bool released = false;
    for (size_t i = 0; i < members->all.count; i++) {
        struct member *member = members->all.items[i];
        if (!member->gone || !member->slot)
            continue;
        uint32_t slot = (uint32_t)(member->slot - members->session->processes);
        member->slot->state = SLOT_EMPTY;
        member->slot = nullptr;
        members->by_slot[slot] = nullptr;
        session_clear_bit(members->session->processes_taken, slot);
        released = true;
    }
    return released;
}

static void settle_fate(struct members *members, struct member *member, struct os_ending ending) {
    member->fate_known = true;
    set_ending(members, member, ending.fate == OS_EXITED ? TRACE_EXITED : TRACE_SIGNALLED, ending.status);
}

void members_note_ending(struct members *members, int32_t pid, struct os_ending ending) {
    struct member *latest = nullptr;
    members_take_on_new(members);
    for (size_t i = 0; i < members->all.count; i++) {
        struct member *member = members->all.items[i];
        if ((member->pid ? member->pid : member->subject->about.pid) == pid &&
            (!latest || member->subject->about.start > latest->subject->about.start))
            latest = member;
    }
    if (latest)
        settle_fate(members, latest, ending);
}

static void stop_watching(struct members *members, struct member *member) {
    if (member->watch < 0)
        return;
    close(member->watch);
    member->watch = -1;
    members->watched--;
}

static void let_go(struct members *members, struct member *member) {
    stop_watching(members, member);
    if (member->usage.track)
        member->usage.track->holds--;
    member->subject->holds--;
    free(member);
}

/* Returns whether there is more to learn. */
static bool follow_fate(struct members *members, struct member *member) {
    if (member->fate_known || member->watch < 0) {
        stop_watching(members, member);
        return false;
    }
    struct os_ending ending = os_fate(member->watch, member->pid);
    if (ending.fate == OS_EXITED || ending.fate == OS_SIGNALLED)
        settle_fate(members, member, ending);
    else if (ending.fate == OS_RUNNING && time_now(members) - member->gone_since >= FATE_PATIENCE)
        set_ending(members, member, TRACE_REPLACED, 0);
    members->dying |= ending.fate == OS_DYING;
    return ending.fate == OS_RUNNING || ending.fate == OS_DYING || ending.fate == OS_UNREAPED;
}

bool members_follow_fates(struct members *members) {
    bool pending = members->dying = false;
    size_t kept = 0;
    int64_t now = time_now(members);
    for (size_t i = 0; i < members->all.count; i++) {
        struct member *member = members->all.items[i];
        if (!member->slot)
            pending |= follow_fate(members, member);
        if (member->slot || now - member->gone_since < FATE_PATIENCE)
            members->all.items[kept++] = member;
        else
            let_go(members, member);
    }
    members->all.count = kept;
    return pending;
}

void members_sample_usage(struct members *members) {
    int64_t began = time_now(members), interval = members->store->settings->usage_interval;
    if (!interval || !members->present || began < members->next_usage)
        return;
    for (size_t i = 0; i < members->all.count; i++) {
        struct member *member = members->all.items[i];
        if (!member->gone && !member->leaving && member->pid)
            usage_sample(&member->usage, &members->usage_sites, members->store, member->subject, member->pid);
    }
    int64_t share = (time_now(members) - began) * TIME_SHARE;
    members->next_usage = began + (share > interval ? share : interval);
}

void members_free(struct members *members) {
    for (size_t i = 0; i < members->all.count; i++)
        let_go(members, members->all.items[i]);
    free((void *)members->all.items);
    if (members->expected_watch >= 0)
        close(members->expected_watch);
}
