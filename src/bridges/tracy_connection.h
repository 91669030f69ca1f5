#ifndef ZONELINE_BRIDGES_TRACY_CONNECTION_H
#define ZONELINE_BRIDGES_TRACY_CONNECTION_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The number of an on-demand client's capture, or 0 without one. Only Tracy's C++ API tells it. */
uint64_t zl_tracy_connection(void);

#ifdef __cplusplus
}
#endif

#endif
