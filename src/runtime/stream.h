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

/* Most texts are short, and a call to memcpy would cost more than the copy. */
ALWAYS_INLINE void copy_bytes(char *to, const char *from, size_t size) {
    if (size - 8 <= 8) {
        memcpy(to, from, 8);
        memcpy(to + size - 8, from + size - 8, 8);
    } else if (size - 16 <= 16) {
        memcpy(to, from, 16);
        memcpy(to + size - 16, from + size - 16, 16);
    } else if (size) {
        memcpy(to, from, size);
    }
}

/* Returns false if the event was dropped, which is counted. With a constant kind this folds to a few stores. */
ALWAYS_INLINE bool stream_write(struct thread *thread, unsigned kind, struct emission event) {
    struct stream *stream = &thread->stream;
    struct event_shape shape = wire_shape(kind);
    bool named = event.name.data != NULL, sized = named || shape.traits & EVENT_HAS_TEXT;
    size_t name_size = named ? event.name.size : 0;
    if (UNLIKELY(event.text.size > WIRE_MAX_PIECE))
        return zl_stream_write_long(thread, kind, event);
    bool cut = name_size > EVENT_MAX_NAME;
    size_t bytes = (cut ? EVENT_MAX_NAME : name_size) + event.text.size;
    size_t words = 2 + shape.operands + (sized ? 1 + wire_words(bytes) : 0);

    uint64_t used = __atomic_load_n(&stream->chunk[CHUNK_USED], __ATOMIC_RELAXED);
    while (UNLIKELY(used > CHUNK_WORDS || used + words > stream->room)) {
        if (!zl_stream_advance(thread)) {
            zl_stream_count_lost(thread, 1);
            return false;
        }
        used = __atomic_load_n(&stream->chunk[CHUNK_USED], __ATOMIC_RELAXED);
    }
    uint64_t *at = stream->chunk + used, ticks = 0;
    if (shape.traits & EVENT_HAS_TIME) {
        ticks = LIKELY(stream->counter) ? zl_i_ticks() : (uint64_t)zl_os_monotonic();
        ticks = stream->ticks = ticks < event.not_before ? event.not_before : ticks;
        if (UNLIKELY(ticks >> ZL_I_EPOCH_SHIFT != stream->epoch))
            at = zl_stream_enter_epoch(thread, at, ticks);
    }
    *at++ = (uint64_t)event_op(kind | (named ? WIRE_NAMED : 0), event.site) << 32 | (uint32_t)ticks;
    for (unsigned i = 0; i < shape.operands; i++)
        *at++ = event.operands[i];
    if (sized) {
        char *text = (char *)(at + 1);
        if (UNLIKELY(cut))
            name_size = zl_text_copy(text, event.name, EVENT_MAX_NAME);
        else if (named)
            copy_bytes(text, event.name.data, name_size);
        copy_bytes(text + name_size, event.text.data, event.text.size);
        *at = (uint64_t)event.text.size << 32 | name_size;
        at += 1 + wire_words(name_size + event.text.size);
    }
    __atomic_store_n(&stream->chunk[CHUNK_USED], (uint64_t)(at - stream->chunk), __ATOMIC_RELEASE);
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
