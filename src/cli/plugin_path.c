#include "cli/plugin_path.h"

#include <limits.h>
#include <stdlib.h>

#include "base/memory.h"
#include "os/os.h"

/* The path is absolute, since a program may change its folder. The file's own name stays, which the runtime reads. */
static char *path_in(const char *folder, const char *below, const char *file) {
    char *relative = memory_format("%s/%s", folder, below), *absolute = realpath(relative, nullptr);
    char *path = absolute ? memory_format("%s/%s", absolute, file) : nullptr;
    free(relative);
    free(absolute);
    if (path && zl_os_file_exists(path))
        return path;
    free(path);
    return nullptr;
}

char *plugin_path(const char *file) {
    const char *chosen = zl_os_getenv("ZONELINE_PLUGINS");
    char folder[PATH_MAX], *path = chosen ? path_in(chosen, "", file) : nullptr;
    if (path || !zl_os_module_folder(folder, sizeof folder))
        return path;
    path = path_in(folder, ZONELINE_PLUGINS_FROM_BIN, file);
    path = path ? path : path_in(folder, "../lib/zoneline", file);
    if (!path || zl_os_belongs_with(path, folder))
        return path;
    free(path);
    return nullptr;
}

const void *plugin_load(const char *file, const char *symbol, struct error *error) {
    char *path = plugin_path(file);
    const char *cause = nullptr;
    const void *found = path ? zl_os_load_symbol(path, symbol, &cause) : nullptr;
    if (!path)
        error_set(error, "lib/zoneline/%s is missing from this installation", file);
    else if (!found)
        error_set(error, "%s", cause);
    free(path);
    return found;
}
