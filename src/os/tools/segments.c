#include <stdio.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/tools/tools.h"

int os_segment_mappings(int segment) {
    struct shmid_ds facts;
    return shmctl(segment, IPC_STAT, &facts) == 0 ? (int)facts.shm_nattch : -1;
}

int32_t os_segment_creator(int segment) {
    struct shmid_ds facts;
    return shmctl(segment, IPC_STAT, &facts) == 0 ? facts.shm_cpid : 0;
}

/* Returns the next segment of that size, going down from `*index`, or -1. */
static int next_segment(int *index, size_t size, struct shmid_ds *facts) {
    while (*index >= 0) {
        int segment = shmctl((*index)--, SHM_STAT_ANY, facts);
        if (segment >= 0 && facts->shm_segsz == size && facts->shm_perm.__key == IPC_PRIVATE)
            return segment;
    }
    return -1;
}

static int last_index(void) {
    struct shm_info info;
    return shmctl(0, SHM_INFO, (struct shmid_ds *)(void *)&info);
}

int os_segment_find(int32_t creator, size_t size, bool *foreign) {
    struct shmid_ds facts;
    int found = -1;
    time_t newest = 0;
    /* A fork that ran no handlers can keep alive the segment of an earlier process with that pid. */
    for (int index = last_index(), segment; (segment = next_segment(&index, size, &facts)) >= 0;)
        if (facts.shm_cpid == creator && facts.shm_ctime >= newest) {
            found = segment;
            newest = facts.shm_ctime;
            *foreign = facts.shm_perm.uid != geteuid() && geteuid() != 0;
        }
    return found;
}

int32_t os_segment_next_creator(int *position, size_t size) {
    struct shmid_ds facts = {};
    int index = *position ? *position - 2 : last_index();
    while (next_segment(&index, size, &facts) >= 0)
        if (facts.shm_cpid > 0) {
            *position = index + 2;
            return facts.shm_cpid;
        }
    return 0;
}

bool os_segment_hand_to(int segment, int32_t pid) {
    char path[32];
    struct stat owner;
    struct shmid_ds facts;
    snprintf(path, sizeof path, "/proc/%d", pid);
    if (geteuid() != 0 || stat(path, &owner) != 0 || owner.st_uid == 0 || shmctl(segment, IPC_STAT, &facts) != 0)
        return true;
    if (facts.shm_perm.uid != 0)
        return facts.shm_perm.uid == owner.st_uid;
    facts.shm_perm.uid = owner.st_uid;
    return shmctl(segment, IPC_SET, &facts) == 0;
}

void os_segments_sweep(size_t size) {
    struct shmid_ds facts;
    for (int index = last_index(), segment; (segment = next_segment(&index, size, &facts)) >= 0;)
        if (facts.shm_nattch == 0 && facts.shm_perm.uid == geteuid() &&
            (facts.shm_atime || os_process_dying(facts.shm_cpid)))
            shmctl(segment, IPC_RMID, nullptr);
}
