#include "writer/streams.h"

#include <stdlib.h>
#include <string.h>

static void use_system_name(struct store *store, struct stream *stream) {
    char name[sizeof stream->slot->name];
    memcpy(name, stream->slot->name, sizeof name);
    if (!stream->named)
        store_rename(store, stream->track, false, &stream->track->about.name, name, strnlen(name, sizeof name));
}

static void give_back_slot(struct streams *streams, uint32_t index) {
    streams->drain->session->threads[index].state = SLOT_EMPTY;
    streams->known[index / 64] &= ~(UINT64_C(1) << index % 64);
    session_clear_bit(streams->drain->session->threads_taken, index);
}

static void take_on(struct streams *streams, uint32_t index) {
    struct drain *drain = streams->drain;
    struct thread_slot *slot = &drain->session->threads[index];
    uint32_t state = slot->state;
    if (state != SLOT_LIVE && state != SLOT_ENDED)
        return;
    struct stream found = {.slot = slot, .slot_index = index, .member = members_find(streams->members, slot->process)};
    streams->known[index / 64] |= UINT64_C(1) << index % 64;
    if (!found.member || !stream_begin(drain, &found)) {
        stream_note_damage(drain, &found);
        return;
    }
    found.counter = found.member->counter;
    found.track = catalog_add_track(&drain->store->catalog, found.member->subject, slot->tid);
    found.track->time = found.member->subject->about.start;
    store_describe_track(drain->store, found.track);
    use_system_name(drain->store, &found);
    struct stream *stream = memory_zeroed(1, sizeof *stream);
    *stream = found;
    ARRAY_PUSH(streams->all, stream);
}

void streams_take_on_new(struct streams *streams) {
    for (uint32_t word = 0; word < SESSION_THREADS / 64; word++)
        for (uint64_t fresh = streams->drain->session->threads_taken[word] & ~streams->known[word]; fresh;
             fresh &= fresh - 1)
            take_on(streams, word * 64 + (uint32_t)__builtin_ctzll(fresh));
}

size_t streams_mark(struct streams *streams) {
    size_t total = 0;
    streams->busy.count = 0;
    for (size_t i = 0; i < streams->all.count; i++) {
        struct stream *stream = streams->all.items[i];
        stream->ending = stream->member->gone || stream->slot->state == SLOT_ENDED;
        size_t words = stream_mark(streams->drain, stream);
        if (words)
            ARRAY_PUSH(streams->busy, stream);
        total += words;
    }
    return total;
}

static uint64_t unrecorded_losses(const struct stream *stream) {
    uint64_t lost = stream->slot->lost_events - stream->losses_recorded;
    return lost < IMPLAUSIBLE_COUNT ? lost : 0;
}

static void free_stream(struct stream *stream) {
    stream->track->holds--;
    free(stream->pieces.items);
    free(stream);
}

bool streams_finish_ended(struct streams *streams, struct drainer *drainer) {
    size_t kept = 0, count = streams->all.count;
    for (size_t i = 0; i < count; i++) {
        struct stream *stream = streams->all.items[i];
        if (!stream->ending) {
            streams->all.items[kept++] = stream;
            continue;
        }
        use_system_name(streams->drain->store, stream);
        drain_track(drainer, stream->track, true);
        store_track_ended(streams->drain->store, stream->track, drainer->encoder);
        streams->finished_losses += unrecorded_losses(stream);
        stream_release_chunk(streams->drain, stream);
        give_back_slot(streams, stream->slot_index);
        free_stream(stream);
    }
    streams->all.count = kept;
    return kept < count;
}

uint64_t streams_unrecorded_losses(const struct streams *streams) {
    uint64_t lost = streams->finished_losses;
    for (size_t i = 0; i < streams->all.count; i++)
        lost += unrecorded_losses(streams->all.items[i]);
    return lost;
}

void streams_free(struct streams *streams) {
    for (size_t i = 0; i < streams->all.count; i++)
        free_stream(streams->all.items[i]);
    free((void *)streams->all.items);
    free((void *)streams->busy.items);
}
