#ifndef ZONELINE_CONVERT_SCRATCH_FILE_H
#define ZONELINE_CONVERT_SCRATCH_FILE_H

#include "base/error.h"

/* Opens a file that has no name, and so goes when it is closed. Returns -1 on failure. */
int scratch_file_open(struct error *error);
/* Fills the error from `errno`, and returns false. */
bool scratch_file_failed(struct error *error);

#endif
