/* What the front finds in the collector of functions, under the name zl_function_hooks. */
#ifndef ZONELINE_COLLECTORS_FUNCTIONS_HOOKS_H
#define ZONELINE_COLLECTORS_FUNCTIONS_HOOKS_H

#include <stdint.h>

struct function_hooks {
    /* `caller` is where the function returns to; an inlined one has that of its host. `place` is where it called the
     * hook from, and `stack` its stack pointer there. */
    void (*enter)(uintptr_t function, uintptr_t caller, uintptr_t place, uintptr_t stack);
    void (*leave)(uintptr_t function);
    void (*library_closed)(void);
};

#endif
