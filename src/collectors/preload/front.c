#include "collectors/preload/front.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>

#include "os/os.h"

void *front_load(const char *name) {
    char folder[PATH_MAX], path[PATH_MAX + NAME_MAX];
    bool found = zl_os_module_folder(folder, sizeof folder);
    snprintf(path, sizeof path, "%s/%s", found ? folder : ".", name);
    void *module = found ? dlopen(path, RTLD_NOW | RTLD_NODELETE) : nullptr;
    if (!module)
        zl_os_complain("process %d is not recorded: %s", zl_os_pid(), found ? dlerror() : "its collector has no path");
    return module;
}
