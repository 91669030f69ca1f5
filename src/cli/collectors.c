#include "cli/collectors.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "cli/terminal.h"
#include "os/os.h"
#include "wire/plugins.h"

static const struct {
    const char *name, *variable, *needs;
} collectors[COLLECTOR_COUNT] = {
    [COLLECTOR_NVTX] = {"nvtx", "NVTX_INJECTION64_PATH",
                        "the headers of NVTX 3.2 or later (conda-forge: cuda-nvtx-dev)"},
    [COLLECTOR_ITT] = {"itt", "INTEL_LIBITTNOTIFY64", "Intel's ittapi (conda-forge: ittapi-static)"},
};

/* The path is absolute, since the program may change its folder. The file's own name stays, which the runtime reads. */
static char *collector_in(const char *folder, const char *below, const char *name) {
    char *relative = memory_format("%s/%s", folder, below), *absolute = realpath(relative, NULL);
    char *path = absolute ? memory_format("%s/" COLLECTOR_PREFIX "%s.so", absolute, name) : NULL;
    free(relative);
    free(absolute);
    if (path && zl_os_file_exists(path))
        return path;
    free(path);
    return NULL;
}

static char *find_collector(const char *name) {
    const char *chosen = zl_os_getenv("ZONELINE_PLUGINS");
    char folder[PATH_MAX], *path = chosen ? collector_in(chosen, "", name) : NULL;
    if (path || !zl_os_module_folder(folder, sizeof folder))
        return path;
    path = collector_in(folder, ZONELINE_PLUGINS_FROM_BIN, name);
    return path ? path : collector_in(folder, "../lib/zoneline", name);
}

bool collector_inject(enum collector collector) {
    const char *name = collectors[collector].name, *variable = collectors[collector].variable;
    char *path = find_collector(name);
    if (!path) {
        complain("--%s: Zoneline was built without this collector; install %s and build again", name,
                 collectors[collector].needs);
        return false;
    }
    const char *before = zl_os_getenv(variable);
    if (before && !strstr(before, "/" COLLECTOR_PREFIX))
        complain("--%s takes the place of %s, which %s names", name, before, variable);
    setenv(variable, path, 1);
    free(path);
    return true;
}
