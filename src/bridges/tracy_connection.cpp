#include "tracy_connection.h"

#ifdef TRACY_ON_DEMAND
#include <tracy/Tracy.hpp>

uint64_t zl_tracy_connection(void) {
    const tracy::Profiler &profiler = tracy::GetProfiler();
    return profiler.IsConnected() ? profiler.ConnectionId() : 0;
}
#endif
