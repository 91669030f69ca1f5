/* Drains a list of streams, on several threads if there is enough to do. Threads start only once that happens. */
#ifndef ZONELINE_WRITER_CREW_H
#define ZONELINE_WRITER_CREW_H

#include "writer/drain.h"

#define CREW_MAX 16

struct crew {
    struct hand {
        struct crew *crew;
        struct drainer drainer;
        pthread_t thread;
    } *hands[CREW_MAX]; /* the first is the calling thread's */
    unsigned size, most;
    pthread_mutex_t lock;
    pthread_cond_t called, done;
    unsigned wanted, working;
    bool dismissed;
    struct stream *const *streams;
    size_t count;
    _Atomic size_t next;
};

void crew_start(struct crew *crew, struct drain *drain);
void crew_drain(struct crew *crew, struct stream *const *streams, size_t count, size_t words);
void crew_forget_names(struct crew *crew);
/* Ends the threads, as must be done before a fork. They start again when needed. */
void crew_dismiss(struct crew *crew);
void crew_free(struct crew *crew);

static inline struct drainer *crew_drainer(struct crew *crew) {
    return &crew->hands[0]->drainer;
}

#endif
