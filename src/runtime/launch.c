#include "runtime/launch.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "os/os.h"

#define LAUNCH_TIMEOUT (10 * SECOND)
/* The writer ends with this after it has told the user why it cannot record. */
#define WRITER_REFUSED 125

/* Large buffers do not go on the stack, which may be a fiber's. */
struct paths {
    char writer[PATH_MAX], folder[PATH_MAX];
};

static bool found_in(struct paths *paths, const char *folder, size_t folder_size, const char *name) {
    int size = snprintf(paths->writer, sizeof paths->writer, "%.*s%s", (int)folder_size, folder, name);
    return (size_t)size < sizeof paths->writer && zl_os_is_program(paths->writer);
}

static bool find_writer(struct paths *paths) {
    static const char *const beside[] = {"/../bin/zoneline", "/../../bin/zoneline", "/zoneline"};
    /* Another user can own the folder that holds a link to this program, or take the place of its build folder. */
    if (zl_os_privileged())
        return found_in(paths, "", 0, ZONELINE_INSTALLED_WRITER);
    if (zl_os_module_folder(paths->folder, sizeof paths->folder))
        for (size_t i = 0; i < sizeof beside / sizeof *beside; i++)
            if (found_in(paths, paths->folder, strlen(paths->folder), beside[i]) &&
                zl_os_belongs_with(paths->writer, paths->folder))
                return true;
    if (found_in(paths, "", 0, ZONELINE_INSTALLED_WRITER) || found_in(paths, "", 0, ZONELINE_BUILT_WRITER))
        return true;
    for (const char *folder = zl_os_getenv("PATH"); folder && *folder; folder += strspn(folder, ":")) {
        size_t size = strcspn(folder, ":");
        if (size && found_in(paths, folder, size, "/zoneline"))
            return true;
        folder += size;
    }
    return false;
}

static bool run_writer(const char *writer, const struct session *session, int segment, const char *path) {
    static const char *const unset[] = {SESSION_VARIABLE "=", "LD_PRELOAD=", nullptr};
    char link[64];
    snprintf(link, sizeof link, "%d:%d:%d", SESSION_VERSION, segment, zl_os_pid());
    const char *arguments[] = {writer, "writer", "--", link, path, nullptr};
    int status = zl_os_run_unseen((char *const *)arguments, unset, LAUNCH_TIMEOUT);
    if (status == 0 && session->settings.magic == SESSION_MAGIC)
        return true;
    if (status != WRITER_REFUSED)
        zl_os_complain("cannot record to %s: the writer %s did not start", path, writer);
    return false;
}

bool zl_launch_writer(const struct session *session, int segment, const char *path) {
    const char *chosen = zl_os_getenv("ZONELINE_WRITER");
    if (chosen)
        return run_writer(chosen, session, segment, path);
    struct paths *paths = zl_os_map(sizeof *paths);
    bool found = paths && find_writer(paths);
    if (!found && zl_os_privileged())
        zl_os_complain("cannot record to %s: a set-uid program needs the writer at %s", path,
                       ZONELINE_INSTALLED_WRITER);
    else if (!found)
        zl_os_complain("cannot record to %s: no zoneline program beside the library or on PATH; set ZONELINE_WRITER",
                       path);
    bool running = found && run_writer(paths->writer, session, segment, path);
    if (paths)
        zl_os_unmap(paths, sizeof *paths);
    return running;
}
