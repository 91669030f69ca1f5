/* Writes the files of an MPI-like job whose hosts' clocks are hours apart and drift: bench_ranks FOLDER RANKS ZONES.
 * In each step a rank runs a tree of zones, and exchanges messages with its neighbours in a ring and with one far rank.
 */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "random.h"
#include "trace_builder.h"

enum { RANKS_PER_HOST = 8, TREES_PER_STEP = 48, ZONES_PER_STEP = 4 * TREES_PER_STEP + 1, STEP_NS = 1000000 };

struct rank {
    struct builder *builder;
    uint64_t random;
    double rate;
    uint32_t sites[5];
};

static void add(struct rank *rank, int64_t time, struct trace_event event) {
    event.time = (int64_t)((double)time * rank->rate);
    builder_add(rank->builder, 0, &event);
}

static int64_t add_tree(struct rank *rank, int64_t time) {
    static const int moves[] = {1, 2, 0, 3, 4, 0, 0, 0}; /* a site to begin, or 0 for an end */
    for (size_t i = 0; i < sizeof moves / sizeof *moves; i++) {
        time += 20 + random_below(&rank->random, 2000);
        add(rank, time,
            (struct trace_event){.kind = moves[i] ? EVENT_BEGIN : EVENT_END,
                                 .site = moves[i] ? rank->sites[moves[i]] : 0});
    }
    return time;
}

static void add_step(struct rank *rank, uint64_t own, uint64_t ranks, uint64_t step) {
    int64_t time = (int64_t)step * STEP_NS, exchange = time + STEP_NS * 9 / 10;
    for (int i = 0; i < TREES_PER_STEP; i++)
        time = add_tree(rank, time);
    uint64_t peers[] = {(own + 1) % ranks, (own + ranks - 1) % ranks, (own + ranks / 2) % ranks};
    size_t count = sizeof peers / sizeof *peers;
    add(rank, time, (struct trace_event){.kind = EVENT_BEGIN, .site = rank->sites[0]});
    for (size_t i = 0; i < count; i++)
        add(rank, exchange + (int64_t)i,
            (struct trace_event){.kind = EVENT_SEND, .operands = {step + 1, own << 32 | peers[i], 4096}});
    time = exchange + 2000;
    for (size_t i = 0; i < count; i++)
        add(rank, time += random_below(&rank->random, 10000),
            (struct trace_event){.kind = EVENT_RECEIVE, .operands = {step + 1, peers[i] << 32 | own}});
    add(rank, time, (struct trace_event){.kind = EVENT_END});
}

static bool write_rank(const char *folder, uint64_t own, uint64_t ranks, uint64_t steps) {
    static const char *const names[] = {"exchange", "cell", "gather", "solve", "flux"};
    uint64_t of_host = own / RANKS_PER_HOST;
    char *host = memory_format("node%lu", of_host), *path = memory_format("%s/%lu.zlt", folder, own);
    struct rank rank = {builder_create(), own, 1 + ((double)random_below(&of_host, 101) - 50) * 1e-6, {}};
    struct trace_run *run = &rank.builder->run;
    run->wall_origin = INT64_C(1800000000000000000) + (int64_t)random_below(&of_host, 20000) * 1000000000;
    run->rank = (int32_t)own;
    run->host = run->boot = host;
    run->end = (int64_t)((double)(steps * STEP_NS) * rank.rate);
    builder_track(rank.builder, builder_process(rank.builder, 100), 100, "main");
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        rank.sites[i] = builder_name(rank.builder, names[i]);
    for (uint64_t step = 0; step < steps; step++)
        add_step(&rank, own, ranks, step);
    bool written = link(builder_seal(rank.builder), path) == 0;
    if (!written)
        perror(path);
    builder_destroy(rank.builder);
    free(host);
    free(path);
    return written;
}

int main(int count, char **words) {
    uint64_t ranks = count == 4 ? strtoull(words[2], nullptr, 10) : 0;
    if (ranks < 4 || ranks % 2) {
        fputs("usage: bench_ranks FOLDER RANKS ZONES, with an even number of ranks from 4\n", stderr);
        return 2;
    }
    uint64_t steps = strtoull(words[3], nullptr, 10) / ranks / ZONES_PER_STEP + 1;
    setenv("TMPDIR", words[1], 1);
    for (uint64_t own = 0; own < ranks; own++)
        if (!write_rank(words[1], own, ranks, steps))
            return 1;
    printf("%lu\n", steps * ranks * ZONES_PER_STEP);
}
