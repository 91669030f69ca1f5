/* The parts of `zoneline import` that other commands use on Chrome JSON. */
#ifndef ZONELINE_CLI_IMPORT_H
#define ZONELINE_CLI_IMPORT_H

#include "convert/chrome_import.h"

/* Writes a trace to the descriptor `to`, with a progress bar. The path "-" is the standard input. */
bool import_file(const char *path, int to, struct import_result *result, struct error *error);
/* Says on stderr what was skipped or repaired. */
void import_tell_notes(const char *source, const uint64_t *notes);

#endif
