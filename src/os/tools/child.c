#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/tools/tools.h"

static const int forwarded[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGWINCH};
static volatile sig_atomic_t forward_to;
static bool standing_in;

/* The terminal signals its whole foreground group, so the command has had those already. A hang-up goes to the leader
 * of the session alone. */
static void forward(int number, siginfo_t *origin, void *) {
    int error = errno;
    bool had_it = origin->si_code == SI_KERNEL && number != SIGALRM && !(number == SIGHUP && getsid(0) == getpid()) &&
                  (standing_in || getpgid(forward_to) == getpgrp());
    if (forward_to && !had_it && origin->si_pid != forward_to)
        kill(forward_to, number);
    errno = error;
}

static int check_file(const char *path) {
    if (zl_os_is_program(path))
        return 0;
    return access(path, F_OK) == 0 ? EACCES : errno;
}

int os_command_check(const char *name) {
    if (strchr(name, '/'))
        return check_file(name);
    int error = ENOENT;
    const char *folder = getenv("PATH");
    for (folder = folder ? folder : "/bin:/usr/bin"; *name; folder++) {
        char path[PATH_MAX];
        int size = (int)strcspn(folder, ":");
        snprintf(path, sizeof path, "%.*s%s%s", size, folder, size ? "/" : "", name);
        int result = check_file(path);
        if (!result)
            return 0;
        error = result == EACCES && access(path, F_OK) == 0 ? EACCES : error;
        if (!*(folder += size))
            break;
    }
    return error;
}

[[noreturn]] static void obey(int orders, int answers, const char *const *command) {
    static char assignment[256];
    if (read(orders, assignment, sizeof assignment - 1) > 0) {
        putenv(assignment);
        execvp(command[0], (char *const *)command);
        int error = errno;
        (void)!write(answers, &error, sizeof error);
    }
    _exit(127);
}

/* The fork comes first, so that the command inherits every signal setting as we found it. */
static int32_t fork_and_forward(void) {
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &before);
    int32_t pid = fork();
    if (pid <= 0) {
        sigprocmask(SIG_SETMASK, &before, nullptr);
        return pid;
    }
    forward_to = pid;
    signal(SIGCHLD, SIG_DFL);
    struct sigaction action = {.sa_sigaction = forward, .sa_flags = SA_SIGINFO | SA_RESTART};
    for (size_t i = 0; i < sizeof forwarded / sizeof *forwarded; i++)
        sigaction(forwarded[i], &action, nullptr);
    sigprocmask(SIG_UNBLOCK, &all, nullptr);
    return pid;
}

bool os_child_prepare(struct os_child *child, const char *const *command) {
    int orders[2], answers[2];
    if (pipe2(orders, O_CLOEXEC) != 0 || pipe2(answers, O_CLOEXEC) != 0)
        return false;
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    *child = (struct os_child){fork_and_forward(), orders[1], answers[0]};
    if (child->pid == 0) {
        close(orders[1]);
        obey(orders[0], answers[1], command);
    }
    int error = errno;
    close(orders[0]);
    close(answers[1]);
    errno = error;
    return child->pid > 0;
}

bool os_child_prepare_apart(struct os_child *child, const char *const *command) {
    int32_t successor = fork_and_forward();
    if (successor > 0) {
        int status;
        standing_in = true;
        os_drop_descriptors();
        if (waitpid(successor, &status, 0) < 0)
            abort();
        _exit(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
    }
    return successor == 0 && os_child_prepare(child, command) && setpgid(0, 0) == 0;
}

int os_child_release(struct os_child *child, const char *assignment) {
    if (assignment)
        (void)!write(child->orders, assignment, strlen(assignment));
    close(child->orders);
    int error = 0;
    (void)!read(child->answers, &error, sizeof error);
    close(child->answers);
    return error;
}

int32_t os_child_reap(struct os_ending *ending) {
    int status = 0;
    int32_t pid = waitpid(-1, &status, WNOHANG);
    if (pid > 0 && pid == forward_to)
        forward_to = 0;
    *ending = os_ending_of(status);
    return pid;
}
