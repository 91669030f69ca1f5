/* The interface by which a backend receives a program's annotations as they happen.
 *
 *     static void count(void *context, const zl_event *event) {
 *         if (event->kind == ZL_EVENT_BEGIN)
 *             atomic_fetch_add(&zones, 1);
 *     }
 *     static const zl_backend counter = {ZL_BACKEND_VERSION, "counter", NULL, count};
 *     ZL_PLUGIN_BACKEND(counter);
 *
 *     $ cc -shared -fPIC -o counter.so counter.c && ZONELINE_BACKENDS=./counter.so ./app
 *
 * Events come on the thread that annotates, after pauses, domains and sampling have been applied, and with misuse of
 * tasks taken out. All else comes as the program did it: an end may have no begin, most of all in a backend that starts
 * late. Annotations made inside a backend are ignored. A backend runs until the process ends, but not in a forked
 * child.
 */
#ifndef ZONELINE_BACKEND_H
#define ZONELINE_BACKEND_H

#include "functions.h"

#define ZL_BACKEND_VERSION 1

/* With the operands of each. Later versions add kinds, which a backend ignores. Task and range ids are never reused. An
 * id of a future, flow or message is the event's text if it has any, else (high, low). */
enum zl_event_kind {
    ZL_EVENT_BEGIN = 1,
    ZL_EVENT_END,  /* how many zones inside the one that ends stay open: 0, unless from zl_end_outer */
    ZL_EVENT_NEXT, /* an end and a begin; nothing where no zone is open */
    ZL_EVENT_TEXT,
    ZL_EVENT_VALUE,      /* int64_t */
    ZL_EVENT_COLOR,      /* 0xRRGGBB */
    ZL_EVENT_ARG_INT,    /* value; the name is the key */
    ZL_EVENT_ARG_UINT,   /* value */
    ZL_EVENT_ARG_DOUBLE, /* a double's bits */
    ZL_EVENT_ARG_TEXT,
    ZL_EVENT_RANGE_START, /* range */
    ZL_EVENT_RANGE_END,   /* range */
    ZL_EVENT_MARK,
    ZL_EVENT_MESSAGE, /* severity, colour */
    ZL_EVENT_PLOT,    /* a double's bits */
    ZL_EVENT_FRAME,
    ZL_EVENT_PAUSE = 20, /* the ends of what is open still follow */
    ZL_EVENT_RESUME,
    ZL_EVENT_TASK_CREATE,  /* task */
    ZL_EVENT_TASK_STAGE,   /* task */
    ZL_EVENT_TASK_READY,   /* task */
    ZL_EVENT_TASK_ENTER,   /* task, phase from 1; it runs inside any task that is running on the thread */
    ZL_EVENT_TASK_SUSPEND, /* task, which is the innermost; the name is the reason */
    ZL_EVENT_TASK_YIELD,   /* task, which is the innermost */
    ZL_EVENT_TASK_WAKE,    /* task */
    ZL_EVENT_TASK_STOLEN,  /* task, victim */
    ZL_EVENT_TASK_RENAME,  /* task */
    ZL_EVENT_TASK_FINISH,  /* task, which is the innermost or is not running */
    ZL_EVENT_NAMING_BEGIN,
    ZL_EVENT_NAMING_END,
    ZL_EVENT_WORKER_SLEEP,
    ZL_EVENT_WORKER_WAKE,
    ZL_EVENT_FULFIL,          /* high, low, ok */
    ZL_EVENT_AWAITED,         /* high, low */
    ZL_EVENT_FLOW,            /* high, low */
    ZL_EVENT_SEND,            /* high, low, bytes */
    ZL_EVENT_RECEIVE,         /* high, low */
    ZL_EVENT_LOCK_NAME,       /* address */
    ZL_EVENT_LOCK_WAIT,       /* address, ZL_EXCLUSIVE or ZL_SHARED */
    ZL_EVENT_LOCK_ACQUIRED,   /* the same; with no wait before it, a try that succeeded */
    ZL_EVENT_LOCK_FAILED,     /* the same */
    ZL_EVENT_LOCK_RELEASED,   /* the same */
    ZL_EVENT_ALLOC,           /* address, size; the name is the pool's */
    ZL_EVENT_FREE,            /* address */
    ZL_EVENT_PAST_FRAME = 49, /* nanoseconds since it began, and since it ended */
    /* These have their value as text, and may be repeated. */
    ZL_EVENT_THREAD_NAME = 0x72,
    ZL_EVENT_EXECUTOR_NAME,
    ZL_EVENT_PROCESS_NAME,
    ZL_EVENT_INFO, /* the name is the key */
    ZL_EVENT_THREAD_EXIT = 0x80
};

/* All of it but `site` is valid only during the call. */
typedef struct zl_event {
    uint32_t kind;
    /* Never null. It and its strings, none of which is null, last as long as the process, also after the code that it
     * stands for is unloaded. Equal sites are one object. */
    const zl_site *site;
    zl_str name; /* a name given at run time; where its data is null, the site's name counts */
    zl_str text;
    uint64_t operands[3];
    /* The backend's own words for this site and this thread, which start as null. Threads share the first. */
    void **site_data, **thread_data;
} zl_event;

typedef struct zl_backend {
    uint32_t version; /* ZL_BACKEND_VERSION */
    const char *name;
    /* May be null. Called once, before any event. It returns null, or why the backend cannot run. `event` is read
     * after it. */
    const char *(*start)(void **context);
    void (*event)(void *context, const zl_event *event);
} zl_backend;

ZL_I_BEGIN_API

/* Starts a backend, which must last as long as the process. Returns 0, or -1 after one line on stderr. There can be
 * eight; one whose name is running already is left out. */
ZL_API int zl_backend_add(const zl_backend *backend) ZL_I_OFF(-1);

/* Starts it if its name has been asked for. ZL_LINKED_BACKEND calls this. */
ZL_API void zl_backend_offer(const zl_backend *backend) ZL_I_OFF();

ZL_I_END_API

/* Makes a shared object the plugin of that backend. It need not link libzoneline. */
#define ZL_PLUGIN_BACKEND(backend)                                                           \
    ZL_I_BEGIN_C                                                                             \
    extern __attribute__((visibility("default"))) const zl_backend *const zl_plugin_backend; \
    ZL_I_END_C                                                                               \
    const zl_backend *const zl_plugin_backend = &(backend)

/* Puts a backend into the program itself, to start when its name is asked for, in place of any plugin of that name. The
 * note tells that to a runtime which starts before this constructor; `name` is the backend's, as a literal. */
#define ZL_LINKED_BACKEND(backend, name)                                                          \
    __asm__(".pushsection .note.zoneline,\"a\",%note\n.balign 4\n.long 9, 2f - 1f, 0\n"           \
            ".asciz \"Zoneline\"\n.balign 4\n1: .asciz \"" name "\"\n2: .balign 4\n.popsection"); \
    __attribute__((constructor(200))) static void zl_i_offer_backend(void) {                      \
        zl_backend_offer(&(backend));                                                             \
    }                                                                                             \
    struct zl_site

#endif
