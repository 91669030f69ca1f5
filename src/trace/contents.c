/* Finds a file's blocks: from its index if it ends in a seal, and otherwise by walking it. */
#include <stdlib.h>
#include <xxhash.h>

#include "trace/column.h"
#include "trace/storage.h"

struct loader {
    struct trace *trace;
    struct source *source;
    struct error *error;
    uint32_t file;
    uint64_t end; /* of the last whole block */
    struct column_codec codec;
    byte_array records, entries;
};

static void add_to_fingerprint(struct loader *loader, const void *bytes, size_t size) {
    uint64_t *fingerprint = &loader->trace->storage->files.items[loader->file].fingerprint;
    *fingerprint = XXH3_64bits_withSeed(bytes, size, *fingerprint);
}

/* The list is copied if need be, so that it outlives the source's next read. */
static struct cursor get_list(struct loader *loader, struct cursor *payload, size_t payload_size, byte_array *scratch) {
    size_t limit = payload_size * LIST_MAX_EXPANSION;
    struct cursor list = column_get(&loader->codec, payload, limit < LIST_MAX_SIZE ? limit : LIST_MAX_SIZE, scratch);
    if (list.failed || list.at == scratch->items)
        return list;
    scratch->count = 0;
    put_bytes(scratch, list.at, cursor_left(&list));
    return cursor_over(scratch->items, scratch->count);
}

static bool add_descriptions(struct loader *loader, uint64_t offset, struct cursor payload) {
    add_to_fingerprint(loader, payload.at, cursor_left(&payload));
    struct cursor records = get_list(loader, &payload, cursor_left(&payload), &loader->records);
    const char *fault = descriptions_apply(loader->trace, records);
    return !fault || damaged(loader->error, offset, fault);
}

/* A part that is not the first block ends the file before it. */
static bool add_part(struct loader *loader, uint64_t offset, struct cursor payload) {
    struct trace *trace = loader->trace;
    if (offset != FILE_HEADER_SIZE) {
        uint32_t previous = loader->file++;
        storage_add_file(trace, trace->files.items[previous].path);
        trace->files.items[loader->file].version = trace->files.items[previous].version;
        struct stored_file *stored = &trace->storage->files.items[previous];
        stored[1].holder = stored->holder;
        stored->end = offset;
        trace->files.items[previous].size = offset - stored->begin;
    }
    trace->storage->files.items[loader->file].begin = offset + BLOCK_HEADER_SIZE + cursor_left(&payload);
    return part_get(payload, &trace->files.items[loader->file]) ||
           damaged(loader->error, offset, "a part's alignment is cut short or out of range");
}

static bool describes(uint32_t type) {
    return type == BLOCK_DESCRIPTIONS || type == BLOCK_PART;
}

static bool add_described(struct loader *loader, uint32_t type, uint64_t offset, struct cursor payload) {
    return (type == BLOCK_PART ? add_part : add_descriptions)(loader, offset, payload);
}

static bool add_events(struct loader *loader, uint64_t offset, uint32_t payload_size, struct cursor *summary) {
    struct trace *trace = loader->trace;
    struct trace_block block = {.offset = offset, .file = loader->file, .size = BLOCK_HEADER_SIZE + payload_size};
    const uint8_t *start = summary->at;
    if (!summary_get(summary, &block))
        return damaged(loader->error, offset, "a block's summary is cut short or out of range");
    add_to_fingerprint(loader, start, (size_t)(summary->at - start));
    block.track = map_get(&trace->storage->tracks, loader->file, block.track);
    if (block.track == MAP_NONE)
        return damaged(loader->error, offset, "a block belongs to an unknown track");
    ARRAY_EXTEND(trace->storage->last_blocks, trace->tracks.count);
    uint32_t *last = &trace->storage->last_blocks.items[block.track];
    struct trace_block *previous = *last ? &trace->blocks.items[*last - 1] : nullptr;
    if (!previous || block.first_time >= previous->last_time) {
        ARRAY_PUSH(trace->blocks, block);
        *last = (uint32_t)trace->blocks.count;
    } else if (block.event_count) {
        /* An empty block only repeats what its neighbours say, so it gives way to them. */
        if (previous->event_count)
            return damaged(loader->error, offset, "a block begins before the previous one of its track ends");
        *previous = block;
    }
    return true;
}

/* After a power failure, a file can end in zeros where its last writes should be. */
static bool only_zeros_from(struct source *source, uint64_t offset) {
    struct error ignored;
    for (; offset < source->size; offset++) {
        const uint8_t *byte = source_bytes(source, offset, 1, &ignored);
        if (!byte || *byte)
            return false;
    }
    return true;
}

