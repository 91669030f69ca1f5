/* A function that holds one zone and nothing else, in a loop. */
#include "common.h"

ZONED void empty(void) {
    ZONE("empty");
    __asm__ volatile("");
}

UNZONED uint64_t run_empty(uint64_t zones, uint64_t) {
    for (uint64_t i = 0; i < zones; i++)
        empty();
    return zones;
}
