/* The chain of dependent work with the most running time: what would bound the run with any number of workers.
 * A thread outside any task passes dependencies on, and adds no time. Of the filter only the window applies.
 *
 * Each task and thread knows the longest chain that leads to it. Chains share their steps, and a step goes when no
 * chain holds it, so memory follows what is alive and not what has been. */
#ifndef ZONELINE_ANALYSIS_CRITICAL_PATH_H
#define ZONELINE_ANALYSIS_CRITICAL_PATH_H

#include "analysis/task_links.h"

/* A stretch of one task or thread, from where the path joins it to where it leaves. */
struct path_step {
    uint64_t task;      /* its id */
    uint32_t number;    /* its life's, or NO_TASK for a thread */
    uint32_t site;      /* the task's name then */
    uint32_t track;     /* where it began */
    enum link_kind via; /* how the step before leads here; LINK_KINDS for the first */
    int64_t start, end; /* it can be suspended in between */
    int64_t running;
};

/* Private. In its step, `end` and `running` describe the step before: when that was left, and the length there. */
struct path_node {
    struct path_step step;
    uint32_t previous, holders;
};

struct path_tip {
    uint32_t node; /* 0 for none */
    int64_t length;
};

struct critical_path {
    int64_t work, span; /* all running time; that of the path */
    struct task_links links;
    ARRAY(struct path_node) nodes;
    uint32_t free_node;
    ARRAY(struct path_tip) task_tips; /* by slot */
    struct path_tip *thread_tips;
    uint32_t last_node;
    int64_t end;
};

void critical_path_observe(struct critical_path *path, struct task_lives *lives);
void critical_path_free(struct critical_path *path);

/* Once the walk has ended: the steps in order, to be freed. */
struct path_step *critical_path_steps(const struct critical_path *path, size_t *count);

/* Why tasks or links may be missing from it: each a short phrase. With none, the path is complete. */
struct path_gaps {
    size_t count;
    const char *causes[8];
};

struct path_gaps critical_path_gaps(const struct critical_path *path);

#endif
