#include "writer/remote.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/map.h"
#include "os/tools/tools.h"

#define SNAPSHOT_PATIENCE (60 * SECOND)

static bool writer_alive(const struct session *session) {
    return session->status == SESSION_OPEN &&
           (session->settings.writer_beacon < 0 || zl_os_beacon_lit(session->settings.writer_beacon));
}

static struct session *attach_open_session(int segment) {
    size_t size;
    struct session *session = zl_os_segment_attach(segment, &size);
    if (!session || (size == SESSION_SIZE && session->settings.magic == SESSION_MAGIC &&
                     session->settings.version == SESSION_VERSION && writer_alive(session)))
        return session;
    zl_os_segment_detach(session);
    errno = EINVAL;
    return nullptr;
}

static bool being_recorded(const struct doorbell *doorbell) {
    struct session *session = doorbell->key ? attach_open_session(doorbell->segment) : nullptr;
    if (!session)
        return false;
    bool same = session->settings.key == doorbell->key;
    zl_os_segment_detach(session);
    return same;
}

static bool add_target(attach_targets *targets, int32_t pid, struct error *error) {
    bool foreign = false;
    int segment = os_segment_find(pid, DOORBELL_SIZE, &foreign);
    struct doorbell *doorbell = segment < 0 || foreign ? nullptr : zl_os_segment_attach(segment, &(size_t){});
    if (foreign) {
        error_set(error, "process %d is another user's; run this command as that user", pid);
    } else if (!doorbell) {
        return true;
    } else if (doorbell->version != SESSION_VERSION) {
        error_set(error, "the libzoneline of process %d and this command are different versions", pid);
    } else if (being_recorded(doorbell)) {
        error_set(error, "process %d is being recorded already", pid);
    } else {
        ARRAY_PUSH(*targets, (struct attach_target){pid, doorbell});
        return true;
    }
    if (doorbell)
        zl_os_segment_detach(doorbell);
    return false;
}

bool remote_find_targets(attach_targets *targets, int32_t pid, remote_tell *tell, struct error *error) {
    if (!os_process_exists(pid))
        return error_set(error, "there is no process %d", pid);
    if (!add_target(targets, pid, error))
        return false;
    struct map seen = {};
    int position = 0;
    for (int32_t other; (other = os_segment_next_creator(&position, DOORBELL_SIZE));)
        if (map_put(&seen, 0, (uint64_t)other, 0) == MAP_NONE && os_process_descends(other, pid) &&
            !add_target(targets, other, error))
            tell("a descendant is left out: %s", error->message);
    map_free(&seen);
    return targets->count || error_set(error,
                                       "process %d cannot be attached to; to allow it, build it with Zoneline and "
                                       "start it with ZONELINE_ATTACH=1, in this IPC namespace",
                                       pid);
}

void remote_ring(const attach_targets *targets, int segment, uint64_t key, remote_tell *tell) {
    for (const struct attach_target *target = targets->items; target < targets->items + targets->count; target++) {
        if (!os_segment_hand_to(segment, target->pid)) {
            tell("process %d is left out: a recording can hold the processes of root and one other user", target->pid);
            continue;
        }
        target->doorbell->segment = segment;
        target->doorbell->key = key;
        target->doorbell->rings++;
        __atomic_store_n(&target->doorbell->state, 0, __ATOMIC_SEQ_CST);
    }
}

void remote_release(attach_targets *targets) {
    for (size_t i = 0; i < targets->count; i++)
        zl_os_segment_detach(targets->items[i].doorbell);
    free(targets->items);
    *targets = (attach_targets){};
}

static char *ask_for_snapshot(struct session *session, const char *reason, struct error *error) {
    snprintf(session->snapshot_reason, sizeof session->snapshot_reason, "%s", reason);
    uint32_t ticket = ++session->snapshot.asked;
    session->bell++;
    zl_os_wake(&session->bell);
    int64_t deadline = zl_os_monotonic() + SNAPSHOT_PATIENCE;
    for (uint32_t served; (int32_t)((served = session->snapshot.served) - ticket) < 0;) {
        if (!writer_alive(session) || zl_os_monotonic() > deadline) {
            error_set(error, "its writer does not answer");
            return nullptr;
        }
        zl_os_wait(&session->snapshot.served, served, 100 * MILLISECOND);
    }
    size_t size = strnlen(session->snapshot_result, sizeof session->snapshot_result);
    if (session->snapshot_saved)
        return memory_copy_text(session->snapshot_result, size);
    error_set(error, "%.*s", (int)size, session->snapshot_result);
    return nullptr;
}

char *remote_snapshot(const char *path, const char *reason, struct error *error) {
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0) {
        error_set(error, "%s: %s", path, strerror(errno));
        return nullptr;
    }
    int segment = os_file_lock_tag(fd);
    close(fd);
    struct session *session = segment < 0 ? nullptr : attach_open_session(segment);
    char *saved = nullptr;
    if (!session)
        error_set(error,
                  segment >= 0 && errno == EACCES ? "its recording is another user's" : "nothing is recording to it");
    else if (!session->settings.ring)
        error_set(error, "its recording has no --ring, so the file holds everything already");
    else
        saved = ask_for_snapshot(session, reason, error);
    if (session)
        zl_os_segment_detach(session);
    if (!saved)
        error_prefix(error, "%s", path);
    return saved;
}
