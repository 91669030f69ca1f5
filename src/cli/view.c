#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/units.h"
#include "cli/command.h"
#include "cli/terminal.h"
#include "cli/viewer.h"

static const char *base, *port_text;
static int no_open;

static const struct poptOption options[] = {
    {"base", '\0', POPT_ARG_STRING, &base, 0, "an earlier trace, or a folder of runs, to compare with", "BASE"},
    {"port", '\0', POPT_ARG_STRING, &port_text, 0, "listen on this port of 127.0.0.1 (default: any free one)", "N"},
    {"no-open", '\0', POPT_ARG_NONE, &no_open, 0, "only print the address", nullptr},
    POPT_TABLEEND,
};

static int run(const struct invocation *invocation) {
    uint64_t port = 0;
    struct error error;
    if (!invocation->operand_count)
        return usage_error(invocation, "name a trace file");
    if (port_text && (!parse_count(port_text, &port, &error) || port > UINT16_MAX))
        return usage_error(invocation, "--port: '%s' is not a number from 0 to 65535", port_text);
    if (base && access(base, R_OK) != 0) {
        complain("%s: %s", base, strerror(errno));
        return STATUS_UNUSABLE;
    }
    struct viewer_plan plan = {invocation->operands, invocation->operand_count, base, (uint16_t)port, !no_open, -1};
    return viewer_serve(&plan) ? STATUS_OK : STATUS_UNUSABLE;
}

const struct command view_command = {
    .name = "view",
    .summary = "Explore a trace on a timeline in the browser",
    .usage = "[OPTION...] FILE...",
    .description = "Prints the viewer's address, opens it, and serves it until Ctrl-C. Only this\n"
                   "machine can connect, and only with that address. Several files, or a folder,\n"
                   "form one run, and one that is still being written is followed live.",
    .options = options,
    .examples =
        (const struct example[]){
            {"Open a trace", "zoneline view run.zlt"},
            {"Compare it with an earlier one", "zoneline view after.zlt --base before.zlt"},
            {"On another machine; then open the address here",
             "ssh -t -L 8700:127.0.0.1:8700 HOST zoneline view run.zlt --port 8700"},
            {},
        },
    .run = run,
};
