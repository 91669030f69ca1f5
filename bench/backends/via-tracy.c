/* Zoneline with the bridge to Tracy linked in, which a static client needs. */
#include <tracy/TracyC.h>

#include "zoneline.c" /* NOLINT(bugprone-suspicious-include) */

int backend_connected(void) {
    return TracyCIsConnected;
}
