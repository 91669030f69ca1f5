/* The part of the runtime that is compiled into the program. It fixes a layout in users' binaries: any change to it
 * renames zl_hook_v1, so that old objects are refused by name. */
#ifndef ZONELINE_DETAIL_FAST_PATH_H
#define ZONELINE_DETAIL_FAST_PATH_H

#include "../functions.h"

/* The process's state word is odd while dormant. Otherwise it changes whenever sites and threads must look again: a
 * new recording, a fork, a pause, a domain switched. Each caches the value under which it may skip the library. */
#define ZL_I_DORMANT 1u
#define ZL_I_GATE_BUSY 7u
#define ZL_I_FIRST_STATE 8u        /* those from here on belong to a recording */
#define ZL_I_GATE_SKIPPING 4u      /* added to an open gate while `skipped_task` runs */
#define ZL_I_TASK_RECORD 0xffffffu /* these bits are 0 in the handle of a task that is not kept */
#define ZL_I_CHUNK_WORDS 4096u
#define ZL_I_BEGIN_EVENT 0x100000000u
#define ZL_I_END_EVENT 0x200000000u
#define ZL_I_NEXT_EVENT 0x300000000u
#ifdef __x86_64__
#define ZL_I_EPOCH_SHIFT 26
#else
#define ZL_I_EPOCH_SHIFT 22
#endif

typedef struct zl_i_thread {
    uint32_t gate;
    uint32_t exited;
    uint64_t epoch;        /* events hold only the clock's low half, so a new epoch goes through the library */
    uint64_t *chunk;       /* word 0 is the index of the next free word */
    uint64_t skipped_task; /* one that is not kept, and has entered without the library's knowledge */
    uint64_t skips_ahead;  /* the handle for the next task that sampling skips, plus how many it skips in a row */
    uint32_t skips_state;  /* for which that holds */
    uint32_t unused;
    void *const *parked_tasks; /* unless it points to null, a skipped task may have kept ones to bring back */
} zl_i_thread;

/* Several copies of the runtime in one process all point here at the first copy's state. */
typedef struct zl_i_hook {
    uint32_t *state;
    intptr_t thread_offset;
} zl_i_hook;

ZL_I_BEGIN_C
extern ZL_I_EXPORT zl_i_hook zl_hook_v1;
ZL_I_END_C

ZL_I_INLINE uint32_t zl_i_state(void) {
    return __atomic_load_n(__atomic_load_n(&zl_hook_v1.state, __ATOMIC_RELAXED), __ATOMIC_RELAXED);
}

ZL_I_INLINE int zl_i_awake(void) {
    return __builtin_expect(zl_i_state() & ZL_I_DORMANT, 1) == 0;
}

/* Volatile, because a fiber can change threads between two annotations of one function. */
ZL_I_INLINE zl_i_thread *zl_i_this_thread(void) {
    intptr_t offset = __atomic_load_n(&zl_hook_v1.thread_offset, __ATOMIC_RELAXED);
    zl_i_thread *thread;
#ifdef __x86_64__
    __asm__ volatile("{addq %%fs:0, %0|add %0, qword ptr fs:[0]}" : "=r"(thread) : "0"(offset) : "cc");
#else
    __asm__ volatile("mrs %0, tpidr_el0\n\tadd %0, %0, %1" : "=&r"(thread) : "r"(offset));
#endif
    return thread;
}

ZL_I_INLINE uint64_t zl_i_ticks(void) {
#ifdef __x86_64__
    return __builtin_ia32_rdtsc();
#else
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#endif
}

ZL_I_INLINE uint64_t zl_i_epoch_of(uint64_t ticks) {
    return ticks >> ZL_I_EPOCH_SHIFT & 0xffffffffu;
}

/* Gives the clock's low half and its epoch. x86 delivers two halves, and joining them first would cost a cycle. */
ZL_I_INLINE uint64_t zl_i_low_ticks(uint64_t *epoch) {
    uint64_t ticks;
#ifdef __x86_64__
    uint64_t high;
    __asm__ volatile("rdtsc\n\t{shldl %2, %%eax, %%edx|shld edx, eax, %2}"
                     : "=a"(ticks), "=d"(high)
                     : "I"(32 - ZL_I_EPOCH_SHIFT)
                     : "cc");
    *epoch = high;
    return ticks;
#else
    ticks = zl_i_ticks();
    *epoch = zl_i_epoch_of(ticks);
    return ticks & 0xffffffffu;
#endif
}

