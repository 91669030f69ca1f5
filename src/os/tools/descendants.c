#include "os/tools/descendants.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum standing { INHERITED, ASKED };

static struct sigaction earlier_actions[SIGSYS];

static bool is_child(id_t pid, idtype_t which) {
    siginfo_t unused;
    return waitid(which, pid, &unused, WEXITED | WNOHANG | WNOWAIT) == 0;
}

static int32_t next_child(DIR *processes) {
    for (const struct dirent *entry; processes && (entry = readdir(processes));) {
        long pid = strtol(entry->d_name, nullptr, 10);
        if (pid > 0 && is_child((id_t)pid, P_PID))
            return (int32_t)pid;
    }
    if (processes)
        closedir(processes);
    return 0;
}

static DIR *list_processes(void) {
    return is_child(0, P_ALL) ? opendir("/proc") : nullptr;
}

bool os_descendants_prepare(struct os_descendants *descendants, const char *const *command, int log) {
    *descendants = (struct os_descendants){};
    for (int number = 1; number < SIGSYS; number++)
        sigaction(number, nullptr, &earlier_actions[number]);
    /* A shell that ran us through exec may have left us children, such as the `tee` that takes our output. */
    DIR *processes = list_processes();
    for (int32_t pid; (pid = next_child(processes));)
        map_put(&descendants->standings, 0, (uint64_t)pid, INHERITED);
    int output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), errors = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
    bool prepared = output >= 0 && errors >= 0 && dup2(log, STDOUT_FILENO) >= 0 && dup2(log, STDERR_FILENO) >= 0 &&
                    os_child_prepare(&descendants->command, command);
    int error = errno;
    dup2(output, STDOUT_FILENO);
    dup2(errors, STDERR_FILENO);
    close(output);
    close(errors);
    errno = error;
    return prepared;
}

static bool urge(struct os_descendants *descendants, int32_t pid, enum os_urging urging) {
    uint32_t standing = map_get(&descendants->standings, 0, (uint64_t)pid);
    if (standing == INHERITED)
        return false;
    if (urging == OS_FORCE_TO_END) {
        kill(pid, SIGKILL);
    } else if (urging == OS_ASK_TO_END && standing != ASKED) {
        map_put(&descendants->standings, 0, (uint64_t)pid, ASKED);
        kill(pid, SIGTERM);
        kill(pid, SIGCONT);
    }
    return true;
}

size_t os_descendants_urge(struct os_descendants *descendants, enum os_urging urging) {
    int32_t command = descendants->command.pid;
    size_t count = is_child((id_t)command, P_PID) && urge(descendants, command, urging); /* even with no /proc */
    DIR *processes = list_processes();
    for (int32_t pid; (pid = next_child(processes));)
        count += pid != command && urge(descendants, pid, urging);
    return count;
}

void os_descendants_free(struct os_descendants *descendants) {
    for (int number = 1; number < SIGSYS; number++)
        sigaction(number, &earlier_actions[number], nullptr);
    map_free(&descendants->standings);
}
