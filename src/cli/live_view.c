#include "cli/live_view.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/terminal.h"
#include "cli/viewer.h"
#include "os/tools/launch.h"
#include "os/tools/tools.h"

static int viewer = -1;
static pid_t recorder;
static bool shown;

[[noreturn]] static void be_the_viewer(int socket) {
    os_drop_descriptors();
    char path[PATH_MAX + 1] = "";
    if (read(socket, path, PATH_MAX) > 0)
        viewer_serve(&(struct viewer_plan){(const char *[]){path}, 1, .open_browser = true, .recorder = socket});
    _exit(0);
}

bool live_view_prepare(void) {
    bool is_viewer = false;
    os_hold_standard_descriptors();
    recorder = getpid();
    viewer = os_fork_companion(&is_viewer);
    if (is_viewer)
        be_the_viewer(viewer);
    if (viewer < 0)
        complain("cannot start the viewer: %s", strerror(errno));
    return viewer >= 0;
}

void live_view_show(const char *path) {
    struct stat file;
    if (viewer >= 0 && stat(path, &file) == 0 && S_ISREG(file.st_mode))
        shown = send(viewer, path, strlen(path), MSG_NOSIGNAL) > 0;
    else if (viewer >= 0)
        complain("--view: %s is not a plain file, so it cannot be shown", path);
}

void live_view_end(void) {
    /* A writer that stays behind for the command's descendants comes here too. */
    if (viewer < 0 || getpid() != recorder)
        return;
    char byte;
    if (shown && recv(viewer, &byte, 1, MSG_DONTWAIT) != 0) {
        os_defer_stop_signals();
        complain("the recording has ended; Ctrl-C ends the viewer");
        os_await_stop(viewer);
    }
    shutdown(viewer, SHUT_WR);
    (void)!read(viewer, &byte, 1);
}
