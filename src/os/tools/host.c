#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <sys/utsname.h>
#include <time.h>

#include "os/tools/tools.h"

enum os_clock os_best_clock(void) {
    char source[64] = "";
    FILE *file = fopen("/sys/devices/system/clocksource/clocksource0/current_clocksource", "re");
    if (!file)
        return OS_CLOCK_MONOTONIC;
    static const char *const sources[] = {[OS_CLOCK_TSC] = "tsc\n", [OS_CLOCK_ARM_COUNTER] = "arch_sys_counter\n"};
    bool trusted = fgets(source, sizeof source, file) && strcmp(source, sources[OS_CLOCK_COUNTER]) == 0;
    fclose(file);
    return trusted ? OS_CLOCK_COUNTER : OS_CLOCK_MONOTONIC;
}

uint64_t os_counter(void) {
#ifdef __x86_64__
    __builtin_ia32_lfence();
    uint64_t ticks = __builtin_ia32_rdtsc();
    __builtin_ia32_lfence();
#else
    uint64_t ticks;
    __asm__ volatile("isb\nmrs %0, cntvct_el0\nisb" : "=r"(ticks) : : "memory");
#endif
    return ticks;
}

int64_t os_wall_clock(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

/* Early in a boot there is no randomness yet, and waiting for it would hold up the program. */
uint64_t os_random(void) {
    uint64_t random = 0;
    (void)!getrandom(&random, sizeof random, GRND_NONBLOCK);
    return random ^ (uint64_t)os_wall_clock();
}

const char *os_host_name(void) {
    static struct utsname system;
    uname(&system);
    return system.nodename;
}

const char *os_boot_name(void) {
    static char name[128];
    char boot[40] = "", seconds[24] = "0", nanoseconds[24] = "0";
    FILE *file = fopen("/proc/sys/kernel/random/boot_id", "re");
    if (!file)
        return "";
    bool known = fscanf(file, "%39s", boot) == 1;
    fclose(file);
    /* A time namespace shifts CLOCK_MONOTONIC. */
    file = fopen("/proc/self/timens_offsets", "re");
    if (file) {
        known &= fscanf(file, "%*s %23s %23s", seconds, nanoseconds) == 2;
        fclose(file);
    }
    snprintf(name, sizeof name, "%s %s %s", boot, seconds, nanoseconds);
    return known ? name : "";
}

unsigned os_core_count(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (unsigned)CPU_COUNT(&cores) : 1;
}
