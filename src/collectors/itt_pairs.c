#include <pthread.h>

#include "collectors/itt.h"

#define BUCKETS (1u << 18)
#define SHARDS 32u

struct node {
    struct node *next;
    struct itt_pair pair;
    uint64_t value;
};

static struct shard {
    alignas(64) pthread_mutex_t lock;
    struct node *spares;
} shards[SHARDS];

static struct node *buckets[BUCKETS];

static void lock_all(void) {
    for (size_t i = 0; i < SHARDS; i++)
        pthread_mutex_lock(&shards[i].lock);
}

static void unlock_all(void) {
    for (size_t i = 0; i < SHARDS; i++)
        pthread_mutex_unlock(&shards[i].lock);
}

static void prepare(void) {
    for (size_t i = 0; i < SHARDS; i++)
        pthread_mutex_init(&shards[i].lock, nullptr);
    pthread_atfork(lock_all, unlock_all, unlock_all);
}

static struct node **lock_bucket(const struct itt_pair *pair, struct shard **shard) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, prepare);
    uint64_t bucket = hash_mix(itt_id_hash(&pair->id), (uintptr_t)pair->owner + pair->kind) % BUCKETS;
    *shard = &shards[bucket % SHARDS];
    pthread_mutex_lock(&(*shard)->lock);
    return &buckets[bucket];
}

static struct node **link_to(struct node **link, const struct itt_pair *pair) {
    while (*link && ((*link)->pair.kind != pair->kind || (*link)->pair.owner != pair->owner ||
                     memcmp(&(*link)->pair.id, &pair->id, sizeof pair->id) != 0))
        link = &(*link)->next;
    return link;
}

void itt_pair_begin(const struct itt_pair *pair, uint64_t value, bool once) {
    struct shard *shard;
    struct node **bucket = lock_bucket(pair, &shard);
    struct node *node = once && *link_to(bucket, pair) ? nullptr
                        : shard->spares                ? shard->spares
                                                       : registry_allocate(sizeof *node);
    if (node) {
        shard->spares = node->next;
        *node = (struct node){*bucket, *pair, value};
        *bucket = node;
    }
    pthread_mutex_unlock(&shard->lock);
}

uint64_t itt_pair_end(const struct itt_pair *pair) {
    struct shard *shard;
    struct node **link = link_to(lock_bucket(pair, &shard), pair), *node = *link;
    uint64_t value = node ? node->value : 0;
    if (node) {
        *link = node->next;
        node->next = shard->spares;
        shard->spares = node;
    }
    pthread_mutex_unlock(&shard->lock);
    return value;
}
