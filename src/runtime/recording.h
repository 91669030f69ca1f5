/* This process's part in a session. */
#ifndef ZONELINE_RUNTIME_RECORDING_H
#define ZONELINE_RUNTIME_RECORDING_H

#include "runtime/process.h"

/* How long the runtime waits for a writer that makes no progress. */
#define WRITER_PATIENCE (2 * SECOND)

/* In place of a segment in SESSION_VARIABLE, once the parent's own recording has ended. Its children then stay dormant:
 * with the ZONELINE_OUTPUT that they inherit they would replace its trace. */
#define SESSION_STOPPED (-1)

struct recording {
    struct session *session;
    struct session_settings settings; /* a copy that no stray write can reach */
    int segment;
    uint32_t serial; /* unique in the process and its forks; never 0 */
    uint32_t slot;
    enum os_clock clock;
    struct os_beacon beacon;
    _Atomic uint32_t usable_chunks; /* the rest are inaccessible, so that mlockall and core dumps pass them by */
    _Atomic uint64_t stuck_at;      /* one more than the progress at which a thread ran out of patience */
    _Atomic bool writer_gone;
    bool parents;   /* belongs to the process that this one was forked from */
    uint32_t users; /* the process, and each thread that has not moved on: the last one unmaps the session */
    struct recording *next_spare;
};

/* These need the process's lock. Failures are reported on stderr, except where `quiet`. */
bool zl_recording_start(const char *path, bool late);
bool zl_recording_join(int segment, uint64_t key, bool late, bool quiet);
void zl_recording_rejoin_after_fork(void);
void zl_recording_leave(void);
void zl_recording_release(struct recording *recording);
bool zl_recording_make_usable(struct recording *recording, uint32_t chunks);

/* Whether the session has ended or failed, or a new recorder is waiting. It makes no system call. */
bool zl_recording_over(const struct recording *recording);

/* Tells the user if the trace has ended against their will. */
void zl_recording_report_failure(const struct recording *recording);

/* One wait for the writer, over several sleeps. Start it as zeros. */
struct patience {
    int64_t without_progress, nap;
    uint32_t progress;
};

/* Sleeps while `word` holds `value`, briefly. Returns false instead if the writer is gone or stuck. */
bool zl_recording_await(struct recording *recording, struct patience *patience, _Atomic uint32_t *word, uint32_t value);
void zl_recording_check_writer(struct recording *recording);
void zl_recording_ring_bell(const struct recording *recording);

/* Waits until all that was recorded so far is in the file. */
void zl_recording_flush(struct recording *recording);

/* Claims the lowest free bit from `first` up to `limit`; returns `limit` if there is none. */
uint32_t zl_claim_bit(_Atomic uint64_t *bits, uint32_t first, uint32_t limit);

#endif
