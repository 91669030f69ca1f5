/* A bounded queue between two stages. Its waits are zones and its depth is a plot. */
#ifndef DEMO_QUEUE_H
#define DEMO_QUEUE_H

#include <pthread.h>
#include <stddef.h>

enum { QUEUE_CAPACITY = 64 };

struct queue {
    const char *name;
    pthread_mutex_t mutex;
    pthread_cond_t has_room, has_items;
    void *items[QUEUE_CAPACITY];
    size_t first, count;
    bool closed;
};

#define QUEUE(plot_name)                   \
    {.name = (plot_name),                  \
     .mutex = PTHREAD_MUTEX_INITIALIZER,   \
     .has_room = PTHREAD_COND_INITIALIZER, \
     .has_items = PTHREAD_COND_INITIALIZER}

void queue_push(struct queue *queue, void *item);
/* Returns null once the queue is closed and empty. */
void *queue_pop(struct queue *queue);
void queue_close(struct queue *queue);

#endif
