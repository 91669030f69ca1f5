/* The commands' own descriptions, in the forms that `man` and a shell's completion read. */
#ifndef ZONELINE_CLI_MANUAL_H
#define ZONELINE_CLI_MANUAL_H

#include "cli/command.h"

/* Lists of commands end in null. */
void print_overview_page(const struct command *const *commands);
void print_command_page(const struct command *command);

/* A line for each: the word to type, a tab and its meaning. */
void print_command_words(const struct command *const *commands);
void print_option_words(const struct command *command);

#endif
