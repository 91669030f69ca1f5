/* Runs one workload on some threads and prints its timing as JSON. Without arguments it lists the workloads. */
#include "bench.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { MAX_THREADS = 4096, CONNECT_SECONDS = 20, SETTLE_MS = 100 };

struct worker {
    pthread_t thread;
    uint64_t zones, seed;
    uint64_t start_ns, end_ns, cpu_ns;
};

static const struct workload *chosen;
static struct worker workers[MAX_THREADS];
static pthread_barrier_t ready;

static uint64_t now_ns(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static void *work(void *argument) {
    struct worker *worker = argument;
    pthread_barrier_wait(&ready);
    uint64_t cpu_start_ns = now_ns(CLOCK_THREAD_CPUTIME_ID);
    worker->start_ns = now_ns(CLOCK_MONOTONIC);
    worker->zones = chosen->run(worker->zones, worker->seed);
    worker->end_ns = now_ns(CLOCK_MONOTONIC);
    worker->cpu_ns = now_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_start_ns;
    return nullptr;
}

static int wait_for_backend(void) {
    if (!backend_connected || !getenv("BENCH_WAIT"))
        return 1;
    for (int ms = 0; ms < CONNECT_SECONDS * 1000 && !backend_connected(); ms++)
        usleep(1000);
    /* What a new connection exchanges first is not the cost of a zone. */
    usleep(SETTLE_MS * 1000);
    return backend_connected();
}

static void print_result(unsigned threads) {
    uint64_t zones = 0, start_ns = UINT64_MAX, end_ns = 0, cpu_ns = 0;
    for (const struct worker *worker = workers; worker < workers + threads; worker++) {
        zones += worker->zones;
        cpu_ns += worker->cpu_ns;
        start_ns = worker->start_ns < start_ns ? worker->start_ns : start_ns;
        end_ns = worker->end_ns > end_ns ? worker->end_ns : end_ns;
    }
    printf("{\"zones\": %" PRIu64 ", \"wall_ns\": %" PRIu64 ", \"end_ns\": %" PRIu64 ", \"workers_cpu_ns\": %" PRIu64
           ", \"process_cpu_ns\": %" PRIu64 "}\n",
           zones, end_ns - start_ns, end_ns, cpu_ns, now_ns(CLOCK_PROCESS_CPUTIME_ID));
}

static int fail(const char *message) {
    fprintf(stderr, "%s\n", message);
    return 2;
}

int main(int argc, char **argv) {
    for (const struct workload *workload = workloads; workload->name; workload++) {
        if (argc == 1)
            puts(workload->name);
        else if (strcmp(argv[1], workload->name) == 0)
            chosen = workload;
    }
    if (argc == 1)
        return 0;
    unsigned long threads = argc == 4 ? strtoul(argv[2], nullptr, 10) : 0;
    if (!chosen || threads < 1 || threads > MAX_THREADS)
        return fail("usage: PROGRAM [WORKLOAD THREADS ZONES], with 1 to 4096 threads");
    if (!wait_for_backend())
        return fail("no recorder connected");

    pthread_barrier_init(&ready, nullptr, (unsigned)threads);
    for (unsigned i = 0; i < threads; i++) {
        workers[i].zones = (strtoull(argv[3], nullptr, 10) + i) / threads;
        workers[i].seed = 0x9e3779b97f4a7c15 * (i + 1);
        if (i > 0 && pthread_create(&workers[i].thread, nullptr, work, &workers[i]) != 0)
            return fail("cannot start a thread");
    }
    work(&workers[0]);
    for (unsigned i = 1; i < threads; i++)
        pthread_join(workers[i].thread, nullptr);
    print_result((unsigned)threads);
    return 0;
}
