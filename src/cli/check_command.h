/* Runs and records the command that `zoneline check` is given, and leaves nothing of it running. */
#ifndef ZONELINE_CLI_CHECK_COMMAND_H
#define ZONELINE_CLI_CHECK_COMMAND_H

#include "analysis/findings.h"

struct checked_command {
    const char *const *words;
    const char *output; /* null for a new file named after the program */
    int64_t timeout;    /* 0 for none */
    /* Set by running it. Free the paths. */
    char *trace, *log;
    int64_t began; /* in nanoseconds since 1970 */
    bool left_processes;
};

/* Adds a finding if the command fails in any way. Returns whether there is a trace to read. */
bool checked_command_run(struct checked_command *command, struct findings *findings);

/* Copies the last lines of the command's output to stderr. */
void checked_command_show_log(const struct checked_command *command);

#endif
