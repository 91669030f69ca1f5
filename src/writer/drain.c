#include "writer/drain.h"

#include <stdlib.h>
#include <string.h>

#define LOAD(word) __atomic_load_n(word, __ATOMIC_RELAXED)
#define SMALLEST_BLOCK 16

void drain_start(struct drain *drain, struct session *session, struct store *store) {
    drain->session = session;
    drain->store = store;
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
    free((void *)drain->site_ids);
}

/* One chunk's reading. */
struct reading {
    struct drainer *drainer;
    struct stream *stream;
    const uint64_t *at, *end;
    struct time_line line;
};

/* Takes the plain zone events that come next, which are most of all events, and stops at any that needs more. */
static void take_zones(struct reading *reading, size_t most) {
    struct track *track = reading->stream->track;
    const uint64_t *words = reading->at, high = reading->stream->clock_high;
    const struct time_line line = reading->line;
    _Atomic uint32_t *site_ids = reading->drainer->drain->site_ids;
    uint32_t *ops = track->events.ops.items + track->events.ops.count;
    int64_t *times = track->events.times.items + track->events.ops.count, latest = track->time;
    size_t taken = 0;
    for (; taken < most; taken++) {
        uint64_t word = LOAD(words + taken), ticks = high | (uint32_t)word;
        uint32_t op = (uint32_t)(word >> 32), kind = event_op_kind(op);
        if (kind - EVENT_BEGIN > EVENT_NEXT - EVENT_BEGIN)
            break;
        uint32_t known = atomic_load_explicit(&site_ids[event_op_site(op) % DICTIONARY_WORDS], memory_order_acquire);
        if (!known || ticks - line.ticks >= line.length)
            break;
        int64_t time = time_line_at(&line, ticks);
        times[taken] = latest = time > latest ? time : latest;
        ops[taken] = event_op(kind, kind == EVENT_END ? 0 : known - 1);
    }
    track->time = latest;
    track->events.times.count = track->events.ops.count += taken;
    reading->at += taken;
}

static uint32_t name_site(struct drainer *drainer, uint32_t base, const char *name, size_t size) {
    struct store *store = drainer->drain->store;
    uint64_t key = site_key(base, name, size);
    struct site **cached = &drainer->names[key % NAME_CACHE_SIZE];
    if (!*cached || !site_is(*cached, base, name, size))
        *cached = store_name(store, base, name, size, key);
    if (atomic_load_explicit(&(*cached)->last_used, memory_order_relaxed) != store->now)
        atomic_store_explicit(&(*cached)->last_used, store->now, memory_order_relaxed);
    return (*cached)->id;
}

static void take_notice(struct reading *reading, const struct trace_event *event, const char *name, size_t name_size) {
    struct store *store = reading->drainer->drain->store;
    struct track *track = reading->stream->track;
    switch ((enum wire_kind)event->kind) {
    case WIRE_THREAD_NAME:
        reading->stream->named = true;
        store_rename(store, track, false, &track->about.name, event->text, event->text_size);
        break;
    case WIRE_EXECUTOR_NAME:
        store_rename(store, track, false, &track->about.executor, event->text, event->text_size);
        break;
    case WIRE_PROCESS_NAME:
        store_rename(store, track, true, &track->subject->about.name, event->text, event->text_size);
        break;
    case WIRE_INFO:
        store_info(store, track->subject, name, name_size, event->text, event->text_size);
        break;
    default:
        store_want_snapshot(store, event->text, event->text_size);
        break;
    }
}

static bool add_piece(struct stream *stream, const struct trace_event *event) {
    if (stream->pieces.count + event->text_size > EVENT_MAX_TEXT)
        return false;
    ARRAY_RESERVE(stream->pieces, stream->pieces.count + event->text_size + 1);
    memcpy(stream->pieces.items + stream->pieces.count, event->text, event->text_size);
    stream->pieces.count += event->text_size;
    return true;
}

