#include "writer/ring.h"

#include <stdlib.h>
#include <string.h>

static void append(struct ring *ring, struct track *track, struct trace_encoded encoded, int64_t first_time,
                   uint64_t charge) {
    struct ring_block *block = memory_resize(nullptr, 1, sizeof *block + encoded.size);
    *block = (struct ring_block){nullptr, track, first_time, charge, encoded.size};
    memcpy(block->bytes, encoded.bytes, encoded.size);
    *(ring->newest ? &ring->newest->newer : &ring->oldest) = block;
    ring->newest = block;
    ring->charged += charge;
    ring->added += charge;
    track->holds++;
    track->ring_blocks++;
}

void ring_add(struct ring *ring, struct track *track, struct trace_encoded block) {
    /* A block can be all that keeps its track in memory. */
    uint64_t memory = sizeof(struct ring_block) + block.size + (track->ring_blocks ? 0 : sizeof *track);
    append(ring, track, block, track->events.times.items[0], track->wire_size > memory ? track->wire_size : memory);
}

static struct trace_encoded encode_stack(struct trace_encoder *encoder, const struct track *track, int64_t time) {
    return trace_encode(encoder, track->id, &track->stack, &(struct trace_events){},
                        track->time > time ? track->time : time);
}

/* It is free of charge, or the end of many threads would push out the events that led up to it. */
void ring_add_ending(struct ring *ring, struct track *track, struct trace_encoder *encoder, int64_t time) {
    if (track->stack.frames.count || !track->ring_blocks)
        append(ring, track, encode_stack(encoder, track, time), time, 0);
}

static void drop_oldest(struct ring *ring) {
    struct ring_block *block = ring->oldest;
    ring->oldest = block->newer;
    ring->charged -= block->charge;
    block->track->holds--;
    block->track->ring_blocks--;
    free(block);
}

void ring_trim(struct ring *ring) {
    while (ring->charged > ring->capacity && ring->oldest != ring->newest) {
        drop_oldest(ring);
        ring->wrapped = true;
    }
}

int64_t ring_start(const struct ring *ring, int64_t otherwise) {
    int64_t start = otherwise;
    for (const struct ring_block *block = ring->oldest; block; block = block->newer)
        start = block->first_time < start ? block->first_time : start;
    return start;
}

void ring_write(const struct ring *ring, const struct catalog *catalog, int64_t start, struct trace_output *output) {
    struct trace_encoder *encoder = trace_encoder_create();
    for (size_t i = 0; i < catalog->tracks.count; i++) {
        const struct track *track = catalog->tracks.items[i];
        if (!track->ring_blocks && track->stack.frames.count)
            trace_output_block(output, encode_stack(encoder, track, start));
    }
    trace_encoder_destroy(encoder);
    for (const struct ring_block *block = ring->oldest; block; block = block->newer)
        trace_output_block(output, (struct trace_encoded){block->bytes, block->size});
}

void ring_free(struct ring *ring) {
    while (ring->oldest)
        drop_oldest(ring);
}
