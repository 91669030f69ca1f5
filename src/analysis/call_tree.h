/* The statistics of zones by the path that leads to them. */
#ifndef ZONELINE_ANALYSIS_CALL_TREE_H
#define ZONELINE_ANALYSIS_CALL_TREE_H

#include "analysis/statistics.h"

/* Each level of a recursion is a node of its own, with its whole wall time. */
struct call_node {
    struct row_key key;
    uint32_t parent; /* an earlier node, or NO_ROW */
    struct span_totals totals;
};

/* The filter's names choose the roots, and all that is inside them is kept. A zone that the rest of the filter leaves
 * out hands its children to its parent. The grouping's place separates roots. */
struct call_tree {
    const struct filter *filter;
    struct grouping grouping;
    ARRAY(struct call_node) nodes; /* under a time window, some may have no zone at or below them */
    struct map children;
    struct queued_span queue[QUEUE_SPANS];
    uint32_t queued_nodes[QUEUE_SPANS], queued;
};

/* Start from {.filter = ..., .grouping = ...}. The visitor uses `span->user`. */
struct visitor call_tree_visitor(struct call_tree *tree);
/* The totals are complete only after this. */
void call_tree_flush(struct call_tree *tree);
void call_tree_free(struct call_tree *tree);

#endif
