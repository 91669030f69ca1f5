#include "http/watched_files.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static bool read_start(struct watched_file *file) {
    int fd = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return false;
    ssize_t size = pread(fd, file->start, sizeof file->start, 0);
    close(fd);
    file->size = (size_t)size;
    return size >= 0;
}

void watched_files_add(watched_files *files, const char *path) {
    struct watched_file file = {.path = path};
    if (read_start(&file))
        ARRAY_PUSH(*files, file);
}

const char *watched_files_replaced(const watched_files *files) {
    for (size_t i = 0; i < files->count; i++) {
        struct watched_file then = files->items[i], now = {.path = then.path};
        if (read_start(&now) && (now.size < then.size || memcmp(now.start, then.start, then.size) != 0))
            return then.path;
    }
    return nullptr;
}
