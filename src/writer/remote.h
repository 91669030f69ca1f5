/* Reaches a running program, or a running writer, from outside. */
#ifndef ZONELINE_WRITER_REMOTE_H
#define ZONELINE_WRITER_REMOTE_H

#include "base/error.h"
#include "base/memory.h"
#include "wire/session.h"

struct attach_target {
    int32_t pid;
    struct doorbell *doorbell;
};
typedef ARRAY(struct attach_target) attach_targets;
typedef void remote_tell(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Maps the doorbells of a process and its descendants, as far as they allow attaching. Start from all zeros. */
bool remote_find_targets(attach_targets *targets, int32_t pid, remote_tell *tell, struct error *error);
/* Each joins at its next annotation. */
void remote_ring(const attach_targets *targets, int segment, uint64_t key, remote_tell *tell);
void remote_release(attach_targets *targets);

/* Has the flight recorder that holds this file save a snapshot. Returns the new file's path, to be freed, or null. */
char *remote_snapshot(const char *path, const char *reason, struct error *error);

#endif
