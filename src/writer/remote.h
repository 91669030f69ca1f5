/* Reaches a running program, or a running writer, from outside. */
#ifndef ZONELINE_WRITER_REMOTE_H
#define ZONELINE_WRITER_REMOTE_H

#include "base/error.h"
#include "wire/session.h"

/* Maps the doorbell of a process that allows attaching and is not being recorded. */
struct doorbell *remote_find_doorbell(int32_t pid, struct error *error);
/* The process joins at its next annotation. */
void remote_ring(struct doorbell *doorbell, int32_t pid, int segment, uint64_t key);

/* Has the flight recorder that holds this file save a snapshot. Returns the new file's path, to be freed, or null. */
char *remote_snapshot(const char *path, const char *reason, struct error *error);

#endif
