/* The level-of-detail index of one trace: rows of lanes, filled by one pairing walk and readable all the while.
 *
 * Most zones begin and end inside one block. Of those it keeps only runs, a few hundred for each block and level, and a
 * view that is finer than the runs reads the few blocks that it covers. Everything else is kept exactly. */
#ifndef ZONELINE_SERVER_INDEX_H
#define ZONELINE_SERVER_INDEX_H

#include <pthread.h>
#include <stdatomic.h>

#include "analysis/distribution.h"
#include "analysis/pairing.h"
#include "base/map.h"
#include "server/lane.h"

/* Deeper zones are not drawn. */
#define MAX_LANES 1024u
/* Further ranges overlap in the last lane. */
#define MAX_RANGE_LANES 64u

/* In the order in which a process shows them. */
enum timeline_row_kind { FRAMES_ROW, THREAD_ROW, RANGES_ROW, PLOT_ROW, TASK_ROW };
extern const char *const timeline_row_kind_names[TASK_ROW + 1];

/* A thread's lanes besides those of its zones. */
enum side { SIDE_MARKS, SIDE_MESSAGES, SIDE_WAITS, SIDE_ARROWS, SIDES };
extern const char *const side_names[SIDES];

/* Where a number names any lane of a row, those of the sides follow the others. */
#define SIDE_LANE(side) (MAX_LANES + (size_t)(side))

struct row {
    char id[48];
    enum timeline_row_kind kind;
    uint32_t process;
    uint32_t number; /* its place in the index's `rows` */
    uint32_t site;   /* names frames, a plot or a task */
    bool has_text;   /* on a zone or in a message */
    uint64_t key;    /* the track of a thread, the id of a task, or the site's name */
    ARRAY(struct lane) lanes;
    struct lane *sides[SIDES];
    struct store *store; /* a task's row has its own */
};

/* Ends with null. */
extern const char *const span_kind_names[SPAN_FRAME + 2];

static inline enum span_kind row_span_kind(const struct row *row) {
    return row->kind == RANGES_ROW ? SPAN_RANGE : row->kind == FRAMES_ROW ? SPAN_FRAME : SPAN_ZONE;
}

struct index {
    struct trace *trace;
    uint64_t generation, first_revision;
    const _Atomic bool *interrupted;
    /* The blocks of track t are `track_blocks[track_firsts[t]]` up to those of the next track. */
    size_t *track_blocks, *track_firsts;
    _Atomic unsigned users, waiting;

    pthread_mutex_t lock; /* guards what follows */
    pthread_cond_t unlocked, filled;
    struct store store;
    ARRAY(struct row *) rows; /* the first are the tracks' */
    struct map row_numbers;
    ARRAY(struct row *) task_rows;
    struct lane log;
    ARRAY(struct distribution) durations[SPAN_FRAME + 1]; /* by name */
    struct scene *scene;                                  /* while it is being filled */
    struct replays *replays;
    uint64_t events_done;
    size_t blocks_done;
    bool complete, failed;
    struct error failure;
};

/* Takes the trace. `earlier` is the complete index that it will replace, or null. The caller is the first user. */
struct index *index_create(struct trace *trace, const struct index *earlier, const _Atomic bool *interrupted);
void index_release(struct index *index);

/* Fills it, and steps aside after each block for whoever wants the lock. */
void index_fill(struct index *index);
void index_lock(struct index *index);
void index_unlock(struct index *index);
/* With the lock: waits until it is filled. Returns false if that was interrupted. */
bool index_await(struct index *index);

/* With the lock: lets whoever waits for it go first. */
static inline void index_step_aside(struct index *index) {
    if (atomic_load_explicit(&index->waiting, memory_order_relaxed))
        pthread_cond_wait(&index->unlocked, &index->lock);
}

static inline uint64_t index_revision(const struct index *index) {
    return index->first_revision + index->blocks_done + index->complete;
}

/* With the lock: whether a writer still adds to the trace, and it can be read further. */
bool index_grows(const struct index *index);
/* With the lock: counts also those on which all is still open. */
size_t index_lane_count(const struct index *index, const struct row *row);
/* Keeps the first failure. */
void index_fail(struct index *index, const struct error *error);

/* The time up to which the walk has come. */
static inline int64_t index_reach(const struct index *index) {
    const struct trace *trace = index->trace;
    return index->blocks_done < trace->blocks.count ? trace->blocks.items[index->blocks_done].first_time : trace->end;
}

/* The row of a process with that key: found or null, and found or added. Not for threads or tasks. */
struct row *index_find_row(const struct index *index, enum timeline_row_kind kind, uint32_t process, uint64_t key);
struct row *index_row(struct index *index, enum timeline_row_kind kind, uint32_t process, uint32_t site);
/* Null if there is none. */
struct row *index_row_by_id(const struct index *index, const char *id);

/* The first of the track's blocks that ends after that time, as a position in `track_blocks`. */
size_t index_block_after(const struct index *index, uint32_t track, int64_t time);

struct row *row_create(enum timeline_row_kind kind, uint32_t process, uint64_t key, struct store *store);
void row_destroy(struct row *row);
/* Null if it has no such lane. */
const struct lane *row_lane(const struct row *row, size_t lane);
void row_add(struct row *row, size_t lane, const struct box *box);
void row_add_beside(struct row *row, enum side side, const struct box *box);

#endif
