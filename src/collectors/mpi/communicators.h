/* Gives each communicator an identity that all its members work out alike, with no message between them. MPI delivers
 * the messages of one communicator, sender and tag in order, so a count completes a message's id. All need the lock. */
#ifndef ZONELINE_COLLECTORS_MPI_COMMUNICATORS_H
#define ZONELINE_COLLECTORS_MPI_COMMUNICATORS_H

#include "collectors/mpi/calls.h"
#include "collectors/mpi/table.h"

/* What concerns one peer and tag. Either may be a wildcard, and then it only holds receives. */
struct channel {
    struct entry entry;
    uint64_t sent, received;
    struct receive *first, *last; /* those that have no number yet, in the order of their posting */
};

enum collective_pattern { AMONG_ALL, FROM_ROOT, TO_ROOT, COLLECTIVE_PATTERNS };

struct communicator {
    struct entry entry;
    uint64_t id;
    uint64_t own_side, peer_side; /* these differ if it joins two groups, where one rank names two processes */
    int rank, size;
    uint64_t children, collectives[COLLECTIVE_PATTERNS];
    size_t holds, wildcard_receives;
    struct table channels;
};

/* Returns the world's, or null. */
const struct communicator *communicators_start(void);

/* Null for one that reaches another job. */
struct communicator *communicator_find(MPI_Comm handle);
void communicator_release(struct communicator *communicator);

static inline uint64_t channel_key(int peer, int tag) {
    return (uint64_t)(uint32_t)peer << 32 | (uint32_t)tag;
}

/* Makes it if it is new. Null if memory ran out. */
struct channel *communicator_channel(struct communicator *communicator, int peer, int tag);

/* No tag is negative, so the top bit of `low` stays free for collectives. */
static inline zl_id message_id(uint64_t sending_side, int from, int to, int tag, uint64_t number) {
    return (zl_id){.high = hash_mix(sending_side, channel_key(from, to)) + (number >> 32),
                   .low = channel_key(tag, (int)number)};
}

#endif
