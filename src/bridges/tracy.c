/* The bridge to Tracy. */
#include "tracy.h"

#include <inttypes.h>
#include <unistd.h>

#include "ending.h"
#include "tracy_client.h"
#include "words.h"

/* Tracy holds 32,767, and the program may have some of its own. */
#define MAX_LOCATIONS 24000
#define MAX_CALLSTACK 60
#define SUSPENDED_COLOR 0x707070

#ifdef TRACY_FIBERS
#define HAS_FIBERS true
#else
#define HAS_FIBERS false
#endif

/* The words of a thread. */
enum { THREAD_ID, SHOWN_ROW, SHOWN_IN };
/* The last word of a zone's handle; Tracy's context comes before it. */
enum { CONNECTION = 2 };
static_assert(sizeof(TracyCZoneCtx) <= CONNECTION * sizeof(uint64_t), "a context fits a handle");

struct tracy_task {
    struct task task;
    struct row *row;            /* its own fiber, or that of the task it runs inside; else null */
    struct zone phase, waiting; /* open while they have a label */
};

typedef struct ___tracy_source_location_data location;

static int callstack;

ALWAYS_INLINE TracyCZoneCtx context_of(const struct zone *zone) {
    TracyCZoneCtx context;
    memcpy(&context, zone->handle, sizeof context);
    return context;
}

static void show_row(struct bridge_thread *thread, const struct row *row) {
#ifdef TRACY_FIBERS
    uint64_t connection = connection_now(), shown = thread->own[SHOWN_IN] == connection ? thread->own[SHOWN_ROW] : 0;
    if (connection && row && (uintptr_t)row != shown)
        ___tracy_fiber_enter(row->name);
    else if (connection && !row && shown)
        ___tracy_fiber_leave();
    thread->own[SHOWN_IN] = connection;
    thread->own[SHOWN_ROW] = (uintptr_t)row;
#else
    (void)thread, (void)row;
#endif
}

static struct row *row_of(const struct task *task) {
    return task ? ((const struct tracy_task *)task)->row : nullptr;
}

/* With fibers a thread has the number of the capture that knows where it is. */
[[maybe_unused]] ALWAYS_INLINE uint64_t connection_of(const struct bridge_thread *thread) {
    return HAS_FIBERS ? thread->own[SHOWN_IN] : connection_now();
}

static const char *lasting(const char *text) {
    return strlen(text) <= MAX_TEXT ? text : label_named(text)->name;
}

static const location no_location = {"(other)", "", "", 0, 0};

static void *make_location(struct label *label) {
    static unsigned count;
    const zl_site *site = label->site;
    location *made = count < MAX_LOCATIONS ? zl_bridge_allocate(sizeof *made) : nullptr;
    if (!made)
        return (void *)&no_location;
    count++;
    *made = (location){label->size ? label->name : nullptr, lasting(site->function), lasting(site->file), site->line,
                       site->color};
    return made;
}

ALWAYS_INLINE void begin_at(struct zone *zone, const location *where) {
    TracyCZoneCtx context = UNLIKELY(callstack) ? ___tracy_emit_zone_begin_callstack(where, callstack, 1)
                                                : ___tracy_emit_zone_begin(where, 1);
    memcpy(zone->handle, &context, sizeof context);
}

/* Tracy's statistics go by location, so a name has one of its own while there are any. */
static __attribute__((noinline)) void begin_slowly(struct zone *zone) {
    struct label *label = zone->label;
    struct label *located = label->lasting ? label : zl_bridge_label(label->site, str_of(""), false);
    const location *where = label_handle(located, LOCATION, make_location);
    begin_at(zone, where);
    if (label->size && (located != label || where == &no_location))
        ___tracy_emit_zone_name(context_of(zone), label->name, label->size);
}

ALWAYS_INLINE void open_zone(struct bridge_thread *thread, struct zone *zone, bool) {
#ifdef TRACY_ON_DEMAND
    if (!(zone->handle[CONNECTION] = connection_of(thread)))
        return;
#else
    (void)thread;
#endif
    const location *where = __atomic_load_n(&zone->label->handles[LOCATION], __ATOMIC_ACQUIRE);
    if (LIKELY(where && where != &no_location))
        begin_at(zone, where);
    else
        begin_slowly(zone);
}

ALWAYS_INLINE bool is_shown(const struct zone *zone) {
    return zone && is_current(zone->handle[CONNECTION]);
}

ALWAYS_INLINE void close_zone(struct bridge_thread *, struct zone *zone, bool) {
    if (is_shown(zone))
        ___tracy_emit_zone_end(context_of(zone));
}

static void say(zl_str text, uint64_t severity, uint64_t color) {
#ifdef CLIENT_0_14
    ___tracy_emit_logString((int8_t)severity, (int32_t)color, 0, text.size, text.data);
#else
    color = color ? color : severity >= ZL_ERROR ? 0xff6060 : severity == ZL_WARNING ? 0xffd040 : 0;
    if (color)
        ___tracy_emit_messageC(text.data, text.size, (uint32_t)color, 0);
    else
        ___tracy_emit_message(text.data, text.size, 0);
#endif
}

