#include "trace/column.h"

#define ZSTD_STATIC_LINKING_ONLY /* for the name of one parameter */
#include <zstd.h>

/* Below this, a frame's header and tables outweigh what it saves. */
#define SMALLEST_COMPRESSED 96u

void column_codec_free(struct column_codec *codec) {
    for (int content = 0; content < COLUMN_CONTENTS; content++)
        ZSTD_freeCCtx(codec->compressors[content]);
    ZSTD_freeDCtx(codec->decompressor);
    *codec = (struct column_codec){};
}

static ZSTD_CCtx *create_compressor(enum column_content content) {
    /* Below -5, short texts grow so much that writing them takes the time that was saved. */
    const int levels[] = {[COLUMN_REPETITIVE] = 1, [COLUMN_NOISY] = ZSTD_minCLevel(), [COLUMN_HURRIED] = -5};
    ZSTD_CCtx *compressor = ZSTD_createCCtx();
    if (!compressor)
        return nullptr;
    ZSTD_CCtx_setParameter(compressor, ZSTD_c_contentSizeFlag, 0);
    ZSTD_CCtx_setParameter(compressor, ZSTD_c_compressionLevel, levels[content]);
    ZSTD_CCtx_setParameter(compressor, ZSTD_c_minMatch, 7);
    if (content == COLUMN_NOISY) {
        ZSTD_CCtx_setParameter(compressor, ZSTD_c_hashLog, ZSTD_HASHLOG_MIN);
        ZSTD_CCtx_setParameter(compressor, ZSTD_c_literalCompressionMode, 1);
    }
    return compressor;
}

static bool put_compressed(ZSTD_CCtx *compressor, byte_array *out, const void *bytes, size_t size) {
    size_t bound = ZSTD_compressBound(size);
    uint8_t *start = put_room(out, 2 * VARINT_MAX + bound), *frame = start + 2 * VARINT_MAX;
    size_t stored = ZSTD_compress2(compressor, frame, bound, bytes, size);
    if (ZSTD_isError(stored) || stored + 4 >= size)
        return false;
    uint8_t *end = store_varint(store_varint(start, size << 1 | 1), stored);
    memmove(end, frame, stored);
    out->count += (size_t)(end - start) + stored;
    return true;
}

void column_put(struct column_codec *codec, byte_array *out, const void *bytes, size_t size,
                enum column_content content) {
    if (size >= SMALLEST_COMPRESSED) {
        if (!codec->compressors[content])
            codec->compressors[content] = create_compressor(content);
        if (codec->compressors[content] && put_compressed(codec->compressors[content], out, bytes, size))
            return;
    }
    put_varint(out, size << 1);
    put_bytes(out, bytes, size);
}

struct cursor column_get(struct column_codec *codec, struct cursor *in, size_t limit, byte_array *scratch) {
    uint64_t head = get_at_most(in, limit << 1 | 1);
    size_t size = head >> 1;
    if (!(head & 1))
        return get_bytes(in, size);
    struct cursor frame = get_sized(in);
    if (!codec->decompressor)
        codec->decompressor = ZSTD_createDCtx();
    ARRAY_RESERVE(*scratch, size);
    if (!frame.failed && codec->decompressor &&
        ZSTD_decompressDCtx(codec->decompressor, scratch->items, size, frame.at, cursor_left(&frame)) == size)
        return cursor_over(scratch->items, size);
    cursor_fail(in);
    return *in;
}
