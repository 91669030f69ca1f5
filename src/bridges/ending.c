#include "ending.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

bool zl_bridge_ended;
static int child_status = -1;

static void end(void) {
    __atomic_store_n(&zl_bridge_ended, true, __ATOMIC_RELAXED);
    if (child_status >= 0) {
        fflush(nullptr);
        _exit(child_status);
    }
}

void zl_bridge_watch_exit(void) {
    atexit(end);
}

static void note_status(int status, void *) {
    child_status = status & 0xff;
}

static void after_fork(void) {
    on_exit(note_status, nullptr);
}

void zl_bridge_skip_exit_in_children(void) {
    pthread_atfork(nullptr, nullptr, after_fork);
}
