#include "trace/parts.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/utf8.h"
#include "trace/output.h"
#include "trace/storage.h"

#define COPY_READ_AHEAD (256u << 10)

static void put_part(byte_array *out, const struct trace_file *file) {
    const struct trace_alignment *alignment = &file->alignment;
    size_t start = block_begin(out);
    put_varint(out, file->truncated ? PART_TRUNCATED : 0);
    put_sized(out, file->source, strlen(file->source));
    put_varint(out, alignment->method);
    put_varint(out, alignment->reference);
    put_signed(out, alignment->uncertainty);
    put_signed(out, alignment->edge_uncertainty);
    put_signed(out, alignment->round_trip);
    put_varint(out, alignment->messages);
    put_varint(out, alignment->early);
    put_varint(out, alignment->map.count);
    for (size_t i = 0; i < alignment->map.count; i++) {
        put_signed(out, alignment->map.items[i].own);
        put_signed(out, alignment->map.items[i].aligned);
    }
    block_end(out, start, BLOCK_PART);
}

bool part_get(struct cursor in, struct trace_file *file) {
    struct trace_alignment *alignment = &file->alignment;
    file->merged = true;
    file->truncated = get_varint(&in) & PART_TRUNCATED;
    struct cursor source = get_bytes(&in, get_at_most(&in, RECORD_MAX_STRING));
    free((char *)file->source);
    file->source = utf8_clean((const char *)source.at, cursor_left(&source));
    alignment->method = (enum alignment_method)get_at_most(&in, ALIGNMENT_METHODS - 1);
    alignment->reference = get_u32(&in);
    alignment->uncertainty = get_time(&in);
    alignment->edge_uncertainty = get_time(&in);
    alignment->round_trip = get_time(&in);
    alignment->messages = get_varint(&in);
    alignment->early = get_varint(&in);
    time_map *map = &alignment->map;
    for (uint64_t left = get_varint(&in); left && !in.failed; left--) {
        struct time_knot knot = {.own = get_time(&in)};
        knot.aligned = get_time(&in);
        if (map->count && !time_knot_follows(map->items[map->count - 1], knot))
            return false;
        ARRAY_PUSH(*map, knot);
    }
    return !in.failed && map->count;
}

/* The merged file has an index of its own. */
static bool copy_blocks(struct source *source, const struct stored_file *stored, struct trace_output *output,
                        struct error *error) {
    for (uint64_t offset = stored->begin; offset < stored->end;) {
        const uint8_t *header = source_bytes(source, offset, BLOCK_HEADER_SIZE, error);
        uint32_t type = header ? load_u32(header) : 0;
        struct cursor payload;
        if (!header || !source_block(source, offset, type, &payload, error))
            return false;
        size_t size = BLOCK_HEADER_SIZE + cursor_left(&payload);
        if (type != BLOCK_INDEX && type != BLOCK_SEAL)
            trace_output_block(output, (struct trace_encoded){payload.at - BLOCK_HEADER_SIZE, size});
        offset += size;
    }
    return true;
}

bool trace_write_merged(const struct trace *trace, int fd, void (*progress)(uint64_t done, uint64_t total),
                        struct error *error) {
    struct trace_output *output = trace_output_create(fd, nullptr);
    struct file_access access = FILE_ACCESS_NONE;
    access.source.read_ahead = COPY_READ_AHEAD;
    byte_array part = {};
    bool ok = true;
    for (uint32_t i = 0; ok && i < trace->files.count; i++) {
        part.count = 0;
        put_part(&part, &trace->files.items[i]);
        trace_output_block(output, (struct trace_encoded){part.items, part.count});
        ok = ((file_access_select(&access, trace, i, error) &&
               copy_blocks(&access.source, &trace->storage->files.items[i], output, error)) ||
              blame_file(&trace->files.items[i], error)) &&
             trace_output_flush(output, error);
        if (progress)
            progress(i + 1, trace->files.count);
    }
    ok = ok && trace_output_seal(output, error);
    free(part.items);
    file_access_end(&access);
    trace_output_destroy(output);
    return ok;
}
