#include "writer/crew.h"

#include <stdlib.h>
#include <string.h>

#include "os/tools/tools.h"

/* About half a millisecond of work, which is worth waking a thread for. */
#define WORDS_PER_HAND ((size_t)32 * CHUNK_WORDS)

static struct hand *new_hand(struct crew *crew, struct drain *drain) {
    struct hand *hand = memory_zeroed(1, sizeof *hand);
    hand->crew = crew;
    hand->drainer.drain = drain;
    hand->drainer.encoder = trace_encoder_create();
    return hand;
}

static void free_hand(struct hand *hand) {
    trace_encoder_destroy(hand->drainer.encoder);
    name_cache_clear(&hand->drainer.names);
    free(hand);
}

void crew_start(struct crew *crew, struct drain *drain) {
    unsigned cores = os_core_count();
    *crew = (struct crew){.size = 1,
                          .most = cores < CREW_MAX ? cores : CREW_MAX,
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .called = PTHREAD_COND_INITIALIZER,
                          .done = PTHREAD_COND_INITIALIZER};
    crew->hands[0] = new_hand(crew, drain);
}

static void take_streams(struct hand *hand) {
    struct crew *crew = hand->crew;
    for (size_t index; (index = crew->next++) < crew->count;)
        stream_drain(&hand->drainer, crew->streams[index]);
}

static void *work(void *context) {
    struct hand *hand = context;
    struct crew *crew = hand->crew;
    pthread_mutex_lock(&crew->lock);
    while (!crew->dismissed) {
        if (!crew->wanted) {
            pthread_cond_wait(&crew->called, &crew->lock);
            continue;
        }
        crew->wanted--;
        crew->working++;
        pthread_mutex_unlock(&crew->lock);
        take_streams(hand);
        pthread_mutex_lock(&crew->lock);
        if (--crew->working == 0)
            pthread_cond_signal(&crew->done);
    }
    pthread_mutex_unlock(&crew->lock);
    return nullptr;
}

static void hire(struct crew *crew, size_t size) {
    while (crew->size < size && crew->size < crew->most) {
        struct hand *hand = new_hand(crew, crew->hands[0]->drainer.drain);
        if (pthread_create(&hand->thread, nullptr, work, hand) == 0) {
            crew->hands[crew->size++] = hand;
        } else {
            free_hand(hand);
            crew->most = crew->size;
        }
    }
}

void crew_drain(struct crew *crew, struct stream *const *streams, size_t count, size_t words) {
    size_t hands = words / WORDS_PER_HAND < count ? words / WORDS_PER_HAND : count;
    crew->streams = streams;
    crew->count = count;
    crew->next = 0;
    if (hands < 2) {
        take_streams(crew->hands[0]);
        return;
    }
    hire(crew, hands);
    pthread_mutex_lock(&crew->lock);
    crew->wanted = (hands < crew->size ? (unsigned)hands : crew->size) - 1;
    pthread_cond_broadcast(&crew->called);
    pthread_mutex_unlock(&crew->lock);
    take_streams(crew->hands[0]);
    pthread_mutex_lock(&crew->lock);
    crew->wanted = 0;
    while (crew->working)
        pthread_cond_wait(&crew->done, &crew->lock);
    pthread_mutex_unlock(&crew->lock);
}

void crew_forget_names(struct crew *crew) {
    for (unsigned i = 0; i < crew->size; i++)
        name_cache_clear(&crew->hands[i]->drainer.names);
}

void crew_dismiss(struct crew *crew) {
    pthread_mutex_lock(&crew->lock);
    crew->dismissed = true;
    pthread_cond_broadcast(&crew->called);
    pthread_mutex_unlock(&crew->lock);
    for (; crew->size > 1; crew->size--) {
        pthread_join(crew->hands[crew->size - 1]->thread, nullptr);
        free_hand(crew->hands[crew->size - 1]);
    }
    crew->dismissed = false;
}

void crew_free(struct crew *crew) {
    crew_dismiss(crew);
    free_hand(crew->hands[0]);
}
