#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "trace/storage.h"

bool file_access_select(struct file_access *access, const struct trace *trace, uint32_t file, struct error *error) {
    uint32_t holder = trace->storage->files.items[file].holder;
    if (access->holder == holder)
        return true;
    const struct stored_file *stored = &trace->storage->files.items[holder];
    access->holder = UINT32_MAX;
    if (stored->fd < 0) {
        struct stat status;
        if (access->own_fd >= 0)
            close(access->own_fd);
        access->own_fd = open(trace->files.items[holder].path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        if (access->own_fd < 0 || fstat(access->own_fd, &status) != 0)
            return error_set(error, "%s", strerror(errno));
        if (status.st_dev != stored->device || status.st_ino != stored->inode)
            return error_set(error, "the file has been replaced since it was opened");
    }
    access->holder = holder;
    access->source.fd = stored->fd < 0 ? access->own_fd : stored->fd;
    access->source.size = stored->size;
    access->source.buffer.count = 0;
    return true;
}

void file_access_end(struct file_access *access) {
    if (access->own_fd >= 0)
        close(access->own_fd);
    free(access->source.buffer.items);
}
