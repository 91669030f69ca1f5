/* Locks and memory. Tracy is told under the lock of an address's place, so it hears of them in a possible order. */
#include "tracy.h"
#include "words.h"

#define MAX_LOCKS 65536
#define MAX_LOCK_THREADS 64
#define MAX_SIZE ((UINT64_C(1) << 47) - 1)

#ifdef CLIENT_0_14
#define LOCK_CALL(verb) ___tracy_##verb##_shared_lockable_ctx
typedef struct __tracy_shared_lockable_context_data *lock_context;
#define MEMORY_END(pool) pool
#else
#define LOCK_CALL(verb) ___tracy_##verb##_lockable_ctx
typedef TracyCLockCtx lock_context;
#define MEMORY_END(pool) 0, pool
#endif

/* Each mask has a bit for each of `threads`. */
struct waiters {
    uint64_t waiting, shown;
};

struct lock {
    struct entry entry;
    lock_context context;
    uint32_t pauses, thread_count;
    uint64_t owner, holds;
    uint64_t sharers;
    struct waiters exclusive, shared;
    uint32_t threads[MAX_LOCK_THREADS];
};

static struct table locks, blocks;
static uint32_t lock_count, pauses;

void zl_tracy_forget_holders(void) {
    __atomic_fetch_add(&pauses, 1, __ATOMIC_RELAXED);
}

static struct lock *lock_at(struct place *place) {
    static const struct ___tracy_source_location_data location = {nullptr, "lock", "", 0, 0};
    struct lock *lock = place_entry(place);
    if (!lock && __atomic_load_n(&lock_count, __ATOMIC_RELAXED) < MAX_LOCKS &&
        (lock = zl_bridge_allocate(sizeof *lock))) {
        __atomic_fetch_add(&lock_count, 1, __ATOMIC_RELAXED);
        lock->context = LOCK_CALL(announce)(&location);
        zl_bridge_fill_place(place, &lock->entry);
    }
    return lock;
}

/* 0 for a thread past Tracy's limit. */
static uint64_t bit_of(struct lock *lock, uint32_t thread) {
    uint32_t index = 0;
    while (index < lock->thread_count && lock->threads[index] != thread)
        index++;
    if (index == MAX_LOCK_THREADS)
        return 0;
    if (index == lock->thread_count)
        lock->threads[lock->thread_count++] = thread;
    return UINT64_C(1) << index;
}

static void release(struct lock *lock) {
    if (lock->holds)
        LOCK_CALL(after_unlock)(lock->context);
    lock->holds = 0;
}

/* Tracy cannot cancel a wait, so one that failed lasts until its thread gets the lock. */
static void await(struct lock *lock, struct waiters *waiters, uint64_t bit, int32_t (*before)(lock_context)) {
    if (!(waiters->waiting & bit) && before(lock->context))
        waiters->shown |= bit;
    waiters->waiting |= bit;
}

static void obtain(struct lock *lock, struct waiters *waiters, uint64_t bit, void (*after)(lock_context),
                   void (*after_try)(lock_context, int32_t)) {
    if (!(waiters->waiting & bit))
        after_try(lock->context, 1);
    else if (waiters->shown & bit)
        after(lock->context);
    waiters->waiting &= ~bit;
    waiters->shown &= ~bit;
}

/* Of a recursive lock only the outermost hold is shown. */
static void follow_exclusive(struct lock *lock, uint64_t bit, unsigned kind) {
    bool held = lock->holds && lock->owner == bit;
    if (kind == ZL_EVENT_LOCK_WAIT && bit && !held) {
        await(lock, &lock->exclusive, bit, LOCK_CALL(before_lock));
    } else if (kind == ZL_EVENT_LOCK_ACQUIRED && held) {
        lock->holds++;
    } else if (kind == ZL_EVENT_LOCK_ACQUIRED) {
        release(lock);
        if (bit)
            obtain(lock, &lock->exclusive, bit, LOCK_CALL(after_lock), LOCK_CALL(after_try_lock));
        lock->owner = bit;
        lock->holds = bit != 0;
    } else if (kind == ZL_EVENT_LOCK_RELEASED && lock->holds > 1) {
        lock->holds--;
    } else if (kind == ZL_EVENT_LOCK_RELEASED) {
        release(lock);
    }
}

static void follow_shared(struct lock *lock, uint64_t bit, unsigned kind) {
#ifdef CLIENT_0_14
    bool held = lock->sharers & bit;
    if (kind == ZL_EVENT_LOCK_WAIT && bit && !held) {
        await(lock, &lock->shared, bit, LOCK_CALL(before_lock_shared));
    } else if (kind == ZL_EVENT_LOCK_ACQUIRED && bit && !held) {
        release(lock);
        obtain(lock, &lock->shared, bit, LOCK_CALL(after_lock_shared), LOCK_CALL(after_try_lock_shared));
        lock->sharers |= bit;
    } else if (kind == ZL_EVENT_LOCK_RELEASED && held) {
        LOCK_CALL(after_unlock_shared)(lock->context);
        lock->sharers &= ~bit;
    }
#else
    (void)lock, (void)bit, (void)kind;
#endif
}

static void name_lock(void *lock, const zl_event *, zl_str name) {
    LOCK_CALL(custom_name)(((struct lock *)lock)->context, name.data, name.size);
}

void zl_tracy_follow_lock(uint32_t thread, const zl_event *event) {
    struct place place = zl_bridge_lock_place(&locks, event->operands[0], 0);
    struct lock *lock = lock_at(&place);
    uint32_t pauses_now = __atomic_load_n(&pauses, __ATOMIC_RELAXED);
    if (lock && lock->pauses != pauses_now) {
        lock->pauses = pauses_now;
        release(lock);
    }
    if (lock && event->kind == ZL_EVENT_LOCK_NAME)
        zl_bridge_with_description(event, MAX_TEXT, lock, name_lock);
    else if (lock)
        (event->operands[1] == ZL_SHARED ? follow_shared : follow_exclusive)(lock, bit_of(lock, thread), event->kind);
    place_unlock(&place);
}

/* Every pool has a name, which keeps its addresses apart from those that the program gives Tracy itself. */
static const char *pool_of(const zl_event *event) {
    const struct label *label = label_qualified_of(event);
    return !label ? "(other)" : label->size ? label->name : "default";
}

void zl_tracy_follow_memory(const zl_event *event, int callstack) {
    const char *pool = pool_of(event);
    const void *address = (const void *)event->operands[0];
    struct place place = zl_bridge_lock_place(&blocks, event->operands[0], (uintptr_t)pool);
    struct entry *live = place_entry(&place);
    if (live)
        ___tracy_emit_memory_free_named(address, MEMORY_END(pool));
    if (event->kind == ZL_EVENT_ALLOC) {
        size_t size = event->operands[1] < MAX_SIZE ? event->operands[1] : MAX_SIZE;
        if (!live && (live = zl_bridge_allocate(sizeof *live)))
            zl_bridge_fill_place(&place, live);
        if (live && callstack)
            ___tracy_emit_memory_alloc_callstack_named(address, size, callstack, MEMORY_END(pool));
        else if (live)
            ___tracy_emit_memory_alloc_named(address, size, MEMORY_END(pool));
    } else if (live) {
        place_clear(&place);
        zl_bridge_release(live, sizeof *live);
    }
    place_unlock(&place);
}
