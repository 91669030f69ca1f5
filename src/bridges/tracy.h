/* What the parts of the bridge to Tracy share. An instrumentation error ends a Tracy capture, so none may pass. */
#ifndef ZONELINE_BRIDGES_TRACY_H
#define ZONELINE_BRIDGES_TRACY_H

#include <tracy/TracyC.h>

#include "nesting.h"
#include "tracy_connection.h"

/* Its headers give C no version number. */
#ifdef TracyCSharedLockTerminate
#define CLIENT_0_14
#endif

#define MAX_TEXT 65534

/* A label's handles. */
enum { LOCATION, ROWS };

/* Numbers the capture, or is 0 without one. What began in one capture must not end in another. */
ALWAYS_INLINE uint64_t connection_now(void) {
#ifdef TRACY_ON_DEMAND
    return zl_tracy_connection();
#else
    return 1;
#endif
}

ALWAYS_INLINE bool is_current(uint64_t connection) {
#ifdef TRACY_ON_DEMAND
    return connection && connection == zl_tracy_connection();
#else
    (void)connection;
    return true;
#endif
}

/* A row of the timeline: a fiber or a set of frames. Tracy knows it by the address of its name. */
struct row {
    struct row *next_spare;
    struct rows *rows;
    char name[];
};

/* Null once there are as many rows as Tracy can hold. */
struct row *zl_tracy_take_row(struct label *label);
void zl_tracy_return_row(struct row *row);

void zl_tracy_follow_lock(uint32_t thread, const zl_event *event);
/* Releases go unseen during a pause. */
void zl_tracy_forget_holders(void);
void zl_tracy_follow_memory(const zl_event *event, int callstack);

#endif
