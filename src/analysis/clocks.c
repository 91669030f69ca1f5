#include "analysis/clocks.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/clock_graph.h"

/* Recordings on one boot lie closer than this, and so no sum of a time and a few such distances overflows. */
#define MAX_APART (INT64_C(1) << 58)

struct file_clock {
    uint32_t clock;
    int64_t placed; /* where the wall clock puts its time 0 */
    int64_t begins; /* its time 0 on its clock */
    bool disowned;  /* messages showed that its host's files do not share a clock */
    uint64_t messages, early;
};

struct aligner {
    struct trace *trace;
    struct crossings *crossings;
    struct error *error;
    struct file_clock *files;
    struct clock_graph graph;
    bool *contradicted; /* by clock */
    struct crossing_sink sink;
};

static int64_t on_clock(const struct file_clock *file, int64_t time) {
    return time - file->placed + file->begins;
}

static bool is_near(int64_t time) {
    return time > -MAX_APART && time < MAX_APART;
}

/* The reader keeps one copy of equal strings. */
static uint32_t find_clock(struct aligner *aligner, struct map *boots, uint32_t file) {
    const struct trace_run *run = &aligner->trace->files.items[file].run;
    struct file_clock *own = &aligner->files[file];
    uint32_t added = (uint32_t)aligner->graph.clocks.count;
    if (own->disowned || !*run->boot || !is_near(run->monotonic_origin) || !is_near(run->start - own->placed) ||
        !is_near(run->end - own->placed))
        return added;
    return map_number(boots, (uint32_t)(uintptr_t)run->host, (uintptr_t)run->boot, added);
}

static void assign_clocks(struct aligner *aligner) {
    const struct trace_file *files = aligner->trace->files.items;
    struct map boots = {};
    clock_graph_free(&aligner->graph);
    for (uint32_t i = 0; i < aligner->trace->files.count; i++) {
        struct file_clock *file = &aligner->files[i];
        file->clock = find_clock(aligner, &boots, i);
        if (file->clock == aligner->graph.clocks.count)
            ARRAY_PUSH(aligner->graph.clocks, (struct clock){.first_file = i,
                                                             .rank = files[i].run.rank,
                                                             .placed = file->placed,
                                                             .start = TRACE_TIME_LIMIT,
                                                             .end = -TRACE_TIME_LIMIT});
        struct clock *clock = &aligner->graph.clocks.items[file->clock];
        file->begins = files[i].run.monotonic_origin - files[clock->first_file].run.monotonic_origin;
        file->messages = 0;
        int64_t start = on_clock(file, files[i].run.start), end = on_clock(file, files[i].run.end);
        clock->start = start < clock->start ? start : clock->start;
        clock->end = end > clock->end ? end : clock->end;
        clock->file_count++;
    }
    map_free(&boots);
}

static struct crossing between_clocks(const struct aligner *aligner, struct crossing crossing) {
    const struct file_clock *from = &aligner->files[crossing.from], *to = &aligner->files[crossing.to];
    return (struct crossing){from->clock, to->clock, on_clock(from, crossing.sent), on_clock(to, crossing.received)};
}

static void add_crossing(void *context, struct crossing crossing) {
    struct aligner *aligner = context;
    aligner->files[crossing.from].messages++;
    aligner->files[crossing.to].messages++;
    crossing = between_clocks(aligner, crossing);
    if (crossing.from != crossing.to)
        clock_graph_add(&aligner->graph, crossing);
    else if (crossing.received < crossing.sent)
        aligner->contradicted[crossing.from] = true;
}

static bool gather_links(struct aligner *aligner) {
    for (bool again = true; again;) {
        assign_clocks(aligner);
        memset(aligner->contradicted, 0, aligner->trace->files.count);
        if (!crossings_replay(aligner->crossings, (struct crossing_sink){aligner, add_crossing}, aligner->error))
            return false;
        again = false;
        for (size_t i = 0; i < aligner->trace->files.count; i++)
            if (aligner->contradicted[aligner->files[i].clock])
                again = aligner->files[i].disowned = true;
    }
    return true;
}

