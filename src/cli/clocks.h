/* How each file's clock was put on the run's: the same section in every report that has it. */
#ifndef ZONELINE_CLI_CLOCKS_H
#define ZONELINE_CLI_CLOCKS_H

#include "cli/report.h"

/* Its key is "clocks". A table of one file leaves it out. */
void write_clocks(struct report *report, const struct trace *trace);

#endif
