/* The zones of single blocks, paired anew when a view needs more than the index keeps. The latest are remembered. */
#ifndef ZONELINE_SERVER_REPLAY_H
#define ZONELINE_SERVER_REPLAY_H

#include "server/index.h"

#define NO_SIBLING UINT32_MAX

/* Only one that begins and ends inside its block is sure to be as the whole walk saw it. */
struct replayed_zone {
    int64_t start, end, active, self;
    uint32_t site, color;
    uint32_t sibling; /* the next zone of its depth */
    uint32_t data;    /* one more than its place in the replay's `data`, or 0 */
};

struct replay {
    ARRAY(struct replayed_zone) zones; /* in the order in which they began */
    byte_array data;                   /* sized records of events */
    size_t block;
    uint64_t last_use;
};

/* All need the index's lock. A replay lasts until the next is made, and is empty if its block cannot be read. */
const struct replay *replay_block(struct index *index, size_t block);
bool replay_is_at_hand(const struct index *index, size_t block);
/* The zone that began then, after `tie` others; or null. */
const struct replayed_zone *replay_find(const struct replay *replay, int64_t start, uint64_t tie);
struct cursor replay_data(const struct replay *replay, const struct replayed_zone *zone);

void replays_free(struct replays *replays);

#endif
