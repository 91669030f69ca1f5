#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "os/os.h"

void zl_os_wait(_Atomic uint32_t *word, uint32_t value, int64_t nanoseconds) {
    struct timespec timeout = {nanoseconds / SECOND, nanoseconds % SECOND};
    syscall(SYS_futex, word, FUTEX_WAIT, value, &timeout, NULL, 0);
}

void zl_os_wake(_Atomic uint32_t *word) {
    syscall(SYS_futex, word, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}

void zl_os_sleep(int64_t nanoseconds) {
    _Atomic uint32_t never = 0;
    zl_os_wait(&never, 0, nanoseconds);
}
