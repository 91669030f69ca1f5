/* An empty zone with 19 to 34 bytes of text, part of which is random, as in a request's path. */
#include "common.h"

ZONED void with_text(const char *text, size_t size) {
    ZONE_WITH_TEXT("with_text", text, size);
    __asm__ volatile("" : : "r"(text), "r"(size) : "memory");
}

UNZONED uint64_t run_text(uint64_t zones, uint64_t state) {
    char text[] = "GET /api/item/00000/details?page=1";
    for (uint64_t i = 0; i < zones; i++) {
        state = next_random(state);
        for (int digit = 0; digit < 5; digit++)
            text[14 + digit] = "0123456789abcdef"[(state >> (4 * digit)) & 15];
        with_text(text, 19 + (state >> 60));
    }
    return zones;
}
