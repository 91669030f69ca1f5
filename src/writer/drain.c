#include "writer/drain.h"

#include <stdlib.h>
#include <string.h>

#define LOAD(word) __atomic_load_n(word, __ATOMIC_RELAXED)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define SMALLEST_BLOCK 16
/* A text of up to this size is copied with whatever follows it, which needs no branch on its length. */
#define SHORT_TEXT 64
#define PREFETCH_WORDS 128

void drain_start(struct drain *drain, struct session *session, struct store *store) {
    drain->session = session;
    drain->store = store;
    drain->press = press_create(store);
    /* A flight recorder forgets a block at a time, so its blocks are a small part of it. */
    uint64_t ring_part = store->settings->ring_size / 16;
    drain->block_wire_size = ring_part ? ring_part : UINT64_MAX;
    drain->block_events =
        ring_part && ring_part / 8 < TRACE_BLOCK_EVENTS ? ring_part / 8 + SMALLEST_BLOCK : TRACE_BLOCK_EVENTS;
    if (drain->block_events > TRACE_BLOCK_EVENTS)
        drain->block_events = TRACE_BLOCK_EVENTS;
    drain->site_ids = memory_zeroed(DICTIONARY_WORDS, sizeof *drain->site_ids);
    drain->site_ids[0] = 1;
}

void drain_free(struct drain *drain) {
    press_destroy(drain->press);
    free((void *)drain->site_ids);
}

/* One chunk's reading. */
struct reading {
    struct drainer *drainer;
    struct stream *stream;
    const uint64_t *at, *end;
    struct time_line line;
};

/* An event as it stands in its chunk. */
struct wire_event {
    uint64_t word;
    unsigned kind;
    const uint64_t *operands;
    const char *name, *text; /* the name is null unless the event has its own */
    size_t name_size, text_size;
};

/* A flight recorder forgets the names that it has not seen for a while. */
static inline uint32_t use_name(const struct store *store, const struct cached_name *cached) {
    if (!store->output && atomic_load_explicit(&cached->site->last_used, memory_order_relaxed) != store->now)
        atomic_store_explicit(&cached->site->last_used, store->now, memory_order_relaxed);
    return cached->id;
}

static uint32_t name_site(struct drainer *drainer, uint32_t base, const char *name, size_t size) {
    struct store *store = drainer->drain->store;
    struct name_digest digest = name_digest(base, name, size);
    const struct cached_name *cached = name_cache_find(&drainer->names, digest);
    if (!cached)
        cached = name_cache_add(&drainer->names, digest, store_name(store, base, name, size, digest.low));
    return use_name(store, cached);
}

static __attribute__((noinline)) void take_notice(struct reading *reading, struct wire_event event) {
    struct store *store = reading->drainer->drain->store;
    struct track *track = reading->stream->track;
    switch ((enum wire_kind)event.kind) {
    case WIRE_THREAD_NAME:
        reading->stream->named = true;
        store_rename(store, track, false, &track->about.name, event.text, event.text_size);
        break;
    case WIRE_EXECUTOR_NAME:
        store_rename(store, track, false, &track->about.executor, event.text, event.text_size);
        break;
    case WIRE_PROCESS_NAME:
        store_rename(store, track, true, &track->subject->about.name, event.text, event.text_size);
        break;
    case WIRE_INFO:
        store_info(store, track->subject, event.name, event.name_size, event.text, event.text_size);
        break;
    default:
        store_want_snapshot(store, event.text, event.text_size);
        break;
    }
}

static bool add_piece(struct stream *stream, const char *text, size_t size) {
    if (stream->pieces.count + size > EVENT_MAX_TEXT)
        return false;
    ARRAY_RESERVE(stream->pieces, stream->pieces.count + size + 1);
    memcpy(stream->pieces.items + stream->pieces.count, text, size);
    stream->pieces.count += size;
    return true;
}

