/* The two ways into the bridge to Tracy: tracy_plugin.c loads it, and tracy_linked.c is linked with it. */
#ifndef ZONELINE_BRIDGES_TRACY_CLIENT_H
#define ZONELINE_BRIDGES_TRACY_CLIENT_H

#include <stdlib.h>
#include <zoneline/backend.h>

extern __attribute__((visibility("default"))) const zl_backend zl_tracy_backend;
__attribute__((visibility("default"))) void zl_tracy_prepare_client(void);

/* The client reads these as it is loaded. Without them it serves source files to the whole network, and ends the
 * program on a CPU that it distrusts. Its loopback is IPv6 unless told otherwise, but its tools dial IPv4. */
static inline void set_client_defaults(void) {
    setenv("TRACY_ONLY_LOCALHOST", "1", 0);
    const char *only_loopback = getenv("TRACY_ONLY_LOCALHOST");
    if (only_loopback && *only_loopback == '1')
        setenv("TRACY_ONLY_IPV4", "1", 0);
    setenv("TRACY_NO_INVARIANT_CHECK", "1", 0);
}

#endif
