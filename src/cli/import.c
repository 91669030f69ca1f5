#include "cli/import.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/units.h"
#include "cli/command.h"
#include "cli/progress.h"
#include "cli/terminal.h"
#include "convert/output_file.h"
#include "trace/layout.h"

static const char *output;

bool import_file(const char *path, int to, struct import_result *result, struct error *error) {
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

void import_tell_notes(const char *source, const uint64_t *notes) {
    for (enum import_note note = 0; note < NOTE_COUNT; note++) {
        const struct import_wording *wording = &import_wordings[note];
        if (notes[note])
            complain("%s: %s %s %s", source, wording->verb, format_count(notes[note]).text,
                     notes[note] == 1 ? wording->one : wording->several);
    }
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
    import_tell_notes(input, result.notes);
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
