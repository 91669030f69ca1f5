/* Stands in for VTune's collector, and does the least that one can: it reads the clock at both ends of a task. */
#define INTEL_NO_MACRO_BODY
#include <ittnotify.h>
#include <zoneline/detail/fast_path.h>

static __itt_domain domain = {.flags = 1};
static __itt_string_handle string;
static thread_local __attribute__((tls_model("initial-exec"))) volatile uint64_t ticks;

#pragma GCC diagnostic ignored "-Wunused-parameter"

const char *__itt_api_version(void) {
    return "clock";
}

__itt_domain *__itt_domain_create(const char *name) {
    return &domain;
}

__itt_string_handle *__itt_string_handle_create(const char *name) {
    return &string;
}

void __itt_task_begin(const __itt_domain *in, __itt_id id, __itt_id parent, __itt_string_handle *name) {
    ticks = zl_i_ticks();
}

void __itt_task_end(const __itt_domain *in) {
    ticks = zl_i_ticks();
}
