/* Runs before a linked client starts: a static one has priority 105, and libraries start in reverse order. */
#include "tracy_client.h"

__attribute__((constructor(101))) void zl_tracy_prepare_client(void) {
    set_client_defaults();
}
