#include "analysis/pairing_feed.h"

#include "os/tools/tools.h"

#include <pthread.h>
#include <stdlib.h>

/* A smaller block costs less to decode than to pass between threads. */
#define LARGE_BLOCK_EVENTS 4096u
#define THREADED_EVENTS (4u * TRACE_BLOCK_EVENTS)
#define MAX_WORKERS 3
#define SLOTS 6u

struct slot {
    struct trace_decoded decoded;
    struct error error;
    bool done, ok;
};

struct feed {
    const struct trace *trace;
    struct trace_decoder *decoder; /* the caller's */
    ARRAY(size_t) plan;            /* the large blocks of the window */
    pthread_t workers[MAX_WORKERS];
    int worker_count;
    pthread_mutex_t lock; /* guards what follows */
    pthread_cond_t slot_free, slot_done;
    size_t taken, claimed; /* positions in the plan; those between them have a slot each */
    bool stopping;
    struct slot slots[SLOTS];
    ARRAY(struct trace_decoded) spares;
};

/* A block may be held for long, so it does not get arrays far larger than it needs. */
static struct trace_decoded take_spare(struct feed *feed, size_t block) {
    struct trace_decoded spare = {};
    if (feed->spares.count)
        spare = feed->spares.items[--feed->spares.count];
    if (spare.events.ops.capacity / 4 > feed->trace->blocks.items[block].event_count)
        trace_decoded_free(&spare);
    return spare;
}

/* Called with the lock, which it drops meanwhile. Returns false if there is no block or no slot. */
static bool decode_next(struct feed *feed, struct trace_decoder *decoder) {
    if (feed->claimed == feed->plan.count || feed->claimed - feed->taken == SLOTS)
        return false;
    struct slot *slot = &feed->slots[feed->claimed % SLOTS];
    size_t block = feed->plan.items[feed->claimed++];
    slot->decoded = take_spare(feed, block);
    pthread_mutex_unlock(&feed->lock);
    slot->ok = trace_decode(decoder, block, &slot->decoded, &slot->error);
    pthread_mutex_lock(&feed->lock);
    slot->done = true;
    pthread_cond_signal(&feed->slot_done);
    return true;
}

static void *work(void *argument) {
    struct feed *feed = argument;
    struct trace_decoder *decoder = trace_decoder_create(feed->trace);
    pthread_mutex_lock(&feed->lock);
    while (!feed->stopping)
        if (!decode_next(feed, decoder))
            pthread_cond_wait(&feed->slot_free, &feed->lock);
    pthread_mutex_unlock(&feed->lock);
    trace_decoder_destroy(decoder);
    return nullptr;
}

struct feed *feed_create(const struct trace *trace, struct time_window window) {
    struct feed *feed = memory_zeroed(1, sizeof *feed);
    feed->trace = trace;
    feed->decoder = trace_decoder_create(trace);
    pthread_mutex_init(&feed->lock, nullptr);
    pthread_cond_init(&feed->slot_free, nullptr);
    pthread_cond_init(&feed->slot_done, nullptr);
    uint64_t events = 0;
    for (size_t i = 0; i < trace->blocks.count; i++) {
        const struct trace_block *block = &trace->blocks.items[i];
        if (block->event_count >= LARGE_BLOCK_EVENTS && window_meets(window, block)) {
            ARRAY_PUSH(feed->plan, i);
            events += block->event_count;
        }
    }
    int wanted = events >= THREADED_EVENTS ? (int)os_core_count() - 1 : 0;
    while (feed->worker_count < wanted && feed->worker_count < MAX_WORKERS &&
           pthread_create(&feed->workers[feed->worker_count], nullptr, work, feed) == 0)
        feed->worker_count++;
    return feed;
}

void feed_destroy(struct feed *feed) {
    pthread_mutex_lock(&feed->lock);
    feed->stopping = true;
    pthread_cond_broadcast(&feed->slot_free);
    pthread_mutex_unlock(&feed->lock);
    for (int i = 0; i < feed->worker_count; i++)
        pthread_join(feed->workers[i], nullptr);
    for (size_t i = feed->taken; i < feed->claimed; i++)
        trace_decoded_free(&feed->slots[i % SLOTS].decoded);
    for (size_t i = 0; i < feed->spares.count; i++)
        trace_decoded_free(&feed->spares.items[i]);
    pthread_mutex_destroy(&feed->lock);
    pthread_cond_destroy(&feed->slot_free);
    pthread_cond_destroy(&feed->slot_done);
    trace_decoder_destroy(feed->decoder);
    free(feed->spares.items);
    free(feed->plan.items);
    free(feed);
}

/* The caller decodes too rather than wait, so the work is shared whichever side is slower. */
static bool take_planned(struct feed *feed, struct trace_decoded *decoded, struct error *error) {
    pthread_mutex_lock(&feed->lock);
    struct slot *slot = &feed->slots[feed->taken % SLOTS];
    while (!slot->done)
        if (!decode_next(feed, feed->decoder))
            pthread_cond_wait(&feed->slot_done, &feed->lock);
    bool ok = slot->ok;
    *decoded = slot->decoded;
    if (!ok)
        *error = slot->error;
    slot->done = false;
    feed->taken++;
    /* Waking the workers for half of the slots at once saves system calls. */
    if (feed->claimed - feed->taken <= SLOTS / 2)
        pthread_cond_broadcast(&feed->slot_free);
    pthread_mutex_unlock(&feed->lock);
    return ok;
}

bool feed_take(struct feed *feed, size_t block, struct trace_decoded *decoded, struct error *error) {
    while (feed->taken < feed->plan.count && feed->plan.items[feed->taken] <= block) {
        bool wanted = feed->plan.items[feed->taken] == block, ok = take_planned(feed, decoded, error);
        if (wanted)
            return ok;
        feed_give_back(feed, decoded);
    }
    *decoded = (struct trace_decoded){};
    return trace_decode(feed->decoder, block, decoded, error);
}

void feed_give_back(struct feed *feed, struct trace_decoded *decoded) {
    if (decoded->events.ops.capacity >= LARGE_BLOCK_EVENTS) {
        pthread_mutex_lock(&feed->lock);
        if (feed->spares.count < SLOTS) {
            ARRAY_PUSH(feed->spares, *decoded);
            *decoded = (struct trace_decoded){};
        }
        pthread_mutex_unlock(&feed->lock);
    }
    trace_decoded_free(decoded);
}
