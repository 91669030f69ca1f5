#include "cli/check_command.h"

#include "base/units.h"
#include "cli/recorder.h"
#include "cli/terminal.h"
#include "os/tools/descendants.h"
#include "trace/layout.h"
#include "writer/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* For what outlives the command to end by itself, and then again for it to heed a request. */
#define GRACE (2 * SECOND)
#define KILLING_PATIENCE (20 * SECOND)
#define LOG_TAIL_LINES 20
#define LOG_TAIL_BYTES 4096

/* Once an earlier trace is gone, it cannot be taken for this run's, whatever fails next. */
static bool remove_earlier_trace(const char *path, struct error *error) {
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return errno == ENOENT || error_set(error, "%s", strerror(errno));
    struct stat facts;
    char start[FILE_MAGIC_SIZE];
    ssize_t size = fstat(fd, &facts) == 0 && S_ISREG(facts.st_mode) ? read(fd, start, sizeof start) : -1;
    bool removed = false;
    if (size < 0 || memcmp(start, FILE_MAGIC, (size_t)size) != 0)
        error_set(error, "it exists and is not a trace");
    else if (!os_file_lock(fd, 0))
        error_set(error, "another recording is still writing it");
    else
        removed = unlink(path) == 0 || error_set(error, "%s", strerror(errno));
    close(fd);
    return removed;
}

static int open_log(struct checked_command *command, char *trace, int flags) {
    free(command->trace);
    free(command->log);
    command->trace = trace;
    command->log = memory_format("%s.log", trace);
    if (flags == O_EXCL && access(trace, F_OK) == 0) {
        errno = EEXIST;
        return -1;
    }
    return open(command->log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | flags, 0644);
}

/* Chooses both paths, and returns the log's descriptor or -1. */
static int claim_files(struct checked_command *command, struct error *error) {
    const char *slash = strrchr(command->words[0], '/'), *stem = slash ? slash + 1 : command->words[0];
    if (command->output && !remove_earlier_trace(command->output, error)) {
        error_prefix(error, "cannot record to %s", command->output);
        return -1;
    }
    int log = command->output ? open_log(command, memory_format("%s", command->output), O_TRUNC)
                              : open_log(command, memory_format("%s.zlt", stem), O_EXCL);
    for (unsigned number = 2; log < 0 && errno == EEXIST; number++)
        log = open_log(command, memory_format("%s.%u.zlt", stem, number), O_EXCL);
    if (log < 0)
        error_set(error, "cannot write %s: %s", command->log, strerror(errno));
    return log;
}

/* The writer takes a pattern, but this path must be the one that is read afterwards. */
static char *as_pattern(const char *path) {
    char *pattern = memory_zeroed(2 * strlen(path) + 1, 1);
    for (char *out = pattern; *path; *out++ = *path++)
        if (*path == '%')
            *out++ = '%';
    return pattern;
}

struct supervision {
    struct writer *writer;
    struct os_descendants tree;
    struct os_ending ending; /* the command's */
};

static void attend(struct supervision *supervision) {
    writer_rest(supervision->writer);
    writer_work(supervision->writer);
    struct os_ending ending;
    for (int32_t pid; (pid = os_child_reap(&ending)) > 0;) {
        writer_note_ending(supervision->writer, pid, ending);
        if (pid == supervision->tree.command.pid && supervision->ending.fate == OS_RUNNING)
            supervision->ending = ending;
    }
}

/* Returns whether the whole tree ended in that time. */
static bool await_tree(struct supervision *supervision, enum os_urging urging, int64_t patience) {
    for (int64_t began = zl_os_monotonic(); os_descendants_urge(&supervision->tree, urging); attend(supervision))
        if (zl_os_monotonic() - began > patience)
            return false;
    return true;
}

static void judge_ending(const struct checked_command *command, struct os_ending ending, struct findings *findings) {
    const char *name = command->words[0];
    if (ending.fate == OS_RUNNING)
        FINDINGS_FAIL(findings, REASON_TIMED_OUT,
                      "%s was still running after %s, so it and all that it started were ended", name,
                      format_duration(command->timeout).text);
    else if (ending.fate == OS_SIGNALLED)
        FINDINGS_FAIL(findings, REASON_CRASHED, "%s was killed by signal %d (%s)", name, ending.status,
                      strsignal(ending.status));
    else if (ending.status)
        FINDINGS_FAIL(findings, REASON_COMMAND_FAILED, "%s exited with status %d", name, ending.status);
}

