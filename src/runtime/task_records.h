/* What the runtime keeps of each live task. A handle is a record's index under its generation, which rises when the
 * task finishes: so a stale handle is recognised, and reaches only memory that is never unmapped. */
#ifndef ZONELINE_RUNTIME_TASK_RECORDS_H
#define ZONELINE_RUNTIME_TASK_RECORDS_H

#include "runtime/thread.h"

#define TASK_INDEX_BITS 24
#define TASK_INDEX_MASK ((1u << TASK_INDEX_BITS) - 1)
#define TASK_PAGE_RECORDS ((1u << TASK_INDEX_BITS) / TASK_PAGES)
#define TASK_BATCH 256u

static_assert(TASK_INDEX_MASK == ZL_I_TASK_RECORD && STATE_STEP == ZL_I_FIRST_STATE, "the inline path skips tasks");

#define RELAXED(variable) atomic_load_explicit(&(variable), memory_order_relaxed)
#define SET_RELAXED(variable, value) atomic_store_explicit(&(variable), value, memory_order_relaxed)

/* In the low bits of a record's status. */
#define TASK_RUNNING 1u

/* Other threads may read the atomic members while the task runs. The rest belong to the thread that runs it. */
struct task_record {
    alignas(64) _Atomic uint64_t status; /* the generation, in a handle's position */
    _Atomic uint64_t id;
    _Atomic uint32_t shown_in; /* the era in which its creation was emitted */
    _Atomic bool lost;         /* an event of it was dropped, so it is shown anew when it next runs */
    uint32_t used_in;          /* the era that `skips` and `status` are true for */
    uint32_t site;
    uint64_t phase;
    uint64_t ticks; /* when it was created, entered or left */
    uint64_t inner; /* one more than the handle of a task that ran inside it when it left, or 0 */
    struct skips skips;
    uint32_t index, next_spare;
    _Atomic uint32_t next_batch;
    uint32_t name_size;
    char name[96]; /* in place of the site's, for when it is shown late: after a pause or a loss */
};

/* Index 0 is no record's: handles with it stand for tasks that are not kept. */
static inline struct task_record *task_record(uint64_t handle) {
    uint32_t index = handle & TASK_INDEX_MASK;
    if (!index)
        return nullptr;
    struct task_record *page =
        atomic_load_explicit(&zl_process->task_pages[index / TASK_PAGE_RECORDS], memory_order_acquire);
    return page ? &page[index % TASK_PAGE_RECORDS] : nullptr;
}

static inline uint64_t task_generation(uint64_t handle) {
    return handle & ~(uint64_t)TASK_INDEX_MASK;
}

bool zl_task_records_refill(struct thread *thread);
void zl_task_records_spill(struct thread *thread);
/* Sets records aside for a thread that must not allocate. */
void zl_task_records_reserve(struct thread *thread);

/* A task that is not kept has no record for its `inner`, so that waits in a table. Taking gives 0 if there is none. */
bool zl_task_records_park(const struct thread *thread, uint64_t outer, uint64_t inner);
uint64_t zl_task_records_unpark(uint64_t outer);

/* Returns an index, or 0. Threads trade records in batches, so this rarely touches anything shared. */
static inline uint32_t task_records_take(struct thread *thread) {
    if (UNLIKELY(!thread->spare_tasks) && !zl_task_records_refill(thread))
        return 0;
    uint32_t index = thread->spare_tasks;
    thread->spare_tasks = task_record(index)->next_spare;
    thread->spare_task_count--;
    return index;
}

static inline void task_records_give(struct thread *thread, struct task_record *record) {
    record->next_spare = thread->spare_tasks;
    thread->spare_tasks = record->index;
    if (UNLIKELY(++thread->spare_task_count >= (thread->prepared ? TASK_PAGE_RECORDS : 0) + 2 * TASK_BATCH))
        zl_task_records_spill(thread);
}

#endif
