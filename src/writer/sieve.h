/* Takes the calls that `record --functions` does not want out of a track's events, before these become a block. */
#ifndef ZONELINE_WRITER_SIEVE_H
#define ZONELINE_WRITER_SIEVE_H

#include "writer/functions.h"

struct held_call {
    uint32_t site;
    int64_t start;
};

/* All zeros is a new one. */
struct sieve {
    ARRAY(bool) skipped; /* for each open zone, outermost first */
    ARRAY(struct held_call) held;
    size_t sifted; /* the events at the start that were held last time */
};

/* Calls at the end that began less than the least duration before `now` may yet prove too short. Up to `most_held` of
 * them are taken out too, until sieve_put_back. Returns how many events are gone for good. */
size_t sieve_sift(struct sieve *sieve, const struct functions *functions, struct trace_events *events, int64_t now,
                  size_t most_held);
/* Into events that have been emptied. */
void sieve_put_back(struct sieve *sieve, struct trace_events *events);
void sieve_free(struct sieve *sieve);

#endif
