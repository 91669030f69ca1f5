/* The clocks of a run and the messages between them: what the steps of aligning share. */
#ifndef ZONELINE_ANALYSIS_CLOCK_GRAPH_H
#define ZONELINE_ANALYSIS_CLOCK_GRAPH_H

#include "analysis/crossings.h"
#include "base/map.h"

/* How fast one clock may gain on another. It is also the most by which NTP slews a clock. */
#define CLOCK_MAX_DRIFT 500e-6

struct interval {
    double low, high;
};

/* A clock's own time is that of its first file. */
struct clock {
    uint32_t first_file, file_count;
    int32_t rank;       /* its first file's */
    int64_t placed;     /* where the wall clock puts its time 0 */
    int64_t start, end; /* of its files */
    uint32_t reference; /* of the clocks that it both hears from and is heard by, directly or not; it may be that one */
    bool has_outside_links; /* of a reference: those clocks have messages with others, which go one way only */
    /* Its first and last message with those clocks, and bounds on what the reference's clock was ahead then. */
    int64_t anchors[2];
    struct interval leads[2];
    double slack; /* what had to be added to every message's delay for steady drifts to explain them */
    time_map map;
};

struct delivery {
    int64_t sent, received;
};

/* The messages from one clock to another. Where both run evenly, only the lower convex hull of them matters. */
struct clock_link {
    uint32_t from, to;
    ARRAY(struct delivery) hull; /* by the time sent */
};

struct clock_graph {
    ARRAY(struct clock) clocks;
    ARRAY(struct clock_link) links;
    struct map link_numbers;
    /* Once it is complete: the links of clock `c` in either direction are `incident[starts[c]]` up to `starts[c + 1]`.
     */
    uint32_t *starts, *incident;
};

/* Here a crossing is between clocks, and on their own times. */
void clock_graph_add(struct clock_graph *graph, struct crossing crossing);
/* Lists each clock's links, and gives it a reference and anchors. */
void clock_graph_complete(struct clock_graph *graph);
void clock_graph_replay(const struct clock_graph *graph, struct crossing_sink sink);
void clock_graph_free(struct clock_graph *graph);

static inline bool clocks_are_joined(const struct clock_graph *graph, uint32_t a, uint32_t b) {
    return graph->clocks.items[a].reference == graph->clocks.items[b].reference;
}

/* clock_bounds.c */

/* Sets every clock's leads and slack. */
void clock_bounds_find(struct clock_graph *graph);
/* Bounds on how fast the reference gains on the clock, and on its lead at any time of the clock. */
struct interval clock_drift(const struct clock *clock);
struct interval clock_lead(const struct clock *clock, double time);

/* clock_maps.c */

/* Gives all crossings, not only the hulls. Returns false on failure. */
typedef bool clock_replay(void *context, struct crossing_sink sink);

/* Sets every clock's map, so that no message is early if any maps can do that. `exact` then tells whether it did. */
bool clock_maps_choose(struct clock_graph *graph, clock_replay *replay, void *context, bool *exact);
/* Once they are set: by clock, the shortest way to its reference and back. To be freed. */
int64_t *clock_round_trips(const struct clock_graph *graph);

#endif
