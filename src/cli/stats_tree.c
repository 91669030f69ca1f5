#include "analysis/call_tree.h"
#include "cli/stats_rows.h"

#include <stdlib.h>

/* The nodes that have a zone at or below them, in order, with each one's children side by side. A row's group is its
 * parent plus one, which makes the roots' 0. */
struct outline {
    ARRAY(struct ranked_row) rows;
    uint32_t *group_starts; /* where each group begins in `rows`; the next group's start is its end */
};

static struct outline make_outline(const struct call_tree *tree, struct span_table *table) {
    size_t groups = tree->nodes.count + 1;
    struct outline outline = {.group_starts = memory_zeroed(groups + 1, sizeof(uint32_t))};
    uint32_t *group_sizes = outline.group_starts + 1;
    for (uint32_t id = (uint32_t)tree->nodes.count; id--;) {
        const struct call_node *node = &tree->nodes.items[id];
        if (!node->totals.wall.count && !node->totals.unfinished && !group_sizes[id + 1])
            continue;
        struct ranked_row row = rank_spans(table->trace, table->settings, id, node->key, &node->totals);
        row.group = node->parent + 1;
        group_sizes[row.group]++;
        ARRAY_PUSH(outline.rows, row);
        span_table_preview(table, ROW_ZONE, &node->totals);
    }
    for (size_t group = 0; group < groups; group++)
        outline.group_starts[group + 1] += outline.group_starts[group];
    sort_rows(outline.rows.items, outline.rows.count, table->settings);
    return outline;
}

/* The children of one printed row that are still to come. */
struct level {
    uint32_t next, end, parent_id;
};

static struct level level_of(const struct outline *outline, uint32_t group, uint32_t parent_id, uint64_t top) {
    uint32_t start = outline->group_starts[group], size = outline->group_starts[group + 1] - start;
    return (struct level){start, start + (size < top ? size : (uint32_t)top), parent_id};
}

static void write_tree(struct span_table *table, const struct call_tree *tree) {
    struct outline outline = make_outline(tree, table);
    span_table_open(table, "tree");
    ARRAY(struct level) levels = {};
    if (outline.rows.count)
        ARRAY_PUSH(levels, level_of(&outline, 0, NO_ROW, table->settings->top));
    for (uint32_t id = 0; levels.count;) {
        struct level *level = &levels.items[levels.count - 1];
        if (level->next == level->end || levels.count > table->settings->depth) {
            levels.count--;
            continue;
        }
        uint32_t node = outline.rows.items[level->next++].row;
        span_table_row(table, tree->nodes.items[node].key, &tree->nodes.items[node].totals,
                       (struct tree_position){id, level->parent_id, (uint32_t)levels.count - 1});
        ARRAY_PUSH(levels, level_of(&outline, node + 1, id, table->settings->top));
        id++;
    }
    free(levels.items);
    free(outline.rows.items);
    free(outline.group_starts);
}

int stats_tree(struct report *report, struct inputs *inputs, void *context) {
    const struct stats_settings *settings = context;
    struct call_tree tree = {.filter = &inputs->filter, .grouping = settings->grouping};
    bool whole = walk_events(&inputs->filter, call_tree_visitor(&tree));
    call_tree_flush(&tree);
    if (whole) {
        report_begin_trace(report, inputs->trace);
        write_tree(&(struct span_table){.report = report, .trace = inputs->trace, .settings = settings, .tree = true},
                   &tree);
    }
    call_tree_free(&tree);
    return whole ? STATUS_OK : STATUS_UNUSABLE;
}
