/* 2,048 functions with an empty zone each, called in random order, so that code and sites do not stay in cache. */
#include "common.h"

#define TIMES_8(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7)
/* clang-format off */
#define TIMES_32(X, n) TIMES_8(X, n##0) TIMES_8(X, n##1) TIMES_8(X, n##2) TIMES_8(X, n##3)
#define TIMES_128(X, n) TIMES_32(X, n##0) TIMES_32(X, n##1) TIMES_32(X, n##2) TIMES_32(X, n##3)
#define TIMES_512(X, n) TIMES_128(X, n##0) TIMES_128(X, n##1) TIMES_128(X, n##2) TIMES_128(X, n##3)
#ifdef __clang_analyzer__
#define EACH_SITE(X) TIMES_8(X, site_)
#else
#define EACH_SITE(X) TIMES_512(X, site_0) TIMES_512(X, site_1) TIMES_512(X, site_2) TIMES_512(X, site_3)
#endif
/* clang-format on */

/* The comment in the assembly keeps the compiler from merging functions that a backend leaves the same. */
#define DEFINE_SITE(name)                    \
    ZONED void name(void) {                  \
        ZONE(#name);                         \
        __asm__ volatile("/* " #name " */"); \
    }
#define LIST_SITE(name) name,

EACH_SITE(DEFINE_SITE)

UNZONED uint64_t run_sites(uint64_t zones, uint64_t state) {
    static void (*const sites[])(void) = {EACH_SITE(LIST_SITE)};
    for (uint64_t i = 0; i < zones; i++) {
        state = next_random(state);
        sites[state % (sizeof sites / sizeof *sites)]();
    }
    return zones;
}
