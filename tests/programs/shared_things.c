/* Uses each macro of flows, locks and memory. The argument chooses which. */
#include <pthread.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <zoneline/zoneline.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t about_to_wait;
static char blocks[8];

static void link_ids(void) {
    ZL_FLOW(7);
    ZL_FLOW(ZL_ID(UINT64_MAX));
    ZL_FLOW(ZL_ID128(1, 2));
    ZL_FLOW(ZL_ID_STR("order-17"));
    ZL_FLOW(ZL_ID_STR(""));
    ZL_TEXT("only text");
}

static void *consume(void *unused) {
    ZL_ZONE("consume");
    link_ids();
    ZL_RECEIVE(ZL_ID_STR("order-17"));
    ZL_RECEIVE(ZL_ID128(1, 2));
    return unused;
}

static void flows(void) {
    ZL_BEGIN("produce");
    link_ids();
    ZL_SEND(ZL_ID_STR("order-17"), 100);
    ZL_SEND(ZL_ID128(1, 2), 20);
    ZL_SEND(7, 3);
    ZL_END();
    pthread_t thread;
    pthread_create(&thread, NULL, consume, NULL);
    pthread_join(thread, NULL);
}

static void *contend(void *unused) {
    ZL_ZONE("waiter");
    bool acquired = pthread_mutex_trylock(&mutex) == 0;
    ZL_LOCK_TRY(&mutex, acquired);
    ZL_LOCK_WAIT(&mutex);
    pthread_barrier_wait(&about_to_wait);
    pthread_mutex_lock(&mutex);
    ZL_LOCK_ACQUIRED(&mutex);
    ZL_LOCK_RELEASED(&mutex);
    pthread_mutex_unlock(&mutex);
    return unused;
}

static void locks(void) {
    ZL_LOCK_NAME(&mutex, "queue");
    pthread_barrier_init(&about_to_wait, NULL, 2);
    ZL_BEGIN("holder");
    pthread_mutex_lock(&mutex);
    ZL_LOCK_ACQUIRED(&mutex);
    pthread_t thread;
    pthread_create(&thread, NULL, contend, NULL);
    pthread_barrier_wait(&about_to_wait);
    nanosleep(&(struct timespec){.tv_nsec = 5000000}, NULL);
    ZL_LOCK_RELEASED(&mutex);
    pthread_mutex_unlock(&mutex);
    ZL_END();
    pthread_join(thread, NULL);

    ZL_LOCK_WAIT_SHARED(0x100);
    ZL_LOCK_ACQUIRED_SHARED(0x100);
    ZL_LOCK_RELEASED_SHARED(0x100);
    ZL_LOCK_TRY_SHARED(0x100, false);
    ZL_LOCK_TRY_SHARED(0x100, true);
    ZL_LOCK_RELEASED_SHARED(0x100);
    ZL_LOCK_RELEASED(&mutex);
}

static void memory(void) {
    ZL_ZONE("build");
    ZL_ALLOC(&blocks[0], 100);
    ZL_ALLOC(&blocks[1], 20); /* leaks */
    ZL_FREE(&blocks[0]);
    ZL_FREE(&blocks[0]); /* twice */
    ZL_FREE(NULL);
    ZL_POOL_ALLOC("gpu", &blocks[1], 1000);
    ZL_POOL_ALLOC_DYN("gpu", &blocks[2], 2000);
    ZL_POOL_FREE("gpu", &blocks[2]);
    ZL_POOL_FREE_DYN("gpu", &blocks[1]);
}

/* Ends what began before the recording, in a parent process and during a pause. */
static void unseen(const char *trace) {
    ZL_ALLOC(&blocks[0], 1);
    ZL_LOCK_ACQUIRED(0x200);
    if (trace)
        ZL_START(trace);
    ZL_FREE(&blocks[0]);
    ZL_LOCK_RELEASED(0x200);

    ZL_LOCK_NAME(&mutex, "inherited");
    ZL_ALLOC(&blocks[1], 1);
    ZL_LOCK_ACQUIRED(&mutex);
    pid_t child = fork();
    ZL_FREE(&blocks[1]);
    ZL_LOCK_RELEASED(&mutex);
    ZL_LOCK_ACQUIRED(&mutex);
    ZL_LOCK_RELEASED(&mutex);
    if (child == 0)
        _exit(0);
    waitpid(child, NULL, 0);

    ZL_PAUSE();
    ZL_ALLOC(&blocks[2], 1);
    ZL_LOCK_ACQUIRED(&mutex);
    ZL_RESUME();
    ZL_FREE(&blocks[2]);
    ZL_LOCK_RELEASED(&mutex);
}

int main(int count, char **arguments) {
    if (count < 2)
        return 2;
    if (strcmp(arguments[1], "flows") == 0)
        flows();
    else if (strcmp(arguments[1], "locks") == 0)
        locks();
    else if (strcmp(arguments[1], "memory") == 0)
        memory();
    else
        unseen(arguments[2]);
    return 0;
}
