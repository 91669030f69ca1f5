/* Chooses the simplest maps under which no message is early: offsets, else offsets with steady drifts, else drifts that
 * change. Each begins in the middle of its clock's bounds. */
#include <math.h>
#include <stdlib.h>

#include "analysis/clock_graph.h"
#include "analysis/shifts.h"

#define MAX_STRETCHES 4096u
#define MAX_LIMITS (1u << 22) /* of all knots together */
#define MAX_BEND (4 * CLOCK_MAX_DRIFT)
/* Maps round down, which can cost a message that is not on a hull one nanosecond. */
#define ROUNDING 1

struct choice {
    struct clock_graph *graph;
    int64_t *shifts; /* by clock */
    struct shift_limits limits;
    /* For drifts that change: knots at even steps, each with the limits of the stretches on both sides. */
    int64_t origin, step;
    size_t knot_count, limit_count;
    struct shift_limits *knots;
};

static int64_t to_time(double time) {
    return llround(fmin(fmax(time, -0x1p61), 0x1p61));
}

static int64_t add_times(int64_t a, int64_t b) {
    __int128_t sum = (__int128_t)a + b;
    return sum > TRACE_TIME_LIMIT ? TRACE_TIME_LIMIT : sum < -TRACE_TIME_LIMIT ? -TRACE_TIME_LIMIT : (int64_t)sum;
}

static double middle(struct interval interval) {
    return (interval.low + interval.high) / 2;
}

static void set_line(struct clock *clock, int64_t placed, double drift) {
    double centre = ((double)clock->anchors[0] + (double)clock->anchors[1]) / 2;
    double lead = middle(clock_lead(clock, centre));
    const int64_t ends[] = {clock->start, clock->end};
    clock->map.count = 0;
    for (int i = 0; i < (drift != 0 && clock->end > clock->start ? 2 : 1); i++) {
        int64_t gained = to_time(lead + drift * ((double)ends[i] - centre));
        ARRAY_PUSH(clock->map, (struct time_knot){ends[i], add_times(add_times(ends[i], gained), placed)});
    }
    if (clock->map.count == 2 && !time_knot_follows(clock->map.items[0], clock->map.items[1]))
        clock->map.count = 1;
}

static void set_lines(struct clock_graph *graph, bool drifting) {
    for (size_t i = 0; i < graph->clocks.count; i++) {
        struct clock *clock = &graph->clocks.items[i];
        set_line(clock, graph->clocks.items[clock->reference].placed, drifting ? middle(clock_drift(clock)) : 0);
    }
}

/* Drift changes every duration, so it is assumed only if some clock's bounds are well off none. */
static bool shows_drift(const struct clock_graph *graph) {
    for (size_t i = 0; i < graph->clocks.count; i++) {
        struct interval drift = clock_drift(&graph->clocks.items[i]);
        if (fabs(middle(drift)) > (drift.high - drift.low) / 4)
            return true;
    }
    return false;
}

static struct crossing on_maps(const struct clock_graph *graph, struct crossing crossing) {
    crossing.sent = time_map_apply(&graph->clocks.items[crossing.from].map, crossing.sent);
    crossing.received = time_map_apply(&graph->clocks.items[crossing.to].map, crossing.received);
    return crossing;
}

static int64_t room_of(const struct clock_graph *graph, struct crossing mapped) {
    bool rounded = graph->clocks.items[mapped.from].map.count > 1 || graph->clocks.items[mapped.to].map.count > 1;
    return add_times(mapped.received, -mapped.sent) - (rounded ? ROUNDING : 0);
}

static void limit_within(void *context, struct crossing crossing) {
    struct choice *choice = context;
    if (clocks_are_joined(choice->graph, crossing.from, crossing.to))
        shift_limits_add(
            &choice->limits,
            (struct shift_limit){crossing.from, crossing.to, room_of(choice->graph, on_maps(choice->graph, crossing))});
}

static void limit_between(void *context, struct crossing crossing) {
    struct choice *choice = context;
    const struct clock *clocks = choice->graph->clocks.items;
    if (!clocks_are_joined(choice->graph, crossing.from, crossing.to))
        shift_limits_add(&choice->limits,
                         (struct shift_limit){clocks[crossing.from].reference, clocks[crossing.to].reference,
                                              room_of(choice->graph, on_maps(choice->graph, crossing))});
}

