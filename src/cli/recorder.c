#include "cli/recorder.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/units.h"
#include "cli/live_view.h"
#include "cli/terminal.h"
#include "writer/destination.h"
#include "writer/functions.h"
#include "writer/remote.h"
#include "writer/writer.h"

enum { CANNOT_RUN = 126, NOT_FOUND = 127, SIGNALLED = 128 };

static struct writer *_Atomic running_writer;

static void wake(void) {
    struct writer *writer = running_writer;
    if (writer)
        writer_wake(writer);
}

static struct writer *open_writer(const struct writer_settings *settings, const char *output, const char *stem,
                                  int32_t pid, const char *command) {
    char *fallback = memory_format("%s.zlt", stem);
    struct writer_plan plan = {
        settings, -1, output ? output : fallback, output ? REFUSE_IF_BUSY : NEVER_REPLACE, pid, command, complain};
    struct error error;
    os_survive_failed_writes();
    running_writer = writer_open(&plan, &error);
    free(fallback);
    if (!running_writer)
        complain("%s", error.message);
    else
        live_view_show(writer_summary(running_writer).path);
    os_wake_on_signals(wake);
    return running_writer;
}

static void free_writer(struct writer *writer) {
    running_writer = nullptr;
    writer_free(writer);
}

/* Returns whether the trace is being, or was, written. */
static bool report_failure(const struct writer *writer, bool *reported) {
    if (writer_failure(writer) && !*reported) {
        complain("recording has stopped: %s", writer_failure(writer));
        *reported = true;
    }
    return !*reported;
}

static void report_functions(const struct functions *functions) {
    if (!functions->seen)
        complain("--functions: no call was recorded; build with -finstrument-functions, and not with -static");
    if (functions->unnamed)
        complain("--functions: %s of %s functions go by their offset, the first in %s: the file is stripped, or was "
                 "replaced or deleted",
                 format_count(functions->unnamed).text, format_count(functions->seen).text,
                 *functions->unnamed_in ? functions->unnamed_in : "no file");
    for (size_t i = 0; functions->seen && i < functions->patterns.count; i++)
        if (!functions->patterns.items[i].matched)
            complain("--%s-function '%s' matches no function that was called",
                     functions->patterns.items[i].skips ? "skip" : "only", functions->patterns.items[i].text);
}

static void report(const struct writer *writer, bool named_by_user, const char *if_empty) {
    struct writer_summary summary = writer_summary(writer);
    if (!summary.processes)
        complain("%s is empty: %s", summary.path, if_empty);
    else if (!named_by_user || isatty(STDERR_FILENO))
        complain("recorded %s", summary.path);
    if (summary.lost_events)
        complain("%s events were lost", format_count(summary.lost_events).text);
    if (summary.damaged)
        complain("the program overwrote the recording's shared memory, so events are missing");
    if (summary.functions)
        report_functions(summary.functions);
}

/* A misspelt domain would otherwise give an empty trace and no reason. */
static void report_silent_domains(const struct writer *writer) {
    struct domain_choice choice;
    for (const char *list = zl_os_getenv(DOMAINS_VARIABLE); domain_list_next(&list, &choice);)
        if (choice.enabled && !writer_has_domain(writer, choice.pattern))
            complain(DOMAINS_VARIABLE ": nothing was recorded in '%.*s'", (int)choice.pattern.size,
                     choice.pattern.data);
}

char *recorder_command_line(const char *const *words) {
    char *line = nullptr;
    size_t size;
    FILE *stream = open_memstream(&line, &size);
    for (size_t i = 0; words[i]; i++)
        fprintf(stream, "%s%s", i ? " " : "", words[i]);
    fclose(stream);
    return line;
}

const char *recorder_start_failure(const char *name, int error) {
    return error == ENOENT && !strchr(name, '/') ? "command not found" : strerror(error);
}

static int cannot_run(const char *name, int error) {
    complain("cannot run %s: %s", name, recorder_start_failure(name, error));
    return error == ENOENT ? NOT_FOUND : CANNOT_RUN;
}

/* A slip such as `-o app ./app` must not cost the user a file. */
static bool overwrites_input(const char *output, const char *const *command) {
    struct stat target, word;
    const char *extension = output ? strrchr(output, '.') : ".zlt";
    if ((extension && strcmp(extension, ".zlt") == 0) || stat(output, &target) != 0 || !S_ISREG(target.st_mode))
        return false;
    for (; *command; command++)
        if (stat(*command, &word) == 0 && word.st_dev == target.st_dev && word.st_ino == target.st_ino)
            return true;
    return false;
}

