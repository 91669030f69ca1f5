#include "cli/manual.h"

#include <stdio.h>

/* roff takes a line that begins with a dot or a quote for a request, and would change hyphens and quotes. */
static void print_text(const char *text) {
    for (const char *at = text; *at; at++) {
        if (at == text || at[-1] == '\n')
            fputs("\\&", stdout);
        const char *escape = *at == '\\' ? "\\e" : *at == '-' ? "\\-" : *at == '\'' ? "\\(aq" : nullptr;
        if (escape)
            fputs(escape, stdout);
        else
            putchar(*at);
    }
    putchar('\n');
}

static void print_head(const char *command, const char *summary, const char *usage) {
    const char *hyphen = *command ? "\\-" : "";
    printf(".TH zoneline%s%s 1 \"\" \"Zoneline " ZONELINE_VERSION "\"\n.nh\n.ad l\n", hyphen, command);
    printf(".SH NAME\nzoneline%s%s \\-\n", hyphen, command);
    print_text(summary);
    printf(".SH SYNOPSIS\n.B zoneline %s\n", command);
    print_text(usage);
}

void print_overview_page(const struct command *const *commands) {
    print_head("", "a tracing profiler for native programs", "COMMAND [OPTION...]");
    puts(".SH COMMANDS");
    for (; *commands; commands++) {
        if ((*commands)->hidden)
            continue;
        printf(".TP\n.BR zoneline\\-%s (1)\n", (*commands)->name);
        print_text((*commands)->summary);
    }
    puts(".SH EXIT STATUS\n0 if all is well, 1 if a check or a diff failed, 2 for bad usage or unreadable input.\n"
         ".B record\npasses on its program's status.\n"
         ".SH SEE ALSO\nThe manual, in share/doc/zoneline under the same prefix.");
}

static void print_option(void *, const struct poptOption *option) {
    if (!option->longName) {
        puts(".SS");
        print_text(option->descrip);
        return;
    }
    char head[128];
    snprintf(head, sizeof head, "%s--%s %s", option->shortName ? (char[]){'-', option->shortName, ',', ' ', 0} : "",
             option->longName, option->argDescrip ? option->argDescrip : "");
    fputs(".TP\n.B\n", stdout);
    print_text(head);
    print_text(option->descrip);
}

void print_command_page(const struct command *command) {
    print_head(command->name, command->summary, command->usage);
    if (command->description) {
        puts(".SH DESCRIPTION");
        print_text(command->description);
    }
    if (command->options)
        puts(".SH OPTIONS");
    options_visit(command->options, print_option, nullptr);
    if (command->examples)
        puts(".SH EXAMPLES");
    for (const struct example *example = command->examples; example && example->line; example++) {
        puts(".TP");
        print_text(example->purpose);
        puts(".B");
        print_text(example->line);
    }
    puts(".SH SEE ALSO\n.BR zoneline (1)");
}

void print_command_words(const struct command *const *commands) {
    for (; *commands; commands++)
        if (!(*commands)->hidden)
            printf("%s\t%s\n", (*commands)->name, (*commands)->summary);
}

static void print_option_word(void *, const struct poptOption *option) {
    if (option->longName)
        printf("--%s\t%s\n", option->longName, option->descrip);
}

void print_option_words(const struct command *command) {
    puts("--help\tshow this help");
    options_visit(command->options, print_option_word, nullptr);
}
