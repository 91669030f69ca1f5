#include "cli/preload.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "cli/terminal.h"
#include "os/os.h"

static void append(const char *variable, const char *item, size_t size) {
    const char *before = zl_os_getenv(variable);
    char *list = memory_format("%s%s%.*s", before ? before : "", before ? ":" : "", (int)size, item);
    setenv(variable, list, 1);
    free(list);
}

bool preload_add(const char *path) {
    if (strpbrk(path, ":;")) {
        complain("cannot preload %s: the dynamic loader takes no path with a colon or semicolon", path);
        return false;
    }
    /* A space ends an item of LD_PRELOAD, but not of the search path. */
    const char *name = strchr(path, ' ') ? strrchr(path, '/') + 1 : path;
    if (name != path)
        append("LD_LIBRARY_PATH", path, (size_t)(name - 1 - path));
    append("LD_PRELOAD", name, strlen(name));
    /* AddressSanitizer refuses to come second, lest its malloc be replaced. We replace none. */
    static const char allow[] = "verify_asan_link_order=0";
    append("ASAN_OPTIONS", allow, sizeof allow - 1);
    return true;
}
