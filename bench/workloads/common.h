/* Workloads are written once, in the common part of C and C++, and each zone is a function of its own. */
#ifndef BENCH_WORKLOADS_COMMON_H
#define BENCH_WORKLOADS_COMMON_H

#include <stddef.h>
#include <stdint.h>

/* Aligned, so that where a function happens to fall does not decide between two backends. */
#define ZONED static __attribute__((noinline, aligned(64)))
/* Hidden from tracers that take every function for a zone. */
#define UNZONED static inline __attribute__((no_instrument_function))

/* Makes the compiler compute a value, and keep the function that this stands in. */
#define KEEP(value) __asm__ volatile("" : : "r"(value))

UNZONED uint64_t next_random(uint64_t state) {
    state ^= state << 13;
    state ^= state >> 7;
    return state ^ (state << 17);
}

#endif
