#include "convert/export.h"

#include "analysis/health.h"
#include "cli/choice.h"
#include "cli/inputs.h"
#include "cli/plugin_path.h"
#include "cli/progress.h"
#include "cli/run_files.h"
#include "cli/terminal.h"
#include "parquet/parquet.h"

#include <string.h>
#include <strings.h>
#include <unistd.h>

static char *format, *output;
static int for_tracy;
static const struct parquet *parquet;

static const struct poptOption options[] = {
    {"format", 'f', POPT_ARG_STRING, &format, 0,
     "chrome, perfetto, csv, sqlite, parquet, folded or zlt; without it, the output's suffix decides", "FORMAT"},
    {"output", 'o', POPT_ARG_STRING, &output, 0, "the file to write, or - for the standard output", "FILE"},
    {"for-tracy", '\0', POPT_ARG_NONE, &for_tracy, 0, "Chrome JSON as tracy-import-chrome needs it", nullptr},
    FILTER_OPTIONS,
    POPT_TABLEEND,
};

static const char *const format_names[] = {"chrome", "perfetto", "csv", "sqlite", "parquet", "folded", "zlt", nullptr};

static const struct {
    exporter *write;
    const char *suffixes[3];
} formats[] = {
    {export_chrome, {".json"}},     {export_perfetto, {".pftrace", ".perfetto-trace"}},
    {export_csv, {".csv"}},         {export_sqlite, {".sqlite", ".db"}},
    {export_parquet, {".parquet"}}, {export_folded, {".folded"}},
    {export_zlt, {".zlt"}},
};

static exporter *choose_exporter(struct error *error) {
    const char *suffix = strrchr(output, '.');
    size_t chosen = SIZE_MAX;
    for (size_t i = 0; suffix && format_names[i]; i++)
        for (const char *const *known = formats[i].suffixes; *known; known++)
            chosen = strcasecmp(suffix, *known) == 0 ? i : chosen;
    if (!choose("--format", format, format_names, &chosen, error))
        return nullptr;
    if (chosen == SIZE_MAX)
        error_set(error, "choose a --format: chrome, perfetto, csv, sqlite, parquet, folded or zlt");
    else if (for_tracy && formats[chosen].write != export_chrome)
        error_set(error, "--for-tracy applies only to --format chrome");
    else
        return for_tracy ? export_chrome_for_tracy : formats[chosen].write;
    return nullptr;
}

static bool write_file(exporter *write, const struct inputs *inputs, const char *path) {
    struct output_file file;
    struct export_job job = {.filter = &inputs->filter, .file = &file, .parquet = parquet};
    bool whole = open_output_for(&file, path, inputs->trace, &job.error);
    if (whole && isatty(file.fd)) /* it would obey the control sequences in users' text */
        whole = error_set(&job.error, "an export is not written to a terminal: name a file, or use a pipe");
    if (whole) {
        job.progress = file.temporary && progress_begin("Exporting") ? progress_of_walk : nullptr;
        whole = write(&job) && output_file_commit(&file, &job.error);
        progress_end();
    }
    output_file_discard(&file);
    if (!whole)
        complain("%s", job.error.message);
    return whole;
}

static bool export_run(const struct invocation *invocation, exporter *write, const char *path) {
    struct inputs inputs;
    bool whole = inputs_open(&inputs, invocation) && write_file(write, &inputs, path);
    struct health health = {};
    if (whole)
        health_add(&health, inputs.trace);
    struct notices notices = health_notices(&health);
    for (size_t i = 0; i < notices.count; i++)
        complain("%s", notices.lines[i]);
    inputs_close(&inputs);
    return whole;
}

/* An input that fails does not stop the others. */
static bool export_each(const struct invocation *invocation, exporter *write, const char *suffix) {
    path_list inputs = {}, outputs = {};
    struct error error;
    bool ready = paths_add(&inputs, invocation->operands, invocation->operand_count, &error) &&
                 paths_in_folder(&outputs, &inputs, output, suffix, &error);
    if (!ready)
        complain("%s", error.message);
    bool whole = ready;
    for (size_t i = 0; ready && i < inputs.count; i++) {
        struct invocation one = {invocation->command, (const char *[]){inputs.items[i], nullptr}, 1, nullptr};
        whole &= export_run(&one, write, outputs.items[i]);
    }
    paths_free(&inputs);
    paths_free(&outputs);
    return whole;
}

static bool export_as_parquet(const struct invocation *invocation) {
    struct error error;
    parquet = plugin_load(PARQUET_PLUGIN, PARQUET_ENTRY, &error);
    if (!parquet) {
        complain("cannot write Parquet: %s. It is built with DuckDB (conda-forge: libduckdb-devel)", error.message);
        return false;
    }
    size_t count = invocation->operand_count;
    bool into_folder = count > 1 || (count && (path_means_folder(*invocation->operands) || path_means_folder(output)));
    return into_folder ? export_each(invocation, export_parquet, ".parquet")
                       : export_run(invocation, export_parquet, output);
}

static int run(const struct invocation *invocation) {
    if (!output)
        return usage_error(invocation, "name the file to write with -o");
    struct error error;
    exporter *write = choose_exporter(&error);
    if (!write)
        return usage_error(invocation, "%s", error.message);
    bool whole = write == export_parquet ? export_as_parquet(invocation) : export_run(invocation, write, output);
    return whole ? STATUS_OK : STATUS_UNUSABLE;
}

const struct command export_command = {
    .name = "export",
    .summary = "Write a trace for another tool, or cut it down",
    .usage = "[OPTION...] FILE... -o OUT",
    .description = "Several files form one run, except that each gets a Parquet file of its own in\n"
                   "the folder OUT. The export holds what 'zoneline stats' counts under the same\n"
                   "filters. It appears under its name only once it is whole.",
    .options = options,
    .examples =
        (const struct example[]){
            {"For ui.perfetto.dev", "zoneline export run.zlt --format perfetto -o run.pftrace"},
            {"For Tracy's viewer, through tracy-import-chrome", "zoneline export run.zlt --for-tracy -o run.json"},
            {"For SQL", "zoneline export run.zlt --format sqlite -o run.db"},
            {"For Spark or DuckDB", "zoneline export run/ --format parquet -o tables/"},
            {"A flame graph", "zoneline export run.zlt --format folded -o - | flamegraph.pl > run.svg"},
            {"One second of a long trace", "zoneline export run.zlt --from 41s --to 42s -o spike.zlt"},
            {},
        },
    .run = run,
};
