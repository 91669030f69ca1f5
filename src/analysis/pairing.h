/* The one place where begins meet their ends. Every report is a visitor of this walk, so they cannot disagree. */
#ifndef ZONELINE_ANALYSIS_PAIRING_H
#define ZONELINE_ANALYSIS_PAIRING_H

#include "trace/reader.h"

enum span_kind { SPAN_ZONE, SPAN_RANGE, SPAN_FRAME };

enum task_state { TASK_STAGED, TASK_RUNNABLE, TASK_RUNNING, TASK_SUSPENDED, TASK_FINISHED };

/* A task that has not finished. Its memory is reused afterwards. */
struct task {
    uint64_t id;
    uint32_t process;
    uint32_t site; /* names it: its own, its naming scope's, its executor's or its creator's */
    enum task_state state;
    int64_t since;   /* when it came into that state */
    uint32_t reason; /* the site that names its latest suspension */
    uint32_t track;  /* where it runs or last ran; before its first phase, where it was created */
    uint64_t phase;  /* 0 until it first runs */
    uint64_t user;   /* the visitor's own; starts as 0 */
};

/* A zone, range or frame. Everything from `end` on is set only when it ends. */
struct span {
    enum span_kind kind;
    uint32_t site;
    uint32_t track; /* where it began */
    uint32_t depth;
    int64_t start;
    uint64_t user; /* the visitor's own; starts as 0 */
    int64_t end;
    bool finished;  /* false if it was open when its thread's or task's events ended, or its end was lost */
    bool past;      /* of a frame: it came whole, as PAST_FRAME, and has no boundaries */
    int64_t active; /* wall time less suspensions and stalls */
    int64_t self;   /* active time outside child zones and tasks that ran inside it */
    /* Wall and active time that no finished zone of the same name inside it has reported: these add up right under
     * recursion. */
    int64_t wall_once, active_once;
};

/* Where something happened. The pointers are valid during the call. */
struct place {
    uint32_t track;
    struct task *task;  /* the innermost that runs on the thread, or null */
    struct span *zone;  /* the innermost open zone of that task, or with no task of the thread; or null */
    uint32_t outliving; /* in `span_end`, how many zones inside the zone stay open */
};

/* One of the zones that outlive it, counted from 1. */
const struct span *span_outliving(const struct span *zone, uint32_t number);

/* Tells apart the threads and unfinished tasks, and so the stacks of zones, of one walk. */
static inline uint64_t place_owner(const struct place *place) {
    return place->task ? (uintptr_t)place->task : (uint64_t)place->track << 1 | 1;
}

/* Whether events are missing from it that no LOSS event stands for. */
static inline bool file_has_gaps(const struct trace_file *file) {
    return file->truncated || file->run.wrapped || file->run.lost_events || file->run.damaged_streams;
}

/* When whatever is still open in the process is taken to end. */
static inline int64_t process_final_time(const struct trace *trace, uint32_t process) {
    const struct trace_process *described = &trace->processes.items[process];
    return described->ending == TRACE_STILL_RUNNING ? trace->end : described->end;
}

enum mistake {
    MISTAKE_STRAY_END,         /* END or NEXT with no zone open */
    MISTAKE_DATA_OUTSIDE_ZONE, /* text, value, argument or flow with no zone open */
    MISTAKE_UNKNOWN_RANGE,     /* never started, or ended twice */
    MISTAKE_TOO_DEEP,
    MISTAKE_ENTER_RUNNING_TASK,
    MISTAKE_FINISHED_TASK,
    MISTAKE_TASK_NOT_RUNNING,
    MISTAKE_UNKNOWN_ADDRESS, /* these three are found by the analyses of memory and locks */
    MISTAKE_LIVE_ADDRESS,
    MISTAKE_LOCK_NOT_HELD,
    MISTAKE_COUNT
};

/* Any callback may be null. A track's events come in order, and EVENT_SHARED ones in time order across tracks. */
struct visitor {
    void *context;
    /* `place->zone` is the parent of a zone; the same in `span_end`. A frame begins at one boundary and ends at the
     * next of its name in its process; what follows the last boundary is no frame, nor is what spans a pause or a
     * loss that could hide a boundary. Ranges and frames get no `span_begin`. A zone can end before zones inside it
     * (END_OUTER); those then have its parent, and keep the `depth` at which they began. */
    void (*span_begin)(void *context, struct span *span, const struct place *place);
    void (*span_end)(void *context, const struct span *span, const struct place *place);
    /* Every event but PAST_FRAME and those of zones, ranges and tasks. Data comes only if there is a zone for it. */
    void (*event)(void *context, const struct trace_event *event, const struct place *place);
    /* Every valid TASK_ event, after it has changed `task`; `before` is the task as it was. `place` is the acting
     * thread's, outside `task` itself when that enters or leaves. For a task that is unfinished at the end, or whose
     * events were lost, `event` is null, the state stays and `since` is when the task was last known to be in it. */
    void (*task_event)(void *context, const struct trace_event *event, struct task *task, const struct task *before,
                       const struct place *place);
    /* `site` names what is concerned, or else the zone that last ended on the thread; it may be 0. */
    void (*mistake)(void *context, enum mistake mistake, uint32_t site, int64_t time, const struct place *place);
    void (*progress)(void *context, uint64_t events_done, uint64_t events_total);
    /* By track; null for all. A zone that began on another takes no `_once` time from a namesake around it. */
    const bool *counted_tracks;
    /* It needs no order between files. They are then read in turn, and not with a block of each in memory. */
    bool files_apart;
    /* Asked between blocks. If it says so, the walk fails there. */
    bool (*gives_up)(void *context);
};

/* Only spans wholly inside a window are reported as ended, and only events inside it. A span that began inside and ends
 * later is not reported, unless it never ends. Zones that began earlier still get `span_begin`, since they may be
 * parents. */
struct time_window {
    int64_t from, to;
};

#define WHOLE_TRACE ((struct time_window){INT64_MIN, INT64_MAX})

/* Callbacks run on the calling thread, while others decode ahead. Memory grows only with what is open at once. */
bool pair_events(const struct trace *trace, struct time_window window, const struct visitor *visitor,
                 struct error *error);
/* One block by itself, as track 0 of process 0. Only zones that begin and end in it are as the whole walk sees them. */
bool pair_block(const struct trace *trace, size_t number, const struct visitor *visitor, struct error *error);

#endif
