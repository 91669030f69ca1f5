/* Times single annotations on a prepared thread, as a control loop makes them, and prints percentiles as JSON.
 * Usage: bench_latency floor|running|stopped COUNT. With "stopped" it first stops its parent, the writer. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <zoneline/zoneline.h>

/* Bursts with sleeps between, so that caches cool and the writer dozes as they would in a real loop. */
enum { BURST = 2000, PAUSE_US = 100 };

static uint32_t now_ns(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint32_t)(time.tv_sec * 1000000000 + time.tv_nsec);
}

#define TIME(slot, ...)              \
    do {                             \
        uint32_t before = now_ns();  \
        __VA_ARGS__;                 \
        *(slot) = now_ns() - before; \
    } while (0)

static int compare(const void *left, const void *right) {
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

static void time_annotations(uint32_t *times, size_t count) {
    for (size_t i = 0; i < count; i += 4) {
        TIME(&times[i], ZL_BEGIN("cycle"));
        TIME(&times[i + 1], ZL_TEXT("joint 3 near its limit"));
        TIME(&times[i + 2], ZL_PLOT("error", i % 100));
        TIME(&times[i + 3], ZL_END());
    }
}

static void time_nothing(uint32_t *times, size_t count) {
    for (size_t i = 0; i < count; i++)
        TIME(&times[i], (void)0);
}

int main(int argc, char **argv) {
    if (argc != 3)
        return 2;
    size_t count = (strtoul(argv[2], nullptr, 10) / BURST + 1) * BURST;
    int stop = strcmp(argv[1], "stopped") == 0;
    uint32_t *times = malloc(count * sizeof *times);
    if (!times)
        return 2;
    memset(times, 1, count * sizeof *times);
    ZL_THREAD_PREPARE();
    if (stop)
        kill(getppid(), SIGSTOP);
    for (size_t done = 0; done < count; done += BURST) {
        (strcmp(argv[1], "floor") == 0 ? time_nothing : time_annotations)(times + done, BURST);
        usleep(PAUSE_US);
    }
    if (stop)
        kill(getppid(), SIGCONT);
    qsort(times, count, sizeof *times, compare);
    printf("{\"annotations\": %zu, \"p50_ns\": %u, \"p99_ns\": %u, \"p9999_ns\": %u, \"max_ns\": %u}\n", count,
           times[count / 2], times[count - count / 100 - 1], times[count - count / 10000 - 1], times[count - 1]);
    free(times);
    return 0;
}
