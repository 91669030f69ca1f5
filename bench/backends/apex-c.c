/* APEX's C API, from the library that ZONELINE_APEX names. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>

static void *(*start)(int kind, const char *name);
static void (*stop)(void *timer);

__attribute__((constructor)) static void load(void) {
    const char *path = getenv("ZONELINE_APEX");
    void *library = path ? dlopen(path, RTLD_NOW) : nullptr;
    if (!library)
        exit(2);
    start = (void *(*)(int, const char *))dlsym(library, "apex_start");
    stop = (void (*)(void *))dlsym(library, "apex_stop");
    ((int (*)(const char *, uint64_t, uint64_t))dlsym(library, "apex_init"))("main", 0, 1);
}

static inline __attribute__((always_inline)) void end_zone(void *const *timer) {
    stop(*timer);
}

#define ZONE(name) void *const zone __attribute__((cleanup(end_zone), unused)) = start(1, name)

#include "../workloads/all.h"