/* A stall can come between two pieces, and a loss abandons them. */
static inline bool complete_text(struct stream *stream, struct wire_event *event) {
    if (!stream->pieces.count || event->kind == EVENT_STALL)
        return true;
    if (!add_piece(stream, event->text, event->text_size))
        return false;
    event->text = stream->pieces.items;
    event->text_size = stream->pieces.count;
    stream->pieces.count = 0;
    return true;
}

static bool count_loss_or_stall(struct reading *reading, unsigned kind, uint64_t amount) {
    if (amount > IMPLAUSIBLE_COUNT)
        return false;
    uint64_t lost = kind == EVENT_LOSS ? amount : 0;
    reading->stream->losses_recorded += lost;
    reading->drainer->drain->losses_recorded += lost;
    return true;
}

/* To look up thousands of functions can take longer than a waiting thread's patience. */
static uint32_t learn_site(struct drain *drain, uint32_t entry) {
    uint32_t known = store_site(drain->store, drain->session, entry, &drain->site_ids[entry]);
    if (drain->store->settings->functions)
        drain_announce_progress(drain);
    return known;
}

/* Returns one more than the event's site, or 0. */
static inline uint32_t site_of(struct reading *reading, const struct wire_event *event) {
    struct drain *drain = reading->drainer->drain;
    uint32_t entry = event_op_site((uint32_t)(event->word >> 32)) % DICTIONARY_WORDS, known = drain->site_ids[entry];
    if (!known)
        known = learn_site(drain, entry);
    return known && event->name ? name_site(reading->drainer, known - 1, event->name, event->name_size) + 1 : known;
}

static inline void advance_time(struct reading *reading, uint64_t word) {
    struct stream *stream = reading->stream;
    uint64_t ticks = stream->clock_high | (uint32_t)word;
    if (ticks - reading->line.ticks >= reading->line.length)
        reading->line = timebase_line(&reading->drainer->drain->timebase, stream->counter, ticks);
    int64_t time = time_line_at(&reading->line, ticks);
    stream->track->time = time > stream->track->time ? time : stream->track->time;
}

/* There is room for all but its text already. */
static inline bool place_event(struct reading *reading, const struct wire_event *event, struct event_shape shape) {
    struct track *track = reading->stream->track;
    struct trace_events *events = &track->events;
    uint64_t *operands = events->operands.items + events->operands.count;
    for (unsigned i = 0; i < shape.operands; i++)
        operands[i] = LOAD(event->operands + i);
    uint32_t known = shape.traits & EVENT_HAS_SITE ? site_of(reading, event) : 1;
    if (!known || ((event->kind == EVENT_LOSS || event->kind == EVENT_STALL) &&
                   !count_loss_or_stall(reading, event->kind, operands[0])))
        return false;
    if (shape.traits & EVENT_HAS_TIME)
        advance_time(reading, event->word);
    if (shape.traits & EVENT_HAS_TEXT) {
        operands[shape.operands] = event->text_size;
        ARRAY_RESERVE(events->text, events->text.count + event->text_size + SHORT_TEXT);
        memcpy(events->text.items + events->text.count, event->text, event->text_size);
        events->text.count += event->text_size;
    }
    events->operands.count += trace_operand_count(shape);
    events->ops.items[events->ops.count++] = event_op(event->kind, known - 1);
    events->times.items[events->times.count++] = track->time;
    return true;
}

