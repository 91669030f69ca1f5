/* Pairs sends with receives as they come, by the rule of docs/flows.md, but keeps only those that still wait. */
#include <stdlib.h>
#include <xxhash.h>

#include "analysis/flow_ids.h"
#include "server/scene.h"

#define MAX_LETTERS (1u << 19)
/* How many of its own thread's sends a receive passes in search of another's. */
#define LOOK_AHEAD 64

/* Those of one id and direction form a ring, in which the newest leads to the oldest. */
struct letter {
    int64_t time;
    uint64_t bytes;
    uint32_t track, next;
};

/* An id is known by 96 bits of its hash. */
struct address {
    uint32_t scope;
    uint64_t key;
};

struct postbox {
    struct map sends, early_receives; /* the newest letter of each address */
    ARRAY(struct letter) letters;
    ARRAY(uint32_t) free_letters;
};

static struct address address_of(const struct trace_event *event) {
    struct flow_id id = flow_id_of(event);
    XXH128_hash_t hash = id.size ? XXH3_128bits(id.text, id.size)
                                 : XXH3_128bits_withSeed((uint64_t[]){id.high, id.low}, 2 * sizeof(uint64_t), 1);
    return (struct address){(uint32_t)hash.high64, hash.low64};
}

static void post(struct postbox *postbox, struct map *rings, struct address address, struct letter letter) {
    if (!postbox->free_letters.count) {
        ARRAY_PUSH(postbox->free_letters, (uint32_t)postbox->letters.count);
        ARRAY_PUSH(postbox->letters, letter);
    }
    struct letter *letters = postbox->letters.items;
    uint32_t added = postbox->free_letters.items[--postbox->free_letters.count];
    uint32_t newest = map_put(rings, address.scope, address.key, added);
    letter.next = newest == MAP_NONE ? added : letters[newest].next;
    letters[added] = letter;
    if (newest != MAP_NONE)
        letters[newest].next = added;
}

/* Takes the oldest send of another thread than the receiver's, or else the oldest. */
static bool take_send(struct postbox *postbox, struct address address, uint32_t receiver, struct letter *send) {
    struct letter *letters = postbox->letters.items;
    uint32_t newest = map_get(&postbox->sends, address.scope, address.key), before = newest;
    if (newest == MAP_NONE)
        return false;
    for (int passed = 0; letters[letters[before].next].track == receiver; passed++) {
        before = passed < LOOK_AHEAD ? letters[before].next : newest;
        if (before == newest)
            break;
    }
    uint32_t taken = letters[before].next;
    *send = letters[taken];
    letters[before].next = send->next;
    if (taken == before)
        map_remove(&postbox->sends, address.scope, address.key);
    else if (taken == newest)
        map_put(&postbox->sends, address.scope, address.key, before);
    ARRAY_PUSH(postbox->free_letters, taken);
    return true;
}

static void deliver(struct scene *scene, const struct letter *send, const struct letter *receive) {
    scene_add_arrow(scene, ARROW_MESSAGE, send->track, send->time, receive->track, receive->time, send->bytes);
}

void scene_send_or_receive(struct scene *scene, const struct trace_event *event, uint32_t track) {
    if (scene->postbox && scene->postbox->letters.count >= MAX_LETTERS)
        scene_empty_postbox(scene);
    if (!scene->postbox)
        scene->postbox = memory_zeroed(1, sizeof *scene->postbox);
    struct postbox *postbox = scene->postbox;
    struct address address = address_of(event);
    struct letter letter = {event->time, event->operands[2], track, 0}, send;
    if (event->kind == EVENT_SEND)
        post(postbox, &postbox->sends, address, letter);
    else if (take_send(postbox, address, track, &send))
        deliver(scene, &send, &letter);
    else
        post(postbox, &postbox->early_receives, address, letter);
}

static uint32_t file_of(const struct trace *trace, uint32_t track) {
    return trace->process_files.items[trace->tracks.items[track].process];
}

/* Between two clocks a receive can come before its send. */
static void deliver_early(struct scene *scene, struct address address, uint32_t newest) {
    const struct trace *trace = scene->index->trace;
    const struct letter *letters = scene->postbox->letters.items;
    struct letter send;
    for (uint32_t at = letters[newest].next; take_send(scene->postbox, address, letters[at].track, &send);
         at = letters[at].next) {
        if (file_of(trace, send.track) != file_of(trace, letters[at].track))
            deliver(scene, &send, &letters[at]);
        if (at == newest)
            break;
    }
}

void scene_empty_postbox(struct scene *scene) {
    struct postbox *postbox = scene->postbox;
    if (!postbox)
        return;
    for (size_t i = 0; i < postbox->early_receives.capacity; i++) {
        const struct map_entry *entry = &postbox->early_receives.entries[i];
        if (entry->stored)
            deliver_early(scene, (struct address){entry->scope, entry->key}, entry->stored - 1);
    }
    map_free(&postbox->sends);
    map_free(&postbox->early_receives);
    free(postbox->letters.items);
    free(postbox->free_letters.items);
    free(postbox);
    scene->postbox = nullptr;
}
