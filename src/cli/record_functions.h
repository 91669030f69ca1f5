/* The part of `zoneline record` that --functions and its filters add. */
#ifndef ZONELINE_CLI_RECORD_FUNCTIONS_H
#define ZONELINE_CLI_RECORD_FUNCTIONS_H

#include "cli/command.h"
#include "writer/settings.h"

/* Include it with OPTION_GROUP. */
extern const struct poptOption function_options[];

/* Whether any of those was given. */
bool record_functions_wanted(void);

/* As recorder_launch, for the invocation's command. */
int record_functions(const struct invocation *invocation, struct writer_settings settings, const char *output);

#endif