static void shift_map(time_map *map, int64_t shift) {
    for (size_t i = 0; i < map->count; i++)
        map->items[i].aligned = add_times(map->items[i].aligned, shift);
}

/* A reference stays where it is. */
static int64_t net_shift(const struct choice *choice, size_t clock) {
    return choice->shifts[clock] - choice->shifts[choice->graph->clocks.items[clock].reference];
}

static void clear_shifts(struct choice *choice) {
    memset(choice->shifts, 0, choice->graph->clocks.count * sizeof *choice->shifts);
}

static void draw_lines(struct choice *choice, bool drifting) {
    set_lines(choice->graph, drifting);
    shift_limits_free(&choice->limits);
    clock_graph_replay(choice->graph, (struct crossing_sink){choice, limit_within});
}

static bool settle_lines(struct choice *choice, int64_t slack) {
    struct clock_graph *graph = choice->graph;
    clear_shifts(choice);
    if (!shifts_settle(&choice->limits, slack, choice->shifts, graph->clocks.count))
        return false;
    for (size_t i = 0; i < graph->clocks.count; i++)
        shift_map(&graph->clocks.items[i].map, net_shift(choice, i));
    return true;
}

/* The receiver's map may bend while the message travels, and more roundings come in. */
static void limit_at_knots(void *context, struct crossing crossing) {
    struct choice *choice = context;
    if (!clocks_are_joined(choice->graph, crossing.from, crossing.to) || choice->limit_count > MAX_LIMITS)
        return;
    crossing = on_maps(choice->graph, crossing);
    int64_t room = room_of(choice->graph, crossing);
    room -= llabs(room) / 128 + 8 * (int64_t)ROUNDING;
    size_t stretch = (size_t)(add_times(crossing.sent, -choice->origin) / choice->step);
    for (struct shift_limits *knot = &choice->knots[stretch]; knot <= &choice->knots[stretch + 1]; knot++) {
        choice->limit_count -= knot->list.count;
        shift_limits_add(knot, (struct shift_limit){crossing.from, crossing.to, room});
        choice->limit_count += knot->list.count;
    }
}

/* Adds the knot at that time of the clock's line, if it is near enough to matter. Returns false if it bends too much.
 */
static bool add_knot(const struct clock *clock, time_map *map, int64_t time, int64_t step, int64_t shift) {
    int64_t first = time_map_apply(&clock->map, clock->start), last = time_map_apply(&clock->map, clock->end);
    if (add_times(time, step) < first || add_times(time, -step) > last)
        return true;
    double rate = last > first ? ((double)clock->end - (double)clock->start) / ((double)last - (double)first) : 1;
    struct time_knot knot = {add_times(clock->start, to_time(((double)time - (double)first) * rate)),
                             add_times(time, shift)};
    ARRAY_PUSH(*map, knot);
    if (map->count == 1)
        return true;
    struct time_knot previous = map->items[map->count - 2];
    return time_knot_follows(previous, knot) &&
           fabs((double)(knot.aligned - previous.aligned) / (double)(knot.own - previous.own) - 1) <= MAX_BEND;
}

/* Each knot begins with the shifts of the one before, so a map bends only where messages demand it. */
static bool settle_knots(struct choice *choice) {
    struct clock *clocks = choice->graph->clocks.items;
    size_t count = choice->graph->clocks.count;
    time_map *maps = memory_zeroed(count, sizeof *maps);
    bool ok = true;
    clear_shifts(choice);
    for (size_t k = 0; k < choice->knot_count && ok; k++) {
        ok = shifts_settle(&choice->knots[k], 0, choice->shifts, count);
        int64_t time = add_times(choice->origin, choice->step * (int64_t)k);
        for (size_t i = 0; i < count && ok; i++)
            ok = clocks[i].reference == i || add_knot(&clocks[i], &maps[i], time, choice->step, net_shift(choice, i));
    }
    for (size_t i = 0; i < count; i++) {
        bool replaces = ok && maps[i].count;
        free(replaces ? clocks[i].map.items : maps[i].items);
        if (replaces)
            clocks[i].map = maps[i];
    }
    free(maps);
    return ok;
}

