#include "analysis/flow_ids.h"

#include "base/utf8.h"

#include <inttypes.h>
#include <stdckdint.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

struct __attribute__((packed, aligned(4))) stored_flow_id {
    uint64_t high;
    uint64_t low; /* of a text, where it begins */
    uint32_t size;
};

struct flow_id flow_ids_get(const struct flow_ids *ids, uint32_t number) {
    struct stored_flow_id stored = ids->stored.items[number];
    if (stored.size)
        return (struct flow_id){.text = ids->text.items + stored.low, .size = stored.size};
    return (struct flow_id){.high = stored.high, .low = stored.low};
}

static uint32_t hash_of(struct flow_id id) {
    const uint64_t number[] = {id.high, id.low};
    return (uint32_t)(id.size ? XXH3_64bits(id.text, id.size) : XXH3_64bits(number, sizeof number));
}

struct flow_digest flow_id_digest(struct flow_id id) {
    const uint64_t number[] = {id.high, id.low};
    XXH128_hash_t hash = id.size ? XXH3_128bits_withSeed(id.text, id.size, 1) : XXH3_128bits(number, sizeof number);
    return (struct flow_digest){hash.high64, hash.low64};
}

static bool are_equal(struct flow_id a, struct flow_id b) {
    return a.size == b.size && (a.size ? memcmp(a.text, b.text, a.size) == 0 : a.high == b.high && a.low == b.low);
}

/* The slot with that id, or the free one where it belongs. */
static uint64_t *probe(const struct flow_ids *ids, struct flow_id id, uint32_t hash) {
    for (size_t at = hash;; at++) {
        uint64_t *slot = &ids->slots[at & (ids->capacity - 1)];
        if (!*slot || (*slot >> 32 == hash && are_equal(flow_ids_get(ids, (uint32_t)*slot - 1), id)))
            return slot;
    }
}

static void grow(struct flow_ids *ids) {
    size_t capacity = ids->capacity ? 2 * ids->capacity : 16;
    uint64_t *slots = memory_zeroed(capacity, sizeof *slots);
    for (size_t i = 0; i < ids->capacity; i++) {
        size_t at = ids->slots[i] >> 32;
        if (!ids->slots[i])
            continue;
        while (slots[at & (capacity - 1)])
            at++;
        slots[at & (capacity - 1)] = ids->slots[i];
    }
    free(ids->slots);
    ids->slots = slots;
    ids->capacity = capacity;
}

uint32_t flow_ids_add(struct flow_ids *ids, struct flow_id id) {
    if (4 * (ids->stored.count + 1) > 3 * ids->capacity)
        grow(ids);
    uint32_t hash = hash_of(id);
    uint64_t *slot = probe(ids, id, hash);
    if (!*slot) {
        ARRAY_PUSH(ids->stored,
                   (struct stored_flow_id){id.high, id.size ? ids->text.count : id.low, (uint32_t)id.size});
        *slot = (uint64_t)hash << 32 | ids->stored.count;
        if (id.size) {
            ARRAY_RESERVE(ids->text, ids->text.count + id.size);
            memcpy(ids->text.items + ids->text.count, id.text, id.size);
            ids->text.count += id.size;
        }
    }
    return (uint32_t)*slot - 1;
}

uint32_t flow_ids_find(const struct flow_ids *ids, struct flow_id id) {
    return ids->capacity ? (uint32_t)*probe(ids, id, hash_of(id)) - 1 : MAP_NONE;
}

void flow_ids_free(struct flow_ids *ids) {
    free(ids->stored.items);
    free(ids->text.items);
    free(ids->slots);
}

char *flow_id_format(struct flow_id id) {
    if (id.size)
        return utf8_clean(id.text, id.size);
    return id.high ? memory_format("0x%016" PRIx64 "%016" PRIx64, id.high, id.low) : memory_format("%" PRIu64, id.low);
}

bool flow_id_parse(const char *digits, size_t size, unsigned base, struct flow_id *id) {
    __uint128_t number = 0;
    for (size_t i = 0; i < size; i++) {
        unsigned letter = (unsigned char)digits[i], lower = letter | 0x20;
        if (letter == '-' && base == 16 && i && i + 1 < size)
            continue;
        unsigned digit = letter - '0' < 10 ? letter - '0' : lower - 'a' < 6 ? lower - 'a' + 10 : base;
        if (digit >= base || ckd_mul(&number, number, base) || ckd_add(&number, number, digit))
            return false;
    }
    *id = (struct flow_id){.high = (uint64_t)(number >> 64), .low = (uint64_t)number};
    return size > 0;
}
