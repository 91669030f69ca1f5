/* ITT's tasks, under our collector or the stand-in for VTune's. Each place makes its string handle once. */
#include <ittnotify.h>

static __itt_domain *domain;

__attribute__((constructor)) static void create_domain(void) {
    __itt_get_collection_state(); /* loads the collector */
    domain = __itt_domain_create("bench");
}

static inline __attribute__((always_inline)) int begin_zone(__itt_string_handle **handle, const char *name) {
    if (!__atomic_load_n(handle, __ATOMIC_ACQUIRE))
        __atomic_store_n(handle, __itt_string_handle_create(name), __ATOMIC_RELEASE);
    __itt_task_begin(domain, __itt_null, __itt_null, __atomic_load_n(handle, __ATOMIC_ACQUIRE));
    return 0;
}

static inline __attribute__((always_inline)) void end_zone(const int *) {
    __itt_task_end(domain);
}

#define ZONE(name)                      \
    static __itt_string_handle *string; \
    const int zone __attribute__((cleanup(end_zone), unused)) = begin_zone(&string, name)

#include "../workloads/all.h"
