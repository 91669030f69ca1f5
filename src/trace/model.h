/* What a trace holds, in the form that both its writers and its readers use. Times are nanoseconds since the recording
 * began. Strings are never null; a reader's are valid UTF-8. */
#ifndef ZONELINE_TRACE_MODEL_H
#define ZONELINE_TRACE_MODEL_H

#include <string.h>

#include "base/memory.h"
#include "wire/events.h"

/* No time is further from 0, so any two have a difference that fits. */
#define TRACE_TIME_LIMIT ((INT64_C(1) << 62) - 1)

struct trace_run {
    uint64_t id;                   /* random; tells recordings apart */
    int64_t wall_origin;           /* time 0, in nanoseconds since 1970 */
    int64_t monotonic_origin;      /* time 0 on the host's CLOCK_MONOTONIC */
    int64_t start, end;            /* start is past 0 once a flight recorder has wrapped */
    bool wrapped;                  /* older events were discarded by design, so an unmatched event is no mistake */
    bool command_failed;           /* the command under `zoneline record` did not exit with 0 */
    uint64_t lost_events;          /* those that no track's LOSS event counts */
    uint64_t unrecorded_processes; /* wanted to join and found no room */
    uint64_t damaged_streams;      /* threads whose shared memory the program overwrote */
    int32_t rank;                  /* -1 for none */
    const char *host, *clock, *command;
    const char *boot;            /* with the host, equal for recordings that read one CLOCK_MONOTONIC; may be empty */
    const char *snapshot_reason; /* why a flight recorder saved this file */
};

#define TRACE_IMPORTED_CLOCK "imported"

/* Most foreign formats count from boot or from the program's start. Their wall origin only orders files. */
static inline bool trace_run_is_undated(const struct trace_run *run) {
    return strcmp(run->clock, TRACE_IMPORTED_CLOCK) == 0 && run->wall_origin < INT64_C(1000000000000000000);
}

struct trace_site {
    const char *name, *domain, *file, *function;
    uint32_t line, color;
};

enum trace_ending {
    TRACE_STILL_RUNNING, /* when the recording ended, or as far as the file goes */
    TRACE_EXITED,        /* with `status` */
    TRACE_SIGNALLED,     /* by signal `status` */
    TRACE_VANISHED,      /* without calling exit: killed, crashed, or left through _exit */
    TRACE_REPLACED,      /* by exec */
};

static inline const char *trace_ending_name(enum trace_ending ending) {
    static const char *const names[] = {"running", "exited", "signalled", "vanished", "replaced"};
    return names[ending];
}

struct trace_process {
    int64_t pid, parent_pid;
    int64_t start, end;
    enum trace_ending ending;
    int32_t status;
    uint32_t sample_rate; /* one task in this many was kept */
    /* It ran before it joined: data or NEXT with no zone, and an unknown address or lock, are no mistake. */
    bool joined_late;
    /* Zones, ranges and tasks may have been open by then, so their ends are no mistake either. */
    bool inherited_open;
    const char *name, *command;
    /* A reader always gives both. A writer leaves `host` null, and the run's apply. */
    const char *host;
    int32_t rank; /* -1 for none */
};

/* One thread's events. The writer's samples of a process have a track whose tid is 0. */
struct trace_track {
    uint32_t process;
    int64_t tid;
    const char *name, *executor;
};

struct trace_info {
    uint32_t process;
    const char *key, *value; /* a later value for the same process and key replaces the earlier */
};

/* A zone that is open on a thread, or with `task` nonzero a task that runs on it. Zones that a task began in an earlier
 * phase are not on the thread's stack: readers join those. */
struct trace_frame {
    int64_t start;
    uint64_t task;
    uint32_t site;
    uint32_t outer_task; /* a trace_stack's own: what its `innermost_task` was before this task */
};

/* A block is full at any of these. One event may take it past the text limit, by at most EVENT_MAX_TEXT. */
#define TRACE_BLOCK_EVENTS (1u << 16)
#define TRACE_BLOCK_TEXT (1u << 20)

/* Consecutive events of one track, as columns. `ops` and `times` have one item per event, and times never decrease.
 * Each event takes its shape's number of `operands`; one with text takes a further operand, the size of its `text`. */
struct trace_events {
    ARRAY(uint32_t) ops;
    ARRAY(int64_t) times;
    ARRAY(uint64_t) operands;
    ARRAY(char) text;
};

/* How many items of `operands` an event takes. */
static inline unsigned trace_operand_count(struct event_shape shape) {
    return shape.operands + (shape.traits & EVENT_HAS_TEXT ? 1u : 0u);
}

/* One event, unpacked. Its text is the program's own bytes: not checked, and not ended by NUL. */
struct trace_event {
    enum event_kind kind;
    uint32_t site;
    int64_t time;
    uint64_t operands[EVENT_MAX_OPERANDS];
    const char *text;
    size_t text_size;
};

/* Where an event begins in each column. All zeros is the first. */
struct trace_position {
    size_t event, operand, text;
};

/* Unpacks the event at the position, and moves that on. */
static inline void trace_events_next(const struct trace_events *events, struct trace_position *at,
                                     struct trace_event *event) {
    uint32_t op = events->ops.items[at->event];
    struct event_shape shape = event_shape(event_op_kind(op));
    size_t operand = at->operand;
    event->kind = (enum event_kind)event_op_kind(op);
    event->site = event_op_site(op);
    event->time = events->times.items[at->event++];
#pragma GCC unroll 3
    for (unsigned i = 0; i < EVENT_MAX_OPERANDS; i++)
        event->operands[i] = i < shape.operands ? events->operands.items[operand++] : 0;
    event->text_size = shape.traits & EVENT_HAS_TEXT ? events->operands.items[operand++] : 0;
    event->text = event->text_size ? events->text.items + at->text : "";
    at->operand = operand;
    at->text += event->text_size;
}

#endif
