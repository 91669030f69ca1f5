/* The streams of a session, from a thread's first event until its last has been read. */
#ifndef ZONELINE_WRITER_STREAMS_H
#define ZONELINE_WRITER_STREAMS_H

#include "writer/crew.h"
#include "writer/members.h"

struct streams {
    struct drain *drain;
    struct members *members;
    ARRAY(struct stream *) all, busy;
    uint64_t known[SESSION_THREADS / 64];
    uint64_t finished_losses; /* that no LOSS event counts */
};

void streams_take_on_new(struct streams *streams);
/* Marks them all and lists those with something to read in `busy`. Returns about how many words that is. */
size_t streams_mark(struct streams *streams);
/* Returns whether any had ended. */
bool streams_finish_ended(struct streams *streams, struct drainer *drainer);
/* The events that threads dropped and that no LOSS event counts. */
uint64_t streams_unrecorded_losses(const struct streams *streams);
void streams_free(struct streams *streams);

#endif
