/* A thread's stream, as a chain of chunks in the shared memory. */
#ifndef ZONELINE_WRITER_CHAIN_H
#define ZONELINE_WRITER_CHAIN_H

#include "writer/press.h"
#include "writer/timebase.h"

/* A count or duration past this has been overwritten. */
#define IMPLAUSIBLE_COUNT (UINT64_C(1) << 48)

struct stream {
    struct thread_slot *slot;
    uint32_t slot_index;
    struct member *member;
    struct track *track;
    bool counter, named, damaged;
    bool cut;    /* its chain of chunks is broken */
    bool ending; /* it had ended before it was marked */

    uint32_t chunk, position;           /* the next word to read */
    uint32_t marked_chunk, marked_used; /* how far this pass reads */
    uint64_t clock_high;
    uint64_t losses_recorded;
    ARRAY(char) pieces;
};

/* What all streams share. Different streams may be drained at once, each with its own drainer. */
struct drain {
    struct session *session;
    struct store *store;
    struct press *press;
    struct timebase timebase;
    size_t block_events;
    uint64_t block_wire_size;
    bool backlog;                  /* so much waits in this pass that threads may soon stall */
    bool pressing;                 /* far more than that, and there are more cores than streams */
    _Atomic uint32_t *site_ids;    /* by dictionary entry: one more than the id in the file, or 0 */
    _Atomic size_t waiting_memory; /* of the tracks' waiting events */
    _Atomic uint32_t chunks_released, progress;
    _Atomic uint64_t damaged_streams, losses_recorded;
    /* The chains as they were marked: for each chunk in one, one more than its successor. */
    uint32_t links[SESSION_CHUNKS];
};

/* False if the slot's first chunk is not one that it could have. */
bool stream_begin(struct drain *drain, struct stream *stream);
/* Notes how far the stream has been written. Returns 0 if that leaves nothing to read, else about how many words. */
size_t stream_mark(struct drain *drain, struct stream *stream);
uint32_t stream_chunk_used(struct drain *drain, struct stream *stream, uint32_t chunk);
/* Gives the current chunk back, and moves to the next. */
void stream_release_chunk(struct drain *drain, struct stream *stream);
void stream_note_damage(struct drain *drain, struct stream *stream);

/* Lets waiting threads try again. */
void drain_announce_progress(struct drain *drain);

#endif
