#include "cli/run_files.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "analysis/clocks.h"
#include "cli/import.h"
#include "cli/progress.h"
#include "convert/scratch_file.h"

#define ALIGNING_MEMORY ((size_t)128 << 20)

/* A file without a name cannot be opened again, and a build leaves thousands of traces. */
static void allow_many_files(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

bool run_files_gather(struct run_files *files, const char *const *operands, size_t count, struct error *error) {
    *files = (struct run_files){};
    uint64_t notes[NOTE_COUNT] = {};
    size_t imported = 0;
    const char *source = nullptr;
    bool ok = paths_add(&files->paths, operands, count, error);
    files->from_folder = ok && strcmp(files->paths.items[0], operands[0]) != 0;
    for (size_t i = 0; ok && i < files->paths.count; i++) {
        const char *path = files->paths.items[i];
        ARRAY_PUSH(files->imports, -1);
        if (!chrome_import_recognises(path))
            continue;
        if (++imported == 2)
            allow_many_files();
        struct import_result result = {};
        int fd = files->imports.items[i] = scratch_file_open(error);
        ok = fd >= 0 && import_file(path, fd, &result, error);
        for (enum import_note note = 0; note < NOTE_COUNT; note++) {
            notes[note] += result.notes[note];
            if (result.notes[note])
                source = !source || source == path ? path : "in several files";
        }
    }
    if (ok)
        import_tell_notes(source, notes);
    return ok;
}

void run_files_free(struct run_files *files) {
    for (size_t i = 0; i < files->imports.count; i++)
        if (files->imports.items[i] >= 0)
            close(files->imports.items[i]);
    free(files->imports.items);
    paths_free(&files->paths);
}

static bool align_clocks(struct trace *trace, struct error *error) {
    struct crossing_options options = {ALIGNING_MEMORY, scratch_file_open,
                                       progress_begin("Aligning") ? progress_show : nullptr};
    bool ok = clocks_align(trace, &options, error);
    progress_end();
    return ok;
}

struct trace *run_files_open(const struct run_files *files, struct error *error) {
    struct trace *trace =
        trace_open_through((const char *const *)files->paths.items, files->imports.items, files->paths.count, error);
    if (trace)
        trace->whole_job |= files->from_folder;
    if (!trace || align_clocks(trace, error))
        return trace;
    trace_close(trace);
    return nullptr;
}

struct trace *open_traces(const char *const *paths, size_t count, struct error *error) {
    struct run_files files;
    struct trace *trace = run_files_gather(&files, paths, count, error) ? run_files_open(&files, error) : nullptr;
    run_files_free(&files);
    return trace;
}

bool open_output_for(struct output_file *file, const char *path, const struct trace *trace, struct error *error) {
    ARRAY(const char *) inputs = {};
    for (size_t i = 0; i < trace->files.count; i++)
        ARRAY_PUSH(inputs, trace->files.items[i].path);
    bool ok = output_file_open(file, path, inputs.items, inputs.count, error);
    free(inputs.items);
    return ok;
}
