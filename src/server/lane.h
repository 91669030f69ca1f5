/* A lane is one line of the timeline: a list of boxes that only grows, under a tree in which each box sums up eight. A
 * view goes down that tree only as far as its pixels can show. */
#ifndef ZONELINE_SERVER_LANE_H
#define ZONELINE_SERVER_LANE_H

#include "server/store.h"

/* Those up to BOX_ERROR are part of the API. */
enum box_flag {
    BOX_MERGED = 1 << 0,
    BOX_UNFINISHED = 1 << 1,
    BOX_TASK = 1 << 2,
    BOX_RESUMED = 1 << 3,
    BOX_CONTINUES = 1 << 4,
    BOX_SUSPENDED = 1 << 5,
    BOX_RUNNABLE = 1 << 6,
    BOX_LOCK_WAIT = 1 << 7,
    BOX_STALL = 1 << 8,
    BOX_LOSS = 1 << 9,
    BOX_SLEEP = 1 << 10,
    BOX_PAUSE = 1 << 11,
    BOX_WARNING = 1 << 12,
    BOX_ERROR = 1 << 13,
    BOX_PUBLIC_FLAGS = (1 << 14) - 1,
    /* Zones that lie inside one block. The index keeps no more of them than this box: the block tells the rest. */
    BOX_IN_BLOCK = 1 << 14,
};

enum arrow_kind { ARROW_NONE, ARROW_MESSAGE, ARROW_WAKE, ARROW_SPAWN };

#define BOX_FIELDS 4

struct box {
    int64_t start, end;
    uint64_t count;
    uint32_t site, flags;
    union {
        uint64_t fields[BOX_FIELDS];
        struct {
            uint64_t tie;    /* in a block: how many of the thread's zones began at the same time, but before it */
            uint64_t record; /* a task's id; the events of a loss; else 0, or where its details are */
            uint64_t color, reason;
        };
        struct {
            uint64_t first_tie, busy, longest, longest_offset;
        } merged;
        struct {
            double min, max, last;
        } plot;
        /* The box is at one end, and stands for the first of its `count`. */
        struct {
            uint64_t other_track, other_offset, bytes; /* the offset is in time, and zigzag */
            uint32_t kind, leaves;
        } arrow;
    };
};

enum lane_kind { LANE_SPANS, LANE_PLOT, LANE_ARROWS };

void box_merge(enum lane_kind kind, struct box *into, const struct box *from);

static inline struct box box_of(int64_t start, int64_t end, uint32_t site, uint32_t flags) {
    return (struct box){.start = start, .end = end > start ? end : start, .count = 1, .site = site, .flags = flags};
}

static inline uint64_t box_longest(const struct box *box) {
    return box->count > 1 ? box->merged.longest : (uint64_t)(box->end - box->start);
}

/* All zeros is an empty lane of spans. Boxes should come in order of time; others are found too, but more slowly. */
struct lane {
    /* Zones of one block that are being gathered into the lane's next box, in the merged form even if there is one. */
    struct box run;
    uint64_t run_epoch;
    uint32_t run_color; /* of the first */
    enum lane_kind kind;
    int64_t end; /* of the last box that was added */
    ARRAY(struct lane_level) levels;
};

/* Adds the run, if there is one. */
void lane_end_run(struct lane *lane, struct store *store);
void lane_add(struct lane *lane, struct store *store, const struct box *box);
void lane_free(struct lane *lane);

enum lane_step { LANE_PASS, LANE_OPEN, LANE_STOP };

/* A leaf is a box as it was added, and cannot be opened. */
typedef enum lane_step lane_visitor(void *context, const struct box *box, bool leaf);

struct lane_walk {
    int64_t from, to; /* only boxes that meet this, ends included */
    bool backwards;
    lane_visitor *visit;
    void *context;
};

static inline enum lane_step lane_offer(const struct lane_walk *walk, const struct box *box, bool leaf) {
    return box->end < walk->from || box->start > walk->to ? LANE_PASS : walk->visit(walk->context, box, leaf);
}

/* Returns false if the visitor stopped it. */
bool lane_visit(const struct lane *lane, struct store *store, const struct lane_walk *walk);

/* The whole lane as one box, whose count is 0 if it is empty. */
struct box lane_total(const struct lane *lane);

#endif
