/* Puts the bridge to Tracy into a program. The linker is told to want zl_tracy_prepare_client. */
#include "tracy_client.h"

/* A static client starts at priority 105. */
__attribute__((constructor(101))) void zl_tracy_prepare_client(void) {
    set_client_defaults();
}

ZL_LINKED_BACKEND(zl_tracy_backend, "tracy");
