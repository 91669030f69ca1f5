/* Plugins load and start outside the process's lock: they take the loader's, and may annotate. */
#include "runtime/backends.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "runtime/made_sites.h"
#include "runtime/thread.h"
#include "wire/plugins.h"

#define BLANKS " \t\r\n"

/* The name of a linked backend that has been asked for or offered, but not both. */
struct backend_name {
    struct backend_name *next;
    const zl_backend *offered;
    char name[];
};

struct request {
    char name[PATH_MAX], folder[PATH_MAX], path[PATH_MAX];
};

/* A null name finds a free place. */
static int find_backend(const char *name) {
    for (int i = 0; i < MAX_BACKENDS; i++) {
        const char *other = zl_process->backends[i].name;
        if (name && other ? strcmp(other, name) == 0 : name == other)
            return i;
    }
    return -1;
}

static bool refuse(const char *name, const char *cause) {
    zl_os_complain("the backend %s is off: %s", name, cause);
    return false;
}

/* Returns its place, -1 if there is none, or MAX_BACKENDS if it has one already. */
static int claim_place(const zl_backend *backend) {
    struct thread *thread = zl_thread_lock();
    if (!thread)
        return -1;
    int place = find_backend(backend->name) >= 0 ? MAX_BACKENDS : find_backend(nullptr);
    if (place >= 0 && place < MAX_BACKENDS)
        zl_process->backends[place].name = backend->name;
    zl_thread_unlock(thread);
    return place;
}

static bool add(const zl_backend *backend) {
    if (backend->version != ZL_BACKEND_VERSION)
        return refuse(backend->name, "it was built for another version of Zoneline");
    int place = claim_place(backend);
    if (place < 0)
        return refuse(backend->name, "too many are running");
    if (place == MAX_BACKENDS)
        return true;
    struct running_backend *running = &zl_process->backends[place];
    const char *cause = backend->start ? backend->start(&running->context) : nullptr;
    struct thread *thread = zl_thread_lock();
    if (!thread)
        return false;
    if (!cause && !zl_made_site((zl_str[SITE_PARTS]){{nullptr, 0}}, 0, 0))
        cause = "out of memory";
    if (cause) {
        *running = (struct running_backend){};
    } else {
        running->event = backend->event;
        zl_process_gain_audience();
        zl_process->backends_running |= 1u << place;
        zl_process_announce_change();
    }
    zl_thread_unlock(thread);
    return !cause || refuse(backend->name, cause);
}

int zl_backend_add(const zl_backend *backend) {
    KEEP_ERRNO;
    return add(backend) ? 0 : -1;
}

/* Notes one half of a linked backend's start. Returns the backend if the other half has happened. */
static const zl_backend *meet(const char *name, const zl_backend *offered, bool *known) {
    struct thread *thread = zl_thread_lock();
    if (!thread)
        return nullptr;
    struct backend_name *entry = zl_process->backend_names;
    while (entry && strcmp(entry->name, name) != 0)
        entry = entry->next;
    const zl_backend *met = !entry ? nullptr : offered ? (entry->offered ? nullptr : offered) : entry->offered;
    if (!entry && *known && (entry = zl_process_allocate(sizeof *entry + strlen(name) + 1))) {
        *entry = (struct backend_name){zl_process->backend_names, offered};
        memcpy(entry->name, name, strlen(name));
        __atomic_store_n(&zl_process->backend_names, entry, __ATOMIC_RELEASE);
    }
    *known = entry != nullptr;
    zl_thread_unlock(thread);
    return met;
}

void zl_backend_offer(const zl_backend *backend) {
    KEEP_ERRNO;
    zl_os_pin_module_of(backend);
    if (meet(backend->name, backend, &(bool){true}))
        add(backend);
}