static void open_own(struct bridge_thread *thread, struct zone *zone, struct label *label, uint64_t phase) {
    zone->label = label;
    open_zone(thread, zone, false);
    if (is_shown(zone))
        ___tracy_emit_zone_value(context_of(zone), phase);
}

static void close_own(struct bridge_thread *thread, struct zone *zone) {
    if (zone->label) {
        close_zone(thread, zone, false);
        label_drop(zone->label);
        zone->label = nullptr;
    }
}

static void enter(struct bridge_thread *thread, struct task *task, const zl_event *event) {
    struct tracy_task *own = (struct tracy_task *)task;
    if (HAS_FIBERS && !task->resumed)
        task->keeps_zones = (own->row = zl_tracy_take_row(task->segment.label)) != nullptr;
    if (!task->keeps_zones)
        own->row = row_of(task->outer);
    show_row(thread, own->row);
    close_own(thread, &own->waiting);
    if (!own->phase.label && event->kind == ZL_EVENT_TASK_ENTER)
        open_own(thread, &own->phase, label_copy(task->segment.label), task->phase);
}

static void begin_waiting(struct bridge_thread *thread, struct tracy_task *own, const zl_event *event) {
    char buffer[WORDS_BUFFER];
    struct words words = WORDS_IN(buffer);
    zl_bridge_format(&words, event->kind == ZL_EVENT_TASK_YIELD ? "yielded" : "suspended: ");
    zl_bridge_add(&words, event_name(event));
    open_own(thread, &own->waiting, zl_bridge_label(event->site, words_str(&words), event->name.data), own->task.phase);
    if (is_shown(&own->waiting))
        ___tracy_emit_zone_color(context_of(&own->waiting), SUSPENDED_COLOR);
}

/* On a fiber, the zone of a phase stays open as long as any zone inside it does. */
static void leave(struct bridge_thread *thread, struct task *task, const zl_event *event) {
    struct tracy_task *own = (struct tracy_task *)task;
    bool finished = event->kind == ZL_EVENT_TASK_FINISH;
    if (!task->keeps_zones || !task->depth)
        close_own(thread, &own->phase);
    if (task->keeps_zones && !finished)
        begin_waiting(thread, own, event);
    show_row(thread, row_of(task->outer));
    if (task->keeps_zones && finished)
        zl_tracy_return_row(own->row);
}

static void mention(struct bridge_thread *, const struct label *task, const zl_event *event) {
    static const char *const verbs[] = {"created", "staged", "ready",  nullptr,   nullptr,
                                        nullptr,   "woken",  "stolen", "renamed", "finished"};
    if (!connection_now())
        return;
    char buffer[WORDS_BUFFER];
    struct words words = WORDS_IN(buffer);
    zl_bridge_format(&words, "task %" PRIu64 " %s", event->operands[0], verbs[event->kind - ZL_EVENT_TASK_CREATE]);
    if (event->kind == ZL_EVENT_TASK_STOLEN)
        zl_bridge_format(&words, " from %" PRId64, (int64_t)event->operands[1]);
    if (task->size)
        zl_bridge_format(&words, ": %s", task->name);
    say(words_str(&words), ZL_DEBUG, 0);
}

static void say_range(const struct range *range, const char *verb) {
    char buffer[WORDS_BUFFER];
    struct words words = WORDS_IN(buffer);
    zl_bridge_format(&words, "range %" PRIu64 " %s: %s", range->entry.key[0], verb, range->zone.label->name);
    say(words_str(&words), ZL_DEBUG, 0);
}

/* Without fibers, frames are the only thing that may end on another thread. */
static void start_range(struct bridge_thread *thread, struct range *range) {
    struct row *row = range->row = zl_tracy_take_row(range->zone.label);
    if (!row) {
        say_range(range, "started");
    } else if (HAS_FIBERS) {
        show_row(thread, row);
        open_zone(thread, &range->zone, false);
        show_row(thread, row_of(thread->task));
    } else if ((range->zone.handle[CONNECTION] = connection_now())) {
        ___tracy_emit_frame_mark_start(row->name);
    }
}

static void end_range(struct bridge_thread *thread, struct range *range) {
    struct row *row = range->row;
    if (!row) {
        say_range(range, "ended");
        return;
    }
    if (HAS_FIBERS) {
        show_row(thread, row);
        close_zone(thread, &range->zone, false);
        show_row(thread, row_of(thread->task));
    } else if (is_shown(&range->zone)) {
        ___tracy_emit_frame_mark_end(row->name);
    }
    zl_tracy_return_row(row);
}

static void add_text(void *zone, const zl_event *, zl_str text) {
    ___tracy_emit_zone_text(context_of(zone), text.data, text.size);
}

