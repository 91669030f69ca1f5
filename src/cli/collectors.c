#include "cli/collectors.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "cli/plugin_path.h"
#include "cli/preload.h"
#include "cli/terminal.h"
#include "os/os.h"
#include "wire/plugins.h"

static const struct {
    const char *name, *variable, *needs; /* without a variable it is preloaded */
} collectors[COLLECTOR_COUNT] = {
    [COLLECTOR_NVTX] = {"nvtx", "NVTX_INJECTION64_PATH",
                        "the headers of NVTX 3.2 or later (conda-forge: cuda-nvtx-dev)"},
    [COLLECTOR_ITT] = {"itt", "INTEL_LIBITTNOTIFY64", "Intel's ittapi (conda-forge: ittapi-static)"},
    [COLLECTOR_MPI] = {"mpi", nullptr, "a shared MPI library with its headers (Debian: libopenmpi-dev)"},
    [COLLECTOR_FUNCTIONS] = {"functions", nullptr, "libdw (Debian: libdw-dev)"},
};

static char *find_collector(const char *name) {
    char *file = memory_format(COLLECTOR_PREFIX "%s.so", name), *path = plugin_path(file);
    free(file);
    return path;
}

bool collector_inject(enum collector collector) {
    const char *name = collectors[collector].name, *variable = collectors[collector].variable;
    char *path = find_collector(name);
    if (!path) {
        complain("--%s: Zoneline was built without this collector; install %s and build again", name,
                 collectors[collector].needs);
        return false;
    }
    if (!variable) {
        bool preloaded = preload_add(path);
        free(path);
        return preloaded;
    }
    const char *before = zl_os_getenv(variable);
    if (before && !strstr(before, "/" COLLECTOR_PREFIX))
        complain("--%s takes the place of %s, which %s names", name, before, variable);
    setenv(variable, path, 1);
    free(path);
    return true;
}
