#include "cli/command.h"

#include "base/memory.h"
#include "base/suggestion.h"
#include "cli/terminal.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define HELP_REQUESTED 'h'

int usage_error(const struct invocation *invocation, const char *format, ...) {
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    complain("%s", message);
    fprintf(stderr, "Try 'zoneline %s --help'.\n", invocation->command->name);
    return invocation->command->usage_status ? invocation->command->usage_status : STATUS_UNUSABLE;
}

static void print_help(const struct command *command, poptContext context) {
    printf("%s.\n\n", command->summary);
    poptSetOtherOptionHelp(context, command->usage);
    poptPrintHelp(context, stdout, 0);
    if (command->description)
        printf("\n%s\n", command->description);
    if (command->examples)
        printf("\nExamples:\n");
    for (const struct example *example = command->examples; example && example->line; example++)
        printf("  # %s\n  %s\n", example->purpose, example->line);
}

void options_visit(const struct poptOption *table, option_visitor *visit, void *context) {
    for (const struct poptOption *option = table; option && (option->longName || option->arg); option++)
        if (option->longName && !(option->argInfo & POPT_ARGFLAG_DOC_HIDDEN))
            visit(context, option);
    for (const struct poptOption *option = table; option && (option->longName || option->arg); option++) {
        if ((option->argInfo & POPT_ARG_MASK) != POPT_ARG_INCLUDE_TABLE)
            continue;
        if (option->descrip)
            visit(context, option);
        options_visit(option->arg, visit, context);
    }
}

static void offer_option(void *suggestion, const struct poptOption *option) {
    if (option->longName)
        suggestion_offer(suggestion, option->longName);
}

static int option_error(const struct invocation *invocation, const struct poptOption *table, const char *typed,
                        int cause) {
    const char *start = typed + strspn(typed, "-");
    char *name = memory_copy_text(start, strcspn(start, "="));
    struct suggestion suggestion = {.typed = name};
    if (cause == POPT_ERROR_BADOPT)
        options_visit(table, offer_option, &suggestion);
    free(name);
    if (suggestion.best)
        return usage_error(invocation, "%s: unknown option; did you mean --%s?", typed, suggestion.best);
    return usage_error(invocation, "%s: %s", typed, poptStrerror(cause));
}

/* popt drops the `--` that ends the options, and keeps any later one as an operand. */
static const char *const *find_separator(const struct invocation *invocation, int count, const char *const *arguments) {
    const char *const *operand = invocation->operands + invocation->operand_count;
    while (count && operand > invocation->operands && strcmp(arguments[count - 1], operand[-1]) == 0) {
        count--;
        operand--;
    }
    return count && strcmp(arguments[count - 1], "--") == 0 ? operand : nullptr;
}

static int parse_and_run(const struct command *command, poptContext context, const struct poptOption *table, int count,
                         const char *const *arguments) {
    static const char *const no_operands[] = {nullptr};
    struct invocation invocation = {.command = command};
    int found = poptGetNextOpt(context);
    if (found == HELP_REQUESTED) {
        print_help(command, context);
        return STATUS_OK;
    }
    if (found != -1)
        return option_error(&invocation, table, poptBadOption(context, POPT_BADOPTION_NOALIAS), found);
    const char **operands = poptGetArgs(context);
    invocation.operands = operands ? operands : no_operands;
    while (invocation.operands[invocation.operand_count])
        invocation.operand_count++;
    invocation.after_separator = find_separator(&invocation, count, arguments);
    return command->run(&invocation);
}

int command_run(const struct command *command, int count, const char *const *arguments) {
    static const struct poptOption no_options[] = {POPT_TABLEEND};
    const struct poptOption table[] = {
        {"help", 'h', POPT_ARG_NONE, nullptr, HELP_REQUESTED, "show this help", nullptr},
        OPTION_GROUP(command->options ? command->options : no_options, command->options ? "Options:" : nullptr),
        POPT_TABLEEND,
    };
    char *title = memory_format("zoneline %s", command->name);
    const char **line = memory_zeroed((size_t)count + 2, sizeof *line);
    line[0] = title;
    memcpy(line + 1, arguments, (size_t)count * sizeof *line);
    unsigned flags = POPT_CONTEXT_NO_EXEC | (command->options_come_first ? POPT_CONTEXT_POSIXMEHARDER : 0);
    poptContext context = poptGetContext("zoneline", count + 1, line, table, flags);
    int status = parse_and_run(command, context, table, count, arguments);
    poptFreeContext(context);
    free(line);
    free(title);
    return status;
}
