/* A task that is entered and suspended, a zone inside a task, and tasks that sampling skips. Each phase or skipped task
 * counts as a zone. */
#include "common.h"

ZONED void phase(TASK task) {
    TASK_ENTER(task);
    KEEP(task);
    TASK_SUSPEND(task);
}

UNZONED uint64_t run_task_switch(uint64_t zones, uint64_t) {
    TASK task = TASK_CREATE();
    for (uint64_t i = 0; i < zones; i++)
        phase(task);
    TASK_FINISH(task);
    return zones;
}

UNZONED uint64_t run_task_zone(uint64_t zones, uint64_t seed) {
    TASK task = TASK_CREATE();
    TASK_ENTER(task);
    zones = run_empty(zones, seed);
    TASK_FINISH(task);
    return zones;
}

#ifdef TASK_SAMPLE
ZONED void short_task(void) {
    TASK task = TASK_CREATE();
    TASK_ENTER(task);
    KEEP(task);
    TASK_FINISH(task);
}

/* Whole runs of the rate, so that the number of kept tasks is known. */
UNZONED uint64_t run_task_skipped(uint64_t zones, uint64_t) {
    enum { RATE = 1000 };
    TASK_SAMPLE(RATE);
    zones = (zones + RATE - 1) / RATE * RATE;
    for (uint64_t i = 0; i < zones; i++)
        short_task();
    return zones;
}
#endif
