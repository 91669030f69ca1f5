/* Tracy's C++ API. */
#include <tracy/Tracy.hpp>

#define ZONE(name) ZoneScopedN(name)
#define ZONE_WITH_TEXT(name, text, size) \
    ZoneScopedN(name);                   \
    ZoneText(text, size)

#include "../workloads/all.h"

int backend_connected(void) {
    return TracyIsConnected;
}
