#include "trace/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "trace/storage.h"

#define WRITER_WAIT_NS INT64_C(1500000000)
/* Further files are closed between reads, so a run may have more of them than a process may open. */
#define FILES_KEPT_OPEN 16u

static int64_t monotonic_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

/* Returns whether a writer still holds the file. All files of a run share the `patience`. */
static bool wait_for_writer(int fd, int64_t *patience) {
    for (long pause = 100000; flock(fd, LOCK_SH | LOCK_NB) != 0; pause += pause < 5000000 ? pause / 2 : 0) {
        if (errno != EWOULDBLOCK)
            return false;
        if (*patience <= 0)
            return true;
        int64_t before = monotonic_now();
        nanosleep(&(struct timespec){0, pause}, nullptr);
        *patience -= monotonic_now() - before;
    }
    flock(fd, LOCK_UN);
    return false;
}

static bool read_header(struct source *source, struct trace_file *file, struct error *error) {
    if (!source->size)
        return error_set(error, file->growing ? "the file is empty so far; its recording has only just begun"
                                              : "the file is empty");
    size_t size = source->size < FILE_HEADER_SIZE ? source->size : FILE_HEADER_SIZE;
    const uint8_t *header = source_bytes(source, 0, size, error);
    if (!header)
        return false;
    if (memcmp(header, FILE_MAGIC, size < FILE_MAGIC_SIZE ? size : FILE_MAGIC_SIZE) != 0)
        return error_set(error, "not a Zoneline trace");
    file->version = size == FILE_HEADER_SIZE ? load_u32(header + FILE_MAGIC_SIZE) : FILE_VERSION;
    if (file->version > FILE_VERSION)
        return error_set(error, "written by a newer Zoneline: its format is version %u, and this one reads up to %u",
                         file->version, FILE_VERSION);
    return file->version || damaged(error, FILE_MAGIC_SIZE, "the format version is 0");
}

static bool load_file(struct trace *trace, int given_fd, int64_t *patience, struct error *error) {
    struct trace_file *file = &trace->files.items[trace->files.count - 1];
    struct stored_file *stored = &trace->storage->files.items[trace->files.count - 1];
    stored->fd =
        given_fd < 0 ? open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : fcntl(given_fd, F_DUPFD_CLOEXEC, 0);
    if (stored->fd < 0)
        return error_set(error, "%s", strerror(errno));
    file->growing = wait_for_writer(stored->fd, patience);
    struct stat status;
    if (fstat(stored->fd, &status) != 0)
        return error_set(error, "%s", strerror(errno));
    if (!S_ISREG(status.st_mode))
        return error_set(error, S_ISDIR(status.st_mode) ? "is a directory, not a trace"
                                                        : "not a regular file; save the trace to one first");
    stored->device = status.st_dev;
    stored->inode = status.st_ino;
    stored->size = (uint64_t)status.st_size;
    struct source source = {.fd = stored->fd, .size = stored->size, .read_ahead = 4096};
    uint32_t holder = stored->holder;
    bool ok = read_header(&source, file, error) && contents_load(trace, &source, error);
    free(source.buffer.items);
    if (holder >= FILES_KEPT_OPEN && given_fd < 0) {
        close(source.fd);
        trace->storage->files.items[holder].fd = -1;
    }
    return ok;
}

struct file_label trace_file_label(const struct trace_file *file) {
    struct file_label label;
    char rank[32] = "";
    if (file->run.rank >= 0)
        snprintf(rank, sizeof rank, " (rank %d)", file->run.rank);
    if (file->merged)
        snprintf(label.text, sizeof label.text, "%.170s in %.170s%s", file->source, file->path, rank);
    else
        snprintf(label.text, sizeof label.text, "%.360s%s", file->path, rank);
    return label;
}

bool blame_file(const struct trace_file *file, struct error *error) {
    return error_prefix(error, "%s", trace_file_label(file).text);
}

void storage_add_file(struct trace *trace, const char *path) {
    struct trace_run blank = {.rank = -1, .host = "", .clock = "", .command = "", .boot = "", .snapshot_reason = ""};
    ARRAY_PUSH(trace->storage->files, (struct stored_file){.holder = (uint32_t)trace->files.count, .fd = -1});
    ARRAY_PUSH(trace->files, (struct trace_file){
                                 .path = memory_format("%s", path), .source = memory_format("%s", path), .run = blank});
}

static bool is_new(const struct trace *trace, uint32_t file, struct map *fingerprints, struct error *error) {
    const struct stored_file *stored = &trace->storage->files.items[file];
    uint32_t twin = stored->has_run ? map_put(fingerprints, 0, stored->fingerprint, file) : MAP_NONE;
    if (twin == MAP_NONE)
        return true;
    error_set(error, "the same recording as %s, which would be counted twice",
              trace_file_label(&trace->files.items[twin]).text);
    return blame_file(&trace->files.items[file], error);
}

static bool load_files(struct trace *trace, const char *const *paths, const int *fds, size_t count,
                       struct error *error) {
    int64_t patience = WRITER_WAIT_NS;
    struct map fingerprints = {};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        uint32_t file = (uint32_t)trace->files.count;
        storage_add_file(trace, paths[i]);
        ok = load_file(trace, fds ? fds[i] : -1, &patience, error) ||
             blame_file(&trace->files.items[trace->files.count - 1], error);
        for (; ok && file < trace->files.count; file++)
            ok = is_new(trace, file, &fingerprints, error);
    }
    map_free(&fingerprints);
    return ok;
}

struct trace *trace_open(const char *const *paths, size_t count, struct error *error) {
    return trace_open_through(paths, nullptr, count, error);
}

struct trace *trace_open_through(const char *const *paths, const int *fds, size_t count, struct error *error) {
    if (!count) {
        error_set(error, "no trace was given");
        return nullptr;
    }
    struct trace *trace = memory_zeroed(1, sizeof *trace);
    trace->storage = memory_zeroed(1, sizeof *trace->storage);
    descriptions_start(trace);
    if (!load_files(trace, paths, fds, count, error) || !placing_finish(trace, count == 1, error)) {
        trace_close(trace);
        return nullptr;
    }
    return trace;
}

void trace_close(struct trace *trace) {
    if (!trace)
        return;
    struct trace_storage *storage = trace->storage;
    for (size_t i = 0; i < trace->files.count; i++) {
        free((char *)trace->files.items[i].path);
        free((char *)trace->files.items[i].source);
        free(trace->files.items[i].alignment.map.items);
        free(storage->files.items[i].sites.items);
        if (storage->files.items[i].fd >= 0)
            close(storage->files.items[i].fd);
    }
    intern_free(&storage->strings);
    intern_free(&storage->site_contents);
    map_free(&storage->names);
    map_free(&storage->infos);
    map_free(&storage->sites);
    map_free(&storage->processes);
    map_free(&storage->tracks);
    free(storage->files.items);
    free(storage->last_blocks.items);
    free(storage);
    free(trace->files.items);
    free(trace->sites.items);
    free(trace->site_names.items);
    free(trace->names.items);
    free(trace->processes.items);
    free(trace->process_files.items);
    free(trace->process_hosts.items);
    free(trace->process_ranks.items);
    free(trace->tracks.items);
    free(trace->track_executors.items);
    free(trace->infos.items);
    free(trace->blocks.items);
    free(trace);
}
