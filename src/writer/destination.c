#include "writer/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/units.h"
#include "os/tools/tools.h"

#define FINISHING_WRITER_PATIENCE (2 * SECOND)

static int32_t first_number(const char *const *variables) {
    for (; *variables; variables++) {
        const char *text = zl_os_getenv(*variables);
        uint64_t number;
        if (text && parse_count(text, &number, &(struct error){}) && number <= INT32_MAX)
            return (int32_t)number;
    }
    return -1;
}

int32_t destination_rank(void) {
    return first_number((const char *[]){"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID", nullptr});
}

int32_t destination_ranks(void) {
    return first_number((const char *[]){"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS", nullptr});
}

static void put_placeholder(FILE *path, char letter, int32_t pid) {
    if (letter == 'p')
        fprintf(path, "%d", pid);
    else if (letter == 'r')
        fprintf(path, "%d", destination_rank() < 0 ? 0 : destination_rank());
    else
        fputs(letter == 'h' ? os_host_name() : "%", path);
}

/* A pattern stands for many files, which usually want a folder of their own: so that is made. */
static char *expand(const char *pattern, int32_t pid) {
    char *path = nullptr, *folder = *pattern == '/' ? nullptr : get_current_dir_name();
    size_t size;
    bool varies = false;
    FILE *stream = open_memstream(&path, &size);
    if (folder)
        fprintf(stream, "%s/", strcmp(folder, "/") == 0 ? "" : folder);
    free(folder);
    for (; *pattern; pattern++)
        if (pattern[0] == '%' && pattern[1] && strchr("phr%", pattern[1])) {
            varies |= pattern[1] != '%';
            put_placeholder(stream, *++pattern, pid);
        } else {
            fputc(*pattern, stream);
        }
    fclose(stream);
    for (char *slash = path; varies && (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0755);
    }
    return path;
}

static char *with_infix(const char *path, const char *label, unsigned number) {
    const char *name = strrchr(path, '/'), *dot = strrchr(name ? name : path, '.');
    int stem = (int)(dot && dot[-1] != '/' ? (size_t)(dot - path) : strlen(path));
    return memory_format("%.*s.%s%s%u%s", stem, path, label, *label ? "-" : "", number, path + stem);
}

/* A writer whose programs have all ended is about to let go. */
static bool lock(const struct destination *destination) {
    for (int64_t deadline = zl_os_monotonic() + FINISHING_WRITER_PATIENCE;
         !os_file_lock(destination->fd, destination->segment);) {
        int other = os_file_lock_tag(destination->fd);
        if ((other >= 0 && os_segment_mappings(other) > 1) || zl_os_monotonic() > deadline)
            return false;
        zl_os_sleep(MILLISECOND);
    }
    return true;
}

/* Takes over the path. Returns 0 or an errno, which is EBUSY for a file that is being written. */
static int open_locked(struct destination *destination, char *path, int flags) {
    free(destination->path);
    destination->path = path;
    /* Without O_NONBLOCK, a pipe that nobody reads would hang the program. */
    destination->fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY | O_NONBLOCK | flags, 0644);
    if (destination->fd < 0)
        return errno;
    struct stat facts;
    fcntl(destination->fd, F_SETFL, 0);
    destination->regular = fstat(destination->fd, &facts) == 0 && S_ISREG(facts.st_mode);
    if (!destination->regular || lock(destination))
        return 0;
    close(destination->fd);
    destination->fd = -1;
    return EBUSY;
}

static int open_numbered(struct destination *destination, const char *path, const char *label, unsigned *number) {
    int result;
    do
        result = open_locked(destination, with_infix(path, label, (*number)++), O_EXCL);
    while (result == EEXIST || result == EBUSY);
    return result;
}

static bool finish_opening(struct destination *destination, int result, struct error *error) {
    if (!result && destination_empty(destination, error))
        return true;
    if (result)
        error_set(error, "cannot record to %s: %s%s", destination->path,
                  result == EBUSY ? "another recording is still writing it" : strerror(result),
                  result == EBUSY && destination_ranks() > 1 ? "; put %r in the name, for a file per rank" : "");
    destination_close(destination, &(struct error){});
    return false;
}

bool destination_open(struct destination *destination, const char *pattern, int32_t pid, int segment,
                      enum collision collision, bool *moved, struct error *error) {
    *destination = (struct destination){.segment = segment};
    char *path = expand(pattern, pid);
    int result = open_locked(destination, memory_format("%s", path), collision == NEVER_REPLACE ? O_EXCL : 0);
    *moved = collision != REFUSE_IF_BUSY && (result == EEXIST || result == EBUSY);
    if (*moved)
        result = open_numbered(destination, path, "", &(unsigned){collision == NEVER_REPLACE ? 2 : (unsigned)pid});
    free(path);
    return finish_opening(destination, result, error);
}

bool destination_open_beside(struct destination *destination, const struct destination *beside, const char *label,
                             unsigned *number, struct error *error) {
    *destination = (struct destination){.segment = beside->segment};
    if (!beside->regular)
        return error_set(error, "%s is not a regular file, so nothing can be saved beside it", beside->path);
    return finish_opening(destination, open_numbered(destination, beside->path, label, number), error);
}

bool destination_empty(const struct destination *destination, struct error *error) {
    struct stat facts;
    /* Truncating a file that is empty already would make ext4 write it out when it is closed. */
    if (!destination->regular || (fstat(destination->fd, &facts) == 0 && facts.st_size == 0))
        return true;
    return (ftruncate(destination->fd, 0) == 0 && lseek(destination->fd, 0, SEEK_SET) == 0) ||
           error_set(error, "cannot replace %s: %s", destination->path, strerror(errno));
}

bool destination_close(struct destination *destination, struct error *error) {
    bool closed = destination->fd < 0 || close(destination->fd) == 0 ||
                  error_set(error, "%s: cannot write the trace: %s", destination->path, strerror(errno));
    free(destination->path);
    *destination = (struct destination){.fd = -1};
    return closed;
}

void destination_release(struct destination *destination) {
    if (destination->released || !destination->regular)
        return;
    destination->released = fstat(destination->fd, &destination->when_released) == 0;
    if (destination->released)
        os_file_unlock(destination->fd);
}

bool destination_untouched(const struct destination *destination) {
    const struct stat *then = &destination->when_released;
    struct stat now;
    return !destination->released ||
           (fstat(destination->fd, &now) == 0 && now.st_nlink && now.st_size == then->st_size &&
            now.st_mtim.tv_sec == then->st_mtim.tv_sec && now.st_mtim.tv_nsec == then->st_mtim.tv_nsec);
}

bool destination_take_back(struct destination *destination, struct error *error) {
    if (destination->released && !(lock(destination) && destination_untouched(destination)))
        return error_set(error, "%s has been replaced", destination->path);
    destination->released = false;
    return true;
}
