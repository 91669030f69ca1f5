/* A child that calls exec always signals its parent when it ends. So a go-between that never does runs the program, and
 * itself ends silently. Both share our memory until then, which keeps this cheap in a huge process and runs none of its
 * fork handlers. */
#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/os.h"

#define STACK_SIZE ((size_t)64 << 10)
#define NOT_RUN 127
#define ON_BORROWED_THREAD __attribute__((no_sanitize("address", "thread", "undefined")))

/* clone, under the name that sanitizers do not take for a fork. */
int clone_directly(int (*run)(void *), void *stack, int flags, void *argument, ...) __asm__("__clone");

struct launch {
    char *const *arguments;
    char **environment;
    char *stack;
    int64_t timeout;
};

ON_BORROWED_THREAD static int execute(void *argument) {
    const struct launch *launch = argument;
    syscall(SYS_execve, launch->arguments[0], launch->arguments, launch->environment);
    return NOT_RUN;
}

ON_BORROWED_THREAD static int go_between(void *argument) {
    const struct launch *launch = argument;
    static const uint64_t default_action[4], child_signal = UINT64_C(1) << (SIGCHLD - 1);
    syscall(SYS_rt_sigaction, SIGCHLD, default_action, nullptr, sizeof child_signal);
    int child = clone_directly(execute, launch->stack, CLONE_VM | CLONE_VFORK | SIGCHLD, argument);
    if (child < 0)
        return NOT_RUN;
    const struct timespec timeout = {launch->timeout / SECOND, launch->timeout % SECOND};
    int status = 0;
    while (syscall(SYS_wait4, child, &status, WNOHANG, nullptr) == 0)
        if (syscall(SYS_rt_sigtimedwait, &child_signal, nullptr, &timeout, sizeof child_signal) < 0 && errno == EAGAIN)
            syscall(SYS_kill, child, SIGKILL);
    return WIFEXITED(status) ? WEXITSTATUS(status) : NOT_RUN;
}

static bool listed(const char *assignment, const char *const prefixes[]) {
    for (; *prefixes; prefixes++)
        if (strncmp(assignment, *prefixes, strlen(*prefixes)) == 0)
            return true;
    return false;
}

int zl_os_run_unseen(char *const arguments[], const char *const unset[], int64_t timeout) {
    char **inherited = zl_os_privileged() ? nullptr : environ;
    size_t count = 0;
    while (inherited && inherited[count])
        count++;
    size_t size = 2 * STACK_SIZE + (count + 1) * sizeof(char *);
    char *memory = zl_os_map(size);
    if (!memory)
        return -1;
    struct launch launch = {arguments, (char **)(void *)(memory + 2 * STACK_SIZE), memory + STACK_SIZE, timeout};
    for (size_t i = 0, kept = 0; i < count; i++)
        if (!listed(inherited[i], unset))
            launch.environment[kept++] = inherited[i];

    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int child = clone_directly(go_between, memory + 2 * STACK_SIZE, CLONE_VM | CLONE_VFORK, &launch);
    if (child < 0 && errno == EINVAL) /* emulators have no silent children */
        child = clone_directly(go_between, memory + 2 * STACK_SIZE, CLONE_VM | CLONE_VFORK | SIGCHLD, &launch);
    int status = 0;
    bool ended = child > 0 && syscall(SYS_wait4, child, &status, __WALL, nullptr) == child && WIFEXITED(status);
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    zl_os_unmap(memory, size);
    return ended && WEXITSTATUS(status) != NOT_RUN ? WEXITSTATUS(status) : -1;
}

bool zl_os_is_program(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISREG(facts.st_mode) && access(path, X_OK) == 0;
}

bool zl_os_belongs_with(const char *path, const char *folder) {
    struct stat file, home;
    return lstat(path, &file) == 0 &&
           (file.st_uid == 0 || file.st_uid == geteuid() || (stat(folder, &home) == 0 && file.st_uid == home.st_uid));
}

bool zl_os_file_exists(const char *path) {
    return access(path, F_OK) == 0;
}
