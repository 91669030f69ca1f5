#include "convert/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "os/tools/tools.h"

static char *_Atomic unfinished;

static void remove_unfinished(void) {
    const char *path = unfinished;
    if (path)
        unlink(path);
}

static void remove_and_end(int number) {
    remove_unfinished();
    raise(number);
}

static void guard_against_sudden_ends(void) {
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXCPU};
    static bool guarded;
    if (guarded)
        return;
    guarded = true;
    at_quick_exit(remove_unfinished);
    signal(SIGXFSZ, SIG_IGN);
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        struct sigaction before;
        if (sigaction(endings[i], nullptr, &before) == 0 && before.sa_handler == SIG_DFL)
            sigaction(endings[i], &(struct sigaction){.sa_handler = remove_and_end, .sa_flags = (int)SA_RESETHAND},
                      nullptr);
    }
}

static bool cannot_write(const struct output_file *file, const char *cause, struct error *error) {
    return error_set(error, "cannot write %s: %s", strcmp(file->path, "-") != 0 ? file->path : "to standard output",
                     cause);
}

static bool is_idle(const struct output_file *file, struct error *error) {
    int fd = open(file->target, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    bool locked = fd >= 0 && flock(fd, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (fd >= 0)
        close(fd);
    return !locked || cannot_write(file, "a recording is still writing it", error);
}

static bool is_among(const struct stat *file, const char *const *paths, size_t count) {
    for (size_t i = 0; i < count; i++) {
        struct stat other;
        bool found = (strcmp(paths[i], "-") == 0 ? fstat(STDIN_FILENO, &other) : stat(paths[i], &other)) == 0;
        if (found && other.st_dev == file->st_dev && other.st_ino == file->st_ino)
            return true;
    }
    return false;
}

/* `replaced` is null if the name is new. */
static bool open_temporary(struct output_file *file, const struct stat *replaced, struct error *error) {
    file->target = replaced ? realpath(file->path, nullptr) : memory_format("%s", file->path);
    if (!file->target || (replaced && access(file->target, W_OK) != 0))
        return cannot_write(file, strerror(errno), error);
    if (!is_idle(file, error))
        return false;
    const char *slash = strrchr(file->target, '/');
    int folder = slash ? (int)(slash + 1 - file->target) : 0;
    file->temporary = memory_format("%.*s.zoneline-%016" PRIx64 ".part", folder, file->target, os_random());
    guard_against_sudden_ends();
    unfinished = file->temporary;
    mode_t mode = replaced ? replaced->st_mode & 0777 : 0666;
    file->fd = open(file->temporary, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (file->fd < 0)
        return cannot_write(file, strerror(errno), error);
    if (replaced)
        fchmod(file->fd, mode);
    return true;
}

bool output_file_open(struct output_file *file, const char *path, const char *const *inputs, size_t input_count,
                      struct error *error) {
    *file = (struct output_file){.fd = -1, .path = path};
    if (!*path)
        return error_set(error, "the output's name is empty");
    struct stat existing;
    bool standard = strcmp(path, "-") == 0;
    bool exists = (standard ? fstat(STDOUT_FILENO, &existing) : stat(path, &existing)) == 0;
    if (exists && S_ISREG(existing.st_mode) && is_among(&existing, inputs, input_count))
        return cannot_write(file, "it is also an input", error);
    if (standard || (exists && !S_ISREG(existing.st_mode))) {
        file->fd = standard ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
        return file->fd >= 0 || cannot_write(file, strerror(errno), error);
    }
    if (open_temporary(file, exists ? &existing : nullptr, error))
        return true;
    output_file_discard(file);
    return false;
}

bool output_file_commit(struct output_file *file, struct error *error) {
    bool ok = close(file->fd) == 0 || cannot_write(file, strerror(errno), error);
    file->fd = -1;
    if (ok && file->temporary)
        ok = is_idle(file, error) &&
             (rename(file->temporary, file->target) == 0 || cannot_write(file, strerror(errno), error));
    output_file_discard(file);
    return ok;
}

void output_file_discard(struct output_file *file) {
    if (file->fd >= 0)
        close(file->fd);
    if (file->temporary) {
        remove_unfinished();
        unfinished = nullptr;
    }
    free(file->temporary);
    free(file->target);
    *file = (struct output_file){.fd = -1, .path = file->path};
}
