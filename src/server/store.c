#include "server/store.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/write_all.h"
#include "convert/scratch_file.h"

#define SPILL_SIZE (1u << 20)
#define WINDOW_SIZE 4096u

static void write_at(struct store *store, uint64_t offset, const uint8_t *bytes, size_t size) {
    store->window.count = 0;
    if (!store->opened && !store->failed) {
        store->opened = (store->fd = scratch_file_open(&store->failure)) >= 0;
        store->failed = !store->opened;
    }
    if (!store->failed && (lseek(store->fd, (off_t)offset, SEEK_SET) < 0 || !write_all(store->fd, bytes, size)))
        store->failed = !scratch_file_failed(&store->failure);
}

uint64_t store_add(struct store *store, const void *bytes, size_t size) {
    if (!store->spilled && !store->newest.count)
        put_varint(&store->newest, 0);
    if (store->newest.count >= SPILL_SIZE) {
        write_at(store, store->spilled, store->newest.items, store->newest.count);
        store->spilled += store->newest.count;
        store->newest.count = 0;
    }
    put_bytes(&store->newest, bytes, size);
    return store->spilled + store->newest.count - size;
}

static bool window_has(const struct store *store, uint64_t offset, size_t size) {
    return offset >= store->window_offset && offset + size <= store->window_offset + store->window.count;
}

static void move_window(struct store *store, uint64_t offset, size_t size) {
    store->window_offset = offset - offset % WINDOW_SIZE;
    store->window.count = 0;
    size += WINDOW_SIZE;
    ssize_t got =
        store->opened ? pread(store->fd, put_room(&store->window, size), size, (off_t)store->window_offset) : 0;
    store->window.count = got > 0 ? (size_t)got : 0;
}

void store_read(struct store *store, uint64_t offset, void *bytes, size_t size) {
    if (offset >= store->spilled) {
        memcpy(bytes, store->newest.items + (offset - store->spilled), size);
        return;
    }
    if (!window_has(store, offset, size))
        move_window(store, offset, size);
    if (size && window_has(store, offset, size))
        memcpy(bytes, store->window.items + (offset - store->window_offset), size);
    else
        memset(bytes, 0, size);
}

void store_patch(struct store *store, uint64_t offset, const void *bytes, size_t size) {
    if (offset >= store->spilled)
        memcpy(store->newest.items + (offset - store->spilled), bytes, size);
    else
        write_at(store, offset, bytes, size);
}

uint64_t store_add_record(struct store *store, const byte_array *record) {
    uint32_t size = (uint32_t)record->count;
    uint64_t offset = store_add(store, &size, sizeof size);
    put_bytes(&store->newest, record->items, size);
    return offset;
}

void store_read_record(struct store *store, uint64_t offset, byte_array *record) {
    uint32_t size;
    store_read(store, offset, &size, sizeof size);
    record->count = 0;
    store_read(store, offset + sizeof size, put_room(record, size), size);
    record->count = size;
}

void store_free(struct store *store) {
    if (store->opened)
        close(store->fd);
    free(store->newest.items);
    free(store->window.items);
}
