/* The bridge to APEX. Its functions are looked up by name, so building needs nothing of it. */
#include <dlfcn.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "ending.h"
#include "nesting.h"
#include "words.h"

#define BY_NAME 1
#define MAX_NAME 4096

static struct {
    int (*init)(const char *thread, uint64_t rank, uint64_t ranks);
    void *(*start)(int kind, const char *name);
    void (*stop)(void *timer);
    void (*yield)(void *timer);
    void (*sample_value)(const char *name, double value, bool per_thread);
    void (*register_thread)(const char *name);
    void (*exit_thread)(void);
    void (*send)(uint64_t tag, uint64_t size, uint64_t target);
    void (*recv)(uint64_t tag, uint64_t size, uint64_t source, uint64_t source_thread);
} apex;

enum { NEW_THREAD, KNOWN_THREAD, ENDED_THREAD };
static thread_local int thread_stage;

/* glibc's, behind the destructors of C++'s thread_local. */
int __cxa_thread_atexit_impl(void (*destructor)(void *), void *argument, void *module);
extern void *__dso_handle;

ALWAYS_INLINE const char *name_of(struct label *label) {
    const struct label *qualified = *label->site->domain->name ? zl_bridge_qualified(label) : nullptr;
    return qualified ? qualified->name : label->name;
}

/* APEX counts no call for a part that yields, nor for one begun by apex_resume. So each part starts, and the last
 * counts. */
ALWAYS_INLINE void open_zone(struct bridge_thread *, struct zone *zone, bool) {
    zone->handle[0] = (uintptr_t)apex.start(BY_NAME, name_of(zone->label));
}

ALWAYS_INLINE void close_zone(struct bridge_thread *, struct zone *zone, bool split) {
    if (LIKELY(zone->handle[0]))
        (split ? apex.yield : apex.stop)((void *)zone->handle[0]);
}

static void enter(struct bridge_thread *thread, struct task *task, const zl_event *) {
    open_zone(thread, &task->segment, false);
}

static void leave(struct bridge_thread *thread, struct task *task, const zl_event *event) {
    close_zone(thread, &task->segment, event->kind != ZL_EVENT_TASK_FINISH);
}

static uint64_t now_ns(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static void start_range(struct bridge_thread *, struct range *range) {
    range->zone.handle[0] = now_ns();
}

/* Timers must nest, so a range is a sample of its length in seconds. */
static void end_range(struct bridge_thread *, struct range *range) {
    apex.sample_value(name_of(range->zone.label), (double)(now_ns() - range->zone.handle[0]) / 1e9, false);
}

static void sample(const zl_event *event, double value) {
    struct label *label = label_of(event);
    apex.sample_value(name_of(label), value, false);
    label_drop(label);
}

static uint64_t tag_of(const zl_event *event) {
    uint64_t tag = event->operands[0] * 0x9e3779b97f4a7c15u ^ event->operands[1];
    for (size_t i = 0; i < event->text.size; i++)
        tag = (tag ^ (unsigned char)event->text.data[i]) * 0x100000001b3u;
    return tag;
}

static void other(struct bridge_thread *, const zl_event *event) {
    if (event->kind == ZL_EVENT_PLOT)
        sample(event, event_double(event));
    else if (event->kind == ZL_EVENT_MARK || event->kind == ZL_EVENT_FRAME)
        sample(event, 1);
    else if (event->kind == ZL_EVENT_PAST_FRAME)
        sample(event, (double)(event->operands[0] - event->operands[1]) / 1e9);
    else if (event->kind == ZL_EVENT_SEND)
        apex.send(tag_of(event), event->operands[2], 0);
    else if (event->kind == ZL_EVENT_RECEIVE)
        apex.recv(tag_of(event), 0, 0, 0);
}

static const struct consumer consumer = {
    sizeof(struct task), open_zone, close_zone, enter, leave, nullptr, start_range, end_range, other, false,
};

static void end_thread(void *) {
    thread_stage = ENDED_THREAD;
    if (!bridge_ended())
        apex.exit_thread();
}

/* APEX keeps a thread in a thread_local object, so it must hear of the end before that is destroyed. */
static void register_thread(void *, const zl_event *event, zl_str name) {
    apex.register_thread(event->kind == ZL_EVENT_THREAD_NAME ? name.data : "thread");
    thread_stage = KNOWN_THREAD;
    if (gettid() != getpid())
        __cxa_thread_atexit_impl(end_thread, nullptr, (void *)&__dso_handle);
}

static void forward(void *, const zl_event *event) {
    if (UNLIKELY(bridge_ended()))
        return;
    if (UNLIKELY(thread_stage != KNOWN_THREAD) && event->kind != ZL_EVENT_THREAD_EXIT) {
        if (thread_stage == ENDED_THREAD)
            return;
        zl_bridge_with_description(event, MAX_NAME, nullptr, register_thread);
    }
    follow_event(&consumer, event);
}

static bool bind(void *library, const char *name, void *pointer) {
    void *function = dlsym(library, name);
    memcpy(pointer, (const void *)&function, sizeof function);
    return function != nullptr;
}

static const char *start(void **) {
    /* One that the program has already comes first. */
    void *library = RTLD_DEFAULT;
    const char *path = secure_getenv("ZONELINE_APEX");
    path = path && *path ? path : nullptr;
    if (!dlsym(library, "apex_init") && !(library = dlopen(path ? path : "libapex.so", RTLD_NOW | RTLD_NODELETE)))
        return path ? dlerror() : "libapex.so cannot be loaded; give its path in ZONELINE_APEX";
#define BIND(name) bind(library, "apex_" #name, (void *)&apex.name)
    if (!(BIND(init) && BIND(start) && BIND(stop) && BIND(yield) && BIND(sample_value) && BIND(register_thread) &&
          BIND(exit_thread) && BIND(send) && BIND(recv)))
        return dlerror();
    bool ours = apex.init("main", 0, 1) == 0;
    thread_stage = KNOWN_THREAD;
    zl_bridge_watch_exit();
    if (ours)
        zl_bridge_skip_exit_in_children();
    return nullptr;
}

static const zl_backend backend = {ZL_BACKEND_VERSION, "apex", start, forward};
ZL_PLUGIN_BACKEND(backend);
