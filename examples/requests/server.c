/* One thread reads requests and queues them; another answers them from a cache, which is slow to fill. */
#include <pthread.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>
#include <zoneline/zoneline.h>

#include "protocol.h"

enum { CACHE_SIZE = 16, LOAD_NANOSECONDS = 2000000 };

struct server {
    int connection;
    int queue[2]; /* a pipe */
    struct entry {
        bool filled;
        uint64_t key, value;
    } cache[CACHE_SIZE];
};

/* The sleep stands in for a disk. */
static struct entry load(struct request request) {
    ZL_ZONE("load");
    ZL_FLOW(request.id);
    nanosleep(&(struct timespec){.tv_nsec = LOAD_NANOSECONDS}, nullptr);
    return (struct entry){true, request.key, request.key * request.key};
}

static bool answer(struct server *server, struct request request) {
    ZL_ZONE("answer");
    ZL_FLOW(request.id);
    struct entry *entry = &server->cache[request.key % CACHE_SIZE];
    if (!entry->filled || entry->key != request.key)
        *entry = load(request);
    const struct reply reply = {request.id, entry->key, entry->value};
    ZL_SEND(reply.id, sizeof reply);
    return write(server->connection, &reply, sizeof reply) == sizeof reply;
}

static void *work(void *context) {
    ZL_THREAD_NAME("worker");
    struct server *server = context;
    for (struct request request; read(server->queue[0], &request, sizeof request) == sizeof request;)
        if (!answer(server, request))
            break;
    return nullptr;
}

static bool accept_request(const struct server *server, struct request request) {
    ZL_ZONE("accept");
    ZL_FLOW(request.id);
    ZL_RECEIVE(request.id);
    return write(server->queue[1], &request, sizeof request) == sizeof request;
}

int serve(int connection) {
    ZL_PROCESS_NAME("server");
    ZL_THREAD_NAME("reader");
    struct server server = {.connection = connection};
    pthread_t worker;
    if (pipe(server.queue) != 0 || pthread_create(&worker, nullptr, work, &server) != 0) {
        fputs("cannot start the worker\n", stderr);
        return 1;
    }
    for (struct request request; read(connection, &request, sizeof request) == sizeof request;)
        if (!accept_request(&server, request))
            break;
    close(server.queue[1]);
    pthread_join(worker, nullptr);
    return 0;
}
