#include "analysis/call_tree.h"

#include <stdlib.h>

/* A span's `user` is the node that its children go under, plus one, with this bit if that node is its own. */
#define OWN_NODE (UINT64_C(1) << 32)

static uint32_t node_of(const struct span *span) {
    return span ? (uint32_t)span->user - 1 : NO_ROW;
}

static void on_span_begin(void *context, struct span *span, const struct place *place) {
    struct call_tree *tree = context;
    const struct filter *filter = tree->filter;
    uint32_t parent = node_of(place->zone), name = filter->trace->site_names.items[span->site];
    span->user = parent + 1;
    if (!filter_track(filter, span->track) || !filter_passes(filter, FILTER_DOMAIN, name) ||
        (parent == NO_ROW && !filter_passes(filter, FILTER_NAME, name)))
        return;
    uint64_t key = (uint64_t)grouping_place(&tree->grouping, filter->trace, span->track) << 32 |
                   grouping_label(&tree->grouping, filter->trace, span->site);
    uint32_t node = map_number(&tree->children, parent, key, tree->nodes.count);
    if (node == tree->nodes.count)
        ARRAY_PUSH(tree->nodes, (struct call_node){.key = {span->site, span->track, ROW_ZONE}, .parent = parent});
    span->user = OWN_NODE | (node + 1);
}

void call_tree_flush(struct call_tree *tree) {
    struct span_totals *totals[QUEUE_SPANS];
    for (uint32_t i = 0; i < tree->queued; i++)
        totals[i] = &tree->nodes.items[tree->queued_nodes[i]].totals;
    span_totals_add_queue(totals, tree->queue, tree->queued);
    tree->queued = 0;
}

static void on_span_end(void *context, const struct span *span, const struct place *) {
    struct call_tree *tree = context;
    if (!(span->user & OWN_NODE))
        return;
    int64_t wall = span->end - span->start;
    struct span_times times = {wall, wall, span->active, span->self};
    if (tree->nodes.count <= CACHED_ROWS) {
        span_totals_add(&tree->nodes.items[node_of(span)].totals, span->finished, times);
        return;
    }
    tree->queued_nodes[tree->queued] = node_of(span);
    tree->queue[tree->queued] = (struct queued_span){.finished = span->finished, .times = times};
    if (++tree->queued == QUEUE_SPANS)
        call_tree_flush(tree);
}

struct visitor call_tree_visitor(struct call_tree *tree) {
    return (struct visitor){.context = tree, .span_begin = on_span_begin, .span_end = on_span_end, .files_apart = true};
}

void call_tree_free(struct call_tree *tree) {
    for (size_t node = 0; node < tree->nodes.count; node++)
        distribution_free(&tree->nodes.items[node].totals.wall);
    free(tree->nodes.items);
    map_free(&tree->children);
}
