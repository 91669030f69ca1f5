#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "os/os.h"

void zl_os_wait(_Atomic uint32_t *word, uint32_t value, int64_t nanoseconds) {
    struct timespec timeout = {nanoseconds / SECOND, nanoseconds % SECOND};
    syscall(SYS_futex, word, FUTEX_WAIT, value, &timeout, nullptr, 0);
}

bool zl_os_wake_some(_Atomic uint32_t *word, int most) {
    return syscall(SYS_futex, word, FUTEX_WAKE, most, nullptr, nullptr, 0) == most;
}

void zl_os_wake(_Atomic uint32_t *word) {
    zl_os_wake_some(word, INT_MAX);
}

void zl_os_sleep(int64_t nanoseconds) {
    _Atomic uint32_t never = 0;
    zl_os_wait(&never, 0, nanoseconds);
}
