#include <sys/mman.h>

#include "os/os.h"

#define PRIVATE (MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE)
#define SMALLEST_PAGE 4096

void *zl_os_map(size_t size) {
    void *memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, PRIVATE, -1, 0);
    return memory == MAP_FAILED ? nullptr : memory;
}

void *zl_os_map_unforked(size_t size) {
    void *memory = zl_os_map(size);
    if (memory)
        madvise(memory, size, MADV_WIPEONFORK);
    return memory;
}

void zl_os_unmap(void *memory, size_t size) {
    munmap(memory, size);
}

void zl_os_replace(void *memory, size_t usable, size_t size) {
    if (size > usable)
        (void)mmap((char *)memory + usable, size - usable, PROT_NONE, PRIVATE | MAP_FIXED, -1, 0);
    (void)mmap(memory, usable, PROT_READ | PROT_WRITE, PRIVATE | MAP_FIXED, -1, 0);
}

bool zl_os_set_usable(void *memory, size_t size, bool usable) {
    return mprotect(memory, size, usable ? PROT_READ | PROT_WRITE : PROT_NONE) == 0;
}

/* Adding zero is a write that leaves alone what other threads and processes keep there. */
__attribute__((no_sanitize("thread"))) void zl_os_prefault(void *memory, size_t size) {
    for (size_t at = 0; at < size; at += SMALLEST_PAGE)
        __atomic_fetch_add((volatile char *)memory + at, 0, __ATOMIC_RELAXED);
}
