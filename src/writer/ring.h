/* The flight recorder's memory: the newest blocks, oldest first. */
#ifndef ZONELINE_WRITER_RING_H
#define ZONELINE_WRITER_RING_H

#include "writer/catalog.h"

struct ring_block {
    struct ring_block *newer;
    struct track *track;
    int64_t first_time;
    uint64_t charge;
    size_t size;
    char bytes[];
};

struct ring {
    uint64_t capacity, charged;
    uint64_t added; /* all charges so far */
    struct ring_block *oldest, *newest;
    bool wrapped;
};

/* The block holds the track's waiting events. It is charged their size as recorded, so that a ring's size stands for a
 * predictable number of events, however well they compress. */
void ring_add(struct ring *ring, struct track *track, struct trace_encoded block);
/* Keeps a track that has ended, and what was open on it, for as long as events of that time. */
void ring_add_ending(struct ring *ring, struct track *track, struct trace_encoder *encoder, int64_t time);
void ring_trim(struct ring *ring);

/* The time of the oldest event, or `otherwise` if there is none. */
int64_t ring_start(const struct ring *ring, int64_t otherwise);

/* Writes the blocks, and what is open on the tracks that have none left. */
void ring_write(const struct ring *ring, const struct catalog *catalog, int64_t start, struct trace_output *output);
void ring_free(struct ring *ring);

#endif
