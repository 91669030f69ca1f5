/* The command that the runtime runs for ZONELINE_OUTPUT and ZL_START. It returns once the session is open, and leaves a
 * child to write. */
#include "writer/writer.h"

#include <stdlib.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/recorder.h"
#include "cli/terminal.h"

/* "VERSION:SEGMENT:PID" */
static bool read_link(const char *text, struct writer_plan *plan, struct error *error) {
    char *end;
    long version = strtol(text, &end, 10);
    if (version != SESSION_VERSION)
        return error_set(
            error,
            "cannot record: the program's libzoneline has version %ld of the shared memory, and this writer version %d",
            version, SESSION_VERSION);
    plan->segment = *end == ':' ? (int)strtol(end + 1, &end, 10) : -1;
    plan->pid = *end == ':' ? (int32_t)strtol(end + 1, &end, 10) : 0;
    return (plan->segment >= 0 && plan->pid > 0) || error_set(error, "only the runtime runs this command");
}

static int run(const struct invocation *invocation) {
    if (invocation->operand_count != 2)
        return usage_error(invocation, "only the runtime runs this command");
    os_hold_standard_descriptors();
    os_shed_inheritance();
    struct writer_settings settings = {};
    struct writer_plan plan = {.settings = &settings,
                               .output = invocation->operands[1],
                               .collision = STEP_ASIDE_IF_BUSY,
                               .command = "",
                               .tell = complain};
    struct error error;
    struct writer *writer = nullptr;
    if (read_link(invocation->operands[0], &plan, &error) &&
        (settings_read(&settings, &(struct setting_options){}, &error) || error_prefix(&error, "cannot record")))
        writer = writer_open(&plan, &error);
    bool working = writer && !writer_failure(writer);
    if (working) {
        if (!os_go_background())
            _exit(STATUS_OK);
        writer_see_out(writer);
        writer_finish(writer);
    } else {
        complain("%s", writer ? writer_failure(writer) : error.message);
    }
    if (writer)
        writer_free(writer);
    settings_free(&settings);
    return working ? STATUS_OK : RECORDER_FAILED;
}

const struct command writer_command = {
    .name = "writer",
    .summary = "Write the trace of a program that records itself",
    .usage = "VERSION:SEGMENT:PID FILE",
    .hidden = true,
    .run = run,
};
