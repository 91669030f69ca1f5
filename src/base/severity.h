#ifndef ZONELINE_BASE_SEVERITY_H
#define ZONELINE_BASE_SEVERITY_H

#include <stdint.h>

/* Of a message, from ZL_TRACE to ZL_FATAL. */
static inline const char *severity_name(uint64_t severity) {
    static const char *const names[] = {"trace", "debug", "note", "warning", "error", "fatal"};
    return severity < sizeof names / sizeof *names ? names[severity] : "unknown";
}

#endif
