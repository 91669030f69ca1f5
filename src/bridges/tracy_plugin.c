/* Tracy's client starts as it is loaded, so this plugin prepares for that and then loads the bridge that needs it. */
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "tracy_client.h"

static const char *start(void **context);

static zl_backend backend = {ZL_BACKEND_VERSION, "tracy", start, nullptr};
ZL_PLUGIN_BACKEND(backend);

static const char *start(void **context) {
    static char path[PATH_MAX];
    Dl_info self;
    const char *slash = dladdr(&backend, &self) ? strrchr(self.dli_fname, '/') : nullptr;
    if (!slash)
        return "its plugin cannot tell where it is";
    snprintf(path, sizeof path, "%.*s/tracy-bridge.so", (int)(slash - self.dli_fname), self.dli_fname);
    set_client_defaults();
    void *module = dlopen(path, RTLD_NOW | RTLD_NODELETE);
    const zl_backend *bridge = module ? dlsym(module, "zl_tracy_backend") : nullptr;
    if (!bridge)
        return dlerror();
    backend.event = bridge->event;
    return bridge->start(context);
}