static bool place_event(struct reading *reading, struct trace_event *event, uint64_t word, const char *name,
                        size_t name_size) {
    struct drain *drain = reading->drainer->drain;
    struct stream *stream = reading->stream;
    struct track *track = stream->track;
    struct event_shape shape = event_shape(event->kind);
    if (shape.traits & EVENT_HAS_SITE) {
        uint32_t entry = event_op_site((uint32_t)(word >> 32)) % DICTIONARY_WORDS, known = drain->site_ids[entry];
        if (!known && !(known = store_site(drain->store, drain->session, entry, &drain->site_ids[entry])))
            return false;
        event->site = name ? name_site(reading->drainer, known - 1, name, name_size) : known - 1;
    }
    if (shape.traits & EVENT_HAS_TIME) {
        uint64_t ticks = stream->clock_high | (uint32_t)word;
        if (ticks - reading->line.ticks >= reading->line.length)
            reading->line = timebase_line(&drain->timebase, stream->counter, ticks);
        int64_t time = time_line_at(&reading->line, ticks);
        track->time = time > track->time ? time : track->time;
    }
    if (event->kind == EVENT_LOSS || event->kind == EVENT_STALL) {
        if (event->operands[0] > IMPLAUSIBLE_COUNT)
            return false;
        uint64_t lost = event->kind == EVENT_LOSS ? event->operands[0] : 0;
        stream->losses_recorded += lost;
        drain->losses_recorded += lost;
    }
    event->time = track->time;
    trace_events_add(&track->events, event);
    return true;
}

/* Takes one event of any kind. Returns false if it makes no sense. */
static bool take_event(struct reading *reading) {
    struct stream *stream = reading->stream;
    uint64_t word = LOAD(reading->at++);
    unsigned kind = event_op_kind((uint32_t)(word >> 32));
    bool named = kind & WIRE_NAMED;
    kind &= ~WIRE_NAMED;
    struct event_shape shape = wire_shape(kind);
    bool sized = named || shape.traits & EVENT_HAS_TEXT;
    if (!shape.known || reading->end - reading->at < shape.operands + sized)
        return false;
    if (kind == WIRE_CLOCK) {
        stream->clock_high = word << 32;
        return true;
    }

    struct trace_event event = {.kind = (enum event_kind)kind};
    for (unsigned i = 0; i < shape.operands; i++)
        event.operands[i] = LOAD(reading->at++);
    uint64_t sizes = sized ? LOAD(reading->at++) : 0;
    const char *name = (const char *)reading->at;
    size_t name_size = (uint32_t)sizes;
    event.text_size = sizes >> 32;
    if (name_size > EVENT_MAX_NAME || event.text_size > WIRE_MAX_PIECE ||
        wire_words(name_size + event.text_size) > (size_t)(reading->end - reading->at))
        return false;
    event.text = name + name_size;
    reading->at += wire_words(name_size + event.text_size);

    if (kind == WIRE_PIECE)
        return add_piece(stream, &event);
    if (stream->pieces.count && kind != EVENT_STALL) {
        if (!add_piece(stream, &event))
            return false;
        event.text = stream->pieces.items;
        event.text_size = stream->pieces.count;
        stream->pieces.count = 0;
    }
    if (kind < WIRE_CLOCK)
        return place_event(reading, &event, word, named ? name : NULL, name_size);
    take_notice(reading, &event, name, name_size);
    return true;
}

static void read_chunk(struct reading *reading) {
    struct drain *drain = reading->drainer->drain;
    struct track *track = reading->stream->track;
    struct trace_events *events = &track->events;
    while (reading->at < reading->end) {
        if (events->ops.count >= drain->block_events || trace_events_full(events) ||
            track->wire_size >= drain->block_wire_size)
            store_events(drain->store, track, reading->drainer->encoder);
        const uint64_t *from = reading->at;
        size_t room = drain->block_events - events->ops.count, left = (size_t)(reading->end - from);
        size_t most = left < room ? left : room;
        ARRAY_RESERVE(events->ops, events->ops.count + most);
        ARRAY_RESERVE(events->times, events->ops.count + most);
        take_zones(reading, most);
        if (reading->at < from + most && !take_event(reading)) {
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

void drain_track(struct drainer *drainer, struct track *track) {
    store_events(drainer->drain->store, track, drainer->encoder);
    trace_events_free(&track->events);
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
        stream->pieces.items = NULL;
        stream->pieces.capacity = 0;
    }
    count_memory(drain, stream->track);
    if (drain->waiting_memory > DRAIN_MEMORY)
        drain_track(drainer, stream->track);
}
