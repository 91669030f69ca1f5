#include "convert/export.h"

#include "analysis/health.h"
#include "cli/choice.h"
#include "cli/import.h"
#include "cli/inputs.h"
#include "cli/progress.h"
#include "cli/terminal.h"

#include <string.h>
#include <strings.h>
#include <unistd.h>

static char *format, *output;
static int for_tracy;

static const struct poptOption options[] = {
    {"format", 'f', POPT_ARG_STRING, &format, 0,
     "chrome, perfetto, csv, sqlite, folded or zlt; without it, the output's suffix decides", "FORMAT"},
    {"output", 'o', POPT_ARG_STRING, &output, 0, "the file to write, or - for the standard output", "FILE"},
    {"for-tracy", '\0', POPT_ARG_NONE, &for_tracy, 0, "Chrome JSON as tracy-import-chrome needs it", NULL},
    OPTION_GROUP(filter_options, "Filters (repeat one to allow more):"),
    POPT_TABLEEND,
};

static const char *const format_names[] = {"chrome", "perfetto", "csv", "sqlite", "folded", "zlt", NULL};

static const struct {
    exporter *write;
    const char *suffixes[3];
} formats[] = {
    {export_chrome, {".json"}},   {export_perfetto, {".pftrace", ".perfetto-trace"}},
    {export_csv, {".csv"}},       {export_sqlite, {".sqlite", ".db"}},
    {export_folded, {".folded"}}, {export_zlt, {".zlt"}},
};

static exporter *choose_exporter(struct error *error) {
    const char *suffix = strrchr(output, '.');
    size_t chosen = SIZE_MAX;
    for (size_t i = 0; suffix && format_names[i]; i++)
        for (const char *const *known = formats[i].suffixes; *known; known++)
            chosen = strcasecmp(suffix, *known) == 0 ? i : chosen;
    if (format ? strcasecmp(format, "parquet") == 0 : suffix && strcasecmp(suffix, ".parquet") == 0)
        error_set(error, "this version cannot write Parquet; export csv or sqlite, which DuckDB converts");
    else if (!choose("--format", format, format_names, &chosen, error))
        return NULL;
    else if (chosen == SIZE_MAX)
        error_set(error, "choose a --format: chrome, perfetto, csv, sqlite, folded or zlt");
    else if (for_tracy && formats[chosen].write != export_chrome)
        error_set(error, "--for-tracy applies only to --format chrome");
    else
        return for_tracy ? export_chrome_for_tracy : formats[chosen].write;
    return NULL;
}

static void show_progress(void *context, uint64_t done, uint64_t total) {
    (void)context;
    progress_show(done, total);
}

static bool write_file(exporter *write, const struct inputs *inputs) {
    struct output_file file;
    struct export_job job = {.filter = &inputs->filter, .file = &file};
    bool whole = open_output_for(&file, output, inputs->trace, &job.error);
    if (whole && isatty(file.fd)) /* it would obey the control sequences in users' text */
        whole = error_set(&job.error, "an export is not written to a terminal: name a file, or use a pipe");
    if (whole) {
        job.progress = file.temporary && progress_begin("Exporting") ? show_progress : NULL;
        whole = write(&job) && output_file_commit(&file, &job.error);
        progress_end();
    }
    output_file_discard(&file);
    if (!whole)
        complain("%s", job.error.message);
    return whole;
}

static int run(const struct invocation *invocation) {
    if (!output)
        return usage_error(invocation, "name the file to write with -o");
    struct error error;
    exporter *write = choose_exporter(&error);
    if (!write)
        return usage_error(invocation, "%s", error.message);
    struct inputs inputs;
    bool whole = inputs_open(&inputs, invocation) && write_file(write, &inputs);
    struct health health = {0};
    if (whole)
        health_add(&health, inputs.trace);
    struct notices notices = health_notices(&health);
    for (size_t i = 0; i < notices.count; i++)
        complain("%s", notices.lines[i]);
    inputs_close(&inputs);
    return whole ? STATUS_OK : STATUS_UNUSABLE;
}

const struct command export_command = {
    .name = "export",
    .summary = "Write a trace for another tool, or cut it down",
    .usage = "[OPTION...] FILE... -o OUT",
    .description = "Several files form one run. The export holds what 'zoneline stats' counts under\n"
                   "the same filters. It appears under its name only once it is whole.",
    .options = options,
    .examples =
        (const struct example[]){
            {"For ui.perfetto.dev", "zoneline export run.zlt --format perfetto -o run.pftrace"},
            {"For Tracy's viewer, through tracy-import-chrome", "zoneline export run.zlt --for-tracy -o run.json"},
            {"For SQL", "zoneline export run.zlt --format sqlite -o run.db"},
            {"A flame graph", "zoneline export run.zlt --format folded -o - | flamegraph.pl > run.svg"},
            {"One second of a long trace", "zoneline export run.zlt --from 41s --to 42s -o spike.zlt"},
            {0},
        },
    .run = run,
};
