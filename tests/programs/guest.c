/* Prints what a runtime must not change: at the start, and after each thing that it could do to the process. With an
 * argument it starts and stops a recording to that file. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zoneline/zoneline.h>

static volatile sig_atomic_t child_signals;

static void count_child_signal(int) {
    child_signals++;
}

static int count_threads(void) {
    int count = 0;
    DIR *threads = opendir("/proc/self/task");
    for (const struct dirent *entry; threads && (entry = readdir(threads));)
        count += entry->d_name[0] != '.';
    if (threads)
        closedir(threads);
    return count;
}

static void describe(const char *moment) {
    printf("%s: errno %d", moment, errno);
    sigset_t blocked, pending;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    sigpending(&pending);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_DFL)
            printf(", %s %d", action.sa_handler == SIG_IGN ? "ignores" : "handles", number);
        if (sigismember(&blocked, number) == 1)
            printf(", blocks %d", number);
        if (sigismember(&pending, number) == 1)
            printf(", %d is pending", number);
    }
    for (int fd = 0; fd < 1024; fd++)
        if (fcntl(fd, F_GETFD) >= 0)
            printf(", descriptor %d (%d, %o)", fd, fcntl(fd, F_GETFD), (unsigned)fcntl(fd, F_GETFL));
    mode_t mask = umask(0);
    umask(mask);
    int child = waitpid(-1, NULL, WNOHANG | __WALL);
    printf(", umask %o, wait %d, %d SIGCHLD, %d threads\n", mask, child, child_signals, count_threads());
    errno = EDOM;
}

int main(int argc, char **argv) {
    static char text[1 << 16];
    describe("start");
    signal(SIGCHLD, count_child_signal);
    if (argc > 1)
        ZL_START(argv[1]);
    describe("ZL_START");
    ZL_THREAD_NAME("guest");
    ZL_INFO("key", "value");
    describe("names");
    for (int i = 0; i < 100000; i++) {
        ZL_ZONE("zone");
    }
    describe("zones");
    memset(text, 'x', sizeof text - 1);
    ZL_BEGIN("text");
    ZL_TEXTF("%s", text);
    ZL_END();
    describe("text");
    if (argc > 1)
        ZL_STOP();
    describe("ZL_STOP");
    return 0;
}
