#include "scheduler.h"

#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <zoneline/zoneline.h>

#include "context.h"

struct fiber {
    struct context context;
    zl_task task;
    void (*function)(void *);
    void *argument;
    enum { MIGRATES, JOINS, RETURNS } request; /* why it last switched to its worker */
    struct fiber *awaited, *joiner;
    bool done, pinned; /* a pinned one cannot be stolen */
    TAILQ_ENTRY(fiber) link;
};

struct worker {
    pthread_t thread;
    struct context context;
    struct fiber *running;
    TAILQ_HEAD(queue, fiber) queue;
};

/* One lock for all queues keeps the example short. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static struct worker workers[WORKERS];
static struct fiber *root;
static pthread_key_t worker_key;

/* Not a thread-local variable, whose address a compiler would keep across a switch of threads. */
static struct worker *this_worker(void) {
    return pthread_getspecific(worker_key);
}

static void enqueue(struct worker *worker, struct fiber *fiber, bool pinned) {
    fiber->pinned = pinned;
    TAILQ_INSERT_HEAD(&worker->queue, fiber, link);
    pthread_cond_broadcast(&changed);
}

/* The newest of its own fibers, else the oldest of another worker's. */
static struct fiber *dequeue(struct worker *worker) {
    for (int i = 0; i < WORKERS; i++) {
        struct worker *victim = &workers[(worker - workers + i) % WORKERS];
        struct fiber *fiber = victim == worker ? TAILQ_FIRST(&victim->queue) : TAILQ_LAST(&victim->queue, queue);
        if (!fiber || (victim != worker && fiber->pinned))
            continue;
        TAILQ_REMOVE(&victim->queue, fiber, link);
        if (victim != worker)
            ZL_TASK_STOLEN(fiber->task, victim - workers);
        return fiber;
    }
    return nullptr;
}

/* The fiber is off its stack now. Its task leaves this thread before the lock lets another worker see it. */
static void put_away(struct worker *worker, struct fiber *fiber) {
    if (fiber->request == MIGRATES) {
        ZL_TASK_YIELD(fiber->task);
        enqueue(&workers[(worker - workers + 1) % WORKERS], fiber, true);
    } else if (fiber->request == JOINS && fiber->awaited->done) {
        ZL_TASK_YIELD(fiber->task);
        enqueue(worker, fiber, false);
    } else if (fiber->request == JOINS) {
        ZL_TASK_SUSPEND(fiber->task, "join");
        fiber->awaited->joiner = fiber;
    } else {
        /* Still inside the task, so that the trace knows who woke the joiner. */
        ZL_FULFIL(fiber, true);
        if (fiber->joiner)
            ZL_TASK_WAKE(fiber->joiner->task);
        ZL_TASK_FINISH(fiber->task);
        if (fiber->joiner)
            enqueue(worker, fiber->joiner, false);
        fiber->done = true;
        pthread_cond_broadcast(&changed);
    }
}

static void *work(void *argument) {
    struct worker *worker = argument;
    char name[32];
    snprintf(name, sizeof name, "worker %d", (int)(worker - workers));
    ZL_THREAD_NAME(name);
    ZL_EXECUTOR_NAME("fibers");
    pthread_setspecific(worker_key, worker);
    context_adopt(&worker->context);

    pthread_mutex_lock(&lock);
    while (!root->done) {
        struct fiber *fiber = worker->running = dequeue(worker);
        if (!fiber) {
            ZL_WORKER_SLEEP();
            pthread_cond_wait(&changed, &lock);
            ZL_WORKER_WAKE();
            continue;
        }
        pthread_mutex_unlock(&lock);
        ZL_TASK_ENTER(fiber->task);
        context_switch(&worker->context, &fiber->context);
        pthread_mutex_lock(&lock);
        put_away(worker, fiber);
    }
    pthread_mutex_unlock(&lock);
    return nullptr;
}

static void switch_to_worker(struct fiber *fiber) {
    context_switch(&fiber->context, &this_worker()->context);
}

static void fiber_main(void) {
    struct fiber *fiber = this_worker()->running;
    context_arrive(&fiber->context);
    fiber->function(fiber->argument);
    fiber->request = RETURNS;
    switch_to_worker(fiber);
}

static struct fiber *fiber_create(const char *name, void (*function)(void *), void *argument) {
    struct fiber *fiber = malloc(sizeof *fiber);
    if (!fiber)
        err(1, "cannot make a fiber");
    *fiber = (struct fiber){.task = ZL_TASK_CREATE_DYN(name), .function = function, .argument = argument};
    context_create(&fiber->context, fiber_main);
    return fiber;
}

static void fiber_destroy(struct fiber *fiber) {
    context_destroy(&fiber->context);
    free(fiber);
}

struct fiber *fiber_spawn(const char *name, void (*function)(void *), void *argument) {
    struct fiber *fiber = fiber_create(name, function, argument);
    pthread_mutex_lock(&lock);
    enqueue(this_worker(), fiber, false);
    pthread_mutex_unlock(&lock);
    return fiber;
}

void fiber_join(struct fiber *fiber) {
    struct fiber *self = this_worker()->running;
    self->request = JOINS;
    self->awaited = fiber;
    switch_to_worker(self);
    ZL_AWAITED(fiber);
    fiber_destroy(fiber);
}

void fiber_migrate(void) {
    struct fiber *self = this_worker()->running;
    self->request = MIGRATES;
    switch_to_worker(self);
}

void scheduler_run(const char *name, void (*function)(void *), void *argument) {
    pthread_key_create(&worker_key, nullptr);
    for (int i = 0; i < WORKERS; i++)
        TAILQ_INIT(&workers[i].queue);
    root = fiber_create(name, function, argument);
    enqueue(&workers[0], root, false);
    for (int i = 0; i < WORKERS; i++)
        if (pthread_create(&workers[i].thread, nullptr, work, &workers[i]) != 0)
            errx(1, "cannot start a worker");
    for (int i = 0; i < WORKERS; i++)
        pthread_join(workers[i].thread, nullptr);
    fiber_destroy(root);
}
