/* The parts of `zoneline check`. */
#ifndef ZONELINE_CLI_CHECK_H
#define ZONELINE_CLI_CHECK_H

#include <sys/stat.h>

#include "analysis/evidence.h"
#include "cli/check_command.h"
#include "cli/report.h"
#include "convert/tracy_summary.h"

#include <stdio.h>

struct check {
    struct rules rules;
    struct checked_command command; /* its words are null if files were given */
    int64_t not_before;             /* an earlier recording is stale; in nanoseconds since 1970 */
    const char *freshness;          /* that moment in words, or null if any will do */
    bool for_init;

    struct findings findings;
    struct health health;
    struct trace *trace;
    struct tracy_summary summary;
    struct evidence evidence; /* its trace is null until there is any */
};

/* check_input.c. In nanoseconds since 1970. */
int64_t modification_time(const struct stat *facts);
/* Reads traces or summaries, adds what is wrong with them, and returns whether rules can be judged. */
bool check_read_input(struct check *check, const char *const *paths, size_t count);

/* check_report.c */
void check_write_report(struct report *report, const struct check *check);
/* Says on stderr why the check did not pass. */
void check_complain(const struct check *check);

/* check_init.c. Writes rules that the evidence meets. */
void check_write_rules(FILE *out, const struct evidence *evidence, const struct health *health);

#endif
