#include "cli/check.h"

#include "analysis/judge.h"
#include "cli/command.h"
#include "cli/terminal.h"
#include "os/tools/tools.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#define DEFAULT_TIMEOUT "10min"

static struct report_request request = {.renderers = verdict_renderers};
static const char **zones, **rules_paths;
static char *output, *timeout, *newer_than, *max_age;
static int init;

static const struct poptOption command_options[] = {
    {"timeout", '\0', POPT_ARG_STRING, &timeout, 0,
     "end it and fail after this long; 0 for never (default: " DEFAULT_TIMEOUT ")", "TIME"},
    {"output", 'o', POPT_ARG_STRING, &output, 0,
     "the trace, with the command's output in FILE.log (default: a new file named after the program); with --init, "
     "the new rules file",
     "FILE"},
    POPT_TABLEEND,
};

static const struct poptOption file_options[] = {
    {"newer-than", '\0', POPT_ARG_STRING, &newer_than, 0,
     "fail if it was recorded before this file, such as the program, last changed", "FILE"},
    {"max-age", '\0', POPT_ARG_STRING, &max_age, 0, "fail if it was recorded longer ago than this", "TIME"},
    POPT_TABLEEND,
};

static const struct poptOption options[] = {
    {"zone", 'z', POPT_ARG_ARGV, &zones, 0, "require a zone of exactly this name; may be repeated", "NAME"},
    {"rules", 'r', POPT_ARG_ARGV, &rules_paths, 0, "require what this YAML file says", "FILE"},
    {"init", '\0', POPT_ARG_NONE, &init, 0, "print a starting rules file from a good run", nullptr},
    REPORT_OPTIONS(request, VERDICT_FORMATS),
    OPTION_GROUP(command_options, "With a command:"),
    OPTION_GROUP(file_options, "With a file:"),
    POPT_TABLEEND,
};

static bool read_freshness(struct check *check, struct error *error) {
    struct stat facts;
    int64_t age;
    if (newer_than) {
        if (stat(newer_than, &facts) != 0)
            return error_set(error, "--newer-than: %s: %s", newer_than, strerror(errno));
        check->not_before = modification_time(&facts);
        check->freshness = "the file given to --newer-than last changed";
    }
    if (max_age) {
        if (!parse_duration(max_age, &age, error))
            return error_prefix(error, "--max-age");
        if (os_wall_clock() - age > check->not_before) {
            check->not_before = os_wall_clock() - age;
            check->freshness = "the earliest that --max-age allows";
        }
    }
    return true;
}

static bool read_options(struct check *check, const struct invocation *invocation, struct error *error) {
    const char *const *words = invocation->after_separator;
    if (!invocation->operand_count || (words && (words != invocation->operands || !*words)))
        return error_set(error, "give either a trace, or -- and a command");
    if (rules_paths && rules_paths[1])
        return error_set(error, "give --rules only once");
    if (init && (zones || rules_paths || request.format))
        return error_set(error,
                         "--init writes rules, to stdout or to -o FILE; it takes no --zone, --rules or --format");
    if (!words && (timeout || (output && !init)))
        return error_set(error, "%s goes with a command, which follows --", timeout ? "--timeout" : "-o");
    if (words && (newer_than || max_age))
        return error_set(error, "--newer-than and --max-age go with a file; a command's trace is always new");
    if (output && !*output)
        return error_set(error, "-o needs the name of a file");
    check->for_init = init;
    check->command = (struct checked_command){.words = words, .output = init ? nullptr : output};
    if (!parse_duration(timeout ? timeout : DEFAULT_TIMEOUT, &check->command.timeout, error))
        return error_prefix(error, "--timeout");
    return read_freshness(check, error);
}

static bool read_rules(struct check *check) {
    struct error error;
    if (rules_paths && !rules_read(&check->rules, *rules_paths, &error))
        FINDINGS_FAIL(&check->findings, REASON_BAD_RULES, "%s", error.message);
    else if (rules_paths && !check->rules.list.count)
        FINDINGS_FAIL(&check->findings, REASON_NO_RULES, "%s has no rules, so nothing would be checked", *rules_paths);
    else if (!rules_paths && !zones && !init)
        FINDINGS_FAIL(&check->findings, REASON_NO_RULES,
                      "there are no rules, so nothing would be checked: give --zone NAME or --rules FILE, which "
                      "--init writes");
    for (const char **zone = zones; zone && *zone; zone++)
        rules_require_zone(&check->rules, *zone);
    return !check->findings.errors;
}

