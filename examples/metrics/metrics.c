/* A backend of your own: a metrics sink that counts the zones of each site, and prints the counts at exit.
 *
 *     cc -shared -fPIC $(pkg-config --cflags zoneline) -o backend-metrics.so metrics.c
 *     ZONELINE_BACKENDS=./backend-metrics.so ./app
 */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <zoneline/backend.h>

struct counter {
    struct counter *next;
    const zl_site *site;
    atomic_ullong zones;
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct counter *counters;
static pid_t owner;

/* The site's word is shared between threads, so it is read and written atomically. */
static struct counter *counter_of(const zl_event *event) {
    struct counter *counter = __atomic_load_n(event->site_data, __ATOMIC_ACQUIRE);
    if (counter)
        return counter;
    pthread_mutex_lock(&mutex);
    counter = *event->site_data;
    if (!counter && (counter = calloc(1, sizeof *counter))) {
        counter->site = event->site;
        counter->next = counters;
        counters = counter;
        __atomic_store_n(event->site_data, counter, __ATOMIC_RELEASE);
    }
    pthread_mutex_unlock(&mutex);
    return counter;
}

static void count(void *, const zl_event *event) {
    struct counter *counter =
        event->kind == ZL_EVENT_BEGIN || event->kind == ZL_EVENT_NEXT ? counter_of(event) : nullptr;
    if (counter)
        atomic_fetch_add_explicit(&counter->zones, 1, memory_order_relaxed);
}

/* A forked child gets no events, and leaves the printing to its parent. */
static void print(void) {
    if (getpid() != owner)
        return;
    pthread_mutex_lock(&mutex);
    for (const struct counter *counter = counters; counter; counter = counter->next) {
        const zl_site *site = counter->site;
        fprintf(stderr, "%llu %s\n", atomic_load(&counter->zones), *site->name ? site->name : site->function);
    }
    pthread_mutex_unlock(&mutex);
}

static const char *start(void **) {
    owner = getpid();
    return atexit(print) == 0 ? nullptr : "no room for an exit handler";
}

static const zl_backend metrics = {ZL_BACKEND_VERSION, "metrics", start, count};
ZL_PLUGIN_BACKEND(metrics);
