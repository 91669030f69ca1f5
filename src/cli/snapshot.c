#include <stdio.h>
#include <stdlib.h>

#include "cli/command.h"
#include "cli/terminal.h"
#include "writer/remote.h"

static const char *reason;

static const struct poptOption options[] = {
    {"reason", '\0', POPT_ARG_STRING, &reason, 0, "a note to store in the snapshot", "TEXT"},
    POPT_TABLEEND,
};

static int run(const struct invocation *invocation) {
    if (invocation->operand_count != 1)
        return usage_error(invocation, "give the file that the flight recorder is recording to");
    struct error error;
    char *saved = remote_snapshot(invocation->operands[0], reason ? reason : "zoneline snapshot", &error);
    if (!saved) {
        complain("%s", error.message);
        return STATUS_UNUSABLE;
    }
    puts(saved);
    free(saved);
    return STATUS_OK;
}

const struct command snapshot_command = {
    .name = "snapshot",
    .summary = "Save what a running flight recorder holds",
    .usage = "[--reason TEXT] FILE",
    .description = "FILE is the output of a recording with --ring or ZONELINE_RING. The snapshot\n"
                   "goes into a new file beside it, whose path is printed.",
    .options = options,
    .examples =
        (const struct example[]){
            {"Save the last moments of a server, and read them", "zoneline stats \"$(zoneline snapshot server.zlt)\""},
            {nullptr, nullptr},
        },
    .run = run,
};
