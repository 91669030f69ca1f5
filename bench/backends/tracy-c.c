/* Tracy's C API. */
#include <tracy/TracyC.h>

static inline __attribute__((always_inline)) void end_zone(const TracyCZoneCtx *zone) {
    TracyCZoneEnd(*zone);
}

#define ZONE(name)               \
    TracyCZoneN(begun, name, 1); \
    const TracyCZoneCtx zone __attribute__((cleanup(end_zone), unused)) = begun
#define ZONE_WITH_TEXT(name, text, size) \
    ZONE(name);                          \
    TracyCZoneText(zone, text, size)

#include "../workloads/all.h"

int backend_connected(void) {
    return TracyCIsConnected;
}
