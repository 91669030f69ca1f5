/* Keeps hold of a command's whole tree. Orphans come to us, daemons included, so ending our own children over and over
 * ends them all; and until we reap a child, its pid cannot come to mean another process. */
#ifndef ZONELINE_OS_TOOLS_DESCENDANTS_H
#define ZONELINE_OS_TOOLS_DESCENDANTS_H

#include "base/map.h"
#include "os/tools/tools.h"

struct os_descendants {
    struct os_child command;
    struct map standings; /* of children, by pid */
};

/* As os_child_prepare, with the command's output and errors going to `log`. Free it in either case. */
bool os_descendants_prepare(struct os_descendants *descendants, const char *const *command, int log);

enum os_urging {
    OS_LET_BE,
    OS_ASK_TO_END, /* each process is asked once */
    OS_FORCE_TO_END,
};

/* Returns how many are our children now, which is 0 only when the whole tree has been reaped. */
size_t os_descendants_urge(struct os_descendants *descendants, enum os_urging urging);

/* Signals are no longer passed on. */
void os_descendants_free(struct os_descendants *descendants);

#endif
