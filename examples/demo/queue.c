#include "queue.h"

#include <zoneline/zoneline.h>

/* ZONELINE_DOMAINS=-queue records the work without the waiting. */
ZL_DOMAIN(queues, "queue");

void queue_push(struct queue *queue, void *item) {
    pthread_mutex_lock(&queue->mutex);
    while (queue->count == QUEUE_CAPACITY) {
        ZL_ZONE_IN(queues, "wait for room");
        pthread_cond_wait(&queue->has_room, &queue->mutex);
    }
    queue->items[(queue->first + queue->count++) % QUEUE_CAPACITY] = item;
    ZL_PLOT_DYN_EX(queues, 0, queue->name, queue->count);
    pthread_mutex_unlock(&queue->mutex);
    pthread_cond_signal(&queue->has_items);
}

void *queue_pop(struct queue *queue) {
    void *item = nullptr;
    pthread_mutex_lock(&queue->mutex);
    while (queue->count == 0 && !queue->closed) {
        ZL_ZONE_IN(queues, "wait for work");
        pthread_cond_wait(&queue->has_items, &queue->mutex);
    }
    if (queue->count > 0) {
        item = queue->items[queue->first];
        queue->first = (queue->first + 1) % QUEUE_CAPACITY;
        queue->count--;
        ZL_PLOT_DYN_EX(queues, 0, queue->name, queue->count);
    }
    pthread_mutex_unlock(&queue->mutex);
    pthread_cond_signal(&queue->has_room);
    return item;
}

void queue_close(struct queue *queue) {
    pthread_mutex_lock(&queue->mutex);
    queue->closed = true;
    pthread_mutex_unlock(&queue->mutex);
    pthread_cond_broadcast(&queue->has_items);
}
