/* `zoneline report`: viewer/report.html around one JSON report, which also holds the viewer's modules. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/info.h"
#include "cli/run_files.h"
#include "cli/stats.h"
#include "cli/terminal.h"
#include "http/page_files.h"

#define DATA_PLACE "<!--ZONELINE-DATA-->"

static char *output;

static const struct poptOption options[] = {
    {"output", 'o', POPT_ARG_STRING, &output, 0, "the page to write, or - for the standard output", "FILE"},
    FILTER_OPTIONS,
    POPT_TABLEEND,
};

static void write_modules(struct report *report) {
    static const struct column columns[] = {{.key = "path"}, {.key = "text"}};
    report_section(report, &(struct section){.key = "modules", COLUMNS(columns)});
    for (const struct page_file *file = page_files; file->path; file++)
        report_row(report, (struct cell[]){cell_text(file->path), cell_text(file->text)});
}

static void write_warnings(struct report *report, const struct trace *trace) {
    static const struct column columns[] = {{.key = "text"}};
    struct health health = {};
    health_add(&health, trace);
    struct notices notices = health_notices(&health);
    report_section(report, &(struct section){.key = "warnings", COLUMNS(columns)});
    for (size_t i = 0; i < notices.count; i++)
        report_row(report, (struct cell[]){cell_text(notices.lines[i])});
}

static bool write_data(struct inputs *inputs) {
    static report_writer *const parts[] = {info_write, stats_summary_with_histograms, stats_tree};
    struct stats_settings settings = {.sort = MEASURE_TOTAL, .top = UINT64_MAX, .depth = UINT64_MAX};
    struct report_request request = {.renderers = (const struct renderer *[]){&script_json_renderer, nullptr}};
    struct error error;
    struct report *report = report_create(&request, (const char *[]){nullptr}, &error);
    bool whole = true;
    for (size_t i = 0; whole && i < sizeof parts / sizeof *parts; i++)
        whole = parts[i](report, inputs, &settings) == STATUS_OK;
    if (whole) {
        write_warnings(report, inputs->trace);
        write_modules(report);
        report_finish(report);
    }
    report_destroy(report);
    return whole;
}

static bool write_page(struct inputs *inputs) {
    const char *page = page_file_text("report.html"), *place = strstr(page, DATA_PLACE);
    printf("%.*s<script type=\"application/json\" id=\"zoneline-data\">", (int)(place - page), page);
    bool whole = write_data(inputs);
    if (whole)
        printf("</script>%s", place + strlen(DATA_PLACE));
    return whole;
}

/* Reports go to the standard output, so the file takes its place. */
static bool write_file(struct inputs *inputs) {
    struct output_file file;
    struct error error;
    bool ok = open_output_for(&file, output, inputs->trace, &error);
    if (ok && (dup2(file.fd, STDOUT_FILENO) < 0 || !write_page(inputs))) {
        output_file_discard(&file);
        return false;
    }
    if (ok && (fflush(stdout) != 0 || ferror(stdout)))
        ok = error_set(&error, "cannot write %s: %s", output, strerror(errno));
    clearerr(stdout);
    ok = ok && output_file_commit(&file, &error);
    output_file_discard(&file);
    if (!ok)
        complain("%s", error.message);
    return ok;
}

static int run(const struct invocation *invocation) {
    if (!output)
        return usage_error(invocation, "name the page to write with -o");
    struct inputs inputs;
    bool written = inputs_open(&inputs, invocation) && write_file(&inputs);
    inputs_close(&inputs);
    return written ? STATUS_OK : STATUS_UNUSABLE;
}

const struct command report_command = {
    .name = "report",
    .summary = "Write statistics, histograms and a flame graph as one web page",
    .usage = "[OPTION...] FILE... -o PAGE",
    .description = "The page needs no server and no network. Several files form one run.",
    .options = options,
    .examples =
        (const struct example[]){
            {"As an artifact of a CI job", "zoneline report run.zlt -o report.html"},
            {"Without the first two seconds", "zoneline report run.zlt --from 2s -o report.html"},
            {},
        },
    .run = run,
};
