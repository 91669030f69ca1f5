/* Which sends of one id must have come before which receives. An id may serve a request, its reply and further hops,
 * and only each file's own order is known. Where that leaves doubt, nothing is concluded. */
#ifndef ZONELINE_ANALYSIS_CROSSING_RULES_H
#define ZONELINE_ANALYSIS_CROSSING_RULES_H

#include "analysis/crossings.h"

struct __attribute__((packed, aligned(4))) message_end {
    uint64_t id; /* a hash */
    int64_t time;
    uint32_t file : 31, receives : 1;
};

/* Scratch space. All zeros is an empty one. */
struct crossing_rules {
    ARRAY(struct party) parties;
    ARRAY(struct exchange) calls, services;
};

/* Reorders the ends, which all have one id. */
void crossing_rules_apply(struct crossing_rules *rules, struct message_end *ends, size_t count,
                          struct crossing_sink sink);
void crossing_rules_free(struct crossing_rules *rules);

#endif
