/* The task graph, in Graphviz's language. */
#include "analysis/task_graph.h"
#include "cli/tasks.h"
#include "cli/terminal.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* Graphviz refuses strings past 16 KiB, and a node this wide is already hard to read. */
#define LABEL_COLUMNS 120
#define LABEL_BYTES 1000

#define CRITICAL ", color=red, penwidth=2"

/* In a quoted label, Graphviz gives a meaning to backslashes and to HTML entities. */
static void put_text(const char *text) {
    char *clean = terminal_clean(text, strnlen(text, LABEL_BYTES));
    size_t size = terminal_fit(clean, LABEL_COLUMNS);
    for (size_t i = 0; i < size; i++) {
        if (clean[i] == '"' || clean[i] == '\\')
            putchar('\\');
        putchar(clean[i]);
        if (clean[i] == '&')
            fputs("amp;", stdout);
    }
    if (clean[size])
        fputs("…", stdout);
    free(clean);
}

static void put_node(const struct trace *trace, const struct task_graph *graph, uint32_t index) {
    const struct graph_node *node = &graph->nodes.items[index];
    printf("  n%u [label=\"", index);
    if (index < graph->thread_count) {
        put_text(trace->tracks.items[index].name);
        printf("\\nthread %" PRId64 "\", shape=ellipse", trace->tracks.items[index].tid);
    } else {
        put_text(task_label(trace, node->site));
        if (trace->processes.count > 1)
            printf("\\npid %" PRId64, trace->processes.items[node->process].pid);
        printf("\\n#%" PRIu64 ", %s\"", node->task, format_duration(node->running).text);
    }
    printf("%s];\n", node->critical ? CRITICAL : "");
}

static void put_edge(const struct graph_edge *edge) {
    printf("  n%u -> n%u [label=\"%s", edge->from, edge->to, link_kind_names[edge->kind]);
    if (edge->count > 1)
        printf(" ×%" PRIu64, edge->count);
    printf("\"%s%s];\n", edge->kind == LINK_CREATE ? "" : ", style=dashed", edge->critical ? CRITICAL : "");
}

static void put_graph(const struct trace *trace, const struct task_graph *graph, const struct critical_path *path) {
    char *gaps = path_gaps_text(path);
    printf("digraph tasks {\n  node [shape=box];\n  label=\"work %s, span %s (red)", format_duration(path->work).text,
           format_duration(path->span).text);
    if (trace->sample_rate > 1)
        printf(", one task in %u", trace->sample_rate);
    printf("%s%s\";\n", *gaps ? "\\nincomplete: " : "", gaps);
    free(gaps);
    for (uint32_t i = 0; i < graph->nodes.count; i++)
        if (graph->nodes.items[i].shown)
            put_node(trace, graph, i);
    for (size_t i = 0; i < graph->edges.count; i++)
        put_edge(&graph->edges.items[i]);
    puts("}");
}

int tasks_dot(struct report *report, struct inputs *inputs, void *) {
    struct task_lives lives;
    struct critical_path path;
    struct task_graph graph;
    task_lives_init(&lives, &inputs->filter);
    critical_path_observe(&path, &lives);
    task_graph_observe(&graph, &lives);
    bool whole = tasks_walk(&lives, false);
    if (whole) {
        task_graph_finish(&graph, &path);
        report_begin_trace(report, inputs->trace);
        put_graph(inputs->trace, &graph, &path);
    }
    task_graph_free(&graph);
    critical_path_free(&path);
    task_lives_free(&lives);
    return whole ? STATUS_OK : STATUS_UNUSABLE;
}
