/* A collector for Intel's libittnotify.a to load, in place of VTune's. It writes itt.calls. The library binds it by
 * name, for the groups in INTEL_ITTNOTIFY_GROUPS. */
#define INTEL_NO_MACRO_BODY
#include <ittnotify.h>
#include <string.h>

#include "calls.h"

__attribute__((constructor)) static void start(void) {
    open_calls("itt.calls");
}

const char *__itt_api_version(void) {
    return "test";
}

static void *lasting(size_t size) {
    static uint64_t arena[1 << 22];
    static size_t used;
    size_t words = size / sizeof *arena + 1, at = __atomic_fetch_add(&used, words, __ATOMIC_RELAXED);
    if (at + words > sizeof arena / sizeof *arena)
        abort();
    return &arena[at];
}

static char *joined(const char *domain, const char *name) {
    size_t size = strlen(domain) + strlen(name) + 2;
    char *text = lasting(size);
    snprintf(text, size, "%s%s%s", domain, *domain ? "/" : "", name);
    return text;
}

__itt_domain *__itt_domain_create(const char *name) {
    __itt_domain *domain = lasting(sizeof *domain);
    domain->flags = 1;
    domain->nameA = joined("", name);
    return domain;
}

__itt_string_handle *__itt_string_handle_create(const char *name) {
    __itt_string_handle *handle = lasting(sizeof *handle);
    handle->strA = joined("", name);
    return handle;
}

void __itt_task_begin(const __itt_domain *domain, __itt_id id, __itt_id parent, __itt_string_handle *name) {
    note("begin", id.d1 + parent.d1, name->strA, "%s", domain->nameA);
}

void __itt_task_end(const __itt_domain *domain) {
    note("end", 0, "", "%s", domain->nameA);
}

static uint64_t number(__itt_id id) {
    return id.d1 << 20 ^ id.d2;
}

void __itt_task_begin_overlapped(const __itt_domain *domain, __itt_id id, __itt_id parent, __itt_string_handle *name) {
    note("start", number(id) + parent.d1, name->strA, "%s", domain->nameA);
}

void __itt_task_end_overlapped(const __itt_domain *domain, __itt_id id) {
    note("stop", number(id), "", "%s", domain->nameA);
}

void __itt_marker(const __itt_domain *domain, __itt_id id, __itt_string_handle *name, __itt_scope) {
    note("mark", number(id), name->strA, "%s", domain->nameA);
}

void __itt_metadata_str_add(const __itt_domain *, __itt_id id, __itt_string_handle *key, const char *text,
                            size_t size) {
    note(id.d1 ? "metadata" : "data", number(id), key->strA, "%.*s", (int)size, text);
}

void __itt_metadata_add(const __itt_domain *, __itt_id id, __itt_string_handle *key, __itt_metadata_type type, size_t,
                        void *data) {
    int64_t whole;
    double real;
    memcpy(&whole, data, sizeof whole);
    memcpy(&real, data, sizeof real);
    note(id.d1 ? "metadata" : "data", number(id), key->strA, "%g",
         type == __itt_metadata_double ? real : (double)whole);
}

void __itt_frame_begin_v3(const __itt_domain *domain, __itt_id *id) {
    note_plain("frame", id != nullptr, domain->nameA);
}

void __itt_frame_end_v3(const __itt_domain *domain, __itt_id *id) {
    note_plain("frame end", id != nullptr, domain->nameA);
}

__itt_counter __itt_counter_create_typed(const char *name, const char *domain, __itt_metadata_type type) {
    return type == __itt_metadata_double ? (__itt_counter)joined(domain, name) : nullptr;
}

void __itt_counter_set_value(__itt_counter counter, void *value) {
    note("plot", 0, (const char *)counter, "%g", *(const double *)value);
}

__itt_heap_function __itt_heap_function_create(const char *name, const char *domain) {
    return joined(domain, name);
}

void __itt_heap_allocate_end(__itt_heap_function heap, void **address, size_t size, int) {
    note("heap alloc", (uintptr_t)*address, heap, "%zu", size);
}

void __itt_heap_free_begin(__itt_heap_function heap, void *address) {
    note_plain("heap free", (uintptr_t)address, heap);
}

void __itt_thread_set_name(const char *name) {
    note_plain("thread", 0, name);
}

void __itt_sync_create(void *address, const char *type, const char *name, int) {
    note("sync name", (uintptr_t)address, name, "%s", type);
}

void __itt_sync_prepare(void *address) {
    note_plain("sync prepare", (uintptr_t)address, "");
}

void __itt_sync_acquired(void *address) {
    note_plain("sync acquired", (uintptr_t)address, "");
}

void __itt_sync_releasing(void *address) {
    note_plain("sync releasing", (uintptr_t)address, "");
}

void __itt_pause(void) {
    note_plain("pause", 0, "");
}

void __itt_resume(void) {
    note_plain("resume", 0, "");
}
