#include "trace/reader.h"

#include <errno.h>
#include <fcntl.h>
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
        nanosleep(&(struct timespec){0, pause}, NULL);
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
    file->size = (uint64_t)status.st_size;
    struct source source = {.fd = stored->fd, .size = file->size, .read_ahead = 4096};
    bool ok = read_header(&source, file, error) && contents_load(trace, &source, error);
    free(source.buffer.items);
    if (trace->files.count > FILES_KEPT_OPEN && given_fd < 0) {
        close(stored->fd);
        stored->fd = -1;
    }
    return ok;
}

static bool load_files(struct trace *trace, const char *const *paths, const int *fds, size_t count,
                       struct error *error) {
    int64_t patience = WRITER_WAIT_NS;
    struct map fingerprints = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        struct trace_run blank = {.rank = -1, .host = "", .clock = "", .command = "", .snapshot_reason = ""};
        ARRAY_PUSH(trace->files, (struct trace_file){.path = memory_format("%s", paths[i]), .run = blank});
        ARRAY_PUSH(trace->storage->files, (struct stored_file){.fd = -1});
        ok = load_file(trace, fds ? fds[i] : -1, &patience, error);
        const struct stored_file *stored = &trace->storage->files.items[i];
        uint32_t twin = ok && stored->has_run ? map_put(&fingerprints, 0, stored->fingerprint, (uint32_t)i) : MAP_NONE;
        if (twin != MAP_NONE)
            ok = error_set(error, "the same recording as %s, which would be counted twice", paths[twin]);
        if (!ok)
            error_prefix(error, "%s", paths[i]);
    }
    map_free(&fingerprints);
    return ok;
}

static bool shift_times(const struct trace *trace, uint32_t file, int64_t *first, int64_t *last, struct error *error) {
    int64_t shift = trace->storage->files.items[file].shift;
    if (*first > TRACE_TIME_LIMIT - shift || *last > TRACE_TIME_LIMIT - shift)
        return error_set(error, "%s: its clock is too far from those of the other files",
                         trace->files.items[file].path);
    *first += shift;
    *last += shift;
    return true;
}

static void include_times(struct trace_run *run, int64_t first, int64_t last) {
    run->start = first < run->start ? first : run->start;
    run->end = last > run->end ? last : run->end;
}

/* Moves every time to the clock of the file that began first, and widens each run to what it holds. */
static bool align_files(struct trace *trace, struct error *error) {
    int64_t origin = TRACE_TIME_LIMIT;
    for (size_t i = 0; i < trace->files.count; i++)
        if (trace->storage->files.items[i].has_run && trace->files.items[i].run.wall_origin < origin)
            origin = trace->files.items[i].run.wall_origin;
    for (uint32_t i = 0; i < trace->files.count; i++) {
        struct trace_run *run = &trace->files.items[i].run;
        trace->storage->files.items[i].shift = trace->storage->files.items[i].has_run ? run->wall_origin - origin : 0;
        if (!shift_times(trace, i, &run->start, &run->end, error))
            return false;
        include_times(run, run->start, run->start);
    }
    for (size_t i = 0; i < trace->processes.count; i++) {
        struct trace_process *process = &trace->processes.items[i];
        struct trace_run *run = &trace->files.items[trace->process_files.items[i]].run;
        if (!shift_times(trace, trace->process_files.items[i], &process->start, &process->end, error))
            return false;
        if (process->ending != TRACE_STILL_RUNNING)
            include_times(run, run->start, process->end);
    }
    for (size_t i = 0; i < trace->blocks.count; i++) {
        struct trace_block *block = &trace->blocks.items[i];
        if (!shift_times(trace, block->file, &block->first_time, &block->last_time, error))
            return false;
        include_times(&trace->files.items[block->file].run, block->first_time, block->last_time);
    }
    return true;
}

static void add_up(struct trace *trace) {
    struct trace_run whole = trace->files.items[0].run;
    for (size_t i = 0; i < trace->files.count; i++) {
        const struct trace_file *file = &trace->files.items[i];
        include_times(&whole, file->run.start, file->run.end);
        trace->lost_events = add_saturating(trace->lost_events, file->run.lost_events);
        trace->truncated |= file->truncated;
    }
    trace->start = whole.start;
    trace->end = whole.end;
    trace->sample_rate = 1;
    for (size_t i = 0; i < trace->processes.count; i++)
        if (trace->processes.items[i].sample_rate > trace->sample_rate)
            trace->sample_rate = trace->processes.items[i].sample_rate;
    for (size_t i = 0; i < trace->blocks.count; i++) {
        trace->event_count += trace->blocks.items[i].event_count;
        trace->lost_events = add_saturating(trace->lost_events, trace->blocks.items[i].lost_events);
        trace->stalled_ns = add_saturating(trace->stalled_ns, trace->blocks.items[i].stalled_ns);
    }
}

static int compare_blocks(const void *left, const void *right) {
    const struct trace_block *a = left, *b = right;
    if (a->first_time != b->first_time)
        return a->first_time < b->first_time ? -1 : 1;
    if (a->file != b->file)
        return a->file < b->file ? -1 : 1;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

struct trace *trace_open(const char *const *paths, size_t count, struct error *error) {
    return trace_open_through(paths, NULL, count, error);
}

struct trace *trace_open_through(const char *const *paths, const int *fds, size_t count, struct error *error) {
    if (!count) {
        error_set(error, "no trace was given");
        return NULL;
    }
    struct trace *trace = memory_zeroed(1, sizeof *trace);
    trace->storage = memory_zeroed(1, sizeof *trace->storage);
    descriptions_start(trace);
    if (!load_files(trace, paths, fds, count, error) || !align_files(trace, error)) {
        trace_close(trace);
        return NULL;
    }
    add_up(trace);
    if (trace->blocks.count)
        qsort(trace->blocks.items, trace->blocks.count, sizeof *trace->blocks.items, compare_blocks);
    return trace;
}

void trace_close(struct trace *trace) {
    if (!trace)
        return;
    struct trace_storage *storage = trace->storage;
    for (size_t i = 0; i < trace->files.count; i++) {
        free((char *)trace->files.items[i].path);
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
    free(trace->tracks.items);
    free(trace->track_executors.items);
    free(trace->infos.items);
    free(trace->blocks.items);
    free(trace);
}
