#ifndef ZONELINE_RUNTIME_LAUNCH_H
#define ZONELINE_RUNTIME_LAUNCH_H

#include "wire/session.h"

/* Finds the writer and has it open the session. If that fails, one line on stderr says why. */
bool zl_launch_writer(const struct session *session, int segment, const char *path);

#endif
