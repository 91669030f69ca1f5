/* Takes the place of libc's empty hooks for -finstrument-functions. */
#include "collectors/preload/front.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <stddef.h>

#include "collectors/functions/hooks.h"

static const struct function_hooks *_Atomic hooks;

/* Loading calls malloc, which may be instrumented too. */
static __attribute__((noinline)) void load_and_enter(uintptr_t function, uintptr_t caller, uintptr_t place,
                                                     uintptr_t stack) {
    static thread_local __attribute__((tls_model("initial-exec"))) volatile bool tried;
    static atomic_bool failed;
    if (tried || failed)
        return;
    tried = true;
    int error = errno;
    void *module = front_load("functions.so");
    const struct function_hooks *loaded = module ? dlsym(module, "zl_function_hooks") : nullptr;
    errno = error;
    if (!loaded) {
        failed = true;
        return;
    }
    hooks = loaded;
    loaded->enter(function, caller, place, stack);
}

EXPORTED void __cyg_profile_func_enter(void *function, void *caller) {
    const struct function_hooks *loaded = hooks;
    (loaded ? loaded->enter : load_and_enter)((uintptr_t)function, (uintptr_t)caller,
                                              (uintptr_t)__builtin_return_address(0), (uintptr_t)__builtin_dwarf_cfa());
}

EXPORTED void __cyg_profile_func_exit(void *function, void *) {
    const struct function_hooks *loaded = hooks;
    if (loaded)
        loaded->leave((uintptr_t)function);
}

/* The next library may get the same addresses. */
EXPORTED int dlclose(void *handle) {
    int result = ((int (*)(void *))dlsym(RTLD_NEXT, "dlclose"))(handle);
    const struct function_hooks *loaded = hooks;
    if (loaded)
        loaded->library_closed();
    return result;
}