static bool walk(struct loader *loader) {
    struct source *source = loader->source;
    source->read_ahead = 256u << 10;
    for (uint64_t offset = FILE_HEADER_SIZE; offset + BLOCK_HEADER_SIZE <= source->size;) {
        struct block_header header;
        struct cursor payload;
        const uint8_t *bytes = source_bytes(source, offset, BLOCK_HEADER_SIZE, loader->error);
        if (!bytes)
            return false;
        uint64_t end = offset + BLOCK_HEADER_SIZE + (block_header_read(bytes, &header) ? header.payload_size : 0);
        if (end > source->size)
            break;
        if (!source_block(source, offset, header.type, &payload, loader->error))
            return end + 1 < source->size && only_zeros_from(source, end - 1);
        if (describes(header.type) && !add_described(loader, header.type, offset, payload))
            return false;
        if (header.type == BLOCK_EVENTS && !add_events(loader, offset, header.payload_size, &payload))
            return false;
        offset = loader->end = end;
    }
    return true;
}

/* A piece lists every block from `*offset` up to itself. Moves `*offset` past it. */
static bool read_piece(struct loader *loader, uint64_t piece, uint64_t *offset) {
    struct cursor payload;
    if (!source_block(loader->source, piece, BLOCK_INDEX, &payload, loader->error))
        return false;
    size_t piece_size = cursor_left(&payload);
    get_varint(&payload);
    struct cursor entries = get_list(loader, &payload, piece_size, &loader->entries);
    while (cursor_left(&entries) && *offset < piece) {
        uint32_t type = get_u32(&entries), size = (uint32_t)get_at_most(&entries, BLOCK_MAX_PAYLOAD);
        if (type != BLOCK_EVENTS)
            get_sized(&entries);
        else if (!add_events(loader, *offset, size, &entries))
            return false;
        if (describes(type)) {
            if (!source_block(loader->source, *offset, type, &payload, loader->error))
                return false;
            if (cursor_left(&payload) != size)
                cursor_fail(&entries);
            else if (!add_described(loader, type, *offset, payload))
                return false;
        }
        *offset += BLOCK_HEADER_SIZE + size;
    }
    if (!cursor_used_up(&entries) || *offset != piece)
        return damaged(loader->error, piece, "the index does not match the blocks before it");
    *offset += BLOCK_HEADER_SIZE + piece_size;
    return true;
}

static bool read_index(struct loader *loader, uint64_t last_piece) {
    ARRAY(uint64_t) pieces = {};
    bool ok = true;
    for (uint64_t piece = last_piece; ok && piece;) {
        struct cursor payload;
        ARRAY_PUSH(pieces, piece);
        ok = source_block(loader->source, piece, BLOCK_INDEX, &payload, loader->error);
        piece = ok ? get_at_most(&payload, piece - 1) : 0;
    }
    uint64_t offset = FILE_HEADER_SIZE, seal = loader->source->size - SEAL_SIZE;
    while (ok && pieces.count)
        ok = read_piece(loader, pieces.items[--pieces.count], &offset);
    free(pieces.items);
    return ok && (offset == seal || damaged(loader->error, seal, "the seal does not follow the index"));
}

/* Returns the offset of the index's last piece, or 0. */
static uint64_t find_seal(struct source *source) {
    struct cursor payload;
    struct error ignored;
    uint64_t offset = source->size - SEAL_SIZE;
    if (source->size < FILE_HEADER_SIZE + SEAL_SIZE || !source_block(source, offset, BLOCK_SEAL, &payload, &ignored))
        return 0;
    return cursor_left(&payload) == 16 && load_u64(payload.at + 8) == offset ? load_u64(payload.at) : 0;
}

bool contents_load(struct trace *trace, struct source *source, struct error *error) {
    struct loader loader = {.trace = trace, .source = source, .error = error, .file = (uint32_t)trace->files.count - 1};
    uint64_t last_piece = find_seal(source);
    loader.end = last_piece;
    trace->storage->files.items[loader.file].begin = FILE_HEADER_SIZE;
    bool ok = last_piece ? read_index(&loader, last_piece) : walk(&loader);
    struct trace_file *last = &trace->files.items[loader.file];
    struct stored_file *stored = &trace->storage->files.items[loader.file];
    stored->end = loader.end;
    last->truncated |= !last_piece;
    last->size = source->size - (last->merged ? stored->begin : 0);
    column_codec_free(&loader.codec);
    free(loader.records.items);
    free(loader.entries.items);
    return ok;
}
