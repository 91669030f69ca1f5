/* System V segments, removed as soon as they are attached. Unlike files in /dev/shm or memfds they cannot be truncated
 * or filled, are found from any pid namespace or root, ignore RLIMIT_FSIZE, and count their mappings. Linux lets a
 * removed segment be attached for as long as one mapping remains. */
#include <errno.h>
#include <sys/mman.h>
#include <sys/shm.h>

#include "os/os.h"

static void *attach(int segment) {
    void *memory = shmat(segment, nullptr, 0);
    return (intptr_t)memory == -1 ? nullptr : memory;
}

void *zl_os_segment_create(size_t size, int *segment) {
    /* A writer that sweeps up abandoned segments can take this one before it is attached. */
    for (int attempt = 0; attempt < 3; attempt++) {
        *segment = shmget(IPC_PRIVATE, size, 0600 | SHM_NORESERVE);
        if (*segment < 0)
            return nullptr;
        void *memory = attach(*segment);
        int error = errno;
        shmctl(*segment, IPC_RMID, nullptr);
        errno = error;
        if (memory)
            return memory;
    }
    *segment = -1;
    return nullptr;
}

void *zl_os_segment_attach(int segment, size_t *size) {
    struct shmid_ds facts;
    if (shmctl(segment, IPC_STAT, &facts) != 0)
        return nullptr;
    *size = facts.shm_segsz;
    return attach(segment);
}

void zl_os_segment_detach(void *memory) {
    shmdt(memory);
}

bool zl_os_segment_visible(int segment, size_t size) {
    struct shmid_ds facts;
    return shmctl(segment, IPC_STAT, &facts) == 0 ? facts.shm_segsz == size : errno == EACCES;
}

struct os_beacon zl_os_beacon_light(bool also_in_forks) {
    struct os_beacon beacon;
    beacon.memory = zl_os_segment_create(OS_BEACON_SIZE, &beacon.id);
    if (beacon.memory && !also_in_forks)
        madvise(beacon.memory, OS_BEACON_SIZE, MADV_DONTFORK);
    return beacon;
}

bool zl_os_beacon_lit(int id) {
    return zl_os_segment_visible(id, OS_BEACON_SIZE);
}
