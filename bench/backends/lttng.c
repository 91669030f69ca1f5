/* LTTng-UST, with the smallest events that make a zone: a begin with a site's number, and an empty end. */
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "lttng_events.h"

static inline __attribute__((always_inline)) void end_zone(const int *) {
    lttng_ust_tracepoint(bench, end);
}

#define UNTIL_RETURN const int zone __attribute__((cleanup(end_zone), unused)) = 0
#define ZONE(name)                                   \
    lttng_ust_tracepoint(bench, begin, __COUNTER__); \
    UNTIL_RETURN
#define ZONE_WITH_TEXT(name, text, size)                                   \
    lttng_ust_tracepoint(bench, begin_with_text, __COUNTER__, text, size); \
    UNTIL_RETURN

#include "../workloads/all.h"
