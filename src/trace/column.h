/* A column: a run of bytes that is stored compressed where that pays. */
#ifndef ZONELINE_TRACE_COLUMN_H
#define ZONELINE_TRACE_COLUMN_H

#include "trace/bytes.h"

enum column_content {
    COLUMN_REPETITIVE,
    COLUMN_NOISY,   /* searching it for repeats would cost time and bytes, so it is only entropy-coded */
    COLUMN_HURRIED, /* repetitive, but time is shorter than space */
    COLUMN_CONTENTS
};

/* All zeros is a new one. For one thread at a time. */
struct column_codec {
    struct ZSTD_CCtx_s *compressors[COLUMN_CONTENTS];
    struct ZSTD_DCtx_s *decompressor;
};

void column_codec_free(struct column_codec *codec);

void column_put(struct column_codec *codec, byte_array *out, const void *bytes, size_t size,
                enum column_content content);

/* The result points into `in` or `scratch`. A column that is damaged or longer than `limit` fails both cursors. */
struct cursor column_get(struct column_codec *codec, struct cursor *in, size_t limit, byte_array *scratch);

#endif
