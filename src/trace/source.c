#include "trace/source.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

bool damaged(struct error *error, uint64_t offset, const char *cause) {
    error_set(error, "damaged at byte %" PRIu64 ": %s", offset, cause);
    return false;
}

const uint8_t *source_bytes(struct source *source, uint64_t offset, size_t size, struct error *error) {
    byte_array *buffer = &source->buffer;
    if (offset > source->size || size > source->size - offset) {
        damaged(error, offset, "a block runs past the end of the file");
        return nullptr;
    }
    if (offset >= source->buffer_offset && offset + size <= source->buffer_offset + buffer->count)
        return buffer->items + (offset - source->buffer_offset);
    size_t wanted = size > source->read_ahead ? size : source->read_ahead;
    source->buffer_offset = offset;
    buffer->count = 0;
    uint8_t *bytes = put_room(buffer, wanted);
    while (buffer->count < size) {
        ssize_t got = pread(source->fd, bytes + buffer->count, wanted - buffer->count, (off_t)(offset + buffer->count));
        if (got > 0) {
            buffer->count += (size_t)got;
        } else if (got == 0 || errno != EINTR) {
            error_set(error, "cannot read byte %" PRIu64 ": %s", offset + buffer->count,
                      got ? strerror(errno) : "the file has shrunk since it was opened");
            return nullptr;
        }
    }
    return bytes;
}

bool source_block(struct source *source, uint64_t offset, uint32_t type, struct cursor *payload, struct error *error) {
    struct block_header header;
    const uint8_t *bytes = source_bytes(source, offset, BLOCK_HEADER_SIZE, error);
    if (!bytes)
        return false;
    if (!block_header_read(bytes, &header))
        return damaged(error, offset, "a block's header fails its checksum");
    if (header.type != type)
        return damaged(error, offset, "a block is not what the index says");
    if (header.payload_size > BLOCK_MAX_PAYLOAD)
        return damaged(error, offset, "a block is larger than the format allows");
    bytes = source_bytes(source, offset, BLOCK_HEADER_SIZE + header.payload_size, error);
    if (!bytes)
        return false;
    if (block_checksum(bytes + BLOCK_HEADER_SIZE, header.payload_size) != header.checksum)
        return damaged(error, offset, "a block fails its checksum");
    *payload = cursor_over(bytes + BLOCK_HEADER_SIZE, header.payload_size);
    return true;
}
