#include "analysis/clock_graph.h"

#include <stdlib.h>

#define NO_CLOCK UINT32_MAX

/* Whether the middle one arrives before the line through the other two. */
static bool dips(struct delivery left, struct delivery middle, struct delivery right) {
    return ((__int128_t)middle.received - left.received) * ((__int128_t)right.sent - left.sent) <
           ((__int128_t)right.received - left.received) * ((__int128_t)middle.sent - left.sent);
}

static void add_to_hull(struct clock_link *link, struct delivery added) {
    const struct delivery *hull = link->hull.items;
    size_t count = link->hull.count, kept = 0;
    for (size_t high = count; kept < high;) {
        size_t middle = (kept + high) / 2;
        if (hull[middle].sent < added.sent)
            kept = middle + 1;
        else
            high = middle;
    }
    size_t rest = kept;
    if (rest < count && hull[rest].sent == added.sent) {
        if (hull[rest++].received <= added.received)
            return;
    } else if (kept && rest < count && !dips(hull[kept - 1], added, hull[rest])) {
        return;
    }
    while (kept >= 2 && !dips(hull[kept - 2], hull[kept - 1], added))
        kept--;
    while (rest + 1 < count && !dips(added, hull[rest], hull[rest + 1]))
        rest++;
    link->hull.count = kept + 1 + count - rest;
    /* A million links may have two or three each, so the array grows by little. */
    if (link->hull.count > link->hull.capacity) {
        link->hull.capacity = link->hull.count + 1 + link->hull.count / 4;
        link->hull.items = memory_resize(link->hull.items, link->hull.capacity, sizeof added);
    }
    memmove(link->hull.items + kept + 1, link->hull.items + rest, (count - rest) * sizeof added);
    link->hull.items[kept] = added;
}

void clock_graph_add(struct clock_graph *graph, struct crossing crossing) {
    uint32_t number = map_number(&graph->link_numbers, crossing.from, crossing.to, graph->links.count);
    if (number == graph->links.count)
        ARRAY_PUSH(graph->links, (struct clock_link){.from = crossing.from, .to = crossing.to});
    add_to_hull(&graph->links.items[number], (struct delivery){crossing.sent, crossing.received});
}

static void list_links(struct clock_graph *graph) {
    uint32_t *starts = graph->starts = memory_zeroed(graph->clocks.count + 1, sizeof *starts);
    graph->incident = memory_zeroed(2 * graph->links.count, sizeof *graph->incident);
    for (size_t i = 0; i < graph->links.count; i++) {
        starts[graph->links.items[i].from]++;
        starts[graph->links.items[i].to]++;
    }
    for (size_t clock = 0; clock < graph->clocks.count; clock++)
        starts[clock + 1] += starts[clock];
    for (uint32_t i = 0; i < graph->links.count; i++) {
        graph->incident[--starts[graph->links.items[i].from]] = i;
        graph->incident[--starts[graph->links.items[i].to]] = i;
    }
}

/* The clocks in the order in which a depth-first search along the links is done with them. To be freed. */
static uint32_t *finishing_order(const struct clock_graph *graph) {
    size_t count = graph->clocks.count, done = 0;
    uint32_t *order = memory_zeroed(count, sizeof *order), *path = memory_zeroed(count, sizeof *path);
    uint32_t *tried = memory_zeroed(count, sizeof *tried); /* one more than the links tried; 0 if it is unseen */
    for (uint32_t root = 0; root < count; root++) {
        if (tried[root])
            continue;
        tried[path[0] = root] = 1;
        for (size_t depth = 1; depth;) {
            uint32_t clock = path[depth - 1], at = graph->starts[clock] + tried[clock]++ - 1;
            if (at == graph->starts[clock + 1]) {
                order[done++] = path[--depth];
                continue;
            }
            uint32_t to = graph->links.items[graph->incident[at]].to;
            if (!tried[to])
                tried[path[depth++] = to] = 1;
        }
    }
    free(path);
    free(tried);
    return order;
}

