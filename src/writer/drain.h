/* Reads the threads' streams out of the shared memory, which it does not trust. */
#ifndef ZONELINE_WRITER_DRAIN_H
#define ZONELINE_WRITER_DRAIN_H

#include "writer/chain.h"
#include "writer/name_cache.h"

/* With so much waiting, tracks make their blocks early. That also bounds what a reader must hold at once. */
#define DRAIN_MEMORY ((size_t)16 << 20)

struct drainer {
    struct drain *drain;
    struct trace_encoder *encoder;
    struct name_cache names;
};

void drain_start(struct drain *drain, struct session *session, struct store *store);
void drain_free(struct drain *drain);

/* Reads up to the stream's mark, which the timebase must have advanced past, and gives full chunks back. */
void stream_drain(struct drainer *drainer, struct stream *stream);

/* Stores the track's waiting events, and frees their memory. Unless `everything`, a function's call that may yet prove
 * too short to keep waits on. */
void drain_track(struct drainer *drainer, struct track *track, bool everything);

#endif
