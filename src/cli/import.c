#include "cli/import.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "analysis/clocks.h"
#include "base/units.h"
#include "cli/command.h"
#include "cli/paths.h"
#include "cli/progress.h"
#include "cli/terminal.h"
#include "convert/chrome_import.h"
#include "convert/output_file.h"
#include "convert/scratch_file.h"
#include "trace/layout.h"

#define ALIGNING_MEMORY ((size_t)128 << 20)

static const char *output;

static bool import_file(const char *path, int to, struct import_result *result, struct error *error) {
    int from = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (from < 0)
        return error_set(error, "%s: %s", path, strerror(errno));
    char start[FILE_MAGIC_SIZE];
    bool ok = pread(from, start, sizeof start, 0) != sizeof start || memcmp(start, FILE_MAGIC, sizeof start) != 0 ||
              error_set(error, "it is a Zoneline trace already");
    struct import_options options = {.progress = progress_begin("Importing") ? progress_show : nullptr};
    ok = ok && chrome_import(from, to, &options, result, error);
    progress_end();
    close(from);
    return ok || error_prefix(error, "%s", path);
}

static void report_notes(const char *source, const uint64_t *notes) {
    for (enum import_note note = 0; note < NOTE_COUNT; note++) {
        const struct import_wording *wording = &import_wordings[note];
        if (notes[note])
            complain("%s: %s %s %s", source, wording->verb, format_count(notes[note]).text,
                     notes[note] == 1 ? wording->one : wording->several);
    }
}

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
        report_notes(source, notes);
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

static int run(const struct invocation *invocation) {
    if (invocation->operand_count != 1)
        return usage_error(invocation, "name one JSON file");
    if (!output)
        return usage_error(invocation, "name the trace to write, with -o");
    const char *input = invocation->operands[0];
    struct output_file file;
    struct import_result result = {};
    struct error error;
    bool ok = output_file_open(&file, output, invocation->operands, 1, &error) &&
              (!isatty(file.fd) || error_set(&error, "a trace is not for a terminal; name a file with -o")) &&
              import_file(input, file.fd, &result, &error) && output_file_commit(&file, &error);
    output_file_discard(&file);
    if (!ok) {
        complain("%s", error.message);
        return STATUS_UNUSABLE;
    }
    report_notes(input, result.notes);
    if (result.truncated)
        complain("%s is truncated (it was cut short): %s holds its whole events, and is marked so", input, output);
    return STATUS_OK;
}

const struct command import_command = {
    .name = "import",
    .summary = "Convert Chrome Trace Event JSON to a trace",
    .usage = "FILE -o OUT.zlt",
    .description = "FILE may be gzipped, or - for the standard input. The other commands read such\n"
                   "JSON directly; converting it once saves them the time.",
    .options =
        (const struct poptOption[]){
            {"output", 'o', POPT_ARG_STRING, &output, 0, "the trace to write", "FILE"},
            POPT_TABLEEND,
        },
    .examples =
        (const struct example[]){
            {"A profile from PyTorch", "zoneline import model.pt.trace.json.gz -o model.zlt"},
            {"Another compression", "zstdcat trace.json.zst | zoneline import - -o trace.zlt"},
            {},
        },
    .run = run,
};
