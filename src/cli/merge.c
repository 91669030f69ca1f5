#include "cli/clocks.h"
#include "cli/inputs.h"
#include "cli/progress.h"
#include "cli/run_files.h"
#include "cli/terminal.h"
#include "trace/parts.h"

#include <unistd.h>

static struct report_request request;
static const char *output;

static int merge(struct report *report, struct inputs *inputs, void *) {
    struct output_file file;
    struct error error;
    bool ok = open_output_for(&file, output, inputs->trace, &error) &&
              (!isatty(file.fd) || error_set(&error, "a trace is not for a terminal; name a file with -o")) &&
              trace_write_merged(inputs->trace, file.fd, progress_begin("Merging") ? progress_show : nullptr, &error) &&
              output_file_commit(&file, &error);
    progress_end();
    output_file_discard(&file);
    if (!ok) {
        complain("%s", error.message);
        return STATUS_UNUSABLE;
    }
    report_begin_trace(report, inputs->trace);
    write_clocks(report, inputs->trace);
    return STATUS_OK;
}

static int run(const struct invocation *invocation) {
    static const char *const sections[] = {"clocks", nullptr};
    if (!output || strcmp(output, "-") == 0)
        return usage_error(invocation, "name the file to write, with -o");
    return run_report(invocation, &request, sections, merge, nullptr);
}

const struct command merge_command = {
    .name = "merge",
    .summary = "Join the traces of a run in one file, on one clock",
    .usage = "[OPTION...] FILE... -o OUT.zlt",
    .description = "A folder stands for its .zlt files. Each clock's offset and drift come from the\n"
                   "messages between the files; without any, wall clocks line them up. Every event\n"
                   "is kept. The other commands do the same when given several files; merging once\n"
                   "saves them the time.",
    .options =
        (const struct poptOption[]){
            {"output", 'o', POPT_ARG_STRING, &output, 0, "the trace to write", "FILE"},
            REPORT_OPTIONS(request, "of the report on clocks: table, csv or json"),
            POPT_TABLEEND,
        },
    .examples =
        (const struct example[]){
            {"The ranks of an MPI job", "zoneline merge run/ -o run.zlt"},
            {"Two services", "zoneline merge client.zlt server.zlt -o both.zlt"},
            {},
        },
    .run = run,
};
