/* Every task, and the links between tasks and threads, with the critical path marked. */
#ifndef ZONELINE_ANALYSIS_TASK_GRAPH_H
#define ZONELINE_ANALYSIS_TASK_GRAPH_H

#include "analysis/critical_path.h"

struct graph_node {
    uint64_t task;
    int64_t running;
    uint32_t site, process;
    bool shown; /* a task that the filter passes, or a thread that has an edge with one */
    bool critical;
};

/* Links of one kind between the same two nodes share an edge. */
struct graph_edge {
    uint32_t from, to;
    uint64_t count;
    enum link_kind kind;
    bool critical;
};

/* The first nodes are the trace's tracks. The tasks follow, by number. */
struct task_graph {
    ARRAY(struct graph_node) nodes;
    ARRAY(struct graph_edge) edges;
    uint32_t thread_count;
    struct map edge_slots;
    struct task_links links;
};

void task_graph_observe(struct task_graph *graph, struct task_lives *lives);
/* Once the walk has ended: marks the path, and removes the edges of what the filter leaves out. */
void task_graph_finish(struct task_graph *graph, const struct critical_path *path);
void task_graph_free(struct task_graph *graph);

#endif
