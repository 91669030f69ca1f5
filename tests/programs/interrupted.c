/* Annotates in a signal handler that a timer keeps running in the middle of other annotations. Prints how many zones of
 * each kind it tried. With the argument "exit" the handler ends the process in the end. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <zoneline/zoneline.h>

#define SIGNALS 300

static volatile sig_atomic_t handled;
static volatile long interrupted;
static int handler_exits;

static void set_timer(long microseconds) {
    setitimer(ITIMER_REAL, &(struct itimerval){{0, microseconds}, {0, microseconds}}, NULL);
}

static void report(void) {
    set_timer(0);
    printf("%ld %d\n", interrupted, handled);
}

static void handle(int) {
    if (handled == SIGNALS)
        return;
    if (!handler_exits) {
        ZL_ZONE("handler");
    }
    if (++handled == SIGNALS && handler_exits)
        exit(0);
}

int main(int argc, char **argv) {
    handler_exits = argc > 1 && strcmp(argv[1], "exit") == 0;
    atexit(report);
    ZL_MARK("started");
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = handle}, NULL);
    set_timer(200);
    for (; handled < SIGNALS; interrupted++) {
        ZL_ZONE("interrupted");
        if (interrupted % 4 == 0)
            ZL_TEXT("through the library");
        if (interrupted % 16 == 0)
            ZL_THREAD_NAME("under the lock");
    }
    return 0;
}