/* Takes one event of any kind. Returns false if it makes no sense. */
static inline bool take_event(struct reading *reading) {
    struct wire_event event = {.word = LOAD(reading->at), .operands = reading->at + 1, .text = ""};
    event.kind = event_op_kind((uint32_t)(event.word >> 32)) & ~WIRE_NAMED;
    struct event_shape shape = wire_shape(event.kind);
    bool named = event.word >> 32 & WIRE_NAMED, sized = named || shape.traits & EVENT_HAS_TEXT;
    if (!shape.known || reading->end - event.operands < shape.operands + sized)
        return false;
    reading->at = event.operands + shape.operands;
    if (sized) {
        uint64_t sizes = LOAD(reading->at++);
        event.name_size = (uint32_t)sizes;
        event.text_size = sizes >> 32;
        size_t words = wire_words(event.name_size + event.text_size);
        if (event.name_size > (named ? EVENT_MAX_NAME : 0) || event.text_size > WIRE_MAX_PIECE ||
            words > (size_t)(reading->end - reading->at))
            return false;
        event.name = named ? (const char *)reading->at : nullptr;
        event.text = (const char *)reading->at + event.name_size;
        reading->at += words;
    }
    if (event.kind < WIRE_CLOCK)
        return complete_text(reading->stream, &event) && place_event(reading, &event, shape);
    if (event.kind == WIRE_CLOCK) {
        reading->stream->clock_high = event.word << 32;
        return true;
    }
    if (event.kind == WIRE_PIECE)
        return add_piece(reading->stream, event.text, event.text_size);
    if (!complete_text(reading->stream, &event))
        return false;
    take_notice(reading, event);
    return true;
}

/* Where the next event goes, and what converting it takes: a copy that stays in registers. */
struct cursors {
    const uint64_t *at;
    uint32_t *op;
    int64_t *time, latest;
    uint64_t *operand;
    struct time_line line;
    uint64_t clock_high; /* counted from the line's start */
    _Atomic uint32_t *site_ids;
};

static inline uint32_t known_site(const struct cursors *cursors, uint32_t op) {
    return atomic_load_explicit(&cursors->site_ids[event_op_site(op) % DICTIONARY_WORDS], memory_order_acquire);
}

/* Returns false if the time lies beyond the line. */
static inline bool follow_line(struct cursors *cursors, uint64_t word) {
    uint64_t ticks = cursors->clock_high + (uint32_t)word;
    if (UNLIKELY(ticks >= cursors->line.length))
        return false;
    int64_t time = time_line_after(&cursors->line, ticks);
    cursors->latest = time > cursors->latest ? time : cursors->latest;
    return true;
}

/* Takes the plain zone events that come next, which are most of all events. */
static inline void take_zones(struct cursors *cursors, const uint64_t *stop) {
    size_t taken = 0;
    for (size_t most = (size_t)(stop - cursors->at); taken < most; taken++) {
        uint64_t word = LOAD(cursors->at + taken);
        uint32_t op = (uint32_t)(word >> 32), kind = event_op_kind(op);
        if (op != EVENT_END) {
            if (kind != EVENT_BEGIN && kind != EVENT_NEXT)
                break;
            uint32_t known = known_site(cursors, op);
            if (UNLIKELY(!known))
                break;
            op = event_op(kind, known - 1);
            __builtin_prefetch(cursors->at + taken + PREFETCH_WORDS);
        }
        if (!follow_line(cursors, word))
            break;
        cursors->time[taken] = cursors->latest;
        cursors->op[taken] = op;
    }
    cursors->at += taken;
    cursors->op += taken;
    cursors->time += taken;
}

/* Takes an event of any other kind, unless it needs a look-up or is in another way rare. */
static inline void take_if_plain(struct cursors *cursors, uint64_t word, const uint64_t *end,
                                 struct trace_events *events) {
    uint32_t op = (uint32_t)(word >> 32), kind = event_op_kind(op);
    struct event_shape shape = event_shape(kind);
    const uint64_t *next = cursors->at + 1 + shape.operands;
    uint32_t known = shape.traits & EVENT_HAS_SITE ? known_site(cursors, op) : shape.known;
    if (UNLIKELY(!known || kind == EVENT_STALL || kind == EVENT_LOSS || next > end) ||
        (shape.traits & EVENT_HAS_TIME && !follow_line(cursors, word)))
        return;
    memcpy(cursors->operand, cursors->at + 1, EVENT_MAX_OPERANDS * sizeof *cursors->operand);
    if (shape.traits & EVENT_HAS_TEXT) {
        uint64_t sizes = LOAD(next++), size = sizes >> 32;
        next += wire_words(size);
        if (UNLIKELY((uint32_t)sizes || size > SHORT_TEXT || next > end ||
                     events->text.count + SHORT_TEXT > events->text.capacity ||
                     events->text.count + SHORT_TEXT >= TRACE_BLOCK_TEXT))
            return;
        memcpy(events->text.items + events->text.count, cursors->at + 2 + shape.operands, SHORT_TEXT);
        events->text.count += size;
        cursors->operand++ [shape.operands] = size;
    }
    __builtin_prefetch(next + PREFETCH_WORDS);
    cursors->operand += shape.operands;
    cursors->at = next;
    *cursors->time++ = cursors->latest;
    *cursors->op++ = event_op(kind, known - 1);
}

