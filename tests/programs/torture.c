/* A random tree of processes and threads that records until it is killed, and keeps its own tally in a shared file:
 *
 *     torture TALLY SEED [COMMAND...]
 *
 * COMMAND runs this program again. Each worker, which is a thread, has a row of the tally and names its zones after it.
 * It counts an annotation before and after making it, so the trace's count must lie between the two. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zoneline/zoneline.h>

#define WORKERS 64
#define MAX_DEPTH 12
#define LONG_TEXT 40000

struct count {
    _Atomic uint64_t tried, done;
};

struct row {
    _Atomic uint64_t tid;
    struct count begins, ends, marks;
};

static struct tally {
    _Atomic uint64_t workers;
    struct row rows[WORKERS];
} *tally;

static int word_count;
static char **words;
static char text[LONG_TEXT];

#define COUNTED(count, annotation) \
    do {                           \
        (count).tried++;           \
        annotation;                \
        (count).done++;            \
    } while (0)

static void work(unsigned seed);

static void *work_in_thread(void *seed) {
    work((unsigned)(uintptr_t)seed);
    return NULL;
}

static void start_program(unsigned seed, int replace) {
    char seed_text[16], *command[64] = {NULL};
    snprintf(seed_text, sizeof seed_text, "%u", seed);
    int size = word_count - 3;
    memcpy(command, words + 3, (size_t)size * sizeof *words);
    memcpy(command + size, words + 1, (size_t)(word_count - 1) * sizeof *words);
    command[size + 1] = seed_text;
    if (!command[0])
        return;
    if (replace)
        execvp(command[0], command);
    else
        posix_spawnp(&(pid_t){}, command[0], NULL, NULL, command, environ);
}

static void multiply(unsigned seed) {
    pthread_t thread;
    switch (seed % 8) {
    case 0:
        start_program(seed, 0);
        break;
    case 1:
    case 2:
        /* The sanitizers' own locks do not survive a fork among threads. */
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
        if (fork() == 0) {
            work(seed);
            _exit(0);
        }
        break;
#endif
    default:
        if (pthread_create(&thread, NULL, work_in_thread, (void *)(uintptr_t)seed) == 0)
            pthread_detach(thread);
    }
}

static void die(unsigned seed) {
    switch (seed % 4) {
    case 0:
        _exit(1);
    case 1:
        raise(SIGKILL);
        break;
    case 2:
        start_program(seed, 1);
        break;
    default:
        abort();
    }
}

static void begin(unsigned random, const char *name) {
    if (random % 4 == 0)
        ZL_BEGIN_DYN(name);
    else if (random % 4 == 1)
        ZL_BEGIN("one");
    else
        ZL_BEGIN("other");
}

static void work(unsigned seed) {
    uint64_t index = tally->workers++;
    if (index >= WORKERS)
        return;
    struct row *row = &tally->rows[index];
    char name[32];
    snprintf(name, sizeof name, "worker %d", (int)index);
    row->tid = (uint64_t)gettid();
    ZL_THREAD_NAME(name);
    long steps = index == 0 || rand_r(&seed) % 2 ? -1 : rand_r(&seed) % 20000;
    for (int depth = 0; steps--;) {
        unsigned choice = (unsigned)rand_r(&seed) % 100000, detail = (unsigned)rand_r(&seed);
        if (choice < 45000 && depth < MAX_DEPTH) {
            COUNTED(row->begins, begin(detail, name));
            depth++;
        } else if (choice < 90000 && depth) {
            COUNTED(row->ends, ZL_END());
            depth--;
        } else if (choice < 95000) {
            COUNTED(row->marks, ZL_MARK_DYN(name));
        } else if (choice < 99900 && depth) {
            ZL_TEXT((zl_str){text, 1 + detail % (detail % 499 ? 50 : LONG_TEXT)});
        } else if (choice >= 99900 && choice < 99960) {
            usleep(detail % 4000);
        } else if (choice >= 99960 && choice < 99999 && tally->workers < WORKERS) {
            multiply(detail);
        } else if (choice == 99999 && getpid() != (pid_t)tally->rows[0].tid) {
            die(detail);
        }
    }
}

int main(int argc, char **argv) {
    word_count = argc;
    words = argv;
    int fd = argc > 2 ? open(argv[1], O_RDWR | O_CLOEXEC) : -1;
    tally = mmap(NULL, sizeof *tally, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (tally == MAP_FAILED)
        return 2;
    memset(text, 't', sizeof text);
    signal(SIGCHLD, SIG_IGN);
    work((unsigned)strtoul(argv[2], NULL, 10));
    return 0;
}
