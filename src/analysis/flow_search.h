/* Finds the flows that someone means by an id as they typed or pasted it. */
#ifndef ZONELINE_ANALYSIS_FLOW_SEARCH_H
#define ZONELINE_ANALYSIS_FLOW_SEARCH_H

#include "analysis/flow_ids.h"

/* A text and a number can look alike, as "42" and 42 do. */
struct flow_matches {
    uint32_t numbers[2];
    size_t count;
    char *nearest; /* with no match, an id that may have been meant, or null; free it */
};

/* Takes text, a decimal number, or a hexadecimal one with 0x or, where that leaves no doubt, without. */
struct flow_matches flow_search(const struct flow_ids *ids, const char *typed);

#endif