/* Errors add up along the way to the reference, so it is the clock with the most partners. */
static bool is_better_reference(const struct clock_graph *graph, uint32_t a, uint32_t b) {
    const struct clock *clocks = graph->clocks.items;
    uint32_t links_a = graph->starts[a + 1] - graph->starts[a], links_b = graph->starts[b + 1] - graph->starts[b];
    if (links_a != links_b)
        return links_a > links_b;
    if (clocks[a].rank != clocks[b].rank)
        return (uint32_t)clocks[a].rank < (uint32_t)clocks[b].rank;
    return clocks[a].placed != clocks[b].placed ? clocks[a].placed < clocks[b].placed : a < b;
}

/* Kosaraju's strongly connected components. */
static void find_references(struct clock_graph *graph) {
    struct clock *clocks = graph->clocks.items;
    uint32_t *order = finishing_order(graph), *members = memory_zeroed(graph->clocks.count, sizeof *members);
    for (size_t i = 0; i < graph->clocks.count; i++)
        clocks[i].reference = NO_CLOCK;
    for (size_t i = graph->clocks.count; i--;) {
        uint32_t best = members[0] = order[i], count = 1;
        if (clocks[best].reference != NO_CLOCK)
            continue;
        clocks[best].reference = best;
        for (uint32_t k = 0; k < count; k++) {
            best = is_better_reference(graph, members[k], best) ? members[k] : best;
            for (uint32_t at = graph->starts[members[k]]; at < graph->starts[members[k] + 1]; at++) {
                uint32_t from = graph->links.items[graph->incident[at]].from;
                if (clocks[from].reference == NO_CLOCK)
                    clocks[members[count++] = from].reference = best;
            }
        }
        for (uint32_t k = 0; k < count; k++)
            clocks[members[k]].reference = best;
    }
    free(order);
    free(members);
}

static void widen_anchors(struct clock *clock, int64_t time) {
    clock->anchors[0] = time < clock->anchors[0] ? time : clock->anchors[0];
    clock->anchors[1] = time > clock->anchors[1] ? time : clock->anchors[1];
}

static void note_crossing(void *context, struct crossing crossing) {
    struct clock_graph *graph = context;
    struct clock *from = &graph->clocks.items[crossing.from], *to = &graph->clocks.items[crossing.to];
    if (from->reference == to->reference) {
        widen_anchors(from, crossing.sent);
        widen_anchors(to, crossing.received);
    } else {
        graph->clocks.items[from->reference].has_outside_links = true;
        graph->clocks.items[to->reference].has_outside_links = true;
    }
}

void clock_graph_complete(struct clock_graph *graph) {
    list_links(graph);
    find_references(graph);
    struct clock *first = graph->clocks.items, *limit = first + graph->clocks.count;
    for (struct clock *clock = first; clock < limit; clock++) {
        clock->anchors[0] = clock->end;
        clock->anchors[1] = clock->start;
    }
    clock_graph_replay(graph, (struct crossing_sink){graph, note_crossing});
    for (struct clock *clock = first; clock < limit; clock++)
        if (clock->anchors[1] <= clock->anchors[0])
            clock->anchors[1] = clock->anchors[0] + 1;
}

void clock_graph_replay(const struct clock_graph *graph, struct crossing_sink sink) {
    for (size_t i = 0; i < graph->links.count; i++) {
        const struct clock_link *link = &graph->links.items[i];
        for (const struct delivery *at = link->hull.items; at < link->hull.items + link->hull.count; at++)
            sink.take(sink.context, (struct crossing){link->from, link->to, at->sent, at->received});
    }
}

void clock_graph_free(struct clock_graph *graph) {
    for (size_t i = 0; i < graph->clocks.count; i++)
        free(graph->clocks.items[i].map.items);
    for (size_t i = 0; i < graph->links.count; i++)
        free(graph->links.items[i].hull.items);
    free(graph->clocks.items);
    free(graph->links.items);
    map_free(&graph->link_numbers);
    free(graph->starts);
    free(graph->incident);
    *graph = (struct clock_graph){};
}
