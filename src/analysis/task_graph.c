#include "analysis/task_graph.h"

#include <stdlib.h>

static uint32_t node_of(const struct task_graph *graph, uint32_t number, uint32_t track) {
    return number == NO_TASK ? track : graph->thread_count + number;
}

static uint32_t actor_node(const struct task_graph *graph, const struct actor *actor) {
    return node_of(graph, actor->life ? actor->life->number : NO_TASK, actor->track);
}

static uint64_t edge_key(uint32_t from, uint32_t to) {
    return (uint64_t)from << 32 | to;
}

static struct link_source on_give(void *context, const struct actor *giver, int64_t time) {
    return (struct link_source){.user = actor_node(context, giver), .time = time};
}

static void on_take(void *context, const struct link_source *source, enum link_kind kind, const struct actor *taker,
                    int64_t) {
    struct task_graph *graph = context;
    uint32_t from = (uint32_t)source->user, to = actor_node(graph, taker);
    if (from == to)
        return;
    uint32_t edge = map_number(&graph->edge_slots, kind, edge_key(from, to), graph->edges.count);
    if (edge == graph->edges.count)
        ARRAY_PUSH(graph->edges, (struct graph_edge){.from = from, .to = to, .kind = kind});
    graph->edges.items[edge].count++;
}

static void on_ended(void *context, const struct task_life *life) {
    struct task_graph *graph = context;
    size_t node = node_of(graph, life->number, 0);
    ARRAY_EXTEND(graph->nodes, node + 1);
    graph->nodes.items[node] = (struct graph_node){life->id, life->times.running, life->site, life->process,
                                                   .shown = task_life_chosen(graph->links.lives, life)};
}

void task_graph_observe(struct task_graph *graph, struct task_lives *lives) {
    *graph = (struct task_graph){.thread_count = (uint32_t)lives->filter->trace->tracks.count};
    task_links_observe(&graph->links, lives, (struct link_visitor){graph, on_give, on_take, nullptr});
    task_lives_observe(lives, (struct task_observer){.context = graph, .ended = on_ended});
}

static void mark_path(struct task_graph *graph, const struct critical_path *path) {
    size_t count;
    struct path_step *steps = critical_path_steps(path, &count);
    for (size_t i = 0, from = 0; i < count; i++) {
        uint32_t to = node_of(graph, steps[i].number, steps[i].track);
        uint32_t edge = map_get(&graph->edge_slots, steps[i].via, edge_key((uint32_t)from, to));
        if (edge != MAP_NONE)
            graph->edges.items[edge].critical = true;
        graph->nodes.items[to].critical = true;
        from = to;
    }
    free(steps);
}

static bool passes(const struct task_graph *graph, uint32_t node) {
    return node < graph->thread_count ? filter_track(graph->links.lives->filter, node) : graph->nodes.items[node].shown;
}

void task_graph_finish(struct task_graph *graph, const struct critical_path *path) {
    ARRAY_EXTEND(graph->nodes, (size_t)graph->thread_count + graph->links.lives->count);
    mark_path(graph, path);
    map_free(&graph->edge_slots);
    size_t kept = 0;
    for (size_t i = 0; i < graph->edges.count; i++) {
        struct graph_edge edge = graph->edges.items[i];
        if (passes(graph, edge.from) && passes(graph, edge.to)) {
            graph->nodes.items[edge.from].shown = graph->nodes.items[edge.to].shown = true;
            graph->edges.items[kept++] = edge;
        }
    }
    graph->edges.count = kept;
}

void task_graph_free(struct task_graph *graph) {
    free(graph->nodes.items);
    free(graph->edges.items);
    map_free(&graph->edge_slots);
    task_links_free(&graph->links);
}