static bool plugin_in(struct request *request, const char *folder, const char *below) {
    int size =
        snprintf(request->path, sizeof request->path, "%s%s/" BACKEND_PREFIX "%s.so", folder, below, request->name);
    return (size_t)size < sizeof request->path && zl_os_file_exists(request->path);
}

static bool find_plugin(struct request *request) {
    const char *chosen = zl_os_getenv("ZONELINE_PLUGINS");
    return (chosen && plugin_in(request, chosen, "")) ||
           (zl_os_module_folder(request->folder, sizeof request->folder) &&
            (plugin_in(request, request->folder, "/zoneline") ||
             plugin_in(request, request->folder, "/../lib/zoneline")) &&
            zl_os_belongs_with(request->path, request->folder)) ||
           plugin_in(request, ZONELINE_INSTALLED_PLUGINS, "") || plugin_in(request, ZONELINE_BUILT_PLUGINS, "");
}

static const char *why_missing(const char *name) {
#define BRIDGE_NEEDS(bridge, needs) \
    if (strcmp(name, bridge) == 0)  \
        return "Zoneline was built without it; install " needs " and build again";
    BRIDGES(BRIDGE_NEEDS)
    return "there is none of that name; `zoneline backends` lists them";
}

static bool load(const char *name, const char *path) {
    const char *cause;
    const zl_backend *const *backend = zl_os_load_symbol(path, "zl_plugin_backend", &cause);
    return backend ? add(*backend) : refuse(name, cause);
}

static bool start_named(struct request *request) {
    char *name = request->name;
    if (strchr(name, '/'))
        return load(name, name);
    for (char *letter = name; *letter; letter++)
        *letter = (char)(*letter >= 'A' && *letter <= 'Z' ? *letter - 'A' + 'a' : *letter);
    if (strcmp(name, "none") == 0)
        return true;
    bool linked = zl_os_has_note(name);
    const zl_backend *offered = meet(name, nullptr, &linked);
    if (linked)
        return !offered || add(offered);
    return find_plugin(request) ? load(name, request->path) : refuse(name, why_missing(name));
}

static size_t size_before(zl_str text, const char *separators) {
    size_t size = 0;
    while (size < text.size && !strchr(separators, text.data[size]))
        size++;
    return size;
}

/* A blank ends a name, but a path may hold some. */
static size_t name_size(zl_str rest) {
    size_t size = size_before(rest, ",;" BLANKS);
    if (!memchr(rest.data, '/', size))
        return size;
    for (size_t at = size, end = size_before(rest, ",;"); at < end; at++)
        if (!strchr(BLANKS, rest.data[at]))
            size = at + 1;
    return size;
}

int zl_backends(zl_str list) {
    KEEP_ERRNO;
    struct request *request = list.size ? zl_os_map(sizeof *request) : nullptr;
    if (!request)
        return list.size ? -1 : 0;
    bool all = true;
    for (size_t at = 0, size; at < list.size; at += size + 1) {
        size = name_size((zl_str){list.data + at, list.size - at});
        snprintf(request->name, sizeof request->name, "%.*s", (int)size, list.data + at);
        all &= !size || start_named(request);
    }
    zl_os_unmap(request, sizeof *request);
    return all ? 0 : -1;
}

static void start_listed(const char *list) {
    zl_backends((zl_str){list, strlen(list)});
}

/* Our own collectors are loaded through the same variables. */
static bool vendor_tool_in(const char *variable) {
    const char *library = zl_os_getenv(variable);
    return library && !strstr(library, "/" COLLECTOR_PREFIX);
}

void zl_backends_start_defaults(void) {
    const char *chosen = zl_os_getenv("ZONELINE_BACKENDS");
    start_listed(chosen ? chosen : ZONELINE_DEFAULT_BACKENDS);
    if (!chosen && vendor_tool_in("NVTX_INJECTION64_PATH"))
        start_listed("nvtx");
    if (!chosen && vendor_tool_in("INTEL_LIBITTNOTIFY64"))
        start_listed("itt");
}