static bool gather(struct check *check, const struct invocation *invocation) {
    struct checked_command *command = &check->command;
    if (!command->words)
        return check_read_input(check, invocation->operands, invocation->operand_count);
    bool recorded = checked_command_run(command, &check->findings);
    if (check->findings.failures)
        checked_command_show_log(command);
    check->not_before = command->began;
    check->freshness = "the command began";
    return recorded && check_read_input(check, (const char *[]){command->trace}, 1);
}

static int status_of(const struct findings *findings) {
    return findings->errors ? STATUS_UNUSABLE : findings->failures ? STATUS_FAILED : STATUS_OK;
}

static int write_rules(const struct check *check) {
    if (status_of(&check->findings)) {
        check_complain(check);
        complain("no rules were written: --init needs a good run");
        return status_of(&check->findings);
    }
    FILE *out = output ? fopen(output, "wxe") : stdout;
    if (out)
        check_write_rules(out, &check->evidence, &check->health);
    if (out == stdout || (out && fclose(out) == 0))
        return STATUS_OK;
    complain("cannot write %s: %s", output, strerror(errno));
    return STATUS_UNUSABLE;
}

/* A table has nothing to add to an error. Other formats go to a file, so the log is told as well. */
static int write_verdict(struct report *report, const struct check *check) {
    bool table = report_renderer(report) == &table_renderer;
    if (!table || !check->findings.errors)
        check_write_report(report, check);
    fflush(stdout);
    if (!table || check->findings.errors)
        check_complain(check);
    return status_of(&check->findings);
}

static void free_check(struct check *check) {
    if (check->evidence.trace)
        evidence_free(&check->evidence);
    if (check->trace)
        trace_close(check->trace);
    tracy_summary_free(&check->summary);
    findings_free(&check->findings);
    rules_free(&check->rules);
    free(check->command.trace);
    free(check->command.log);
}

static int run(const struct invocation *invocation) {
    static const char *const sections[] = {"checks", "summary", nullptr};
    struct error error;
    struct check check = {};
    struct report *report =
        read_options(&check, invocation, &error) ? report_create(&request, sections, &error) : nullptr;
    if (!report)
        return usage_error(invocation, "%s", error.message);
    if (read_rules(&check) && gather(&check, invocation))
        judge_rules(&check.rules, &check.evidence, &check.health, &check.findings);
    int status = init ? write_rules(&check) : write_verdict(report, &check);
    report_destroy(report);
    free_check(&check);
    return status;
}

const struct command check_command = {
    .name = "check",
    .summary = "Fail unless a run meets some rules",
    .usage = "[OPTION...] (FILE... | -- COMMAND...)",
    .description = "A FILE is a trace, or a summary from tracy-csvexport. The exit status is 1 if a\n"
                   "rule is broken, the command fails or the trace is incomplete, and 2 if the rules\n"
                   "or the input cannot be read. A rules file looks like this:\n"
                   "\n"
                   "  zones:\n"
                   "    parse: {count: 3, p99: 5ms, inside: request, threads: ['worker *']}\n"
                   "    debug dump: absent\n"
                   "  unfinished: 0\n"
                   "\n"
                   "Its other sections are frames, marks, plots, flows and threads.",
    .options = options,
    .examples =
        (const struct example[]){
            {"Require two zones of a program", "zoneline check --zone parse --zone render -- ./app"},
            {"Start a rules file from a good run", "zoneline check --init good.zlt > rules.yaml"},
            {"In CI", "zoneline check --rules rules.yaml --timeout 2min -o app.zlt --format junit -- ./app > app.xml"},
            {"Check what Tracy captured", "zoneline check --zone parse summary.csv"},
            {},
        },
    .run = run,
};
