/* The processes and tracks of a recording, kept for as long as anything may still be written about them. */
#ifndef ZONELINE_WRITER_CATALOG_H
#define ZONELINE_WRITER_CATALOG_H

#include "base/intern.h"
#include "trace/output.h"
#include "writer/sieve.h"

struct subject {
    uint32_t id;
    uint32_t holds; /* by its tracks, and by the writer while it follows the process */
    struct trace_process about;
    struct intern_table info_keys;
    ARRAY(char *) info_values;
};

struct track {
    uint32_t id;
    uint32_t holds; /* by its source, and by each of its blocks in the flight recorder */
    struct subject *subject;
    struct trace_track about;

    /* The events that wait to become a block, and what was open before them. */
    struct trace_events events;
    struct trace_stack stack;
    struct sieve sieve;
    int64_t time;       /* of its latest event */
    uint64_t wire_size; /* of those events */
    size_t memory;      /* what they were last found to take */
    uint32_t ring_blocks;
    ARRAY(int64_t) frame_starts; /* by trigger, plus one */
};

struct catalog {
    ARRAY(struct subject *) subjects;
    ARRAY(struct track *) tracks;
    uint32_t next_subject, next_track;
};

/* Both are returned with one hold. */
struct subject *catalog_add_subject(struct catalog *catalog);
struct track *catalog_add_track(struct catalog *catalog, struct subject *subject, int64_t tid);

/* Sets a string of a description, which owns it. Returns whether that changed it. */
bool catalog_set_text(const char **text, const char *bytes, size_t size);

/* Returns the fact as it is kept; its key is null if nothing changed or the process has too many. */
struct trace_info subject_set_info(struct subject *subject, const char *key, size_t key_size, const char *value,
                                   size_t value_size);

void catalog_describe(const struct catalog *catalog, struct trace_output *output);

/* Frees what nothing holds. */
void catalog_sweep(struct catalog *catalog);
void catalog_free(struct catalog *catalog);

#endif
