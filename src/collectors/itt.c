/* The ITT collector. Each module of the program loads it through INTEL_LIBITTNOTIFY64. This file has the way in,
 * handles, control, sync objects and heaps. */
#include "collectors/itt.h"

#include <pthread.h>

/* NOLINTBEGIN(misc-unused-parameters): ITT fixes the signatures */
#pragma GCC diagnostic ignored "-Wunused-parameter"

/* The start of ITT's __itt_global, whose header its packages leave out. */
struct itt_module {
    unsigned char magic[8];
    unsigned long version[3];
    long flags[3];
    pthread_mutex_t mutex;
    void *library, *error_handler;
    const char **library_path;
    struct itt_slot {
        const char *name;
        void (**function)(void);
        void (*initial)(void), (*fallback)(void);
        int group;
    } *slots;
};

struct domain_handle {
    struct key key;
    __itt_domain handle;
};

struct string_handle {
    struct key key;
    __itt_string_handle handle;
};

static _Atomic bool detached;

struct domain *itt_find_domain(const __itt_domain *handle) {
    struct domain *domain = domain_named(ENTRY_ITT_DOMAIN, text_of(handle ? handle->nameA : nullptr));
    if (handle)
        __atomic_store_n(&((__itt_domain *)handle)->extra2, domain, __ATOMIC_RELEASE);
    return domain;
}

struct label *itt_find_label(const struct domain *domain, __itt_string_handle *name) {
    struct label *label = label_for(domain, itt_text(name), 0);
    if (name)
        __atomic_store_n(&name->extra2, label, __ATOMIC_RELEASE);
    return label;
}

static __itt_domain *domain_create(const char *name) {
    struct domain *domain = domain_named(ENTRY_ITT_DOMAIN, text_of(name));
    struct domain_handle *made = REGISTER(struct domain_handle, {.kind = ENTRY_ITT_DOMAIN_HANDLE, .owner = domain},
                                          {.flags = 1, .nameA = domain->key.text.data, .extra2 = domain});
    return made ? &made->handle : nullptr;
}

static __itt_string_handle *string_handle_create(const char *name) {
    const struct key *text = registry_text(text_of(name));
    struct string_handle *made =
        text ? REGISTER(struct string_handle, {.kind = ENTRY_ITT_STRING, .owner = text}, {.strA = text->text.data})
             : nullptr;
    return made ? &made->handle : nullptr;
}

static const char *api_version(void) {
    return "Zoneline " ZONELINE_VERSION;
}

static void pause_scoped(__itt_collection_scope scope) {
    if (scope & __itt_collection_scope_host)
        zl_pause();
}

static void resume_scoped(__itt_collection_scope scope) {
    if (scope & __itt_collection_scope_host && !detached)
        zl_resume();
}

static void resume(void) {
    resume_scoped(__itt_collection_scope_host);
}

static void detach(void) {
    detached = true;
    zl_pause();
}

static void thread_set_name(const char *name) {
    zl_thread_name(text_of(name));
}

static void thread_ignore(void) {
    this_thread.ignores_itt = true;
}

static void sync_rename(void *address, const char *name) {
    zl_lock_name((uintptr_t)address, text_of(name));
}

static void sync_create(void *address, const char *type, const char *name, int attributes) {
    sync_rename(address, name && *name ? name : type);
}

static void sync_destroy(void *address) {
    sync_rename(address, nullptr);
}

static void sync_prepare(void *address) {
    if (!itt_ignored())
        zl_lock_wait((uintptr_t)address, ZL_EXCLUSIVE);
}

static void sync_cancel(void *address) {
    if (!itt_ignored())
        zl_lock_try((uintptr_t)address, ZL_EXCLUSIVE, 0);
}

static void sync_acquired(void *address) {
    if (!itt_ignored())
        zl_lock_acquired((uintptr_t)address, ZL_EXCLUSIVE);
}

static void sync_releasing(void *address) {
    if (!itt_ignored())
        zl_lock_released((uintptr_t)address, ZL_EXCLUSIVE);
}

/* One function allocates and another frees, so the pool is their domain. Ignored threads count, or frees would be
 * missing. */
static __itt_heap_function heap_function_create(const char *name, const char *domain) {
    return (void *)registry_text(text_of(domain));
}

static zl_str pool_of(__itt_heap_function function) {
    return function ? ((const struct key *)function)->text : text_of("");
}

static void heap_allocate_end(__itt_heap_function function, void **address, size_t size, int initialized) {
    if (address)
        zl_alloc(nullptr, pool_of(function), (uintptr_t)*address, size);
}

static void heap_free_begin(__itt_heap_function function, void *address) {
    zl_free(nullptr, pool_of(function), (uintptr_t)address);
}

static void heap_reallocate_end(__itt_heap_function function, void *old, void **address, size_t size, int initialized) {
    if ((address && *address) || !size)
        heap_free_begin(function, old);
    heap_allocate_end(function, address, size, initialized);
}

static const struct itt_binding bindings[] = {
    ITT_BIND(domain_create),       ITT_BIND(string_handle_create),
    ITT_BIND(api_version),         {"pause", zl_pause},
    ITT_BIND(pause_scoped),        ITT_BIND(resume),
    ITT_BIND(resume_scoped),       ITT_BIND(detach),
    ITT_BIND(thread_set_name),     ITT_BIND(thread_ignore),
    ITT_BIND(sync_create),         ITT_BIND(sync_rename),
    ITT_BIND(sync_destroy),        ITT_BIND(sync_prepare),
    ITT_BIND(sync_cancel),         ITT_BIND(sync_acquired),
    ITT_BIND(sync_releasing),      ITT_BIND(heap_function_create),
    ITT_BIND(heap_allocate_end),   ITT_BIND(heap_free_begin),
    ITT_BIND(heap_reallocate_end), {nullptr, nullptr},
};

static void bind_slot(const struct itt_slot *slot) {
    static const char prefix[] = "__itt_";
    const struct itt_binding *const lists[] = {bindings, itt_task_bindings, itt_counter_bindings};
    void (*function)(void) = slot->fallback;
    if (strncmp(slot->name, prefix, sizeof prefix - 1) == 0)
        for (size_t i = 0; i < sizeof lists / sizeof *lists; i++)
            for (const struct itt_binding *binding = lists[i]; binding->name; binding++)
                if (strcmp(slot->name + sizeof prefix - 1, binding->name) == 0)
                    function = binding->function;
    __atomic_store_n(slot->function, function, __ATOMIC_RELEASE);
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): ITT looks for this name */
EXPORTED void __itt_api_init(struct itt_module *module, int groups) {
    for (const struct itt_slot *slot = module->slots; slot->name; slot++)
        bind_slot(slot);
}

/* NOLINTEND(misc-unused-parameters) */
