#include <poll.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/tools/tools.h"

/* PIDFD_GET_INFO of Linux 6.15, which the C library's headers may not know. */
struct pidfd_facts {
    uint64_t mask, cgroup;
    uint32_t ids[11];
    int32_t wait_status;
};
#define GET_FACTS _IOWR(0xff, 11, struct pidfd_facts)
#define FACT_EXIT 8u

int os_fate_watch(int32_t pid) {
    return pid > 0 ? (int)syscall(SYS_pidfd_open, pid, 0) : -1;
}

struct os_ending os_ending_of(int wait_status) {
    if (WIFSIGNALED(wait_status))
        return (struct os_ending){OS_SIGNALLED, WTERMSIG(wait_status)};
    return (struct os_ending){OS_EXITED, WEXITSTATUS(wait_status)};
}

struct os_ending os_fate(int watch, int32_t pid) {
    struct pollfd ended = {.fd = watch, .events = POLLIN};
    if (poll(&ended, 1, 0) <= 0)
        return (struct os_ending){os_process_dying(pid) ? OS_DYING : OS_RUNNING, 0};
    /* If it can still be signalled afterwards, the pid was still its own. */
    int status = os_process_wait_status(pid);
    if (status >= 0 && syscall(SYS_pidfd_send_signal, watch, 0, nullptr, 0) == 0)
        return os_ending_of(status);
    struct pidfd_facts facts = {.mask = FACT_EXIT};
    if (ioctl(watch, GET_FACTS, &facts) != 0)
        return (struct os_ending){OS_GONE, 0};
    return facts.mask & FACT_EXIT ? os_ending_of(facts.wait_status) : (struct os_ending){OS_UNREAPED, 0};
}
