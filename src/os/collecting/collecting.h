/* What only the collector of functions needs of the platform. The promises of os.h hold here too. */
#ifndef ZONELINE_OS_COLLECTING_COLLECTING_H
#define ZONELINE_OS_COLLECTING_COLLECTING_H

#include "os/os.h"

struct os_mapping {
    uintptr_t start, end;
    uint64_t file_offset; /* of the start */
    const char *path;     /* empty if it has none; one that was deleted says so at its end */
};

/* Shows `found` the mapping that holds the address, if there is one, and returns what that does. */
void *os_find_mapping(uintptr_t address, void *(*found)(const struct os_mapping *mapping));

/* Whether the thread runs on its alternate signal stack, and that address lies elsewhere. */
bool os_signal_stack_excludes(uintptr_t address);

#endif