/* Returns the command's status, and whether any descendant lives on. */
static int await_command(struct writer *writer, int32_t command, bool *descendants, bool *failure_reported) {
    for (int status = -1;; writer_rest(writer)) {
        writer_work(writer);
        report_failure(writer, failure_reported);
        struct os_ending ending;
        int32_t pid;
        while ((pid = os_child_reap(&ending)) > 0) {
            writer_note_ending(writer, pid, ending);
            if (pid == command)
                status = ending.status + (ending.fate == OS_SIGNALLED ? SIGNALLED : 0);
        }
        *descendants = pid == 0;
        if (status >= 0 || !*descendants)
            return status >= 0 ? status : RECORDER_FAILED;
    }
}

static int see_command_through(struct writer *writer, struct os_child *child, const char *name, bool named_by_user) {
    int error = os_child_release(child, writer_assignment(writer));
    /* A pipe closes when the command closes it. */
    os_drop_descriptors();
    bool descendants, failed = false;
    int status = await_command(writer, child->pid, &descendants, &failed);
    if (status != 0)
        writer_note_command_failed(writer);
    /* As the first process of a container, we take all others with us. */
    bool lives_on = descendants && getpid() != 1 && !failed && writer_has_company(writer);
    if (lives_on)
        writer_seal(writer);
    else
        writer_finish(writer);
    if (error)
        return cannot_run(name, error);
    if (!report_failure(writer, &failed))
        return status ? status : RECORDER_FAILED;
    report(writer, named_by_user,
           lives_on ? "no annotated program has run yet"
                    : "no program that ran was built with Zoneline's annotations on "
                      "(--functions, --nvtx, --itt and --mpi record others)");
    if (!lives_on && writer_summary(writer).processes)
        report_silent_domains(writer);
    if (lives_on) {
        complain("processes that %s started are still running, and keep recording to %s", name,
                 writer_summary(writer).path);
        if (os_go_background()) {
            os_shed_inheritance();
            writer_see_out(writer);
            writer_finish(writer);
        }
    }
    return status;
}

int recorder_launch(const struct writer_settings *settings, const char *output, const char *const *command) {
    os_hold_standard_descriptors();
    int error = os_command_check(command[0]);
    if (error)
        return cannot_run(command[0], error);
    if (overwrites_input(output, command)) {
        complain("cannot record to %s: the command uses that file", output);
        return RECORDER_FAILED;
    }
    struct os_child child;
    /* When one rank fails, its launcher kills the process groups of all, without waiting for their files. */
    if (!(destination_rank() >= 0 && getpid() != 1 ? os_child_prepare_apart : os_child_prepare)(&child, command)) {
        complain("cannot start %s: %s", command[0], strerror(errno));
        return RECORDER_FAILED;
    }
    /* libdw would fetch debug information over the network while the program waits. The command keeps the variable. */
    unsetenv("DEBUGINFOD_URLS");
    char *line = recorder_command_line(command);
    const char *slash = strrchr(command[0], '/');
    struct writer *writer = open_writer(settings, output, slash ? slash + 1 : command[0], child.pid, line);
    int status = RECORDER_FAILED;
    if (writer) {
        status = see_command_through(writer, &child, command[0], output != nullptr);
        free_writer(writer);
    } else {
        os_child_release(&child, nullptr);
    }
    free(line);
    return status;
}

static bool has_ended(int32_t pid, int watch) {
    return watch >= 0 ? os_fate(watch, pid).fate > OS_DYING : !os_process_exists(pid);
}

int recorder_attach(const struct writer_settings *settings, const char *output, int32_t pid, int64_t duration) {
    struct error error;
    os_hold_standard_descriptors();
    attach_targets targets = {};
    if (!remote_find_targets(&targets, pid, complain, &error)) {
        complain("%s", error.message);
        return RECORDER_FAILED;
    }
    os_catch_stop_signals();
    struct writer *writer = open_writer(settings, output, "process-%p", pid, "");
    if (writer)
        remote_ring(&targets, writer_segment(writer), writer_key(writer), complain);
    remote_release(&targets);
    if (!writer)
        return RECORDER_FAILED;
    int watch = os_fate_watch(pid);
    if (duration == INT64_MAX && isatty(STDERR_FILENO))
        complain("recording process %d; press Ctrl-C to stop", pid);
    for (int64_t began = zl_os_monotonic(); zl_os_monotonic() - began < duration && !os_stop_requested() &&
                                            !has_ended(pid, watch) && !writer_failure(writer);
         writer_rest(writer))
        writer_work(writer);
    writer_finish(writer);
    bool failed = false;
    if (report_failure(writer, &failed))
        report(writer, output != nullptr, "the process ran no annotation in that time");
    free_writer(writer);
    return failed ? RECORDER_FAILED : 0;
}
