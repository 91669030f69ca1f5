/* The kinds of event, shared by the runtime, the writer and the file format. Their codes are stored in traces. */
#ifndef ZONELINE_WIRE_EVENTS_H
#define ZONELINE_WIRE_EVENTS_H

#include <stdint.h>

enum event_trait {
    EVENT_HAS_SITE = 1,
    EVENT_HAS_TIME = 2, /* without it, an event has the time of the one before it */
    EVENT_HAS_TEXT = 4,
    EVENT_SHARED = 8, /* concerns something that several threads touch, so readers take it in time order */
};

#define EVENT_MAX_OPERANDS 3

/* X(name, code, traits, number of 64-bit operands), with the operands in the comment. Task and range ids are unique in
 * their process. An id of a future, flow or message is its text if it has one, else (high, low). */
/* clang-format off */
#define EVENT_KINDS(X)                                                                                               \
    X(BEGIN,          1,  EVENT_HAS_TIME | EVENT_HAS_SITE, 0)                                                        \
    X(END,            2,  EVENT_HAS_TIME, 0)                                                                         \
    X(NEXT,           3,  EVENT_HAS_TIME | EVENT_HAS_SITE, 0) /* does nothing where no zone is open */               \
    X(TEXT,           4,  EVENT_HAS_TEXT, 0)                                                                         \
    X(VALUE,          5,  0, 1)                                                                                      \
    X(COLOR,          6,  0, 1)                                                                                      \
    X(ARG_INT,        7,  EVENT_HAS_SITE, 1) /* the site's name is the key */                                        \
    X(ARG_UINT,       8,  EVENT_HAS_SITE, 1)                                                                         \
    X(ARG_DOUBLE,     9,  EVENT_HAS_SITE, 1)                                                                         \
    X(ARG_TEXT,       10, EVENT_HAS_SITE | EVENT_HAS_TEXT, 0)                                                        \
    X(RANGE_START,    11, EVENT_HAS_TIME | EVENT_SHARED | EVENT_HAS_SITE, 1) /* range */                             \
    X(RANGE_END,      12, EVENT_HAS_TIME | EVENT_SHARED, 1) /* range */                                              \
    X(MARK,           13, EVENT_HAS_TIME | EVENT_HAS_SITE, 0)                                                        \
    X(MESSAGE,        14, EVENT_HAS_TIME | EVENT_SHARED | EVENT_HAS_SITE | EVENT_HAS_TEXT, 2) /* severity, colour */ \
    X(PLOT,           15, EVENT_HAS_TIME | EVENT_SHARED | EVENT_HAS_SITE, 1) /* a double's bits */                   \
    X(FRAME,          16, EVENT_HAS_TIME | EVENT_SHARED | EVENT_HAS_SITE, 0)                                         \
    X(STALL,          17, EVENT_HAS_TIME, 1) /* nanoseconds that the thread has just waited for the writer */        \
    /* Events dropped; tasks that left the thread meanwhile; zones that then ended on the stack below those. */      \
    X(LOSS,           18, EVENT_HAS_TIME, 3)                                                                         \
    X(MISUSE,         19, EVENT_HAS_TIME, 2) /* enum event_misuse, task; stands for a call that was ignored */       \
    X(PAUSE,          20, EVENT_HAS_TIME | EVENT_SHARED, 0) /* of the process, or one of its domains switched off */ \
    X(RESUME,         21, EVENT_HAS_TIME | EVENT_SHARED, 0)                                                          \
    X(TASK_CREATE,    22, EVENT_HAS_TIME | EVENT_SHARED | EVENT_HAS_SITE, 1) /* task */                              \
    X(TASK_STAGE,     23, EVENT_HAS_TIME | EVENT_SHARED | EVENT_HAS_SITE, 1) /* task */                              \
    X(TASK_READY,     24, EVENT_HAS_TIME | EVENT_SHARED, 1) /* task */                                               \
    X(TASK_ENTER,     25, EVENT_HAS_TIME | EVENT_SHARED, 2) /* task, phase from 1 */                                 \
    X(TASK_SUSPEND,   26, EVENT_HAS_TIME | EVENT_SHARED | EVENT_HAS_SITE, 1) /* task; the name is the reason */      \
    X(TASK_YIELD,     27, EVENT_HAS_TIME | EVENT_SHARED, 1) /* task */                                               \
    X(TASK_WAKE,      28, EVENT_HAS_TIME | EVENT_SHARED, 1) /* task; may precede the suspension that it ends */      \
    X(TASK_STOLEN,    29, EVENT_HAS_TIME | EVENT_SHARED, 2) /* task, the program's number for the victim */          \
    X(TASK_RENAME,    30, EVENT_HAS_TIME | EVENT_SHARED | EVENT_HAS_SITE, 1) /* task */                              \
    X(TASK_FINISH,    31, EVENT_HAS_TIME | EVENT_SHARED, 1) /* task; also leaves it, if it runs innermost here */    \
    X(NAMING_BEGIN,   32, EVENT_HAS_SITE, 0)                                                                         \
    X(NAMING_END,     33, 0, 0)                                                                                      \
    X(WORKER_SLEEP,   34, EVENT_HAS_TIME, 0)                                                                         \
    X(WORKER_WAKE,    35, EVENT_HAS_TIME, 0)                                                                         \
    X(FULFIL,         36, EVENT_HAS_TIME | EVENT_SHARED | EVENT_HAS_TEXT, 3) /* high, low, ok */                     \
    X(AWAITED,        37, EVENT_HAS_TIME | EVENT_SHARED | EVENT_HAS_TEXT, 2) /* high, low */                         \
    X(FLOW,           38, EVENT_HAS_TEXT, 2) /* high, low; data on the innermost zone */                             \
    X(SEND,           39, EVENT_HAS_TIME | EVENT_SHARED | EVENT_HAS_TEXT, 3) /* high, low, bytes */                  \
    X(RECEIVE,        40, EVENT_HAS_TIME | EVENT_SHARED | EVENT_HAS_TEXT, 2) /* high, low */                         \
    X(LOCK_NAME,      41, EVENT_HAS_TIME | EVENT_SHARED | EVENT_HAS_SITE, 1) /* address */                           \
    X(LOCK_WAIT,      42, EVENT_HAS_TIME | EVENT_SHARED, 2) /* address, 1 if shared */                               \
    X(LOCK_ACQUIRED,  43, EVENT_HAS_TIME | EVENT_SHARED, 2) /* address, 1 if shared; a successful try too */         \
    X(LOCK_FAILED,    44, EVENT_HAS_TIME | EVENT_SHARED, 2) /* address, 1 if shared; ends a wait, if there is one */ \
    X(LOCK_RELEASED,  45, EVENT_HAS_TIME | EVENT_SHARED, 2) /* address, 1 if shared */                               \
    X(ALLOC,          46, EVENT_HAS_TIME | EVENT_SHARED | EVENT_HAS_SITE, 2) /* address, size; named by pool */      \
    X(FREE,           47, EVENT_HAS_TIME | EVENT_SHARED | EVENT_HAS_SITE, 1) /* address; named by pool */            \
    X(END_OUTER,      48, EVENT_HAS_TIME, 1) /* how many zones inside the one that ends stay open */                 \
    X(PAST_FRAME,     49, EVENT_HAS_TIME | EVENT_HAS_SITE, 2) /* nanoseconds since it began, and since it ended */
