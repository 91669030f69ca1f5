#include "runtime/task_records.h"

#define PAGE_SIZE (TASK_PAGE_RECORDS * sizeof(struct task_record))

#define PARKED_BITS 20
#define PARKED_SIZE ((sizeof(struct parked_task)) << PARKED_BITS)
#define PARKED_PROBES 8u

/* Whoever claims an entry is the only one to use it, until the scheduler hands that task to another thread. */
struct parked_task {
    _Atomic uint64_t outer;
    _Atomic uint64_t inner;
};

/* The stack of spare batches counts its changes in its high half, so that a swap cannot mistake an old top. */
static uint64_t changed_top(uint64_t top, uint32_t index) {
    return ((top >> 32) + 1) << 32 | index;
}

static bool take_spare_batch(struct thread *thread) {
    uint64_t top = zl_process->spare_task_batches;
    while ((uint32_t)top)
        if (atomic_compare_exchange_weak(&zl_process->spare_task_batches, &top,
                                         changed_top(top, task_record((uint32_t)top)->next_batch))) {
            thread->spare_tasks = (uint32_t)top;
            thread->spare_task_count = TASK_BATCH;
            return true;
        }
    return false;
}

static bool add_new_batch(struct thread *thread) {
    uint32_t first = zl_process->task_records_issued;
    do {
        if (first > TASK_INDEX_MASK)
            return false;
    } while (!atomic_compare_exchange_weak(&zl_process->task_records_issued, &first, first + TASK_BATCH));

    struct task_record *_Atomic *page = &zl_process->task_pages[first / TASK_PAGE_RECORDS];
    if (!*page) {
        struct task_record *ours = zl_os_map(PAGE_SIZE), *none = nullptr;
        if (!ours)
            return false;
        if (!atomic_compare_exchange_strong(page, &none, ours))
            zl_os_unmap(ours, PAGE_SIZE);
    }
    for (uint32_t index = first + TASK_BATCH - 1; index >= first && index > 0; index--) {
        task_record(index)->index = index;
        task_record(index)->next_spare = thread->spare_tasks;
        thread->spare_tasks = index;
        thread->spare_task_count++;
    }
    return true;
}

bool zl_task_records_refill(struct thread *thread) {
    KEEP_ERRNO;
    return take_spare_batch(thread) || (!thread->prepared && add_new_batch(thread));
}

void zl_task_records_reserve(struct thread *thread) {
    while (thread->spare_task_count < TASK_PAGE_RECORDS && add_new_batch(thread)) {
    }
}

void zl_task_records_spill(struct thread *thread) {
    uint32_t first = thread->spare_tasks;
    struct task_record *last = task_record(first);
    for (uint32_t i = 1; i < TASK_BATCH; i++)
        last = task_record(last->next_spare);
    thread->spare_tasks = last->next_spare;
    thread->spare_task_count -= TASK_BATCH;
    last->next_spare = 0;
    uint64_t top = zl_process->spare_task_batches;
    do {
        task_record(first)->next_batch = (uint32_t)top;
    } while (!atomic_compare_exchange_weak(&zl_process->spare_task_batches, &top, changed_top(top, first)));
}

static struct parked_task *parking_places(struct parked_task *table, uint64_t outer) {
    return &table[(outer >> TASK_INDEX_BITS) * 0x9e3779b97f4a7c15u >> (64 - PARKED_BITS) & ~(PARKED_PROBES - 1)];
}

bool zl_task_records_park(const struct thread *thread, uint64_t outer, uint64_t inner) {
    KEEP_ERRNO;
    if (!zl_process->parked_tasks && !thread->prepared) {
        struct parked_task *ours = zl_os_map(PARKED_SIZE), *none = nullptr;
        if (ours && !atomic_compare_exchange_strong(&zl_process->parked_tasks, &none, ours))
            zl_os_unmap(ours, PARKED_SIZE);
    }
    struct parked_task *table = zl_process->parked_tasks;
    for (unsigned i = 0; table && i < PARKED_PROBES; i++) {
        struct parked_task *place = parking_places(table, outer) + i;
        uint64_t vacant = 0;
        if (atomic_compare_exchange_strong(&place->outer, &vacant, outer)) {
            SET_RELAXED(place->inner, inner);
            return true;
        }
    }
    return false;
}

uint64_t zl_task_records_unpark(uint64_t outer) {
    struct parked_task *table = zl_process->parked_tasks;
    for (unsigned i = 0; table && outer && i < PARKED_PROBES; i++) {
        struct parked_task *place = parking_places(table, outer) + i;
        if (RELAXED(place->outer) == outer) {
            uint64_t inner = RELAXED(place->inner);
            atomic_store_explicit(&place->outer, 0, memory_order_release);
            return inner;
        }
    }
    return 0;
}
