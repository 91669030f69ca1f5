/* Does to its process what daemons, test runners and plugin hosts do to theirs. Each argument is a step: a word, then
 * perhaps a colon and a text. Some steps take the block, "[" to "]", that follows them. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zoneline/zoneline.h>

#define NOBODY 65534
#define MAX_THREADS 4096

/* Words up to `end`. */
struct block {
    char **words, **end;
};

static void perform(struct block block);

static void need(bool ok, const char *what) {
    if (!ok) {
        fprintf(stderr, "actor: %s: %s\n", what, strerror(errno));
        _exit(99);
    }
}

static long number(const char *text) {
    return strtol(text, NULL, 10);
}

/* "a", "b" and "c" take the inline path. */
static void begin(const char *name) {
    if (strcmp(name, "a") == 0)
        ZL_BEGIN("a");
    else if (strcmp(name, "b") == 0)
        ZL_BEGIN("b");
    else if (strcmp(name, "c") == 0)
        ZL_BEGIN("c");
    else
        ZL_BEGIN_DYN(name);
}

/* "NAME*COUNT", or one. */
static void zones(const char *text) {
    char name[64];
    size_t size = strcspn(text, "*");
    snprintf(name, sizeof name, "%.*s", (int)size, text);
    for (long left = text[size] ? number(text + size + 1) : 1; left > 0; left--) {
        begin(name);
        ZL_END();
    }
}

static void say(const char *text) {
    need(dprintf(STDOUT_FILENO, "%s\n", text) > 0, "say");
}

static void await_file(const char *path) {
    while (access(path, F_OK) != 0)
        usleep(1000);
}

static void touch(const char *path) {
    FILE *file = fopen(path, "w");
    need(file && fclose(file) == 0, path);
}

static void *perform_in_thread(void *block) {
    perform(*(struct block *)block);
    return NULL;
}

static pthread_t start_thread(struct block *block) {
    pthread_t thread;
    pthread_attr_t small_stack;
    pthread_attr_init(&small_stack);
    pthread_attr_setstacksize(&small_stack, 256 << 10);
    errno = pthread_create(&thread, &small_stack, perform_in_thread, block);
    need(errno == 0, "pthread_create");
    pthread_attr_destroy(&small_stack);
    return thread;
}

static pthread_barrier_t meeting;