/* clang-format on */

#define EVENT_ENUMERATOR(name, code, traits, operands) EVENT_##name = (code),
enum event_kind { EVENT_KINDS(EVENT_ENUMERATOR) EVENT_KIND_LIMIT };

enum event_misuse {
    MISUSE_ENTER_RUNNING = 1, /* entered a task that was running */
    MISUSE_FINISHED_TASK = 2, /* used or finished a task that had finished */
    MISUSE_NOT_RUNNING = 3,   /* left or finished a task that ran on another thread, or left one that did not run */
};

struct event_shape {
    uint8_t known, traits, operands;
};

static inline struct event_shape event_shape(unsigned kind) {
#define EVENT_SHAPE(name, code, traits, operands) [code] = {1, (traits), (operands)},
    static const struct event_shape shapes[256] = {EVENT_KINDS(EVENT_SHAPE)};
    return shapes[kind & 0xff];
}

/* An event's kind and site in 32 bits. */
#define EVENT_MAX_SITE 0xffffffu

static inline uint32_t event_op(unsigned kind, uint32_t site) {
    return site << 8 | kind;
}

static inline unsigned event_op_kind(uint32_t op) {
    return op & 0xff;
}

static inline uint32_t event_op_site(uint32_t op) {
    return op >> 8;
}

/* Longer names and texts are cut at a character boundary and end in an ellipsis. */
#define EVENT_MAX_NAME 4096u
#define EVENT_MAX_TEXT (1u << 20)

/* Zones and tasks nested deeper than this on one thread are dropped and counted. */
#define EVENT_MAX_DEPTH (1u << 20)

#endif
