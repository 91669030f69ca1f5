/* Records in the foreground, and tells the user how it went. Both return the status for `zoneline record`. */
#ifndef ZONELINE_CLI_RECORDER_H
#define ZONELINE_CLI_RECORDER_H

#include "writer/settings.h"

#define RECORDER_FAILED 125

/* With a null `output` the trace gets a new name. */
int recorder_launch(const struct writer_settings *settings, const char *output, const char *const *command);
int recorder_attach(const struct writer_settings *settings, const char *output, int32_t pid, int64_t duration);

/* The words as one line, to be freed. */
char *recorder_command_line(const char *const *words);
/* The errno of an exec, in words. */
const char *recorder_start_failure(const char *name, int error);

#endif
