#include "collectors/registry.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/mman.h>

#define BUCKETS (1u << 18)
#define BLOCK_SIZE ((size_t)1 << 20)

struct block {
    _Atomic size_t used;
    char bytes[];
};

struct entry {
    struct entry *next;
    struct key key; /* and the rest of what was registered, then the text */
};

static struct block *_Atomic newest_block;
static struct entry *_Atomic buckets[BUCKETS];

static void *map(size_t size) {
    int error = errno;
    void *memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    errno = error;
    return memory == MAP_FAILED ? nullptr : memory;
}

void *registry_allocate(size_t size) {
    size = (size + 7) & ~(size_t)7;
    if (size > BLOCK_SIZE / 16)
        return map(size);
    for (struct block *block = newest_block;;) {
        size_t at = block ? atomic_fetch_add(&block->used, size) : BLOCK_SIZE;
        if (at + size <= BLOCK_SIZE - sizeof *block)
            return block->bytes + at;
        struct block *added = map(BLOCK_SIZE);
        if (!added)
            return nullptr;
        if (atomic_compare_exchange_strong(&newest_block, &block, added))
            block = added;
        else
            munmap(added, BLOCK_SIZE);
    }
}

static struct entry *_Atomic *bucket_of(const struct key *key) {
    uint64_t hash = hash_mix(hash_mix(key->kind, (uintptr_t)key->owner), key->number);
    for (size_t at = 0; at < key->text.size; at++)
        hash = hash * 131 + (unsigned char)key->text.data[at];
    return &buckets[hash_mix(hash, 0) % BUCKETS];
}

static struct key *search(struct entry *entry, const struct key *key) {
    for (; entry; entry = entry->next)
        if (entry->key.kind == key->kind && entry->key.owner == key->owner && entry->key.number == key->number &&
            entry->key.text.size == key->text.size &&
            (!key->text.size || memcmp(entry->key.text.data, key->text.data, key->text.size) == 0))
            return &entry->key;
    return nullptr;
}

void *registry_find(struct key key) {
    return search(*bucket_of(&key), &key);
}

void *registry_add(const void *model, size_t size) {
    const struct key *key = model;
    struct entry *_Atomic *bucket = bucket_of(key);
    struct entry *first = *bucket;
    struct key *found = search(first, key);
    struct entry *added = found ? nullptr : registry_allocate(offsetof(struct entry, key) + size + key->text.size + 1);
    if (!added)
        return found;
    char *copy = memcpy((char *)added + offsetof(struct entry, key), model, size);
    added->key.text.data = copy + size;
    if (key->text.size)
        memcpy(copy + size, key->text.data, key->text.size);
    do {
        added->next = first;
        if (atomic_compare_exchange_strong(bucket, &first, added))
            return copy;
    } while (!(found = search(first, key)));
    return found;
}

const struct key *registry_text(zl_str text) {
    return REGISTER(struct key, .kind = ENTRY_TEXT, .text = text);
}
