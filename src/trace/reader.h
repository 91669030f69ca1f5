/* Opens one or more .zlt files as one run. They are untrusted: whatever this hands out has been checked. */
#ifndef ZONELINE_TRACE_READER_H
#define ZONELINE_TRACE_READER_H

#include "base/error.h"
#include "trace/alignment.h"

/* One recording: a file, or a part of a merged one. */
struct trace_file {
    const char *path;
    const char *source;   /* the path that a part had when it was first merged; else the same as `path` */
    struct trace_run run; /* its start and end are on the whole trace's clock, like every other time */
    struct trace_alignment alignment;
    uint64_t size;
    uint32_t version;
    bool truncated; /* it does not end in an index */
    bool growing;   /* a writer still holds it */
    bool merged;    /* it is a part */
};

/* Its path, with its source and its rank if it has those. */
struct file_label {
    char text[400];
};

struct file_label trace_file_label(const struct trace_file *file);

/* A domain and name, however many sites have it. */
struct trace_name {
    const char *name, *domain;
};

struct trace_block {
    uint64_t offset;
    int64_t first_time, last_time;
    uint32_t file, track, size, event_count;
    uint64_t lost_events, stalled_ns; /* sums of its LOSS and STALL events */
};

/* Ids are indexes into these arrays. Sites are unique by content, and site 0 and name 0 are the empty ones. */
struct trace {
    ARRAY(struct trace_file) files;
    ARRAY(struct trace_site) sites;
    ARRAY(uint32_t) site_names;
    ARRAY(struct trace_name) names;
    ARRAY(struct trace_process) processes;
    ARRAY(uint32_t) process_files;
    ARRAY(uint32_t) process_hosts; /* the first process of the same host */
    ARRAY(uint32_t) process_ranks; /* the first process of the same rank; with no rank, itself */
    ARRAY(struct trace_track) tracks;
    ARRAY(uint32_t) track_executors; /* a site with the executor's name, or 0 */
    ARRAY(struct trace_info) infos;
    ARRAY(struct trace_block) blocks; /* by first_time; each track's are in their order */
    int64_t start, end;
    /* Of the whole run, known without decoding a block. */
    uint64_t event_count, lost_events, stalled_ns;
    uint32_t sample_rate; /* the highest of any process, and at least 1 */
    uint32_t host_count;
    bool truncated;
    bool aligned;   /* false while several files are lined up by their wall clocks alone */
    bool whole_job; /* it was not given as one recording, so a rank that it lacks is missing */
    struct trace_storage *storage;
};

/* Waits briefly for a writer that is finishing. An error names the file and the cause. */
struct trace *trace_open(const char *const *paths, size_t count, struct error *error);
/* The same, but where `fds[i]` is not -1 that file is read, and the path only names it. They stay the caller's. */
struct trace *trace_open_through(const char *const *paths, const int *fds, size_t count, struct error *error);
void trace_close(struct trace *trace);

/* The value of an info with that key, if it is a whole number; else -1. */
int32_t trace_info_number(const struct trace_info *info, const char *key);

/* Moves all times to the files' maps, once those of a trace that was not `aligned` have been replaced. */
bool trace_realign(struct trace *trace, struct error *error);

/* A decoded block. All zeros is an empty one, and its arrays are reused from one decoding to the next. */
struct trace_decoded {
    ARRAY(struct trace_frame) stack;
    struct trace_events events;
};

void trace_decoded_free(struct trace_decoded *decoded);

/* For one thread at a time; several decoders may read one trace at once. */
struct trace_decoder;

struct trace_decoder *trace_decoder_create(const struct trace *trace);
void trace_decoder_destroy(struct trace_decoder *decoder);
bool trace_decode(struct trace_decoder *decoder, size_t block, struct trace_decoded *decoded, struct error *error);
/* The same, but a block with no SEND or RECEIVE gives no events, and costs little more than its checksum. */
bool trace_decode_for_messages(struct trace_decoder *decoder, size_t block, struct trace_decoded *decoded,
                               struct error *error);

#endif
