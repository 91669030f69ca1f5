#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "os/tools/tools.h"

static void (*_Atomic on_signal)(void);
static _Atomic bool stop_requested;

static void notice(int number) {
    int error = errno;
    void (*wake)(void) = on_signal;
    if (number != SIGCHLD)
        stop_requested = true;
    if (wake)
        wake();
    errno = error;
}

static void catch_signal(int number) {
    sigaction(number, &(struct sigaction){.sa_handler = notice, .sa_flags = SA_RESTART | SA_NOCLDSTOP}, nullptr);
}

void os_wake_on_signals(void (*wake)(void)) {
    on_signal = wake;
    catch_signal(SIGCHLD);
}

void os_catch_stop_signals(void) {
    catch_signal(SIGINT);
    catch_signal(SIGTERM);
    catch_signal(SIGHUP);
}

bool os_stop_requested(void) {
    return stop_requested;
}

void os_survive_failed_writes(void) {
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

/* All of ours close on exec, and none that was inherited through one can. */
static void close_inherited(void) {
    DIR *open_files = opendir("/proc/self/fd");
    if (!open_files) {
        for (long fd = sysconf(_SC_OPEN_MAX); --fd > STDERR_FILENO;)
            if (fcntl((int)fd, F_GETFD) == 0)
                close((int)fd);
        return;
    }
    for (const struct dirent *entry; (entry = readdir(open_files));) {
        int fd = (int)strtol(entry->d_name, nullptr, 10);
        if (fd > STDERR_FILENO && fcntl(fd, F_GETFD) == 0)
            close(fd);
    }
    closedir(open_files);
}

void os_hold_standard_descriptors(void) {
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            (void)!open("/", O_RDONLY | O_CLOEXEC);
}

/* A service manager signals every process of a service at once. A writer ends when the programs have. */
static bool ignored_in_background(int number) {
    return number == SIGINT || number == SIGQUIT || number == SIGHUP || number == SIGTERM || number == SIGPIPE ||
           number == SIGXFSZ;
}

/* A writer with the program's real-time priority would compete with it. */
void os_shed_inheritance(void) {
    setsid();
    sched_setscheduler(0, SCHED_OTHER, &(struct sched_param){});
    sigset_t all;
    sigfillset(&all);
    for (int number = 1; number < NSIG; number++)
        signal(number, ignored_in_background(number) ? SIG_IGN : SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &all, nullptr);
}

void os_drop_descriptors(void) {
    close_inherited();
    close(STDIN_FILENO);
    close(STDOUT_FILENO);
    os_hold_standard_descriptors();
}

bool os_go_background(void) {
    if (fork() > 0)
        return false;
    setsid();
    (void)!chdir("/");
    close(STDERR_FILENO);
    os_drop_descriptors();
    return true;
}
