#include "analysis/findings.h"

#include <stdlib.h>
#include <string.h>

#define REASON_KEY(name, key) [REASON_##name] = (key),
const char *const reason_keys[REASONS] = {FAILURE_REASONS(REASON_KEY) ERROR_REASONS(REASON_KEY)};

void findings_add(struct findings *findings, struct finding finding) {
    if (reason_is_error(finding.reason))
        findings->errors++;
    else if (finding.reason)
        findings->failures++;
    ARRAY_PUSH(findings->list, finding);
}

void findings_free(struct findings *findings) {
    for (size_t i = 0; i < findings->list.count; i++)
        free(findings->list.items[i].message);
    free(findings->list.items);
}

static void add_notices(struct findings *findings, enum reason reason, const struct health *health) {
    struct notices notices = health_notices(health);
    for (size_t i = 0; i < notices.count; i++)
        FINDINGS_FAIL(findings, reason, "%s", notices.lines[i]);
}

void findings_add_losses(struct findings *findings, const struct health *health) {
    struct health cut = {.truncated_files = health->truncated_files,
                         .first_truncated = health->first_truncated,
                         .first_truncated_grows = health->first_truncated_grows};
    add_notices(findings, REASON_TRUNCATED, &cut);
    add_notices(findings, REASON_MISSING_RANKS,
                &(struct health){.ranks = {.size = health->ranks.size, .missing = health->ranks.missing}});
    add_notices(findings, REASON_LOST_EVENTS,
                &(struct health){.lost_events = health->lost_events,
                                 .damaged_streams = health->damaged_streams,
                                 .unrecorded_processes = health->unrecorded_processes});
}

static void add_ending(struct findings *findings, const struct trace_process *process) {
    if (process->ending == TRACE_EXITED && process->status)
        FINDINGS_FAIL(findings, REASON_COMMAND_FAILED, "%s exited with status %d", process->name, process->status);
    else if (process->ending == TRACE_SIGNALLED)
        FINDINGS_FAIL(findings, REASON_CRASHED, "%s was killed by signal %d", process->name, process->status);
    else if (process->ending == TRACE_VANISHED)
        FINDINGS_FAIL(findings, REASON_CRASHED,
                      "%s ended without calling exit: it crashed, was killed or used _exit, which only running it "
                      "under `zoneline check` or `zoneline record` tells apart",
                      process->name);
}

/* A command's status speaks for its whole tree, whose tests may well crash on purpose. With no command, that of the
 * process which began the recording does. */
void findings_add_endings(struct findings *findings, const struct trace *trace) {
    const struct trace_process **firsts = memory_zeroed(trace->files.count, sizeof *firsts);
    for (size_t i = 0; i < trace->processes.count; i++) {
        const struct trace_process *process = &trace->processes.items[i];
        const struct trace_process **first = &firsts[trace->process_files.items[i]];
        if (!*first || ((*first)->ending == TRACE_REPLACED && (*first)->pid == process->pid))
            *first = process;
    }
    for (size_t i = 0; i < trace->files.count; i++) {
        const struct trace_run *run = &trace->files.items[i].run;
        if (run->command_failed)
            FINDINGS_FAIL(findings, REASON_COMMAND_FAILED, "the recorded command failed: %.300s", run->command);
        else if (!*run->command && firsts[i])
            add_ending(findings, firsts[i]);
    }
    free(firsts);
}
