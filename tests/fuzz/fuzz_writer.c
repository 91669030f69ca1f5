/* Plays a hostile program to a real writer: the input is a script that fills the session's slots, dictionary and
 * chunks, and overwrites any of it, between the writer's passes. The file must then open, and pair. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "analysis/pairing.h"
#include "writer/writer.h"

#define SLOTS 4u
#define CHUNKS 16u
#define NO_SUCH_BEACON INT32_MAX

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

struct script {
    const uint8_t *at, *end;
    struct session *session;
    uint32_t chunks[SLOTS]; /* each thread's current one */
    uint32_t entries[8];    /* of the dictionary */
};

static void require(bool ok) {
    if (!ok)
        abort();
}

static uint64_t take(struct script *script, size_t bytes) {
    uint64_t value = 0;
    for (size_t i = 0; i < bytes && script->at < script->end; i++)
        value |= (uint64_t)*script->at++ << 8 * i;
    return value;
}

static uint32_t choose(struct script *script, uint32_t limit) {
    return (uint32_t)take(script, limit > 256 ? 4 : 1) % limit;
}

/* Mostly small, so that ids meet. */
static uint64_t number(struct script *script) {
    uint64_t small = take(script, 1);
    return small == 255 ? take(script, 8) : small;
}

static void add_process(struct script *script) {
    uint32_t index = choose(script, SLOTS);
    struct process_slot *slot = &script->session->processes[index];
    slot->beacon = choose(script, 4) ? -1 : NO_SUCH_BEACON;
    slot->clock = (uint8_t)choose(script, 2);
    slot->inherited_open = (uint8_t)choose(script, 2);
    slot->state = SLOT_LIVE + choose(script, 3);
    script->session->processes_taken[0] |= 1u << index;
}

static uint32_t new_chunk(struct script *script) {
    uint32_t index = choose(script, CHUNKS);
    session_chunk(script->session, index)[CHUNK_USED] = CHUNK_FIRST_EVENT;
    session_chunk(script->session, index)[CHUNK_NEXT] = 0;
    return index;
}

static void add_thread(struct script *script, uint32_t index) {
    struct thread_slot *slot = &script->session->threads[index];
    slot->process = choose(script, SLOTS);
    slot->first_chunk = script->chunks[index] = new_chunk(script);
    slot->tid = (int32_t)index;
    slot->state = SLOT_LIVE;
    script->session->threads_taken[0] |= 1u << index;
}

static void put_word(struct script *script, uint32_t thread, uint64_t word) {
    uint64_t *chunk = session_chunk(script->session, script->chunks[thread]);
    if (chunk[CHUNK_USED] < CHUNK_WORDS)
        chunk[chunk[CHUNK_USED]++] = word;
}

static void put_event(struct script *script, uint32_t thread) {
    unsigned kind = choose(script, 256);
    struct event_shape shape = wire_shape(kind & ~WIRE_NAMED);
    uint32_t op = event_op(kind, script->entries[choose(script, 8)]);
    uint64_t ticks = (script->session->settings.clock ? os_counter() : (uint64_t)zl_os_monotonic()) - number(script);
    put_word(script, thread, (uint64_t)WIRE_CLOCK << 32 | ticks >> 32);
    put_word(script, thread, (uint64_t)op << 32 | (uint32_t)ticks);
    for (unsigned i = 0; i < shape.operands; i++)
        put_word(script, thread, number(script));
    if (!(kind & WIRE_NAMED) && !(shape.traits & EVENT_HAS_TEXT))
        return;
    uint64_t name_size = choose(script, 8), text_size = (uint64_t)choose(script, 8) << choose(script, 12);
    put_word(script, thread, text_size << 32 | name_size);
    for (uint64_t words = wire_words(name_size + text_size), text = number(script); words; words--)
        put_word(script, thread, text);
}

