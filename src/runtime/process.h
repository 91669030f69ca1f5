/* What the runtime knows of its process. Every copy of the runtime in a process works on the first copy's.
 *
 * A fork can catch another thread anywhere, and the child does not wait for it. So whatever the lock guards is changed
 * in an order that leaves it usable after each store. */
#ifndef ZONELINE_RUNTIME_PROCESS_H
#define ZONELINE_RUNTIME_PROCESS_H

#include <errno.h>
#include <pthread.h>
#include <zoneline/backend.h>
#include <zoneline/detail/fast_path.h>

#include "os/os.h"
#include "wire/session.h"

/* Raise this with any change to the structures that copies share. Copies that differ record as separate processes. */
#define RUNTIME_LAYOUT 1

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define ALWAYS_INLINE static inline __attribute__((always_inline))

static inline void restore_errno(const int *saved) {
    errno = *saved;
}

#define KEEP_ERRNO const int kept_errno __attribute__((cleanup(restore_errno), unused)) = errno

/* Values of the state word. While recording it is a multiple of STATE_STEP, plus STATE_PAUSED. */
enum {
    STATE_STALE = 0, /* ask the library: after a fork, or when a recorder has rung */
    STATE_DORMANT = ZL_I_DORMANT,
    STATE_PAUSED = 2,
    STATE_UNTOUCHED = 3, /* dormant, and no explicit zone has begun yet */
    STATE_STEP = 8,
};

/* A growable string in the arena. */
struct kept_text {
    char *data;
    uint32_t size, capacity;
};

#define TASK_PAGES 4096u
#define MADE_PAGES 1024u
#define MAX_BACKENDS 8

struct process {
    struct unforked {
        uint32_t state;
        _Atomic uint32_t lock;
        bool settled; /* false in a child that has yet to notice its fork */
    } *unforked;
    uint32_t
        *_Atomic state; /* the state word in force: `unforked`'s, or the doorbell's. The other holds STATE_STALE. */
    uint32_t generation;
    intptr_t thread_offset;
    pthread_key_t thread_key;

    struct recording *_Atomic recording;
    struct recording *spare_recordings;
    uint32_t recordings_joined;
    uint32_t refused_starts;
    bool paused;
    bool zones_may_be_open; /* before the next recording joins */
    char *session_variable;

    struct running_backend {
        const char *name;
        void *context;
        void (*event)(void *context, const zl_event *event);
    } backends[MAX_BACKENDS];
    uint32_t backends_running; /* a bit for each */
    struct backend_name *backend_names;
    /* Rises when the process wakes from dormancy, in which threads do not follow what is open. Never 0 once it has. */
    uint32_t era;
    _Atomic uint32_t audience; /* rises with each recording or backend that begins, or recording that ends */
    uint32_t facts_sent_to;

    bool attachable;
    struct doorbell *doorbell;
    _Atomic uint32_t rings_answered;

    struct domain_switch *_Atomic domain_switches;
    bool unlisted_domains_off;
    _Atomic uint32_t sample_rate, sample_seed;
    struct kept_text name;
    struct fact *facts;
    struct made_site **made_sites, **made_pages[MADE_PAGES];
    uint32_t made_count;

    _Atomic uint64_t ids_issued;
    struct task_record *_Atomic task_pages[TASK_PAGES];
    _Atomic uint32_t task_records_issued;
    _Atomic uint64_t spare_task_batches;
    struct parked_task *_Atomic parked_tasks;

    struct thread *spare_threads;
    struct arena *arena;
};

/* Null until this copy has started, and for good if it could not. */
extern __attribute__((visibility("hidden"))) struct process *zl_process;

/* Hold it only while the thread's gate is busy, so that no signal handler waits for its own thread. */
void zl_process_lock(void);
void zl_process_unlock(void);

static inline bool process_doorbell_rung(void) {
    const struct doorbell *doorbell = zl_process->doorbell;
    return doorbell && doorbell->rings != zl_process->rings_answered;
}

/* The rest need the lock. */

/* Zeroed memory that is never freed; null if there is none. */
void *zl_process_allocate(size_t size);

static inline bool process_awake(void) {
    return zl_process->recording || zl_process->backends_running;
}

/* Call it just before a recording or backend is added. */
void zl_process_gain_audience(void);

/* Makes every site and thread look at the process again. */
void zl_process_announce_change(void);

#endif
