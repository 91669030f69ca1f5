/* Records one zone, and then ends as its argument says. */
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <zoneline/zoneline.h>

/* It leaves the session, ignores requests to end, and is an orphan by the time this returns. */
static void start_daemon(void) {
    int started[2];
    if (pipe(started) != 0)
        return;
    if (fork() == 0) {
        setsid();
        signal(SIGTERM, SIG_IGN);
        if (fork() != 0)
            _exit(0);
        dprintf(STDOUT_FILENO, "daemon %d\n", getpid());
        close(started[1]);
        for (;;)
            pause();
    }
    close(started[1]);
    (void)!read(started[0], &(char){}, 1);
}

int main(int argc, char **argv) {
    const char *ending = argc > 1 ? argv[1] : "";
    ZL_BEGIN("work");
    ZL_END();
    dprintf(STDOUT_FILENO, "to stdout\n");
    dprintf(STDERR_FILENO, "to stderr\n");
    if (strstr(ending, "daemon"))
        start_daemon();
    while (strstr(ending, "hang"))
        pause();
    if (strcmp(ending, "crash") == 0)
        raise(SIGKILL);
    return strcmp(ending, "fail") == 0 ? 125 : 0;
}
