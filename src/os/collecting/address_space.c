#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "os/collecting/collecting.h"

#define BUFFER_SIZE (4 * PATH_MAX)

static char *next_field(char *at) {
    at += strcspn(at, " ");
    return at + strspn(at, " ");
}

/* "START-END RIGHTS OFFSET DEVICE INODE PATH" */
static struct os_mapping parse(char *line) {
    struct os_mapping mapping = {.start = strtoull(line, &line, 16)};
    mapping.end = strtoull(line + 1, &line, 16);
    mapping.file_offset = strtoull(next_field(next_field(line)), &line, 16);
    mapping.path = next_field(next_field(next_field(line)));
    return mapping;
}

static bool search(long fd, char *buffer, uintptr_t address, struct os_mapping *mapping) {
    size_t size = 0;
    for (long more; (more = syscall(SYS_read, fd, buffer + size, BUFFER_SIZE - size)) > 0;) {
        char *line = buffer, *limit = buffer + size + more;
        for (char *end; (end = memchr(line, '\n', (size_t)(limit - line))); line = end + 1) {
            *end = '\0';
            *mapping = parse(line);
            if (address < mapping->end)
                return address >= mapping->start;
        }
        size = (size_t)(limit - line);
        memmove(buffer, line, size);
    }
    return false;
}

/* The loader's own names will not do: they may be relative to a folder that the program has left. */
void *os_find_mapping(uintptr_t address, void *(*found)(const struct os_mapping *mapping)) {
    char *buffer = zl_os_map(BUFFER_SIZE);
    if (!buffer)
        return nullptr;
    struct os_mapping mapping;
    long fd = syscall(SYS_openat, AT_FDCWD, "/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);
    void *result = fd >= 0 && search(fd, buffer, address, &mapping) ? found(&mapping) : nullptr;
    if (fd >= 0)
        syscall(SYS_close, fd);
    zl_os_unmap(buffer, BUFFER_SIZE);
    return result;
}

bool os_signal_stack_excludes(uintptr_t address) {
    stack_t stack;
    return sigaltstack(nullptr, &stack) == 0 && stack.ss_flags & SS_ONSTACK &&
           address - (uintptr_t)stack.ss_sp > stack.ss_size;
}
