/* How a collective call appears in a trace: as messages of no bytes from one member's entry to another's exit, where
 * the second cannot come before the first. They order the members' clocks and show who waited, but carry no data. */
#ifndef ZONELINE_WIRE_COLLECTIVES_H
#define ZONELINE_WIRE_COLLECTIVES_H

#include <stdint.h>

/* An id's high half names the call, and is the same for all its members. Its low half starts with one of these. */
enum collective_kind {
    COLLECTIVE_OF_ALL = 0xc011, /* nobody leaves before all have entered, and every member sends */
    COLLECTIVE_ROOTED = 0xc012, /* data goes from or to one member */
};

static inline uint64_t collective_low(enum collective_kind kind, int from, int to) {
    return (uint64_t)kind << 48 | (uint64_t)from << 24 | (uint64_t)to;
}

static inline bool id_is_collective(uint64_t low) {
    return low >> 48 == COLLECTIVE_OF_ALL || low >> 48 == COLLECTIVE_ROOTED;
}

#endif
