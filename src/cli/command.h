/* A subcommand of `zoneline`, as data: its parsing and its help both come from this. */
#ifndef ZONELINE_CLI_COMMAND_H
#define ZONELINE_CLI_COMMAND_H

#include <popt.h>
#include <stddef.h>

enum exit_status {
    STATUS_OK = 0,
    STATUS_FAILED = 1,   /* a check or a diff */
    STATUS_UNUSABLE = 2, /* bad usage, unreadable input or unwritable output */
};

struct example {
    const char *purpose, *line;
};

/* What remains of the command line once the options are stored. */
struct invocation {
    const struct command *command;
    const char *const *operands; /* ends in null */
    size_t operand_count;
    const char *const *after_separator; /* the operands that followed `--`, or null if there was none */
};

struct command {
    const char *name;
    const char *summary;     /* one short line */
    const char *usage;       /* what follows the name */
    const char *description; /* may be null; lines of at most 80 columns */
    /* May be null. Each option stores through its `arg`, into a static variable; --help is added. */
    const struct poptOption *options;
    const struct example *examples; /* may be null; ends in an empty one */
    bool hidden;                    /* left out of lists and suggestions */
    bool options_come_first;        /* the first operand ends the options, as it begins another program's line */
    int usage_status;               /* for bad usage; 0 means STATUS_UNUSABLE */
    int (*run)(const struct invocation *invocation);
};

/* An entry of an option table that includes another, under a heading in the help. */
#define OPTION_GROUP(table, heading) {nullptr, '\0', POPT_ARG_INCLUDE_TABLE, (void *)(table), 0, (heading), nullptr}

/* Gives the options in the order of the help. A group's heading comes as the `descrip` of one without a `longName`. */
typedef void option_visitor(void *context, const struct poptOption *option);
void options_visit(const struct poptOption *table, option_visitor *visit, void *context);

/* Parses the arguments that follow the command's name, runs it, and returns the exit status. */
int command_run(const struct command *command, int count, const char *const *arguments);

/* Reports bad usage, with a pointer to the help, and returns the status to exit with. */
int usage_error(const struct invocation *invocation, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
