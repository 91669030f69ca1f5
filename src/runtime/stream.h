/* Writes events into a thread's chunks. */
#ifndef ZONELINE_RUNTIME_STREAM_H
#define ZONELINE_RUNTIME_STREAM_H

#include <string.h>

#include "runtime/thread.h"

struct emission {
    uint32_t site;
    zl_str name; /* null data for the site's own */
    zl_str text;
    uint64_t operands[EVENT_MAX_OPERANDS];
    uint64_t not_before; /* in ticks */
};

static inline uint64_t double_bits(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* An empty string is no id. */
static inline bool id_links(zl_id id) {
    return !id.text.data || id.text.size;
}

static inline struct emission id_emission(zl_id id, uint64_t detail) {
    return (struct emission){.text = {id.text.data, id.text.data ? id.text.size : 0},
                             .operands = {id.high, id.low, detail}};
}

/* Forgets the stream without a word to the writer, and readies it for `recording`, which may be null. */
void zl_stream_reset(struct thread *thread, const struct recording *recording);
void zl_stream_end(struct thread *thread);

/* Moves to a new chunk. It waits for one if the settings say so, and records the stall or an earlier loss. */
bool zl_stream_advance(struct thread *thread);
void zl_stream_count_lost(struct thread *thread, uint64_t events);
uint64_t *zl_stream_enter_epoch(struct thread *thread, uint64_t *at, uint64_t ticks);
bool zl_stream_write_long(struct thread *thread, unsigned kind, struct emission event);

/* Returns the longest start of the text that, with an ellipsis, fits the limit and splits no character. */
size_t zl_text_cut(zl_str text, size_t limit);
#define ELLIPSIS "\xe2\x80\xa6"
#define ELLIPSIS_SIZE (sizeof ELLIPSIS - 1)

/* Copies as much as fits, marking a cut, and returns the size. */
size_t zl_text_copy(char *to, zl_str text, size_t limit);

#define SHORT_TEXT 64u

/* Most texts are short, and a call to memcpy would cost more than the copy. */
ALWAYS_INLINE void copy_bytes(char *to, const char *from, size_t size) {
#define COPY_ENDS(width) (memcpy(to, from, width), memcpy(to + size - (width), from + size - (width), width))
    if (size > SHORT_TEXT)
        memcpy(to, from, size);
    else if (size >= 16) {
        /* The middle two fall back on the ends, which spares a branch that lengths would make hard to predict. */
        size_t middle = size > 32 ? 16 : 0;
        COPY_ENDS(16);
        memcpy(to + middle, from + middle, 16);
        memcpy(to + size - 16 - middle, from + size - 16 - middle, 16);
    } else if (size >= 8)
        COPY_ENDS(8);
    else if (size >= 4)
        COPY_ENDS(4);
    else if (size) {
        to[size / 2] = from[size / 2];
        COPY_ENDS(1);
    }
#undef COPY_ENDS
}

ALWAYS_INLINE size_t emission_words(unsigned kind, struct emission event) {
    struct event_shape shape = wire_shape(kind);
    size_t name_size = !event.name.data ? 0 : event.name.size < EVENT_MAX_NAME ? event.name.size : EVENT_MAX_NAME;
    bool sized = event.name.data || shape.traits & EVENT_HAS_TEXT;
    return 1 + shape.operands + (sized ? 1 + wire_words(name_size + event.text.size) : 0);
}

/* The writer's core has read a reused chunk, and taking each line back from it would hold up the stores. */
ALWAYS_INLINE void chunk_prefetch(const uint64_t *chunk, const uint64_t *at) {
    enum { AHEAD = 96 };
    const uint64_t *line = chunk + ((size_t)(at - chunk) + AHEAD) % CHUNK_WORDS;
#ifdef __x86_64__
    __asm__("prefetchw %a0" : : "p"(line));
#else
    __builtin_prefetch(line, 1);
#endif
}

/* Writes the event at `at` and publishes it. With a constant kind this folds to a few stores. */
ALWAYS_INLINE void chunk_append(uint64_t *chunk, uint64_t *at, unsigned kind, struct emission event, uint64_t ticks) {
    struct event_shape shape = wire_shape(kind);
    bool named = event.name.data != nullptr;
    chunk_prefetch(chunk, at);
    *at++ = (uint64_t)event_op(kind | (named ? WIRE_NAMED : 0), event.site) << 32 | (uint32_t)ticks;
#pragma GCC unroll 3
    for (unsigned i = 0; i < shape.operands; i++)
        *at++ = event.operands[i];
    if (named || shape.traits & EVENT_HAS_TEXT) {
        char *text = (char *)(at + 1);
        size_t name_size = named ? event.name.size : 0;
        if (UNLIKELY(name_size > EVENT_MAX_NAME))
            name_size = zl_text_copy(text, event.name, EVENT_MAX_NAME);
        else if (named)
            copy_bytes(text, event.name.data, name_size);
        copy_bytes(text + name_size, event.text.data, event.text.size);
        *at = (uint64_t)event.text.size << 32 | name_size;
        at += 1 + wire_words(name_size + event.text.size);
    }
    __atomic_store_n(&chunk[CHUNK_USED], (uint64_t)(at - chunk), __ATOMIC_RELEASE);
}

/* Returns false if the event was dropped, which is counted. */
ALWAYS_INLINE bool stream_write(struct thread *thread, unsigned kind, struct emission event) {
    struct stream *stream = &thread->stream;
    if (UNLIKELY(event.text.size > WIRE_MAX_PIECE))
        return zl_stream_write_long(thread, kind, event);
    size_t words = emission_words(kind, event) + 1; /* a new epoch takes one */

    uint64_t used = __atomic_load_n(&stream->chunk[CHUNK_USED], __ATOMIC_RELAXED);
    while (UNLIKELY(used > CHUNK_WORDS || used + words > stream->room)) {
        if (!zl_stream_advance(thread)) {
            zl_stream_count_lost(thread, 1);
            return false;
        }
        used = __atomic_load_n(&stream->chunk[CHUNK_USED], __ATOMIC_RELAXED);
    }
    uint64_t *at = stream->chunk + used, ticks = 0;
    if (wire_shape(kind).traits & EVENT_HAS_TIME) {
        ticks = LIKELY(stream->counter) ? zl_i_ticks() : (uint64_t)zl_os_monotonic();
        ticks = stream->ticks = ticks < event.not_before ? event.not_before : ticks;
        if (UNLIKELY(zl_i_epoch_of(ticks) != stream->epoch))
            at = zl_stream_enter_epoch(thread, at, ticks);
    }
    chunk_append(stream->chunk, at, kind, event, ticks);
    return true;
}

bool zl_forward(struct thread *thread, unsigned kind, const struct emission *emission);
void zl_forward_thread_exit(struct thread *thread);

/* The same, and to the backends too. */
ALWAYS_INLINE bool stream_emit(struct thread *thread, unsigned kind, struct emission event) {
    if (LIKELY(!thread->backends))
        return stream_write(thread, kind, event);
    struct emission forwarded = event;
    return zl_forward(thread, kind, &forwarded);
}

/* Both without inlining, for what is rare. */
bool zl_stream_write(struct thread *thread, unsigned kind, const struct emission *event);
bool zl_stream_emit(struct thread *thread, unsigned kind, const struct emission *event);

#endif
