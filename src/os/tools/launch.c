#include "os/tools/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "os/os.h"

enum { READ_SIZE = 64 * 1024, NICENESS = 10 };

/* An output of -1 is discarded. Returns 0 or an errno. */
static int spawn(const char *program, char *const *arguments, int output, int errors, short flags, pid_t *pid) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDWR, 0);
    posix_spawn_file_actions_adddup2(&actions, output < 0 ? STDIN_FILENO : output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, errors < 0 ? STDIN_FILENO : errors, STDERR_FILENO);
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, (short)(flags | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF));
    int error = posix_spawn(pid, program, &actions, &attributes, arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static int read_output(int output, size_t limit, int client, struct os_capture *capture) {
    for (size_t capacity = 0; capture->size <= limit;) {
        struct pollfd watched[] = {{.fd = output, .events = POLLIN}, {.fd = client, .events = POLLRDHUP}};
        if (poll(watched, 2, -1) < 0)
            continue;
        if (watched[1].revents)
            return ECONNRESET;
        if (capture->size + READ_SIZE > capacity)
            capture->output = array_grow(capture->output, &capacity, capture->size + READ_SIZE, 1);
        ssize_t size = read(output, capture->output + capture->size, READ_SIZE);
        if (size <= 0)
            return size ? errno : 0;
        capture->size += (size_t)size;
    }
    return EFBIG;
}

static int see_through(pid_t pid, int output, int errors, size_t limit, int client, struct os_capture *capture) {
    setpriority(PRIO_PROCESS, (id_t)pid, NICENESS);
    int error = read_output(output, limit, client, capture), status = 0;
    if (error)
        kill(pid, SIGKILL);
    waitpid(pid, &status, 0);
    capture->status = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    off_t room = sizeof capture->errors - 1, size = lseek(errors, 0, SEEK_END);
    (void)!pread(errors, capture->errors, (size_t)room, size > room ? size - room : 0);
    return error;
}

int os_capture_self(char *const *arguments, size_t limit, int client, struct os_capture *capture) {
    *capture = (struct os_capture){};
    int output[2];
    if (pipe2(output, O_CLOEXEC) != 0)
        return errno;
    pid_t pid = 0;
    int errors = memfd_create("errors", MFD_CLOEXEC);
    int error = errors < 0 ? errno : spawn("/proc/self/exe", arguments, output[1], errors, 0, &pid);
    close(output[1]);
    if (errors >= 0 && !error)
        error = see_through(pid, output[0], errors, limit, client, capture);
    close(output[0]);
    if (errors >= 0)
        close(errors);
    return error;
}

char *os_descriptor_path(int fd) {
    return memory_format("/proc/%d/fd/%d", getpid(), fd);
}

bool os_open_browser(const char *url) {
    if (!zl_os_getenv("BROWSER") && !zl_os_getenv("DISPLAY") && !zl_os_getenv("WAYLAND_DISPLAY"))
        return false;
    /* BROWSER is a list of commands with colons between them, in which %s may stand for the address. */
    static char script[] = "set -f; b=${BROWSER:-xdg-open}; b=${b%%:*}; set -- ${b% %s} \"$1\"; "
                           "command -v \"$1\" && { \"$@\" & }";
    pid_t pid;
    int status = -1;
    if (spawn("/bin/sh", (char *[]){"sh", "-c", script, "sh", (char *)url, nullptr}, -1, -1, POSIX_SPAWN_SETSID,
              &pid) == 0)
        waitpid(pid, &status, 0);
    return status == 0;
}

int os_fork_companion(bool *is_companion) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return -1;
    pid_t between = fork();
    *is_companion = between == 0;
    if (*is_companion && (setsid(), fork() != 0))
        _exit(0);
    if (between > 0)
        waitpid(between, nullptr, 0);
    close(ends[!*is_companion]);
    return ends[*is_companion];
}

static sigset_t stop_signals(void) {
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        struct sigaction action;
        /* nohup must keep working, and a signal that is held back is not ignored. */
        if (numbers[i] != SIGHUP || (sigaction(SIGHUP, nullptr, &action) == 0 && action.sa_handler != SIG_IGN))
            sigaddset(&set, numbers[i]);
    }
    return set;
}

void os_defer_stop_signals(void) {
    sigset_t set = stop_signals();
    pthread_sigmask(SIG_BLOCK, &set, nullptr);
}

void os_await_stop(int fd) {
    sigset_t set = stop_signals();
    struct pollfd watched[] = {{.fd = signalfd(-1, &set, SFD_CLOEXEC), .events = POLLIN}, {.fd = fd, .events = POLLIN}};
    while (poll(watched, 2, -1) < 0 && errno == EINTR)
        continue;
    close(watched[0].fd);
}