static void add_entry(struct script *script) {
    uint32_t which = choose(script, 8), id = script->entries[which] = 1 + 4 * which;
    struct wire_site site = {script->entries[choose(script, 8)], script->entries[choose(script, 8)],
                             (uint32_t)number(script),           (uint32_t)number(script),
                             (uint32_t)number(script),           (uint32_t)number(script)};
    script->session->dictionary[id] = choose(script, 2) ? sizeof site : number(script);
    memcpy(&script->session->dictionary[id + 1], &site, sizeof site);
}

static void overwrite(struct script *script) {
    struct session *session = script->session;
    const struct {
        void *start;
        size_t size;
    } parts[] = {{session, offsetof(struct session, failure) + 8},
                 {session->snapshot_reason, sizeof session->snapshot_reason},
                 {session->processes, SLOTS * sizeof *session->processes},
                 {session->threads, SLOTS * sizeof *session->threads},
                 {session->dictionary, 256},
                 {session_chunk(session, choose(script, CHUNKS)), 64},
                 {session, CHUNK_OFFSET(CHUNKS)}};
    uint32_t part = choose(script, sizeof parts / sizeof *parts), at = choose(script, (uint32_t)parts[part].size);
    size_t size = (size_t)1 << choose(script, 10), room = parts[part].size - at;
    memset((char *)parts[part].start + at, (int)take(script, 1), size < room ? size : room);
}

static void play(struct script *script, struct writer *writer) {
    struct session *session = script->session;
    uint32_t choice = choose(script, 256), thread = choice % SLOTS;
    uint64_t *chunk = session_chunk(session, script->chunks[thread]);
    switch (choice / SLOTS % 16) {
    case 0:
        add_process(script);
        break;
    case 1:
        add_thread(script, thread);
        break;
    case 2:
        add_entry(script);
        break;
    case 3:
        chunk[CHUNK_NEXT] = (script->chunks[thread] = new_chunk(script)) + 1;
        break;
    case 4:
        session->threads[thread].state = SLOT_ENDED;
        break;
    case 5:
        put_word(script, thread, take(script, 8));
        break;
    case 6:
        overwrite(script);
        break;
    case 7:
        session->waiting = thread & 1;
        session->flush.asked += thread >> 1;
        writer_work(writer);
        break;
    default:
        put_event(script, thread);
    }
}

__attribute__((format(printf, 1, 2))) static void tell_nobody(const char *format, ...) {
    (void)format;
}

static void record(struct script *script, const char *path) {
    uint32_t options = choose(script, 256);
    struct trigger trigger = {(char *)"", 0};
    struct writer_settings settings = {.ring_size = options & 1 ? 4096 : 0,
                                       .buffer_chunks = 2,
                                       .clock = options & 2 ? OS_CLOCK_COUNTER : OS_CLOCK_MONOTONIC,
                                       .triggers = {&trigger, (options & 5) == 5, 1}};
    struct writer_plan plan = {&settings, -1, path, REFUSE_IF_BUSY, 0, "", tell_nobody};
    struct writer *writer = writer_open(&plan, &(struct error){});
    require(writer);
    script->session = zl_os_segment_attach(writer_segment(writer), &(size_t){});
    require(script->session);
    /* One sound process and thread to begin with. */
    struct script opening = {(const uint8_t[]){0, 1, 0, 0, 0}, nullptr, script->session, {}, {}};
    opening.end = opening.at + 5;
    add_process(&opening);
    add_thread(&opening, 0);
    while (script->at < script->end)
        play(script, writer);
    zl_os_segment_detach(script->session);
    writer_finish(writer);
    require(!writer_failure(writer));
    writer_free(writer);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    int fd = memfd_create("trace", 0);
    char *path = memory_format("/proc/self/fd/%d", fd);
    record(&(struct script){.at = data, .end = data + size}, path);
    struct error error;
    struct trace *trace = trace_open((const char *[]){path}, 1, &error);
    require(trace && !trace->files.items[0].truncated);
    require(pair_events(trace, WHOLE_TRACE, &(struct visitor){}, &error));
    trace_close(trace);
    free(path);
    close(fd);
    return 0;
}
