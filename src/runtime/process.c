#include "runtime/process.h"

#define ARENA_SIZE ((size_t)64 << 10)
#define ARENA_ALIGNMENT 64

enum { UNLOCKED, LOCKED, CONTENDED };

struct arena {
    alignas(ARENA_ALIGNMENT) size_t used;
};

void zl_process_lock(void) {
    _Atomic uint32_t *lock = &zl_process->unforked->lock;
    uint32_t expected = UNLOCKED;
    if (atomic_compare_exchange_strong(lock, &expected, LOCKED))
        return;
    while (atomic_exchange(lock, CONTENDED) != UNLOCKED)
        zl_os_wait(lock, CONTENDED, SECOND);
}

void zl_process_unlock(void) {
    _Atomic uint32_t *lock = &zl_process->unforked->lock;
    if (atomic_exchange(lock, UNLOCKED) == CONTENDED)
        zl_os_wake(lock);
}

/* Not malloc, because programs annotate their allocators. */
void *zl_process_allocate(size_t size) {
    size = (size + ARENA_ALIGNMENT - 1) & ~(size_t)(ARENA_ALIGNMENT - 1);
    if (size > ARENA_SIZE / 4)
        return zl_os_map(size);
    struct arena *arena = zl_process->arena;
    if (!arena || arena->used + size > ARENA_SIZE) {
        arena = zl_os_map(ARENA_SIZE);
        if (!arena)
            return nullptr;
        arena->used = sizeof *arena;
        __atomic_store_n(&zl_process->arena, arena, __ATOMIC_RELEASE);
    }
    arena->used += size;
    return (char *)arena + arena->used - size;
}

void zl_process_gain_audience(void) {
    zl_process->era += !process_awake();
    zl_process->audience++;
    zl_process->zones_may_be_open = true;
}

void zl_process_announce_change(void) {
    struct process *process = zl_process;
    struct doorbell *doorbell = process->doorbell;
    uint32_t *word = &process->unforked->state, state = process->zones_may_be_open ? STATE_DORMANT : STATE_UNTOUCHED;
    if (process_awake()) {
        if ((process->generation += STATE_STEP) == STATE_STALE)
            process->generation = STATE_STEP;
        state = process->generation | (process->paused ? STATE_PAUSED : 0);
    } else if (doorbell) {
        word = &doorbell->state;
    }
    __atomic_store_n(word, state, __ATOMIC_SEQ_CST);
    uint32_t *before = atomic_exchange(&process->state, word);
    if (before && before != word)
        __atomic_store_n(before, STATE_STALE, __ATOMIC_SEQ_CST);
    /* A recorder may have rung just before the store above. */
    if (!process_awake() && process_doorbell_rung())
        __atomic_store_n(word, STATE_STALE, __ATOMIC_SEQ_CST);
    __atomic_store_n(&zl_hook_v1.state, word, __ATOMIC_RELEASE);
}
