/* Records one zone in each part of a process's and a thread's life that lies outside their main functions. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zoneline/zoneline.h>

#define KEY_ROUNDS 3

static pthread_key_t key;

/* As early as the runtime's own, and so perhaps before it. */
__attribute__((constructor(101))) static void first_constructor(void) {
    ZL_ZONE("first constructor");
}

static void exit_handler(void) {
    ZL_ZONE("exit handler");
}

__attribute__((constructor)) static void constructor(void) {
    ZL_ZONE("constructor");
    atexit(exit_handler);
}

__attribute__((destructor)) static void destructor(void) {
    ZL_ZONE("destructor");
}

__attribute__((destructor(101))) static void last_destructor(void) {
    ZL_ZONE("last destructor");
}

static void key_destructor(void *round) {
    ZL_ZONE("key destructor");
    ZL_ZONE("inside it");
    if ((intptr_t)round < KEY_ROUNDS)
        pthread_setspecific(key, (char *)round + 1);
}

static void *run_thread(void *annotates) {
    pthread_setspecific(key, (void *)1);
    if (annotates) {
        ZL_ZONE("thread");
    }
    return NULL;
}

int main(void) {
    ZL_ZONE("main");
    pthread_key_create(&key, key_destructor);
    for (intptr_t annotates = 0; annotates < 2; annotates++) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, run_thread, (void *)annotates) != 0 || pthread_join(thread, NULL) != 0)
            return 1;
    }
    if (fork() == 0) {
        ZL_BEGIN("child");
        ZL_END();
        _exit(0);
    }
    return wait(NULL) < 0;
}