ZL_I_INLINE void zl_i_set_gate(zl_i_thread *thread, uint32_t gate) {
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    __atomic_store_n(&thread->gate, gate, __ATOMIC_RELAXED);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

/* Appends a one-word event, or returns 0. The gate is busy meanwhile, which keeps a signal handler out of the chunk. */
/* NOLINTNEXTLINE(bugprone-easily-swappable-parameters) */
ZL_I_INLINE int zl_i_append(uint32_t state, uint64_t event) {
    zl_i_thread *thread = zl_i_this_thread();
    int appended = 0;
    if (__builtin_expect(thread->gate == state, 1)) {
        uint64_t *chunk, used, ticks, epoch;
        zl_i_set_gate(thread, ZL_I_GATE_BUSY);
        chunk = thread->chunk;
        used = *chunk;
        ticks = zl_i_low_ticks(&epoch);
        if (__builtin_expect(used < ZL_I_CHUNK_WORDS, 1) && __builtin_expect(epoch == thread->epoch, 1)) {
            chunk[used] = event | ticks;
            __atomic_store_n(chunk, used + 1, __ATOMIC_RELEASE);
            appended = 1;
        }
        zl_i_set_gate(thread, state);
    }
    return appended;
}

/* cache[0] holds a state in its low half and, for that state, the begin of a zone at that site in its high half. */
ZL_I_INLINE int zl_i_append_site(uint32_t state, const zl_site *site, uint64_t kind) {
    uint64_t begin = __atomic_load_n(&site->cache[0], __ATOMIC_ACQUIRE) ^ state;
    return __builtin_expect((begin & 0xffffffffu) == 0, 1) && zl_i_append(state, begin + (kind - ZL_I_BEGIN_EVENT));
}

ZL_I_INLINE void zl_i_begin_in(uint32_t state, zl_site *site) {
    if (!zl_i_append_site(state, site, ZL_I_BEGIN_EVENT)) {
        zl_str own = {ZL_I_NULL, 0};
        zl_begin(site, own);
    }
}

ZL_I_INLINE void zl_i_begin(zl_site *site) {
    zl_i_begin_in(zl_i_state(), site);
}

/* Returns whether the zone is to be ended. */
ZL_I_INLINE int zl_i_begin_if_awake(zl_site *site) {
    uint32_t state = zl_i_state();
    if (__builtin_expect(state & ZL_I_DORMANT, 1))
        return 0;
    zl_i_begin_in(state, site);
    return 1;
}

ZL_I_INLINE void zl_i_next(zl_site *site) {
    if (!zl_i_append_site(zl_i_state(), site, ZL_I_NEXT_EVENT)) {
        zl_str own = {ZL_I_NULL, 0};
        zl_next(site, own);
    }
}

ZL_I_INLINE void zl_i_end(void) {
    if (!zl_i_append(zl_i_state(), ZL_I_END_EVENT))
        zl_end();
}

/* A task that sampling skips never reaches the library, unless something happens inside it. */
ZL_I_INLINE int zl_i_create_skipped(zl_task *task) {
    uint32_t state = zl_i_state();
    zl_i_thread *thread = zl_i_this_thread();
    uint64_t ahead;
    if (state < ZL_I_FIRST_STATE || thread->skips_state != state)
        return 0;
    ahead = thread->skips_ahead;
    if (!(ahead & ZL_I_TASK_RECORD))
        return 0;
    thread->skips_ahead = ahead + ZL_I_TASK_RECORD;
    task->id = ahead - (ahead & ZL_I_TASK_RECORD);
    return 1;
}

ZL_I_INLINE int zl_i_enter_skipped(zl_task task) {
    uint32_t state;
    zl_i_thread *thread;
    if (task.id & ZL_I_TASK_RECORD || !task.id)
        return 0;
    state = zl_i_state();
    thread = zl_i_this_thread();
    if (__builtin_expect(thread->gate != state || __atomic_load_n(thread->parked_tasks, __ATOMIC_RELAXED), 0))
        return 0;
    zl_i_set_gate(thread, ZL_I_GATE_BUSY);
    thread->skipped_task = task.id;
    zl_i_set_gate(thread, state + ZL_I_GATE_SKIPPING);
    return 1;
}

ZL_I_INLINE int zl_i_leave_skipped(zl_task task) {
    uint32_t state;
    zl_i_thread *thread;
    if (task.id & ZL_I_TASK_RECORD || !task.id)
        return 0;
    state = zl_i_state();
    thread = zl_i_this_thread();
    if (state < ZL_I_FIRST_STATE || thread->gate != state + ZL_I_GATE_SKIPPING)
        return 0;
    zl_i_set_gate(thread, ZL_I_GATE_BUSY);
    if (__builtin_expect(thread->skipped_task != task.id, 0)) {
        zl_i_set_gate(thread, state + ZL_I_GATE_SKIPPING);
        return 0;
    }
    thread->skipped_task = 0;
    zl_i_set_gate(thread, state);
    return 1;
}

ZL_I_INLINE zl_task zl_i_task_create(zl_site *site, zl_str name) {
    zl_task task = {0};
    return zl_i_create_skipped(&task) ? task : zl_task_create(site, name);
}

ZL_I_INLINE void zl_i_task_enter(zl_task task) {
    if (!zl_i_enter_skipped(task))
        zl_task_enter(task);
}

ZL_I_INLINE void zl_i_task_finish(zl_task task) {
    if (!zl_i_leave_skipped(task))
        zl_task_finish(task);
}

#endif
