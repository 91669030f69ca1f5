/* The tracepoints of the LTTng backend. LTTng includes this file several times. */
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER bench
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "lttng_events.h"

#if !defined(BENCH_LTTNG_EVENTS_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define BENCH_LTTNG_EVENTS_H

#include <lttng/tracepoint.h>

/* NOLINTBEGIN: what these expand to is LTTng's code */
/* clang-format off */
LTTNG_UST_TRACEPOINT_EVENT(bench, begin, LTTNG_UST_TP_ARGS(uint16_t, site),
    LTTNG_UST_TP_FIELDS(lttng_ust_field_integer(uint16_t, site, site)))
LTTNG_UST_TRACEPOINT_EVENT(bench, begin_with_text, LTTNG_UST_TP_ARGS(uint16_t, site, const char *, text, size_t, size),
    LTTNG_UST_TP_FIELDS(lttng_ust_field_integer(uint16_t, site, site)
                        lttng_ust_field_sequence_text(char, text, text, uint16_t, size)))
LTTNG_UST_TRACEPOINT_EVENT(bench, end, LTTNG_UST_TP_ARGS(), LTTNG_UST_TP_FIELDS())
/* clang-format on */
/* NOLINTEND */

#endif

#include <lttng/tracepoint-event.h>
