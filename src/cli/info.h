#ifndef ZONELINE_CLI_INFO_H
#define ZONELINE_CLI_INFO_H

#include "cli/inputs.h"

/* The sections of `zoneline info`. It takes no context. */
report_writer info_write;

#endif
