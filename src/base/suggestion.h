/* Finds the name that someone probably meant. Start from {.typed = ...} and offer every candidate. */
#ifndef ZONELINE_BASE_SUGGESTION_H
#define ZONELINE_BASE_SUGGESTION_H

#include <stddef.h>

struct suggestion {
    const char *typed;
    const char *best; /* null while no candidate is near; else the candidate itself, not a copy */
    size_t distance;
};

void suggestion_offer(struct suggestion *suggestion, const char *candidate);

#endif
