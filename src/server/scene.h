/* The visitor that fills an index: it decides on which row and lane each thing is drawn. */
#ifndef ZONELINE_SERVER_SCENE_H
#define ZONELINE_SERVER_SCENE_H

#include "base/pool.h"
#include "convert/sorter.h"
#include "server/index.h"
#include "server/records.h"

/* A zone or a phase of a task that is open on a thread, or a zone of a task that is not running. */
struct open_box {
    int64_t start;
    uint64_t identity; /* a zone's number; a task's address */
    uint64_t epoch;    /* its thread's, when it began */
    uint64_t record;   /* a task's id; for a zone in pieces, where the store will say where its details are */
    uint32_t site, flags, color, tie, data;
};

struct scene_thread {
    struct row *row;
    ARRAY(struct open_box) stack; /* each is drawn on the lane of its position */
    const struct task *task;      /* the innermost on the stack */
    /* Rises whenever a reading of the block alone might nest the next zones differently. A run stays in one. */
    uint64_t epoch;
    int64_t block_start, block_end, run_length; /* of the block in which a zone last ended */
    int64_t last_begin;
    uint32_t tie;
    struct box lock_wait, sleep; /* under way, if their counts are not 0 */
};

struct scene_task {
    ARRAY(struct open_box) zones; /* while it is not running */
    /* The arrow to its next phase. */
    int64_t cause_time;
    uint32_t cause_track;
    enum arrow_kind cause;
};

struct scene {
    struct index *index;
    struct scene_thread *threads;
    uint64_t zones_begun;
    POOL(struct scene_task) tasks; /* by `task->user`, less one */
    struct data_pool data;
    byte_array record;
    struct map lock_names;
    struct scene_pause {
        struct box box;
        uint32_t track;
    } *pauses;           /* by process */
    struct sorter *late; /* ranges and the ends of arrows, which do not come in order of time */
    struct postbox *postbox;
};

struct scene *scene_create(struct index *index);
struct visitor scene_visitor(struct scene *scene);
/* What is open on that lane of a thread, as far as the walk has come. Its count is 0 if nothing is. */
struct box scene_open_box(const struct scene *scene, uint32_t track, size_t lane);
/* Adds what is still under way, and frees the scene. */
void scene_finish(struct scene *scene);

/* The rest is shared by the files that implement it. */

static inline void scene_count_duration(struct scene *scene, const struct span *span) {
    uint32_t name = scene->index->trace->site_names.items[span->site];
    ARRAY_EXTEND(scene->index->durations[span->kind], name + 1);
    distribution_add(&scene->index->durations[span->kind].items[name], span->end - span->start);
}

/* scene_stacks.c */
void scene_begin_zone(void *context, struct span *span, const struct place *place);
void scene_end_span(void *context, const struct span *span, const struct place *place);
void scene_zone_data(struct scene *scene, const struct trace_event *event, const struct place *place);
void scene_task_event(void *context, const struct trace_event *event, struct task *task, const struct task *before,
                      const struct place *place);

/* scene_late.c */
void scene_add_range(struct scene *scene, const struct span *range);
void scene_add_arrow(struct scene *scene, enum arrow_kind kind, uint32_t from_track, int64_t from, uint32_t to_track,
                     int64_t to, uint64_t bytes);
/* Puts those on their lanes. */
void scene_draw_late(struct scene *scene);

/* scene_post.c */
void scene_send_or_receive(struct scene *scene, const struct trace_event *event, uint32_t track);
/* Pairs what can still be paired, and forgets the rest. */
void scene_empty_postbox(struct scene *scene);

#endif