/* The same for an event with a name of its own and no text, if that name has been seen. */
static inline __attribute__((always_inline)) void take_if_name_known(struct cursors *cursors, uint64_t word,
                                                                     const uint64_t *end, struct drainer *drainer) {
    uint32_t op = (uint32_t)(word >> 32), kind = event_op_kind(op) & ~WIRE_NAMED, known = known_site(cursors, op);
    struct event_shape shape = event_shape(kind);
    const uint64_t *name = cursors->at + 2 + shape.operands;
    if (UNLIKELY((shape.traits & (EVENT_HAS_SITE | EVENT_HAS_TEXT)) != EVENT_HAS_SITE || !known || name > end))
        return;
    uint64_t size = LOAD(name - 1);
    if (UNLIKELY(size > EVENT_MAX_NAME || wire_words(size) > (size_t)(end - name)))
        return;
    const struct cached_name *cached =
        name_cache_find(&drainer->names, name_digest(known - 1, (const char *)name, size));
    if (UNLIKELY(!cached) || (shape.traits & EVENT_HAS_TIME && !follow_line(cursors, word)))
        return;
    memcpy(cursors->operand, cursors->at + 1, EVENT_MAX_OPERANDS * sizeof *cursors->operand);
    __builtin_prefetch(name + PREFETCH_WORDS);
    cursors->operand += shape.operands;
    cursors->at = name + wire_words(size);
    *cursors->time++ = cursors->latest;
    *cursors->op++ = event_op(kind, use_name(drainer->drain->store, cached));
}

/* There is room for their ops, times and operands. */
static __attribute__((noinline)) void take_plain_events(struct reading *reading, const uint64_t *stop) {
    struct track *track = reading->stream->track;
    struct trace_events *events = &track->events;
    struct cursors cursors = {.at = reading->at,
                              .op = events->ops.items + events->ops.count,
                              .time = events->times.items + events->ops.count,
                              .latest = track->time,
                              .operand = events->operands.items + events->operands.count,
                              .line = reading->line,
                              .clock_high = reading->stream->clock_high - reading->line.ticks,
                              .site_ids = reading->drainer->drain->site_ids};
    const uint64_t *end = reading->end;
    while (cursors.at < stop) {
        uint64_t word = LOAD(cursors.at);
        const uint64_t *before = cursors.at;
        if (event_op_kind((uint32_t)(word >> 32)) <= EVENT_NEXT)
            take_zones(&cursors, stop);
        else if (word >> 32 & WIRE_NAMED)
            take_if_name_known(&cursors, word, end, reading->drainer);
        else
            take_if_plain(&cursors, word, end, events);
        if (cursors.at == before)
            break;
    }
    track->time = cursors.latest;
    events->times.count = events->ops.count = (size_t)(cursors.op - events->ops.items);
    events->operands.count = (size_t)(cursors.operand - events->operands.items);
    reading->at = cursors.at;
}

