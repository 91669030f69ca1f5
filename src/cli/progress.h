/* One progress bar on stderr. It appears only on a terminal, and only once the work has proved to be long. */
#ifndef ZONELINE_CLI_PROGRESS_H
#define ZONELINE_CLI_PROGRESS_H

#include <stdint.h>

/* `label` is a short literal. Returns false if no bar can appear. */
bool progress_begin(const char *label);
void progress_show(uint64_t done, uint64_t total);
/* The same, as a visitor's `progress`. */
void progress_of_walk(void *context, uint64_t done, uint64_t total);
/* Erases the bar. */
void progress_end(void);

#endif
