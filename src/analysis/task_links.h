/* Finds what each task or thread had to wait for, and who gave it. */
#ifndef ZONELINE_ANALYSIS_TASK_LINKS_H
#define ZONELINE_ANALYSIS_TASK_LINKS_H

#include "analysis/flow_ids.h"
#include "analysis/task_lives.h"

enum link_kind {
    LINK_CREATE,
    LINK_READY,   /* of a staged task */
    LINK_WAKE,    /* that ends a suspension; a task that resumes a suspended one inside itself wakes it too */
    LINK_FUTURE,  /* the latest FULFIL of the id in the process, or with none so far the next */
    LINK_MESSAGE, /* the oldest SEND of the id, in any process, that has not been received */
    LINK_KINDS
};

/* "create", "ready", "wake", "future" and "message". */
extern const char *const link_kind_names[LINK_KINDS];

/* What the visitor wants to know later about the giver, as it was when it gave. */
struct link_source {
    uint64_t user;
    int64_t length, time;
};

/* Each source that `give` makes is taken any number of times, then dropped, unless the trace ends first. */
struct link_visitor {
    void *context;
    struct link_source (*give)(void *context, const struct actor *giver, int64_t time);
    void (*take)(void *context, const struct link_source *source, enum link_kind kind, const struct actor *taker,
                 int64_t time);
    void (*drop)(void *context, const struct link_source *source); /* may be null */
};

/* Something given that waits for its taker, or the other way round. */
struct link_entry {
    union {
        struct link_source source;
        struct {
            uint32_t slot, number, track;
        } taker;
    };
    uint32_t next;
    bool given;
};

struct task_links {
    struct task_lives *lives;
    struct link_visitor visitor;
    uint64_t unmatched; /* AWAITED and RECEIVE events with nothing to take */
    ARRAY(struct link_entry) entries;
    ARRAY(uint32_t) free_entries;
    struct map queues;      /* by id: the last entry of a ring */
    struct map early_wakes; /* by slot */
    struct flow_ids ids;    /* those that are not one 64-bit number */
};

void task_links_observe(struct task_links *links, struct task_lives *lives, struct link_visitor visitor);
void task_links_free(struct task_links *links);

#endif
