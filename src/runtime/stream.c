#include "runtime/stream.h"

static_assert(ZL_I_CHUNK_WORDS == CHUNK_WORDS && CHUNK_USED == 0, "the inline path writes the chunks");
static_assert(ZL_I_BEGIN_EVENT >> 32 == EVENT_BEGIN && ZL_I_END_EVENT >> 32 == EVENT_END &&
                  ZL_I_NEXT_EVENT >> 32 == EVENT_NEXT,
              "the inline path writes these events");

#define NO_EPOCH UINT64_MAX

static void use_chunk(struct thread *thread, uint64_t *chunk) {
    thread->stream.chunk = chunk;
    thread->anchor->fast.chunk = chunk;
}

void zl_stream_reset(struct thread *thread, const struct recording *recording) {
    thread->stream = (struct stream){.counter = recording && recording->clock != OS_CLOCK_MONOTONIC, .epoch = NO_EPOCH};
    thread->anchor->fast.epoch = NO_EPOCH;
    thread->stream.no_chunk = CHUNK_WORDS;
    use_chunk(thread, &thread->stream.no_chunk);
}

void zl_stream_end(struct thread *thread) {
    struct thread_slot *slot = thread->stream.slot;
    if (!slot)
        return;
    thread->stream.slot = nullptr;
    thread->recording->session->handoffs++;
    zl_os_thread_name(slot->name);
    slot->state = SLOT_ENDED;
    if (thread->recording->session->dozing)
        zl_recording_ring_bell(thread->recording);
}

void zl_stream_count_lost(struct thread *thread, uint64_t events) {
    struct stream *stream = &thread->stream;
    if (stream->slot) {
        stream->lost_events += events;
        atomic_fetch_add_explicit(&stream->slot->lost_events, events, memory_order_relaxed);
    } else if (thread->recording) {
        thread->recording->session->lost_events += events;
    }
}

/* A quiet thread comes here at least once an epoch, and so notices a session that has ended. */
uint64_t *zl_stream_enter_epoch(struct thread *thread, uint64_t *at, uint64_t ticks) {
    thread->stream.epoch = thread->anchor->fast.epoch = zl_i_epoch_of(ticks);
    if (zl_recording_over(thread->recording))
        thread->state = STATE_STALE;
    *at = (uint64_t)WIRE_CLOCK << 32 | ticks >> 32;
    return at + 1;
}

static bool usable(struct thread *thread, uint32_t chunk) {
    if (chunk < thread->recording->usable_chunks)
        return true;
    if (!thread->holds_lock)
        zl_process_lock();
    bool made = zl_recording_make_usable(thread->recording, chunk + 1);
    if (!thread->holds_lock)
        zl_process_unlock();
    return made;
}

/* The lowest free chunk, which is the likeliest to be in a cache. */
static uint64_t *claim_chunk(struct thread *thread, uint32_t first, uint32_t limit, uint32_t *index) {
    struct session *session = thread->recording->session;
    uint32_t most = thread->prepared ? thread->recording->usable_chunks : SESSION_CHUNKS;
    limit = limit < most ? limit : most;
    *index = zl_claim_bit(session->chunks_taken, first, limit);
    if (*index == limit || !usable(thread, *index))
        return nullptr;
    session->handoffs++;
    uint64_t *chunk = session_chunk(session, *index);
    __atomic_store_n(&chunk[CHUNK_NEXT], 0, __ATOMIC_RELAXED);
    __atomic_store_n(&chunk[CHUNK_USED], CHUNK_FIRST_EVENT, __ATOMIC_RELAXED);
    return chunk;
}

static bool open_stream(struct thread *thread) {
    struct session *session = thread->recording->session;
    uint32_t index = zl_claim_bit(session->threads_taken, 0, SESSION_THREADS), first_chunk;
    if (index == SESSION_THREADS)
        return false;
    uint64_t *chunk = claim_chunk(thread, thread->recording->settings.buffer_chunks, SESSION_CHUNKS, &first_chunk);
    if (!chunk) {
        session_clear_bit(session->threads_taken, index);
        return false;
    }
    struct thread_slot *slot = &session->threads[index];
    slot->process = thread->recording->slot;
    slot->first_chunk = first_chunk;
    slot->tid = zl_os_tid();
    slot->lost_events = 0;
    zl_os_thread_name(slot->name);
    slot->state = SLOT_LIVE;
    thread->stream.slot = slot;
    use_chunk(thread, chunk);
    return true;
}

