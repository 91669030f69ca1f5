/* What the runtime does of its own accord: at load, after a fork, when a recorder rings, and at exit. */
#ifndef ZONELINE_RUNTIME_LIFECYCLE_H
#define ZONELINE_RUNTIME_LIFECYCLE_H

#include "runtime/process.h"

/* Starts this copy of the runtime if it has not been, as a constructor does. False if it cannot work yet, or at all. */
bool zl_lifecycle_start(void);

/* Deals with a fork, a session that has ended and a recorder that has rung. Needs the lock. */
void zl_lifecycle_settle(void);

#endif