static void pass_on(void *context, struct crossing crossing) {
    const struct aligner *aligner = context;
    crossing = between_clocks(aligner, crossing);
    if (crossing.from != crossing.to)
        aligner->sink.take(aligner->sink.context, crossing);
}

static bool replay(void *context, struct crossing_sink sink) {
    struct aligner *aligner = context;
    aligner->sink = sink;
    return crossings_replay(aligner->crossings, (struct crossing_sink){aligner, pass_on}, aligner->error);
}

static void count_early(void *context, struct crossing crossing) {
    struct aligner *aligner = context;
    const struct clock *clocks = aligner->graph.clocks.items;
    struct crossing own = between_clocks(aligner, crossing);
    aligner->files[crossing.to].early +=
        time_map_apply(&clocks[own.to].map, own.received) < time_map_apply(&clocks[own.from].map, own.sent);
}

static double error_at(const struct clock_graph *graph, const struct clock *clock, int64_t time) {
    const struct time_knot *reference = graph->clocks.items[clock->reference].map.items;
    double chosen =
        (double)((__int128_t)time_map_apply(&clock->map, time) - time - reference->aligned + reference->own);
    struct interval lead = clock_lead(clock, (double)time);
    return fmax(chosen - lead.low, lead.high - chosen);
}

/* The error is largest at an end or a knot. The bounds stop a nanosecond short, and maps round. */
static int64_t uncertainty(const struct clock_graph *graph, const struct clock *clock, int64_t from, int64_t to) {
    double most = fmax(error_at(graph, clock, from), error_at(graph, clock, to));
    for (size_t i = 0; i < clock->map.count; i++)
        if (clock->map.items[i].own > from && clock->map.items[i].own < to)
            most = fmax(most, error_at(graph, clock, clock->map.items[i].own));
    most += clock->slack + 2;
    return most < 0x1p61 ? (int64_t)ceil(most) : ALIGNMENT_UNKNOWN;
}

/* The reference that the most files have. If each has its own, there is none. */
static uint32_t main_reference(const struct clock_graph *graph) {
    uint32_t *counts = memory_zeroed(graph->clocks.count, sizeof *counts), best = 0;
    for (size_t i = 0; i < graph->clocks.count; i++)
        counts[graph->clocks.items[i].reference] += graph->clocks.items[i].file_count;
    for (uint32_t i = 1; i < graph->clocks.count; i++)
        best = counts[i] > counts[best] ? i : best;
    best = counts[best] > 1 ? best : UINT32_MAX;
    free(counts);
    return best;
}

static void describe(const struct aligner *aligner, uint32_t file, uint32_t main, const int64_t *round_trips) {
    const struct clock_graph *graph = &aligner->graph;
    const struct file_clock *own = &aligner->files[file];
    const struct clock *clock = &graph->clocks.items[own->clock];
    struct trace_alignment *alignment = &aligner->trace->files.items[file].alignment;
    alignment->reference = graph->clocks.items[clock->reference].first_file;
    alignment->messages = own->messages;
    alignment->early = own->early;
    if (clock->reference != own->clock) {
        const struct trace_run *run = &aligner->trace->files.items[file].run;
        alignment->method = ALIGNED_BY_MESSAGES;
        alignment->uncertainty = uncertainty(graph, clock, clock->anchors[0], clock->anchors[1]);
        int64_t edge = uncertainty(graph, clock, on_clock(own, run->start), on_clock(own, run->end));
        alignment->edge_uncertainty = edge > alignment->uncertainty || edge < 0 ? edge : alignment->uncertainty;
        alignment->round_trip = round_trips[own->clock];
    } else if (file != clock->first_file || own->clock == main) {
        alignment->method = file == clock->first_file ? ALIGNED_REFERENCE : ALIGNED_SAME_CLOCK;
        alignment->uncertainty = alignment->edge_uncertainty = 0;
    } else {
        alignment->method = clock->has_outside_links ? ALIGNED_ONE_WAY : ALIGNED_BY_WALL_CLOCK;
    }
}

