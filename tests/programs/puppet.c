/* Annotates as it is told: by each argument, then by each line of its input. An order is a word and its text. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <zoneline/zoneline.h>

ZL_DOMAIN(net, "net");
ZL_DOMAIN(disk, "disk");

static long number(const char *text) {
    return strtol(text, NULL, 10);
}

/* The literal names take the inline path; "net" and "disk" are in those domains. */
static void begin(const char *name) {
    if (strcmp(name, "a") == 0)
        ZL_BEGIN("a");
    else if (strcmp(name, "net") == 0)
        ZL_BEGIN_IN(net, "net");
    else if (strcmp(name, "disk") == 0)
        ZL_BEGIN_IN(disk, "disk");
    else
        ZL_BEGIN_DYN(name);
}

static void next(const char *name) {
    if (strcmp(name, "a") == 0)
        ZL_NEXT("a");
    else if (strcmp(name, "net") == 0)
        ZL_NEXT_IN(net, "net");
    else
        ZL_NEXT_DYN(name);
}

static void ticks(const char *count) {
    for (long i = number(count); i > 0; i--) {
        ZL_ZONE("tick");
    }
}

static void numbered(const char *count) {
    static long serial;
    for (long i = number(count); i > 0; i--) {
        char name[32];
        snprintf(name, sizeof name, "job %ld", serial++);
        ZL_ZONE_DYN(name);
    }
}

static sem_t parked;

static void *park(void *name) {
    ZL_THREAD_NAME((const char *)name);
    ZL_ZONE("parked");
    sem_post(&parked);
    pause();
    return NULL;
}

static void start_thread(const char *name, void *(*run)(void *)) {
    pthread_t thread;
    sem_init(&parked, 0, 0);
    pthread_create(&thread, NULL, run, (void *)name);
    pthread_detach(thread);
    sem_wait(&parked);
}

static void *keep_ticking(void *name) {
    ZL_THREAD_NAME((const char *)name);
    sem_post(&parked);
    while (usleep(1000) == 0)
        ticks("1");
    return NULL;
}

/* Uses CPU time and memory. */
static void work(const char *milliseconds) {
    static char memory[32 << 20];
    ZL_ZONE("work");
    for (clock_t end = clock() + number(milliseconds) * (CLOCKS_PER_SEC / 1000); clock() < end;)
        for (size_t at = 0; at < sizeof memory; at += 4096)
            ((volatile char *)memory)[at] = 1;
}

static void crash_a_child(void) {
    if (fork() == 0) {
        ZL_BEGIN("doomed");
        usleep(200000);
        abort();
    }
    wait(NULL);
}

static void wait_for_a_writing_child(void) {
    if (fork() == 0) {
        static char zeros[1 << 20];
        _exit(write(open("/dev/null", O_WRONLY), zeros, sizeof zeros) < 0);
    }
    wait(NULL);
}

/* As a server does: the title takes the place of the arguments. */
static void fork_a_titled_worker(const char *title) {
    if (fork() > 0)
        return;
    memset(program_invocation_name, 0, strlen(program_invocation_name));
    memcpy(program_invocation_name, title, strlen(title) + 1);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    printf("%d\n", getpid());
    fflush(stdout);
    keep_ticking("worker");
}

static void count_evaluations(void) {
    int evaluations = 0;
    ZL_PLOT("evaluated", ++evaluations);
    printf("%d\n", evaluations);
}

static void obey(char *order) {
    char *text = order + strcspn(order, " \n");
    if (*text)
        *text++ = '\0';
    text[strcspn(text, "\n")] = '\0';
#define ON(word, action)            \
    if (strcmp(order, word) == 0) { \
        action;                     \
        fflush(stdout);             \
        return;                     \
    }
    ON("begin", begin(text))
    ON("next", next(text))
    ON("end", ZL_END())
    ON("text", ZL_TEXT(text))
    ON("mark", ZL_MARK_DYN(text))
    ON("frame", ZL_FRAME("frame"))
    ON("ticks", ticks(text))
    ON("numbered", numbered(text))
    ON("thread-name", ZL_THREAD_NAME(text))
    ON("info", ZL_INFO("note", text))
    ON("parked-thread", start_thread(text, park))
    ON("ticking-thread", start_thread(text, keep_ticking))
    ON("pause", ZL_PAUSE())
    ON("resume", ZL_RESUME())
    ON("net", ZL_DOMAIN_ENABLE(net, number(text)))
    ON("start", ZL_START(text))
    ON("stop", ZL_STOP())
    ON("snapshot", ZL_SNAPSHOT(text))
    ON("sleep", usleep((useconds_t)number(text) * 1000))
    ON("work", work(text))
    ON("crash-a-child", crash_a_child())
    ON("writing-child", wait_for_a_writing_child())
    ON("worker", fork_a_titled_worker(text))
    ON("daemonize", if (fork() > 0) _exit(0); printf("%d\n", getpid()))
    ON("evaluate", count_evaluations())
    ON("say", puts(text))
    ON("abort", abort())
    fprintf(stderr, "unknown order: %s\n", order);
    exit(2);
}

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++)
        obey(argv[i]);
    for (char line[4096]; fgets(line, sizeof line, stdin);)
        obey(line);
    return 0;
}
