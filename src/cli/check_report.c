#include "cli/check.h"

#include "cli/terminal.h"

#include <stdlib.h>

#define PASSES_SHOWN 50
#define COMPLAINTS 10

static const struct column summary_columns[] = {
    {.key = "passed"}, {.key = "failures"}, {.key = "errors"}, {.key = "trace"}, {.key = "log"},
};

static const struct column columns[] = {
    {.key = "status"},
    {.title = "result"},
    {.key = "kind", .title = "kind"},
    {.key = "name", .title = "name", .if_used = true},
    {.key = "domain", .title = "domain", .if_used = true},
    {.key = "rule", .title = "rule"},
    {.key = "reason", .title = "reason", .if_used = true, .spare = 1},
    {.key = "file"},
    {.key = "line", .title = "line", .type = COLUMN_NUMBER, .if_used = true, .spare = 2},
    {.key = "message", .title = "finding"},
};

static unsigned line_of(const struct finding *finding) {
    return finding->demand ? finding->demand->line : 0;
}

static void write_finding(struct report *report, const struct check *check, const struct finding *finding) {
    const struct rule *rule = finding->rule;
    bool error = reason_is_error(finding->reason);
    report_row(report, (struct cell[]){
                           cell_text(error             ? "error"
                                     : finding->reason ? "failed"
                                                       : "passed"),
                           cell_text(error             ? "ERROR"
                                     : finding->reason ? "FAIL"
                                                       : "ok"),
                           cell_text(topic_names[rule ? rule->topic : TOPIC_RUN]),
                           cell_text(rule ? rule->name : ""),
                           cell_text(rule ? rule->domain : nullptr),
                           cell_text(rule ? finding->demand->key : reason_keys[finding->reason]),
                           cell_text(reason_keys[finding->reason]),
                           cell_if(line_of(finding), cell_text(check->rules.path)),
                           cell_if(line_of(finding), cell_unsigned(line_of(finding))),
                           cell_text(finding->message),
                       });
}

void check_write_report(struct report *report, const struct check *check) {
    const struct findings *findings = &check->findings;
    const struct checked_command *command = &check->command;
    size_t bad = findings->failures + findings->errors;
    report_begin(report, &check->health);
    if (!report_renderer(report)->for_people) {
        report_section(report, &(struct section){.key = "summary", COLUMNS(summary_columns), .layout = LAYOUT_HEADER});
        report_row(report,
                   (struct cell[]){cell_bool(!bad), cell_unsigned(findings->failures), cell_unsigned(findings->errors),
                                   cell_text(command->trace), cell_text(command->log)});
    }
    report_section(report, &(struct section){.key = "checks", COLUMNS(columns), .table_rows = bad + PASSES_SHOWN});
    for (int passes = 0; passes < 2; passes++)
        for (size_t i = 0; i < findings->list.count; i++)
            if ((findings->list.items[i].reason == REASON_NONE) == passes)
                write_finding(report, check, &findings->list.items[i]);
    struct unit_text all = format_counted(findings->list.count, "check", "checks");
    if (bad)
        report_note(report, "FAILED: %s of %s.", format_count(bad).text, all.text);
    else
        report_note(report, "Passed: %s.", all.text);
    if (command->left_processes)
        report_note(report, "The command left processes running, which were ended.");
    if (command->began)
        report_note(report, "The trace is in %s, and the program's output in %s.", command->trace, command->log);
    report_finish(report);
}

static void complain_of(const struct check *check, const struct finding *finding) {
    const struct rule *rule = finding->rule;
    const char *reason = reason_keys[finding->reason];
    if (!rule) {
        complain("%s [%s]", finding->message, reason);
        return;
    }
    char *place = line_of(finding) ? memory_format("%s:%u: ", check->rules.path, line_of(finding)) : nullptr;
    char *subject =
        rule->topic == TOPIC_RUN ? nullptr : memory_format("%s '%.200s': ", topic_names[rule->topic], rule->name);
    complain("%s%s%s: %s [%s]", place ? place : "", subject ? subject : "", finding->demand->key, finding->message,
             reason);
    free(place);
    free(subject);
}

void check_complain(const struct check *check) {
    const struct findings *findings = &check->findings;
    size_t bad = 0;
    for (size_t i = 0; i < findings->list.count; i++)
        if (findings->list.items[i].reason && bad++ < COMPLAINTS)
            complain_of(check, &findings->list.items[i]);
    if (bad > COMPLAINTS)
        complain("and %s more", format_count(bad - COMPLAINTS).text);
}