/* Returns false if the replay fails. */
static bool try_bending(struct choice *choice, clock_replay *replay, void *context, bool *bent) {
    int64_t first = TRACE_TIME_LIMIT, last = -TRACE_TIME_LIMIT;
    for (uint32_t i = 0; i < choice->graph->clocks.count; i++) {
        const struct clock *clock = &choice->graph->clocks.items[i];
        if (clock->reference == i)
            continue;
        const struct clock *both[] = {clock, &choice->graph->clocks.items[clock->reference]};
        for (int k = 0; k < 2; k++) {
            int64_t start = time_map_apply(&both[k]->map, both[k]->start);
            int64_t end = time_map_apply(&both[k]->map, both[k]->end);
            first = start < first ? start : first;
            last = end > last ? end : last;
        }
    }
    choice->origin = first;
    bool ok = true;
    for (size_t stretches = 8; ok && !*bent && stretches <= MAX_STRETCHES && choice->limit_count <= MAX_LIMITS;
         stretches *= 8) {
        choice->step = add_times(last, -first) / (int64_t)stretches + 1;
        choice->knot_count = stretches + 1;
        choice->knots = memory_zeroed(choice->knot_count, sizeof *choice->knots);
        choice->limit_count = 0;
        ok = replay(context, (struct crossing_sink){choice, limit_at_knots});
        *bent = ok && choice->limit_count <= MAX_LIMITS && settle_knots(choice);
        for (size_t k = 0; k < choice->knot_count; k++)
            shift_limits_free(&choice->knots[k]);
        free(choice->knots);
    }
    return ok;
}

/* Clocks that only hear from others move later, together, as far as they must. These limits form no loop. */
static bool follow_senders(struct choice *choice, clock_replay *replay, void *context, bool bent) {
    struct clock_graph *graph = choice->graph;
    shift_limits_free(&choice->limits);
    struct crossing_sink sink = {choice, limit_between};
    clock_graph_replay(graph, sink);
    if (bent && choice->limits.list.count && !replay(context, sink))
        return false;
    clear_shifts(choice);
    if (shifts_raise(&choice->limits, 0, choice->shifts, graph->clocks.count))
        for (size_t i = 0; i < graph->clocks.count; i++)
            shift_map(&graph->clocks.items[i].map, choice->shifts[graph->clocks.items[i].reference]);
    return true;
}

bool clock_maps_choose(struct clock_graph *graph, clock_replay *replay, void *context, bool *exact) {
    struct choice choice = {.graph = graph, .shifts = memory_zeroed(graph->clocks.count, sizeof *choice.shifts)};
    bool ok = true, bent = false, drifting = shows_drift(graph);
    draw_lines(&choice, drifting);
    *exact = settle_lines(&choice, 0);
    if (!*exact && !drifting) {
        draw_lines(&choice, true);
        *exact = settle_lines(&choice, 0);
    }
    if (!*exact)
        ok = try_bending(&choice, replay, context, &bent);
    for (int64_t slack = 1; ok && !*exact && !bent && slack < TRACE_TIME_LIMIT && !settle_lines(&choice, slack);)
        slack *= 2;
    ok = ok && follow_senders(&choice, replay, context, bent);
    shift_limits_free(&choice.limits);
    free(choice.shifts);
    return ok;
}

/* With every delay counted as 0 or more, raising or lowering all but the references from far away finds the shortest
 * ways. */
int64_t *clock_round_trips(const struct clock_graph *graph) {
    const int64_t far = TRACE_TIME_LIMIT / 2;
    size_t count = graph->clocks.count;
    struct choice choice = {.graph = (struct clock_graph *)graph, .shifts = memory_zeroed(count, sizeof(int64_t))};
    int64_t *trips = memory_zeroed(count, sizeof *trips);
    clock_graph_replay(graph, (struct crossing_sink){&choice, limit_within});
    for (int way = 0; way < 2; way++) {
        for (struct shift_limit *limit = choice.limits.list.items;
             limit && limit < choice.limits.list.items + choice.limits.list.count; limit++)
            *limit = (struct shift_limit){limit->to, limit->from, limit->room > 0 ? limit->room : 0};
        for (size_t i = 0; i < count; i++)
            choice.shifts[i] = graph->clocks.items[i].reference == i ? 0 : -far;
        shifts_raise(&choice.limits, 0, choice.shifts, count);
        for (size_t i = 0; i < count; i++)
            trips[i] -= choice.shifts[i];
    }
    shift_limits_free(&choice.limits);
    free(choice.shifts);
    return trips;
}