static bool supervise(struct checked_command *command, struct supervision *supervision, struct findings *findings) {
    int error = os_child_release(&supervision->tree.command, writer_assignment(supervision->writer));
    for (int64_t began = zl_os_monotonic();
         supervision->ending.fate == OS_RUNNING && (!command->timeout || zl_os_monotonic() - began < command->timeout);)
        attend(supervision);
    struct os_ending ending = supervision->ending;
    command->left_processes = ending.fate != OS_RUNNING && !await_tree(supervision, OS_LET_BE, GRACE);
    if (!await_tree(supervision, OS_ASK_TO_END, GRACE) && !await_tree(supervision, OS_FORCE_TO_END, KILLING_PATIENCE))
        complain("warning: some processes that %s started could not be ended", command->words[0]);
    if (ending.fate != OS_EXITED || ending.status)
        writer_note_command_failed(supervision->writer);
    writer_finish(supervision->writer);
    if (error)
        FINDINGS_FAIL(findings, REASON_CANNOT_START, "cannot run %s: %s", command->words[0],
                      recorder_start_failure(command->words[0], error));
    else
        judge_ending(command, ending, findings);
    if (writer_failure(supervision->writer))
        FINDINGS_FAIL(findings, REASON_CANNOT_RECORD, "recording failed: %s", writer_failure(supervision->writer));
    return !error && !writer_failure(supervision->writer);
}

static bool record(struct checked_command *command, const struct writer_settings *settings, int log,
                   struct findings *findings) {
    struct supervision supervision = {};
    struct error error;
    bool recorded = false;
    if (os_descendants_prepare(&supervision.tree, command->words, log)) {
        char *line = recorder_command_line(command->words), *pattern = as_pattern(command->trace);
        struct writer_plan plan = {.settings = settings,
                                   .segment = -1,
                                   .output = pattern,
                                   .collision = REFUSE_IF_BUSY,
                                   .pid = supervision.tree.command.pid,
                                   .command = line,
                                   .tell = complain};
        os_survive_failed_writes();
        command->began = os_wall_clock();
        supervision.writer = writer_open(&plan, &error);
        if (supervision.writer) {
            recorded = supervise(command, &supervision, findings);
            writer_free(supervision.writer);
        } else {
            os_child_release(&supervision.tree.command, nullptr);
            FINDINGS_FAIL(findings, REASON_CANNOT_RECORD, "%s", error.message);
        }
        free(line);
        free(pattern);
    } else {
        FINDINGS_FAIL(findings, REASON_CANNOT_START, "cannot start %s: %s", command->words[0], strerror(errno));
    }
    os_descendants_free(&supervision.tree);
    return recorded;
}

bool checked_command_run(struct checked_command *command, struct findings *findings) {
    os_hold_standard_descriptors();
    struct error error;
    struct writer_settings settings;
    int log = claim_files(command, &error);
    bool ready = log >= 0 && settings_read(&settings, &(struct setting_options){}, &error);
    bool recorded = ready && record(command, &settings, log, findings);
    if (ready)
        settings_free(&settings);
    else
        FINDINGS_FAIL(findings, REASON_CANNOT_RECORD, "%s", error.message);
    if (log >= 0)
        close(log);
    return recorded;
}

void checked_command_show_log(const struct checked_command *command) {
    FILE *log = command->log ? fopen(command->log, "re") : nullptr;
    if (!log)
        return;
    char tail[LOG_TAIL_BYTES];
    fseek(log, -LOG_TAIL_BYTES, SEEK_END);
    const char *end = tail + fread(tail, 1, sizeof tail, log), *start = end;
    fclose(log);
    for (int lines = 0; start > tail && (start == end || start[-1] != '\n' || ++lines < LOG_TAIL_LINES);)
        start--;
    if (start < end)
        complain("the end of %s:", command->log);
    while (start < end) {
        const char *stop = memchr(start, '\n', (size_t)(end - start));
        size_t size = (size_t)((stop ? stop : end) - start);
        char *line = terminal_clean(start, size);
        fprintf(stderr, "  | %s\n", line);
        free(line);
        start += size + (stop != nullptr);
    }
}
