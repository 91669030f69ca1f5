/* The shared memory between the recorded processes and their writer.
 *
 * Any process may be killed between two instructions, so nothing here is locked: things are claimed with one atomic
 * operation and published with one store. Any process may also overwrite all of it, so both sides check what they read.
 */
#ifndef ZONELINE_WIRE_SESSION_H
#define ZONELINE_WIRE_SESSION_H

#include <inttypes.h>
#include <stdatomic.h>
#include <stddef.h>

#include "wire/events.h"

#define SESSION_MAGIC 0x6e6f69737365737au
#define SESSION_VERSION 1

/* Its value is "segment:key:hash", the last being that of the ZONELINE_OUTPUT which the session stands for. */
#define SESSION_VARIABLE "ZONELINE_SESSION"
#define SESSION_ASSIGNMENT SESSION_VARIABLE "=%d:%" PRIx64 ":%" PRIx64

#define SESSION_PROCESSES 4096u
#define SESSION_THREADS 16384u
#define SESSION_CHUNKS 16384u
#define CHUNK_WORDS 4096u
#define DICTIONARY_WORDS (1u << 21)
#define DICTIONARY_BUCKETS (1u << 19)
#define SESSION_NOTE_SIZE 512u

/* A chunk starts with the index of its next free word, and the number plus one of the thread's next chunk. */
enum { CHUNK_USED, CHUNK_NEXT, CHUNK_FIRST_EVENT };

/* An event is a word with its op above the low half of the clock; then its operands; then, if it has a name of its own
 * or its kind has text, a word with the text's size above the name's, and their bytes, padded to a word. */
#define WIRE_NAMED 0x80u
#define WIRE_MAX_PIECE 8192u

/* Kinds that only the writer sees. All but the first have text. */
enum wire_kind {
    WIRE_CLOCK = 0x70, /* holds the clock's high half in place of the low */
    WIRE_PIECE,        /* the start of the next event's text */
    WIRE_THREAD_NAME,
    WIRE_EXECUTOR_NAME,
    WIRE_PROCESS_NAME,
    WIRE_INFO, /* named by the key */
    WIRE_SNAPSHOT,
    WIRE_KIND_LIMIT
};

static inline struct event_shape wire_shape(unsigned kind) {
    if (kind < WIRE_CLOCK || kind >= WIRE_KIND_LIMIT)
        return event_shape(kind);
    return (struct event_shape){1, kind == WIRE_CLOCK ? 0 : EVENT_HAS_TEXT, 0};
}

static inline size_t wire_words(size_t bytes) {
    return (bytes + 7) / 8;
}

/* A dictionary entry is a word with its size, then its bytes; its id is the index of that word, and 0 is the empty
 * string. An event's site is the id of one of these, whose strings are ids too. */
struct wire_site {
    uint32_t name, domain, file, function, line, color;
};

static inline uint64_t wire_hash(const void *bytes, size_t size) {
    uint64_t hash = 0xcbf29ce484222325u;
    for (size_t i = 0; i < size; i++)
        /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): it cannot see a structure as bytes */
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3u;
    return hash ^ hash >> 32;
}

static inline uint64_t wire_output_hash(const char *output) {
    return output ? wire_hash(output, __builtin_strlen(output)) : 0;
}

enum session_status { SESSION_CLOSED, SESSION_OPEN, SESSION_FAILED };

enum slot_state {
    SLOT_EMPTY,
    SLOT_LIVE,
    SLOT_STOPPING, /* a process in ZL_STOP */
    SLOT_EXITING,  /* a process in exit, which may still record */
    SLOT_ENDED,    /* a thread that will write no more */
};

struct process_slot {
    _Atomic uint32_t state;
    int32_t beacon; /* -1 if it has none: it then counts as alive for as long as the session lasts */
    int32_t pid, parent_pid, exit_status;
    _Atomic uint32_t sample_rate;
    uint8_t clock, joined_late;
    _Atomic uint8_t inherited_open;
    int64_t start; /* on the monotonic clock */
    char name[64], command[416];
};

struct thread_slot {
    alignas(64) _Atomic uint32_t state;
    uint32_t process, first_chunk;
    int32_t tid;
    _Atomic uint64_t lost_events; /* in all, so that a loss is known even if the thread never records again */
    char name[16];                /* the system's */
};

/* What the writer decides once. */
struct session_settings {
    uint64_t magic;
    uint32_t version;
    int32_t writer_beacon;
    uint64_t key;           /* random, because segment ids are reused */
    uint32_t buffer_chunks; /* a thread's first chunk lies beyond these */
    uint8_t clock, drop_when_full, ring;
};

/* A counter that programs raise, and the value of it that the writer has served. */
struct session_request {
    _Atomic uint32_t asked, served;
};

struct session {
    struct session_settings settings;

    alignas(64) _Atomic uint32_t status;
    _Atomic uint32_t chunk_limit; /* the buffer, and one chunk for each thread: so idle threads exhaust nothing */
    _Atomic uint32_t progress;    /* rises when the writer frees something */
    _Atomic uint32_t dozing;      /* the writer is in a long sleep, and wants the bell rung for new work */

    alignas(64) _Atomic uint32_t bell;
    _Atomic uint32_t waiting;  /* some thread sleeps on `progress` */
    _Atomic uint32_t handoffs; /* orders one thread's use of a chunk before another's, visibly to race detectors */
    _Atomic uint32_t dictionary_used;
    _Atomic uint64_t lost_events, unrecorded_processes;
    struct session_request flush, snapshot;
    uint32_t snapshot_saved; /* `snapshot_result` is then its path, and otherwise the cause */

    char failure[SESSION_NOTE_SIZE], snapshot_reason[SESSION_NOTE_SIZE], snapshot_result[4096];

    /* Programs set these bits and the writer clears them. */
    alignas(64) _Atomic uint64_t processes_taken[SESSION_PROCESSES / 64];
    _Atomic uint64_t threads_taken[SESSION_THREADS / 64], chunks_taken[SESSION_CHUNKS / 64];

    struct process_slot processes[SESSION_PROCESSES];
    struct thread_slot threads[SESSION_THREADS];
    _Atomic uint32_t dictionary_buckets[DICTIONARY_BUCKETS];
    uint64_t dictionary[DICTIONARY_WORDS];
};

static inline void session_clear_bit(_Atomic uint64_t *bits, uint32_t index) {
    atomic_fetch_and(&bits[index / 64], ~(UINT64_C(1) << index % 64));
}

/* The chunks follow, on a boundary of the largest page size. Only what is touched takes memory. */
#define SESSION_ALIGN(size) (((size) + 0xffff) & ~(size_t)0xffff)
#define CHUNK_OFFSET(index) (SESSION_ALIGN(sizeof(struct session)) + (size_t)(index) * CHUNK_WORDS * 8)
/* The spare chunk lets the writer copy a fixed size from any event, whatever its own. */
#define SESSION_SIZE CHUNK_OFFSET(SESSION_CHUNKS + 1)

static inline uint64_t *session_chunk(struct session *session, uint32_t index) {
    return (uint64_t *)(void *)((char *)session + CHUNK_OFFSET(index));
}

/* A process that allows `zoneline record --pid` keeps its state word in a segment of this size while dormant. The
 * recorder names its session, raises `rings` and clears `state`, which sends the next annotation to the library. */
#define DOORBELL_SIZE 3931u

struct doorbell {
    uint32_t state;
    uint32_t version;
    _Atomic uint32_t rings;
    _Atomic int32_t segment; /* the session last offered or joined */
    _Atomic uint64_t key;
};

#endif
