#include "base/write_all.h"

#include <errno.h>
#include <unistd.h>

bool write_all(int fd, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        errno = ENOSPC;
        ssize_t written = write(fd, (const char *)bytes + done, size - done);
        if (written > 0)
            done += (size_t)written;
        else if (errno != EINTR)
            return false;
    }
    return true;
}