/* Time 0 is when the first recording began. */
static bool give_maps(struct aligner *aligner) {
    struct trace *trace = aligner->trace;
    const struct clock *clocks = aligner->graph.clocks.items;
    int64_t origin = TRACE_TIME_LIMIT;
    for (size_t i = 0; i < trace->files.count; i++) {
        int64_t begins = time_map_apply(&clocks[aligner->files[i].clock].map, aligner->files[i].begins);
        origin = begins < origin && *trace->files.items[i].run.clock ? begins : origin;
    }
    origin = origin == TRACE_TIME_LIMIT ? 0 : origin;
    for (size_t i = 0; i < trace->files.count; i++) {
        const time_map *shared = &clocks[aligner->files[i].clock].map;
        time_map *map = &trace->files.items[i].alignment.map;
        map->count = 0;
        for (const struct time_knot *knot = shared->items; knot < shared->items + shared->count; knot++) {
            struct time_knot moved = {knot->own - aligner->files[i].begins, knot->aligned - origin};
            if (llabs(moved.own) > TRACE_TIME_LIMIT || llabs(moved.aligned) > TRACE_TIME_LIMIT)
                return error_set(aligner->error, "%s: its clock is too far from those of the other files",
                                 trace_file_label(&trace->files.items[i]).text);
            ARRAY_PUSH(*map, moved);
        }
    }
    return true;
}

static bool align(struct aligner *aligner) {
    if (!gather_links(aligner))
        return false;
    clock_graph_complete(&aligner->graph);
    clock_bounds_find(&aligner->graph);
    bool exact;
    if (!clock_maps_choose(&aligner->graph, replay, aligner, &exact) ||
        (!exact && !crossings_replay(aligner->crossings, (struct crossing_sink){aligner, count_early}, aligner->error)))
        return false;
    int64_t *round_trips = clock_round_trips(&aligner->graph);
    uint32_t main = main_reference(&aligner->graph);
    for (uint32_t i = 0; i < aligner->trace->files.count; i++)
        describe(aligner, i, main, round_trips);
    free(round_trips);
    return give_maps(aligner) && trace_realign(aligner->trace, aligner->error);
}

bool clocks_align(struct trace *trace, const struct crossing_options *options, struct error *error) {
    if (trace->aligned)
        return true;
    struct aligner aligner = {.trace = trace, .crossings = crossings_gather(trace, options, error), .error = error};
    if (!aligner.crossings)
        return false;
    aligner.files = memory_zeroed(trace->files.count, sizeof *aligner.files);
    aligner.contradicted = memory_zeroed(trace->files.count, sizeof(bool));
    for (size_t i = 0; i < trace->files.count; i++)
        aligner.files[i].placed = time_map_apply(&trace->files.items[i].alignment.map, 0);
    trace->aligned = align(&aligner);
    crossings_destroy(aligner.crossings);
    clock_graph_free(&aligner.graph);
    free(aligner.files);
    free(aligner.contradicted);
    return trace->aligned;
}

struct clock_difference clocks_difference(const struct trace *trace, uint32_t file) {
    const struct trace_file *own = &trace->files.items[file], *other = &trace->files.items[own->alignment.reference];
    const time_map *map = &own->alignment.map;
    __int128_t later = (__int128_t)time_map_apply(map, 0) - time_map_apply(&other->alignment.map, 0);
    struct time_knot first = map->items[0], last = map->items[map->count - 1];
    return (struct clock_difference){
        .wall = (int64_t)(own->run.wall_origin - later - other->run.wall_origin),
        .monotonic = (int64_t)(own->run.monotonic_origin - later - other->run.monotonic_origin),
        .drift = map->count > 1 ? (double)(last.own - first.own) / (double)(last.aligned - first.aligned) - 1 : 0,
    };
}