static void run_threads(long count, struct block block) {
    static pthread_t threads[MAX_THREADS];
    pthread_barrier_init(&meeting, NULL, (unsigned)count);
    for (long i = 0; i < count; i++)
        threads[i] = start_thread(&block);
    for (long i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    pthread_barrier_destroy(&meeting);
}

static pthread_t latest_thread;

static void start_background(struct block block) {
    static struct block blocks[16];
    static size_t count;
    blocks[count] = block;
    latest_thread = start_thread(&blocks[count++]);
}

static void cancel_latest_thread(void) {
    void *result = NULL;
    pthread_cancel(latest_thread);
    need(pthread_join(latest_thread, &result) == 0 && result == PTHREAD_CANCELED, "cancel");
}

static void in_child(long pid, struct block block) {
    need(pid >= 0, "fork");
    if (pid == 0) {
        perform(block);
        exit(0);
    }
}

static void reap_all(void) {
    for (int status; wait(&status) > 0;)
        need(status == 0, "a child failed");
}

static void run_command(const char *how, struct block block) {
    char *words[256] = {NULL};
    memcpy(words, block.words, (size_t)(block.end - block.words) * sizeof *words);
    pid_t pid;
    if (strcmp(how, "spawn") == 0) {
        errno = posix_spawnp(&pid, words[0], NULL, NULL, words, environ);
        need(errno == 0, how);
    } else if (strcmp(how, "exec") == 0 || vfork() == 0) { /* NOLINT: vfork is what is tested */
        execvp(words[0], words);
        _exit(99);
    }
}

static void close_everything(void) {
    for (int fd = 0; fd < 1024; fd++)
        close(fd);
}

static void *plugins[8];

/* "SLOT:TEXT" */
static void use_plugin(const char *verb, const char *text) {
    void **plugin = &plugins[*text - '0'];
    if (strcmp(verb, "load") == 0) {
        *plugin = dlopen(text + 2, RTLD_NOW | RTLD_LOCAL);
        need(*plugin, *plugin ? "" : dlerror());
    } else if (strcmp(verb, "unload") == 0) {
        need(dlclose(*plugin) == 0, verb);
    } else {
        void (*call)(const char *);
        void *symbol = dlsym(*plugin, "plugin_call");
        memcpy(&call, &symbol, sizeof call);
        call(text + 2);
    }
}

/* Overwrites parts of the writable shared memory, of every size up to most of a mapping. */
static void scribble(unsigned seed) {
    char line[512];
    FILE *maps = fopen("/proc/self/maps", "r");
    need(maps, "maps");
    while (fgets(line, sizeof line, maps)) {
        char *rest, *start = (char *)strtoul(line, &rest, 16), *end = (char *)strtoul(rest + 1, &rest, 16);
        if (strncmp(rest, " rw-s", 5) != 0 || !strstr(rest, "SYSV"))
            continue;
        for (int stroke = 0; stroke < 40; stroke++) {
            size_t size = (size_t)(end - start), at = (size_t)rand_r(&seed) % (size >> rand_r(&seed) % 12);
            size_t length = (size_t)1 << rand_r(&seed) % 24;
            int fill = rand_r(&seed) % 4;
            for (; length-- && at < size; at++)
                start[at] = (char)(fill == 0 ? 0 : fill == 1 ? -1 : fill == 2 ? rand_r(&seed) % 3 : rand_r(&seed));
        }
    }
    fclose(maps);
}

static volatile sig_atomic_t signals_caught;

static void count_signal(int) {
    signals_caught++;
}

static void await_signal(void) {
    while (!signals_caught)
        usleep(1000);
    usleep(100000); /* for a second one */
    dprintf(STDOUT_FILENO, "caught %d\n", signals_caught);
}

static void limit_file_size(long size) {
    need(setrlimit(RLIMIT_FSIZE, &(struct rlimit){(rlim_t)size, (rlim_t)size}) == 0, "setrlimit");
}

static int *volatile nowhere = (int *)8;

static void step(const char *word, struct block block) {
    size_t size = strcspn(word, ":");
    const char *text = word + size + (word[size] != '\0');
#define STEP(verb, action)                                            \
    if (size == sizeof(verb) - 1 && strncmp(word, verb, size) == 0) { \
        action;                                                       \
        return;                                                       \
    }
    STEP("zones", zones(text))
    STEP("begin", begin(text))
    STEP("end", ZL_END())
    STEP("thread-name", ZL_THREAD_NAME(text))
    STEP("process-name", ZL_PROCESS_NAME(text))
    STEP("start", ZL_START(text))
    STEP("stop", ZL_STOP())

    STEP("repeat", for (long left = number(text); left > 0; left--) perform(block))
    STEP("forever", for (;;) perform(block))
    STEP("sleep", usleep((useconds_t)number(text) * 1000))
    STEP("say", say(text))
    STEP("touch", touch(text))
    STEP("await", await_file(text))

    STEP("threads", run_threads(number(text), block))
    STEP("meet", pthread_barrier_wait(&meeting))
    STEP("background", start_background(block))
    STEP("cancel", cancel_latest_thread())
    STEP("cancel-self", pthread_cancel(pthread_self()))
    STEP("test-cancel", pthread_testcancel())
    STEP("pthread_exit", pthread_exit(NULL))

    STEP("fork", in_child(fork(), block))
    STEP("_Fork", in_child(_Fork(), block))
    STEP("raw-fork", in_child(syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0), block))
    STEP("exec", run_command("exec", block))
    STEP("vfork", run_command("vfork", block))
    STEP("spawn", run_command("spawn", block))
    STEP("wait", reap_all())

    STEP("exit", exit((int)number(text)))
    STEP("_exit", _exit((int)number(text)))
    STEP("quick_exit", quick_exit((int)number(text)))
    STEP("abort", abort())
    STEP("segfault", *nowhere = 1)
    STEP("raise", raise((int)number(text)))
    STEP("catch", signal((int)number(text), count_signal))
    STEP("await-signal", await_signal())

    STEP("setsid", need(setsid() > 0, word))
    STEP("close-everything", close_everything())
    STEP("chdir", need(chdir(text) == 0, word))
    STEP("chroot", need(chroot(text) == 0 && chdir("/") == 0, word))
    STEP("setuid", need(setgid(NOBODY) == 0 && setuid(NOBODY) == 0, word))
    STEP("clearenv", clearenv())
    STEP("undumpable", prctl(PR_SET_DUMPABLE, 0))
    STEP("file-size", limit_file_size(number(text)))
    STEP("scribble", scribble((unsigned)number(text)))

    STEP("load", use_plugin("load", text))
    STEP("call", use_plugin("call", text))
    STEP("unload", use_plugin("unload", text))
    errno = EINVAL;
    need(false, word);
}

static void perform(struct block block) {
    for (char **at = block.words; at < block.end;) {
        const char *word = *at++;
        struct block inner = {at, at};
        if (at < block.end && strcmp(*at, "[") == 0) {
            inner.words = ++at;
            for (int depth = 1; depth; at++)
                depth += (strcmp(*at, "[") == 0) - (strcmp(*at, "]") == 0);
            inner.end = at - 1;
        }
        step(word, inner);
    }
}

int main(int argc, char **argv) {
    perform((struct block){argv + 1, argv + argc});
    return 0;
}
