/* Feeds a file, gzipped or not, to YAJL, and carries on past what trace writers add to JSON: a byte order mark, NaN and
 * Infinity, and a stray or missing comma in the list of events. */
#ifndef ZONELINE_CONVERT_JSON_STREAM_H
#define ZONELINE_CONVERT_JSON_STREAM_H

#include <stdint.h>
#include <yajl/yajl_parse.h>

#include "base/error.h"

/* YAJL's generator goes no deeper. */
#define JSON_MAX_DEPTH 127u

struct json_stream {
    /* A callback that returns 0 has filled the error. NaN and Infinity come as numbers. */
    const yajl_callbacks *callbacks;
    void *context;
    /* Called after each piece with the position in the file; returns false, with the error filled, to stop. */
    bool (*carry_on)(void *context, uint64_t position);
    struct error *error;

    /* The callbacks keep these up to date. */
    char open[JSON_MAX_DEPTH]; /* the brackets that are open */
    unsigned depth;
    unsigned list_depth; /* the depth inside the list of events while it is open, else 0 */

    uint64_t mended_commas, checksum;
    bool cut; /* the compressed data stops short */
};

/* Reads to the end of the file, which may come at any depth. */
bool json_stream_read(struct json_stream *stream, int fd);

/* Whether a file that begins so is for json_stream_read, if only to be told what is wrong with it. */
bool json_stream_recognises(const char *bytes, size_t size);

#endif
