/* What the driver needs from a backend's program. Each file in backends/ defines
 *
 *     ZONE("name")                     a zone until the end of the function
 *     ZONE_WITH_TEXT("name", text, n)  the same with text, if the backend has that
 *     TASK and TASK_CREATE() etc.      a task's type and life, if it has tasks
 *
 * and then includes workloads/all.h.
 */
#ifndef BENCH_BENCH_H
#define BENCH_BENCH_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct workload {
    const char *name;
    /* Runs about this many zones on the calling thread, and returns how many it ran. */
    uint64_t (*run)(uint64_t zones, uint64_t seed);
};

/* Ends with a null name. */
extern const struct workload workloads[];

/* A backend that defines this is not timed until it returns nonzero, if BENCH_WAIT is set. */
__attribute__((weak)) int backend_connected(void);

#ifdef __cplusplus
}
#endif

#endif
