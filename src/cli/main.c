#include "base/suggestion.h"
#include "cli/command.h"
#include "cli/manual.h"
#include "cli/terminal.h"

#include <errno.h>
#include <string.h>

#define COMMAND(name) extern const struct command name##_command;
#include "cli/commands.def"
#undef COMMAND

static const struct command help_command;

static const struct command *const commands[] = {
#define COMMAND(name) &name##_command,
#include "cli/commands.def"
    &help_command,
    nullptr,
};

static void print_overview(FILE *out) {
    fputs("Zoneline, a tracing profiler for native programs.\n\n"
          "Usage: zoneline COMMAND [OPTION...]\n"
          "       zoneline --version\n\n"
          "Commands:\n",
          out);
    for (const struct command *const *command = commands; *command; command++)
        if (!(*command)->hidden)
            fprintf(out, "  %-10s %s\n", (*command)->name, (*command)->summary);
    fputs("\nTo begin:\n"
          "  zoneline record -o run.zlt ./program\n"
          "  zoneline stats run.zlt\n"
          "  zoneline view run.zlt\n\n"
          "'zoneline COMMAND --help' shows a command's options, with examples.\n",
          out);
}

/* Returns null after a complaint. */
static const struct command *find_command(const char *name) {
    struct suggestion suggestion = {.typed = name};
    for (const struct command *const *command = commands; *command; command++) {
        if (strcmp((*command)->name, name) == 0)
            return *command;
        if (!(*command)->hidden)
            suggestion_offer(&suggestion, (*command)->name);
    }
    if (suggestion.best)
        complain("'%s' is not a command; did you mean '%s'?", name, suggestion.best);
    else
        complain("'%s' is not a command; 'zoneline help' lists them", name);
    return nullptr;
}

static int as_man_page, as_words;

static int explain(const struct command *command) {
    if (!command)
        return STATUS_UNUSABLE;
    if (!as_man_page && !as_words)
        return command_run(command, 1, (const char *[]){"--help"});
    (as_man_page ? print_command_page : print_option_words)(command);
    return STATUS_OK;
}

static int run_help(const struct invocation *invocation) {
    if (invocation->operand_count > 1)
        return usage_error(invocation, "name one command");
    if (invocation->operand_count)
        return explain(find_command(invocation->operands[0]));
    if (as_man_page || as_words)
        (as_man_page ? print_overview_page : print_command_words)(commands);
    else
        print_overview(stdout);
    return STATUS_OK;
}

static const struct command help_command = {
    .name = "help",
    .summary = "List the commands, or explain one",
    .usage = "[OPTION...] [COMMAND]",
    .options =
        (const struct poptOption[]){
            {"man", '\0', POPT_ARG_NONE, &as_man_page, 0, "as a man page", nullptr},
            {"words", '\0', POPT_ARG_NONE, &as_words, 0, "only the commands or options, for a shell to complete",
             nullptr},
            POPT_TABLEEND,
        },
    .examples = (const struct example[]){{"The options of stats", "zoneline help stats"}, {}},
    .run = run_help,
};

static int dispatch(int count, const char *const *arguments) {
    if (count < 1) {
        print_overview(stderr);
        return STATUS_UNUSABLE;
    }
    if (strcmp(arguments[0], "--version") == 0) {
        puts("zoneline " ZONELINE_VERSION);
        return STATUS_OK;
    }
    bool wants_help = strcmp(arguments[0], "--help") == 0 || strcmp(arguments[0], "-h") == 0;
    const struct command *command = wants_help ? &help_command : find_command(arguments[0]);
    return command ? command_run(command, count - 1, arguments + 1) : STATUS_UNUSABLE;
}

int main(int argc, char **argv) {
    int status = dispatch(argc - 1, (const char *const *)argv + 1);
    bool flushed = fflush(stdout) == 0;
    if (flushed && !ferror(stdout))
        return status;
    complain("cannot write to standard output: %s", flushed ? "the output is incomplete" : strerror(errno));
    return STATUS_UNUSABLE;
}
