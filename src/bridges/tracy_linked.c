/* Puts the bridge to Tracy into a program. */
#include "tracy_client.h"

/* The linker is told to want this, which brings in tracy_defaults.c too. */
void (*const zl_tracy_linked)(void) = zl_tracy_prepare_client;

ZL_LINKED_BACKEND(zl_tracy_backend, "tracy");
