/* Stands in for each MPI function under both its names: Open MPI's Fortran bindings, and other tools, call PMPI_*. */
#include "collectors/preload/front.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "collectors/mpi/words.h"
#include "os/os.h"

static int missing(void) {
    zl_os_complain("process %d calls MPI, but has no MPI library", zl_os_pid());
    return 1;
}

static void *symbol_of_loaded(const char *module, const char *name) {
    void *handle = dlopen(module, RTLD_LAZY | RTLD_NOLOAD);
    return handle ? dlsym(handle, name) : nullptr;
}

/* What the caller would have been given. A Python extension's libraries are not among the process's global ones. */
static void *original(const char *name, const void *caller) {
    Dl_info about;
    void *function = dlsym(RTLD_NEXT, name);
    if (!function && dladdr(caller, &about))
        function = symbol_of_loaded(about.dli_fname, name);
    return function;
}

static void *wrapper(const char *name) {
    static void *_Atomic wrappers;
    static atomic_bool failed;
    if (!wrappers && !failed) {
        wrappers = front_load("mpi.so");
        failed = !wrappers;
    }
    char symbol[64];
    snprintf(symbol, sizeof symbol, "zl_mpi%s", strchr(name, '_'));
    return wrappers ? dlsym(wrappers, symbol) : nullptr;
}

/* The wrappers know one library's types. A call that is meant for anything else goes there untouched. */
static void *choose(const char *name, const void *caller) {
    int error = errno;
    void *meant = original(name, caller), *known = symbol_of_loaded(MPI_LIBRARY, name);
    void *chosen = known && (!meant || meant == known) ? wrapper(name) : nullptr;
    if (!known && meant && strstr(name, "MPI_Init"))
        zl_os_complain("the MPI calls of process %d are not recorded: Zoneline was built for %s, which it does not use",
                       zl_os_pid(), MPI_LIBRARY);
    errno = error;
    return chosen ? chosen : meant ? meant : known ? known : (void *)missing;
}

#define STAND_IN(name, count)                                    \
    EXPORTED int name(PARAMETERS(count)) {                       \
        static void *_Atomic target;                             \
        if (!target)                                             \
            target = choose(#name, __builtin_return_address(0)); \
        return PASS_ON(target, count);                           \
    }

#define TRACKED(name, count) STAND_IN(MPI_##name, count) STAND_IN(PMPI_##name, count)
#define PLAIN TRACKED
#include "collectors/mpi/calls.def"
