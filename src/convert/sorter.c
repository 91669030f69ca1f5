#include "convert/sorter.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/write_all.h"
#include "convert/scratch_file.h"
#include "trace/source.h"

/* More runs than this are first merged into longer ones. */
#define FAN_IN 32u
#define TRANSFER_SIZE (256u << 10)

/* How a record is stored, in memory and in the file. */
struct slot {
    uint64_t size; /* of all of it; a multiple of 8 */
    struct sort_key key;
};

/* Holds the start of its slot's key, which settles most comparisons. */
struct entry {
    uint64_t group;
    int64_t time;
    size_t offset;
};

struct run {
    uint64_t start, end;
};

struct run_reader {
    struct source source;
    struct run left;
    const struct slot *slot;
};

struct merge {
    struct run_reader readers[FAN_IN];
    struct run_reader *heap[FAN_IN];
    size_t count;
    bool top_taken;
};

struct sorter {
    size_t memory;
    byte_array slots, unwritten;
    ARRAY(struct entry) entries, spare;
    size_t entries_taken;
    int fd;
    uint64_t file_size;
    ARRAY(struct run) runs;
    struct merge merge;
    bool reading, failed;
    struct error error;
};

static inline bool key_precedes(const struct sort_key *a, const struct sort_key *b) {
    if (a->group != b->group)
        return a->group < b->group;
    if (a->time != b->time)
        return a->time < b->time;
    return a->order != b->order ? a->order < b->order : a->tie < b->tie;
}

static inline const struct slot *slot_of(const struct sorter *sorter, const struct entry *entry) {
    return (const struct slot *)(sorter->slots.items + entry->offset);
}

static inline bool entry_precedes(const struct sorter *sorter, const struct entry *a, const struct entry *b) {
    if (a->group == b->group && a->time == b->time)
        return key_precedes(&slot_of(sorter, a)->key, &slot_of(sorter, b)->key);
    return (a->group < b->group) | ((a->group == b->group) & (a->time < b->time));
}

/* Traces are nearly in order, so a merge sort that leaves the ordered parts alone is several times as fast as qsort. */
static void sort_entries(const struct sorter *sorter, struct entry *entries, size_t count) {
    if (count < 2)
        return;
    struct entry *middle = entries + count / 2, *end = entries + count;
    sort_entries(sorter, entries, count / 2);
    sort_entries(sorter, middle, count - count / 2);
    if (!entry_precedes(sorter, middle, middle - 1))
        return;
    while (!entry_precedes(sorter, middle, entries))
        entries++;
    size_t moved = (size_t)(middle - entries);
    const struct entry *left = memcpy(sorter->spare.items, entries, moved * sizeof *entries), *left_end = left + moved;
    for (const struct entry *right = middle; left < left_end && right < end;) {
        bool takes_right = entry_precedes(sorter, right, left);
        *entries++ = *(takes_right ? right : left);
        right += takes_right;
        left += !takes_right;
    }
    memcpy(entries, left, (size_t)(left_end - left) * sizeof *entries);
}

static void sort_memory(struct sorter *sorter) {
    ARRAY_RESERVE(sorter->spare, sorter->entries.count / 2 + 1);
    sort_entries(sorter, sorter->entries.items, sorter->entries.count);
}

static void write_out(struct sorter *sorter) {
    if (sorter->fd < 0 && !sorter->failed)
        sorter->failed = (sorter->fd = scratch_file_open(&sorter->error)) < 0;
    if (!sorter->failed && !write_all(sorter->fd, sorter->unwritten.items, sorter->unwritten.count))
        sorter->failed = !scratch_file_failed(&sorter->error);
    sorter->file_size += sorter->unwritten.count;
    sorter->unwritten.count = 0;
}

static void write_slot(struct sorter *sorter, const struct slot *slot) {
    put_bytes(&sorter->unwritten, slot, slot->size);
    if (sorter->unwritten.count >= TRANSFER_SIZE)
        write_out(sorter);
}

static void end_run(struct sorter *sorter) {
    uint64_t start = sorter->runs.count ? sorter->runs.items[sorter->runs.count - 1].end : 0;
    write_out(sorter);
    ARRAY_PUSH(sorter->runs, (struct run){start, sorter->file_size});
}

static void spill(struct sorter *sorter) {
    sort_memory(sorter);
    for (size_t i = 0; i < sorter->entries.count; i++)
        write_slot(sorter, slot_of(sorter, &sorter->entries.items[i]));
    end_run(sorter);
    sorter->entries.count = sorter->slots.count = 0;
}

