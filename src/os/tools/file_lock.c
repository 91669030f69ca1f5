/* The flock is the lock. The number is the position of a second lock, on one byte. */
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>

#include "os/tools/tools.h"

bool os_file_lock(int fd, int tag) {
    if (flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return false;
    fcntl(fd, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK, .l_start = tag, .l_len = 1});
    return true;
}

void os_file_unlock(int fd) {
    fcntl(fd, F_OFD_SETLK, &(struct flock){.l_type = F_UNLCK});
    flock(fd, LOCK_UN);
}

int os_file_lock_tag(int fd) {
    struct flock found = {.l_type = F_RDLCK};
    return fcntl(fd, F_OFD_GETLK, &found) == 0 && found.l_type != F_UNLCK && found.l_len == 1 ? (int)found.l_start : -1;
}
