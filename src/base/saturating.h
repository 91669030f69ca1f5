#ifndef ZONELINE_BASE_SATURATING_H
#define ZONELINE_BASE_SATURATING_H

#include <stdint.h>

static inline uint64_t add_saturating(uint64_t a, uint64_t b) {
    return a + b < a ? UINT64_MAX : a + b;
}

#endif
