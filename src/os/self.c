#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "os/os.h"

int32_t zl_os_pid(void) {
    return getpid();
}

int32_t zl_os_parent_pid(void) {
    return getppid();
}

int32_t zl_os_tid(void) {
    return (int32_t)syscall(SYS_gettid);
}

void zl_os_thread_name(char name[16]) {
    prctl(PR_GET_NAME, name);
}

const char *zl_os_program_name(void) {
    static char name[64];
    if (!*name)
        snprintf(name, sizeof name, "%s", program_invocation_short_name);
    return name;
}

void zl_os_command_line(char *text, size_t size) {
    long length = 0, fd = syscall(SYS_openat, AT_FDCWD, "/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
    if (fd >= 0) {
        length = syscall(SYS_read, fd, text, size);
        syscall(SYS_close, fd);
    }
    for (long i = 0; i < length; i++)
        if (!text[i])
            text[i] = ' ';
    text[length > 0 ? length - 1 : 0] = '\0';
}

bool zl_os_privileged(void) {
    return getauxval(AT_SECURE) != 0;
}

const char *zl_os_getenv(const char *name) {
    const char *value = secure_getenv(name);
    return value && *value ? value : nullptr;
}

void zl_os_putenv(char *assignment) {
    size_t count = 0, prefix = strcspn(assignment, "=") + 1;
    for (; environ && environ[count]; count++)
        if (strncmp(environ[count], assignment, prefix) == 0) {
            __atomic_store_n(&environ[count], assignment, __ATOMIC_RELEASE);
            return;
        }
    char **longer = zl_os_map((count + 2) * sizeof *longer);
    if (!longer)
        return;
    for (size_t i = 0; i < count; i++)
        longer[i] = environ[i];
    longer[count] = assignment;
    __atomic_store_n(&environ, longer, __ATOMIC_RELEASE);
}

void zl_os_complain(const char *format, ...) {
    char line[1024] = "zoneline: ";
    size_t size = strlen(line);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + size, sizeof line - size, format, arguments);
    va_end(arguments);
    for (; line[size]; size++)
        if ((unsigned char)line[size] < ' ')
            line[size] = '?';
    line[size++] = '\n';

    sigset_t quiet, before, pending;
    sigemptyset(&quiet);
    sigaddset(&quiet, SIGPIPE);
    sigaddset(&quiet, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &quiet, &before);
    sigpending(&pending);
    if (syscall(SYS_write, STDERR_FILENO, line, size) < 0 && !sigismember(&pending, SIGPIPE))
        syscall(SYS_rt_sigtimedwait, &quiet, nullptr, &(struct timespec){0, 0}, sizeof(uint64_t));
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

/* strerror may load translations, which allocates. */
const char *zl_os_error_text(int error) {
    const char *text = strerrordesc_np(error);
    return text ? text : "unknown error";
}

void zl_os_on_exit(void (*handler)(int status, void *unused)) {
    on_exit(handler, nullptr);
}
