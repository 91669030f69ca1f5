/* Stands in for libapex, and writes apex.calls. */
#include <stdatomic.h>

#include "calls.h"

static void *begin(const char *verb, int kind, const char *name) {
    static atomic_ulong timers;
    uint64_t timer = ++timers;
    if (kind != 1)
        abort();
    note("begin", timer, name, "%s", verb);
    return (void *)timer;
}

int apex_init(const char *thread, uint64_t rank, uint64_t ranks) {
    open_calls("apex.calls");
    note("thread", rank, thread, "%" PRIu64, ranks);
    return 0;
}

void *apex_start(int kind, const char *name) {
    return begin("start", kind, name);
}

void apex_stop(void *timer) {
    note_plain("end", (uintptr_t)timer, "");
}

void apex_yield(void *timer) {
    note_plain("yield", (uintptr_t)timer, "");
}

void apex_sample_value(const char *name, double value, bool per_thread) {
    note("plot", per_thread, name, "%g", value);
}

void apex_register_thread(const char *name) {
    note_plain("thread", 0, name);
}

void apex_exit_thread(void) {
    note_plain("exit", 0, "");
}

void apex_send(uint64_t tag, uint64_t size, uint64_t target) {
    note("send", tag, "", "%" PRIu64 " to %" PRIu64, size, target);
}

void apex_recv(uint64_t tag, uint64_t size, uint64_t source, uint64_t source_thread) {
    note("receive", tag, "", "%" PRIu64 " from %" PRIu64 ".%" PRIu64, size, source, source_thread);
}