static void add_data(struct zone *zone, const zl_event *event) {
    if (event->kind == ZL_EVENT_TEXT && event->text.size <= MAX_TEXT)
        add_text(zone, event, event->text);
    else if (event->kind == ZL_EVENT_VALUE)
        ___tracy_emit_zone_value(context_of(zone), event->operands[0]);
    else if (event->kind == ZL_EVENT_COLOR)
        ___tracy_emit_zone_color(context_of(zone), (uint32_t)event->operands[0]);
    else
        zl_bridge_with_description(event, MAX_TEXT, zone, add_text);
}

static void tell(void *, const zl_event *event, zl_str text) {
    if (event->kind == ZL_EVENT_THREAD_NAME)
        ___tracy_set_thread_name(text.data);
    else if (event->kind == ZL_EVENT_INFO || event->kind == ZL_EVENT_PROCESS_NAME)
        ___tracy_emit_message_appinfo(text.data, text.size);
    else if (event->kind == ZL_EVENT_MESSAGE)
        say(text, event->operands[0], event->operands[1]);
    else if (text.size)
        say(text, ZL_NOTE, event->site->color);
}

static void extend_series(const zl_event *event) {
    const struct label *label = label_qualified_of(event);
    if (!label)
        zl_bridge_with_description(event, MAX_TEXT, nullptr, tell);
    else if (event->kind == ZL_EVENT_PLOT)
        ___tracy_emit_plot(label->name, event_double(event));
    else
        ___tracy_emit_frame_mark(label->size ? label->name : nullptr);
}

static void other(struct bridge_thread *thread, const zl_event *event) {
    switch (event->kind) {
    case ZL_EVENT_TEXT:
    case ZL_EVENT_VALUE:
    case ZL_EVENT_COLOR:
    case ZL_EVENT_ARG_INT:
    case ZL_EVENT_ARG_UINT:
    case ZL_EVENT_ARG_DOUBLE:
    case ZL_EVENT_ARG_TEXT:
    case ZL_EVENT_FLOW:
        if (is_shown(innermost_zone(thread)))
            add_data(innermost_zone(thread), event);
        break;
    case ZL_EVENT_MARK:
    case ZL_EVENT_MESSAGE:
    case ZL_EVENT_FULFIL:
    case ZL_EVENT_AWAITED:
    case ZL_EVENT_SEND:
    case ZL_EVENT_RECEIVE:
    case ZL_EVENT_THREAD_NAME:
    case ZL_EVENT_PROCESS_NAME:
    case ZL_EVENT_INFO:
        zl_bridge_with_description(event, MAX_TEXT, nullptr, tell);
        break;
    case ZL_EVENT_PLOT:
    case ZL_EVENT_FRAME:
    case ZL_EVENT_PAST_FRAME:
        extend_series(event);
        break;
    case ZL_EVENT_LOCK_NAME:
    case ZL_EVENT_LOCK_WAIT:
    case ZL_EVENT_LOCK_ACQUIRED:
    case ZL_EVENT_LOCK_RELEASED:
        if (!thread->own[THREAD_ID])
            thread->own[THREAD_ID] = (uint64_t)gettid();
        zl_tracy_follow_lock((uint32_t)thread->own[THREAD_ID], event);
        break;
    case ZL_EVENT_ALLOC:
    case ZL_EVENT_FREE:
        zl_tracy_follow_memory(event, callstack);
        break;
    case ZL_EVENT_PAUSE:
        zl_tracy_forget_holders();
        break;
    case ZL_EVENT_THREAD_EXIT:
        show_row(thread, nullptr);
        break;
    default:
        break;
    }
}

static const struct consumer consumer = {
    sizeof(struct tracy_task), open_zone, close_zone, enter, leave, mention, start_range, end_range, other, false,
};

static void forward(void *, const zl_event *event) {
    if (UNLIKELY(bridge_ended()))
        return;
#if defined TRACY_ON_DEMAND && defined TRACY_FIBERS
    struct bridge_thread *thread = thread_of(event);
    if (LIKELY(thread))
        show_row(thread, row_of(thread->task));
#endif
    follow_event(&consumer, event);
}

static const char *start(void **) {
    const char *text = secure_getenv("ZONELINE_CALLSTACK");
    char *end = "";
    long depth = text ? strtol(text, &end, 10) : 0;
    if (depth < 0 || end[strspn(end, " \t\r\n")])
        return "ZONELINE_CALLSTACK is not a number of frames";
    callstack = depth < MAX_CALLSTACK ? (int)depth : MAX_CALLSTACK;
#ifdef TRACY_MANUAL_LIFETIME
    if (!___tracy_profiler_started())
        return "this client is started by hand; call ZL_BACKENDS(\"tracy\") after that";
#endif
    zl_bridge_watch_exit();
    zl_bridge_skip_exit_in_children();
    return nullptr;
}

const zl_backend zl_tracy_backend = {ZL_BACKEND_VERSION, "tracy", start, forward};