static bool extend_stream(struct thread *thread) {
    uint32_t index;
    uint64_t *chunk = claim_chunk(thread, 0, thread->recording->session->chunk_limit, &index);
    if (!chunk)
        return false;
    __atomic_store_n(&thread->stream.chunk[CHUNK_NEXT], index + 1, __ATOMIC_RELEASE);
    use_chunk(thread, chunk);
    return true;
}

/* Returns the nanoseconds waited, or -1 if there is no chunk. */
static int64_t obtain_chunk(struct thread *thread) {
    struct recording *recording = thread->recording;
    struct session *session = recording->session;
    bool may_wait = !recording->settings.drop_when_full && !(thread->prepared && recording->settings.ring);
    struct patience patience = {};
    int64_t began = 0;
    for (;;) {
        uint32_t progress = session->progress;
        if (thread->stream.failed_at == (uint64_t)progress + 1 && ++thread->stream.failures % 4096 != 0)
            return -1;
        session->handoffs++;
        if (thread->stream.slot ? extend_stream(thread) : open_stream(thread))
            return began ? zl_os_monotonic() - began : 0;
        began = began ? began : zl_os_monotonic();
        if (!may_wait || !zl_recording_await(recording, &patience, &session->progress, progress)) {
            if (!thread->prepared)
                zl_recording_check_writer(recording);
            thread->stream.failed_at = (uint64_t)progress + 1;
            thread->stream.unrecorded_stall += may_wait ? (uint64_t)(zl_os_monotonic() - began) : 0;
            return -1;
        }
    }
}

bool zl_stream_advance(struct thread *thread) {
    KEEP_ERRNO;
    struct stream *stream = &thread->stream;
    struct recording *recording = thread->recording;
    bool over = zl_recording_over(recording);
    int64_t waited = over ? -1 : obtain_chunk(thread);
    if (over)
        thread->state = STATE_STALE;
    stream->room = waited < 0 ? 0 : CHUNK_WORDS;
    if (waited < 0)
        return false;
    if (recording->session->dozing)
        zl_recording_ring_bell(recording);

    struct emission stall = {.operands = {(uint64_t)waited + stream->unrecorded_stall}};
    struct emission loss = {.operands = {stream->lost_events, stream->lost_tasks, stream->lost_ends}};
    stream->failed_at = stream->unrecorded_stall = stream->lost_events = stream->lost_tasks = stream->lost_ends = 0;
    /* Readers count a stall back only to the event before it, so it goes first. */
    if (stall.operands[0])
        zl_stream_write(thread, EVENT_STALL, &stall);
    if (loss.operands[0])
        zl_stream_write(thread, EVENT_LOSS, &loss);
    return true;
}

bool zl_stream_write(struct thread *thread, unsigned kind, const struct emission *event) {
    return stream_write(thread, kind, *event);
}

bool zl_stream_emit(struct thread *thread, unsigned kind, const struct emission *event) {
    return thread->backends ? zl_forward(thread, kind, event) : zl_stream_write(thread, kind, event);
}

size_t zl_text_cut(zl_str text, size_t limit) {
    size_t size = limit - ELLIPSIS_SIZE;
    for (int step = 0; step < 3 && (text.data[size] & 0xc0) == 0x80; step++)
        size--;
    return size;
}

size_t zl_text_copy(char *to, zl_str text, size_t limit) {
    if (text.size <= limit) {
        copy_bytes(to, text.data, text.size);
        return text.size;
    }
    size_t size = zl_text_cut(text, limit);
    memcpy(to, text.data, size);
    memcpy(to + size, ELLIPSIS, ELLIPSIS_SIZE);
    return size + ELLIPSIS_SIZE;
}

bool zl_stream_write_long(struct thread *thread, unsigned kind, struct emission event) {
    zl_str rest = event.text;
    bool cut = rest.size > EVENT_MAX_TEXT;
    if (cut)
        rest.size = zl_text_cut(rest, EVENT_MAX_TEXT);
    while (rest.size) {
        struct emission piece = {.text = {rest.data, rest.size < WIRE_MAX_PIECE ? rest.size : WIRE_MAX_PIECE}};
        if (!zl_stream_write(thread, WIRE_PIECE, &piece))
            return false;
        rest.data += piece.text.size;
        rest.size -= piece.text.size;
    }
    event.text = (zl_str){ELLIPSIS, cut ? ELLIPSIS_SIZE : 0};
    return zl_stream_write(thread, kind, &event);
}