void *sorter_add(struct sorter *sorter, const struct sort_key *key, size_t size) {
    size = (offsetof(struct slot, key) + size + 7) & ~(size_t)7;
    if (sorter->entries.count &&
        sorter->slots.count + size + sorter->entries.count * sizeof(struct entry) > sorter->memory)
        spill(sorter);
    ARRAY_PUSH(sorter->entries, (struct entry){key->group, key->time, sorter->slots.count});
    uint8_t *bytes = put_room(&sorter->slots, size);
    sorter->slots.count += size;
    memset(bytes + size - 8, 0, 8);
    struct slot *slot = (struct slot *)bytes;
    *slot = (struct slot){size, *key};
    return &slot->key;
}

/* Returns false at the end of the run. */
static bool read_slot(struct sorter *sorter, struct run_reader *reader) {
    if (reader->left.start == reader->left.end || sorter->failed)
        return false;
    const void *bytes = source_bytes(&reader->source, reader->left.start, sizeof(struct slot), &sorter->error);
    if (bytes)
        bytes = source_bytes(&reader->source, reader->left.start, ((const struct slot *)bytes)->size, &sorter->error);
    if (!bytes) {
        sorter->failed = !error_prefix(&sorter->error, "a temporary file");
        return false;
    }
    reader->slot = bytes;
    reader->left.start += reader->slot->size;
    return true;
}

static void sift_down(struct merge *merge, size_t at) {
    struct run_reader **heap = merge->heap, *sinking = heap[at];
    for (size_t child; (child = 2 * at + 1) < merge->count; at = child) {
        child += child + 1 < merge->count && key_precedes(&heap[child + 1]->slot->key, &heap[child]->slot->key);
        if (!key_precedes(&heap[child]->slot->key, &sinking->slot->key))
            break;
        heap[at] = heap[child];
    }
    heap[at] = sinking;
}

static void merge_start(struct sorter *sorter, size_t first_run, size_t count) {
    struct merge *merge = &sorter->merge;
    merge->count = 0;
    merge->top_taken = false;
    for (size_t i = 0; i < count; i++) {
        struct run_reader *reader = &merge->readers[i];
        reader->source.fd = sorter->fd;
        reader->source.size = sorter->file_size;
        reader->source.read_ahead = TRANSFER_SIZE;
        reader->left = sorter->runs.items[first_run + i];
        if (read_slot(sorter, reader))
            merge->heap[merge->count++] = reader;
    }
    for (size_t i = merge->count; i--;)
        sift_down(merge, i);
}

static const struct slot *merge_next(struct sorter *sorter) {
    struct merge *merge = &sorter->merge;
    if (merge->top_taken && merge->count) {
        if (!read_slot(sorter, merge->heap[0]))
            merge->heap[0] = merge->heap[--merge->count];
        sift_down(merge, 0);
    }
    merge->top_taken = true;
    return merge->count && !sorter->failed ? merge->heap[0]->slot : nullptr;
}

static void free_memory(struct sorter *sorter) {
    free(sorter->slots.items);
    free(sorter->entries.items);
    free(sorter->spare.items);
    sorter->slots.items = nullptr;
    sorter->entries.items = nullptr;
    sorter->spare.items = nullptr;
}

static void start_reading(struct sorter *sorter) {
    sorter->reading = true;
    if (!sorter->runs.count) {
        sort_memory(sorter);
        return;
    }
    spill(sorter);
    free_memory(sorter);
    size_t first = 0;
    for (size_t left; (left = sorter->runs.count - first) > FAN_IN;) {
        size_t count = left - FAN_IN + 1 < FAN_IN ? left - FAN_IN + 1 : FAN_IN;
        merge_start(sorter, first, count);
        for (const struct slot *slot; (slot = merge_next(sorter));)
            write_slot(sorter, slot);
        end_run(sorter);
        first += count;
    }
    merge_start(sorter, first, sorter->runs.count - first);
}

const void *sorter_next(struct sorter *sorter) {
    if (!sorter->reading)
        start_reading(sorter);
    const struct slot *slot = nullptr;
    if (sorter->runs.count)
        slot = merge_next(sorter);
    else if (sorter->entries_taken < sorter->entries.count)
        slot = slot_of(sorter, &sorter->entries.items[sorter->entries_taken++]);
    return slot ? &slot->key : nullptr;
}

bool sorter_check(const struct sorter *sorter, struct error *error) {
    if (sorter->failed)
        *error = sorter->error;
    return !sorter->failed;
}

struct sorter *sorter_create(size_t memory) {
    struct sorter *sorter = memory_zeroed(1, sizeof *sorter);
    sorter->memory = memory;
    sorter->fd = -1;
    return sorter;
}

void sorter_destroy(struct sorter *sorter) {
    if (!sorter)
        return;
    free_memory(sorter);
    for (size_t i = 0; i < FAN_IN; i++)
        free(sorter->merge.readers[i].source.buffer.items);
    free(sorter->unwritten.items);
    free(sorter->runs.items);
    if (sorter->fd >= 0)
        close(sorter->fd);
    free(sorter);
}
