/* Two bare reads of the CPU's counter for each zone. Nothing that times both ends can cost less. */
#include <stdint.h>

static inline __attribute__((always_inline)) int read_counter(const int *) {
#ifdef __x86_64__
    __asm__ volatile("rdtsc" : : : "rax", "rdx");
#else
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
#endif
    return 0;
}

#define ZONE(name) const int zone __attribute__((cleanup(read_counter), unused)) = read_counter(0)
#define ZONE_WITH_TEXT(name, text, size) ZONE(name)

#define TASK int
#define TASK_CREATE() 0
#define TASK_ENTER(task) read_counter(&(task))
#define TASK_SUSPEND TASK_ENTER
#define TASK_FINISH TASK_ENTER

#include "../workloads/all.h"