/* Takes the events that start before `stop`, each of which is at least a word. */
static bool take_events(struct reading *reading, const uint64_t *stop) {
    const struct trace_events *events = &reading->stream->track->events;
    while (reading->at < stop && events->text.count < TRACE_BLOCK_TEXT) {
        if (!reading->stream->pieces.count)
            take_plain_events(reading, stop);
        if (reading->at < stop && !take_event(reading))
            return false;
    }
    return true;
}

/* sieve_put_back must follow. */
static void make_block(struct drainer *drainer, struct track *track, int64_t now, bool everything) {
    const struct drain *drain = drainer->drain;
    const struct functions *functions = drain->store->settings->functions;
    if (functions_are_filtered(functions)) {
        size_t most_held = everything ? 0 : drain->block_events / 2;
        uint64_t gone = sieve_sift(&track->sieve, functions, &track->events, now, most_held) * sizeof(uint64_t);
        track->wire_size -= gone < track->wire_size ? gone : track->wire_size;
    }
    trace_encoder_hurry(drainer->encoder, drain->backlog);
    if (drain->pressing && trace_events_full(&track->events)) {
        press_add(drain->press, track, drainer->encoder);
    } else {
        press_finish(drain->press, drainer->encoder);
        store_events(drain->store, track, drainer->encoder);
    }
}

static void read_chunk(struct reading *reading) {
    struct drain *drain = reading->drainer->drain;
    struct track *track = reading->stream->track;
    struct trace_events *events = &track->events;
    while (reading->at < reading->end) {
        if (events->ops.count >= drain->block_events || trace_events_full(events) ||
            track->wire_size >= drain->block_wire_size) {
            make_block(reading->drainer, track, track->time, false);
            sieve_put_back(&track->sieve, events);
        }
        const uint64_t *from = reading->at;
        size_t room = drain->block_events - events->ops.count, left = (size_t)(reading->end - from);
        size_t most = left < room ? left : room;
        ARRAY_RESERVE(events->ops, events->ops.count + most);
        ARRAY_RESERVE(events->times, events->ops.count + most);
        ARRAY_RESERVE(events->operands, events->operands.count + most + EVENT_MAX_OPERANDS + 1);
        if (!take_events(reading, from + most)) {
            stream_note_damage(drain, reading->stream);
            reading->at = reading->end;
            reading->stream->pieces.count = 0;
        }
        track->wire_size += (uint64_t)(reading->at - from) * sizeof *from;
    }
}

static void count_memory(struct drain *drain, struct track *track) {
    const struct trace_events *events = &track->events;
    size_t memory = events->ops.capacity * sizeof *events->ops.items +
                    events->times.capacity * sizeof *events->times.items +
                    events->operands.capacity * sizeof *events->operands.items + events->text.capacity;
    if (memory != track->memory)
        drain->waiting_memory += memory - track->memory;
    track->memory = memory;
}

void drain_track(struct drainer *drainer, struct track *track, bool everything) {
    make_block(drainer, track, drainer->drain->store->now, everything);
    trace_events_free(&track->events);
    sieve_put_back(&track->sieve, &track->events);
    count_memory(drainer->drain, track);
}

void stream_drain(struct drainer *drainer, struct stream *stream) {
    struct drain *drain = drainer->drain;
    struct reading reading = {.drainer = drainer, .stream = stream};
    for (;;) {
        bool last = stream->chunk == stream->marked_chunk;
        uint32_t used = last ? stream->marked_used : stream_chunk_used(drain, stream, stream->chunk);
        reading.at = session_chunk(drain->session, stream->chunk) + stream->position;
        reading.end = session_chunk(drain->session, stream->chunk) + used;
        read_chunk(&reading);
        stream->position = used;
        if (last)
            break;
        stream_release_chunk(drain, stream);
    }
    if (!stream->pieces.count) {
        free(stream->pieces.items);
        stream->pieces.items = nullptr;
        stream->pieces.capacity = 0;
    }
    count_memory(drain, stream->track);
    if (drain->waiting_memory > DRAIN_MEMORY)
        drain_track(drainer, stream->track, false);
}
