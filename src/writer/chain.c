#include "writer/chain.h"

#define CHAIN_NONE 0
#define CHAIN_END UINT32_MAX
#define RELEASES_PER_WAKE 32

void stream_note_damage(struct drain *drain, struct stream *stream) {
    drain->damaged_streams += !stream->damaged;
    stream->damaged = true;
}

static bool take(struct drain *drain, uint64_t chunk) {
    if (chunk >= SESSION_CHUNKS || drain->links[chunk] != CHAIN_NONE)
        return false;
    drain->links[chunk] = CHAIN_END;
    return true;
}

bool stream_begin(struct drain *drain, struct stream *stream) {
    stream->chunk = stream->marked_chunk = __atomic_load_n(&stream->slot->first_chunk, __ATOMIC_RELAXED);
    stream->position = stream->marked_used = CHUNK_FIRST_EVENT;
    return take(drain, stream->chunk);
}

uint32_t stream_chunk_used(struct drain *drain, struct stream *stream, uint32_t chunk) {
    uint64_t used = __atomic_load_n(&session_chunk(drain->session, chunk)[CHUNK_USED], __ATOMIC_ACQUIRE);
    uint32_t least = chunk == stream->chunk ? stream->position : CHUNK_FIRST_EVENT;
    if (used >= least && used <= CHUNK_WORDS)
        return (uint32_t)used;
    stream_note_damage(drain, stream);
    return least;
}

size_t stream_mark(struct drain *drain, struct stream *stream) {
    size_t words = 0;
    while (!stream->cut) {
        uint64_t next =
            __atomic_load_n(&session_chunk(drain->session, stream->marked_chunk)[CHUNK_NEXT], __ATOMIC_ACQUIRE);
        if (!next)
            break;
        stream->cut = !take(drain, next - 1);
        if (stream->cut) {
            stream_note_damage(drain, stream);
            break;
        }
        drain->links[stream->marked_chunk] = (uint32_t)next;
        stream->marked_chunk = (uint32_t)next - 1;
        words += CHUNK_WORDS;
    }
    stream->marked_used = stream_chunk_used(drain, stream, stream->marked_chunk);
    return words ? words : stream->marked_used - stream->position;
}

/* Waking thousands of threads for a few chunks would take the CPU from the writer. */
void drain_announce_progress(struct drain *drain) {
    drain->session->progress = ++drain->progress;
    if (atomic_exchange(&drain->session->waiting, 0) && zl_os_wake_some(&drain->session->progress, RELEASES_PER_WAKE))
        drain->session->waiting = 1;
}

void stream_release_chunk(struct drain *drain, struct stream *stream) {
    uint32_t chunk = stream->chunk;
    stream->chunk = drain->links[chunk] - 1;
    stream->position = CHUNK_FIRST_EVENT;
    drain->links[chunk] = CHAIN_NONE;
    session_clear_bit(drain->session->chunks_taken, chunk);
    if (++drain->chunks_released % RELEASES_PER_WAKE == 0)
        drain_announce_progress(drain);
}
