#include "convert/export_stream.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>

#include "base/write_all.h"

#define PLACES 8u

/* A ring of buffers on their way out. An empty one ends the thread. */
struct outlet {
    int fd;
    int failure;  /* the errno of the first failure, after which nothing is written */
    bool started; /* else the caller writes, as under a limit on processes */
    pthread_t thread;
    sem_t filled, vacant;
    size_t added;
    struct buffer places[PLACES];
};

static void take(sem_t *semaphore) {
    while (sem_wait(semaphore) != 0)
        continue;
}

static void write_out(struct outlet *outlet, struct buffer *buffer) {
    if (!outlet->failure && !write_all(outlet->fd, buffer->items, buffer->count))
        outlet->failure = errno;
    buffer->count = 0;
}

static void *write_buffers(void *argument) {
    struct outlet *outlet = argument;
    for (size_t done = 0;; done++) {
        take(&outlet->filled);
        struct buffer *buffer = &outlet->places[done % PLACES];
        if (!buffer->count)
            return nullptr;
        write_out(outlet, buffer);
        sem_post(&outlet->vacant);
    }
}

static struct outlet *open_outlet(int fd) {
    struct outlet *outlet = memory_zeroed(1, sizeof *outlet);
    outlet->fd = fd;
    sem_init(&outlet->filled, 0, 0);
    sem_init(&outlet->vacant, 0, PLACES);
    outlet->started = pthread_create(&outlet->thread, nullptr, write_buffers, outlet) == 0;
    return outlet;
}

/* Swaps the stream's buffer for an empty one. */
static void hand_over(struct export_stream *stream) {
    struct outlet *outlet = stream->outlet = stream->outlet ? stream->outlet : open_outlet(stream->job->file->fd);
    if (!outlet->started) {
        write_out(outlet, &stream->buffer);
        return;
    }
    take(&outlet->vacant);
    struct buffer *place = &outlet->places[outlet->added++ % PLACES], empty = *place;
    *place = stream->buffer;
    stream->buffer = empty;
    sem_post(&outlet->filled);
}

void stream_flush(struct export_stream *stream) {
    if (stream->buffer.count)
        hand_over(stream);
}

bool stream_close(struct export_stream *stream, bool whole) {
    if (whole)
        stream_flush(stream);
    stream->buffer.count = 0;
    hand_over(stream);
    struct outlet *outlet = stream->outlet;
    if (outlet->started)
        pthread_join(outlet->thread, nullptr);
    int failure = outlet->failure;
    for (size_t i = 0; i < PLACES; i++)
        free(outlet->places[i].items);
    sem_destroy(&outlet->filled);
    sem_destroy(&outlet->vacant);
    free(outlet);
    free(stream->buffer.items);
    return whole && (!failure || export_cannot_write(stream->job, strerror(failure)));
}
