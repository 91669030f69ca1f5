#include "runtime/task_records.h"

#define PAGE_SIZE (TASK_PAGE_RECORDS * sizeof(struct task_record))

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
        struct task_record *ours = zl_os_map(PAGE_SIZE), *none = NULL;
        if (!ours)
            return false;
        if (!atomic_compare_exchange_strong(page, &none, ours))
            zl_os_unmap(ours, PAGE_SIZE);
    }
    for (uint32_t index = first + TASK_BATCH - 1; index >= first && index > 0; index--) {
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
