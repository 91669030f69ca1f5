/* Bounds each clock's lead from the one fact that no message arrives before it is sent. They hold however uneven the
 * delays are, as long as each clock drifts steadily. A message caps its sender's lead by its receiver's, and props up
 * its receiver's by its sender's; both spread outwards from the reference until nothing tightens. */
#include <math.h>
#include <stdlib.h>

#include "analysis/clock_graph.h"

#define MAX_COMPARED 32u /* of a hull's messages, with those that came back */
#define FIRST_SLACK 64.0
#define SLACK_GROWTH 2

/* At each anchor of the sender, how far the receiver's clock was ahead at most; at each of the receiver's, how far the
 * sender's was ahead at least. */
struct reach {
    double most[2], least[2];
};

struct search {
    struct clock_graph *graph;
    struct reach *reaches; /* by link */
    bool *changed;         /* by clock */
    ARRAY(uint32_t) members;
    double slack;
};

static double clamp_drift(double drift) {
    return fmin(fmax(drift, -CLOCK_MAX_DRIFT), CLOCK_MAX_DRIFT);
}

struct interval clock_drift(const struct clock *clock) {
    double length = (double)clock->anchors[1] - (double)clock->anchors[0];
    return (struct interval){clamp_drift((clock->leads[1].low - clock->leads[0].high) / length),
                             clamp_drift((clock->leads[1].high - clock->leads[0].low) / length)};
}

static struct interval extend(struct interval lead, struct interval drift, double elapsed) {
    return elapsed > 0 ? (struct interval){lead.low + drift.low * elapsed, lead.high + drift.high * elapsed}
                       : (struct interval){lead.low + drift.high * elapsed, lead.high + drift.low * elapsed};
}

/* Unknown bounds are infinite. What those make NaN, fmin and fmax pass over. */
struct interval clock_lead(const struct clock *clock, double time) {
    double after = time - (double)clock->anchors[0], before = (double)clock->anchors[1] - time;
    const struct interval *leads = clock->leads;
    if (after > 0 && before > 0 && isfinite(leads[0].low + leads[0].high + leads[1].low + leads[1].high)) {
        double share = after / (after + before);
        return (struct interval){leads[0].low + (leads[1].low - leads[0].low) * share,
                                 leads[0].high + (leads[1].high - leads[0].high) * share};
    }
    struct interval drift = clock_drift(clock);
    struct interval first = extend(leads[0], drift, after), last = extend(leads[1], drift, -before);
    return (struct interval){fmax(first.low, last.low), fmin(first.high, last.high)};
}

/* A moment of one clock, and a bound on what the other was ahead then. */
struct sighting {
    double time, lead;
};

/* Seen from the receiver, the bound is a lower one. It is negated, so that both sides look for the least. */
static struct sighting sight(const struct search *search, struct delivery delivery, bool from_receiver) {
    return (struct sighting){(double)(from_receiver ? delivery.received : delivery.sent),
                             (double)((__int128_t)delivery.received - delivery.sent) + search->slack};
}

/* How fast the receiver's clock gains on the sender's, given the messages in both directions. */
static struct interval link_drift(const struct search *search, const struct clock_link *link) {
    struct interval drift = {-2 * CLOCK_MAX_DRIFT, 2 * CLOCK_MAX_DRIFT};
    uint32_t number = map_get(&search->graph->link_numbers, link->to, link->from);
    const struct clock_link *back = number == MAP_NONE ? nullptr : &search->graph->links.items[number];
    for (size_t i = 0; back && i < link->hull.count; i += 1 + link->hull.count / MAX_COMPARED) {
        struct sighting there = sight(search, link->hull.items[i], false);
        for (size_t k = 0; k < back->hull.count; k += 1 + back->hull.count / MAX_COMPARED) {
            struct sighting here = sight(search, back->hull.items[k], true);
            double elapsed = there.time - here.time, gain = there.lead + here.lead;
            if (elapsed > 0 && gain < drift.high * elapsed)
                drift.high = gain / elapsed;
            if (elapsed < 0 && gain < drift.low * elapsed)
                drift.low = gain / elapsed;
        }
    }
    return drift;
}

static double least_lead(const struct search *search, const struct clock_link *link, struct interval drift, double time,
                         bool from_receiver) {
    double least = INFINITY;
    struct sighting previous = {INFINITY, 0};
    for (size_t i = 0; i < link->hull.count; i++) {
        struct sighting seen = sight(search, link->hull.items[i], from_receiver);
        least = fmin(least, extend((struct interval){seen.lead, seen.lead}, drift, time - seen.time).high);
        if (previous.time < time && time < seen.time)
            least =
                fmin(least, seen.lead + (previous.lead - seen.lead) * (seen.time - time) / (seen.time - previous.time));
        previous = seen;
    }
    return least;
}

/* Returns false if the messages of the two clocks contradict each other. */
static bool measure_reach(struct search *search, uint32_t number) {
    const struct clock_link *link = &search->graph->links.items[number];
    const struct clock *clocks = search->graph->clocks.items;
    struct interval drift = link_drift(search, link);
    struct interval on_receiver = {drift.low / (1 + drift.low), drift.high / (1 + drift.high)};
    struct reach *reach = &search->reaches[number];
    for (int k = 0; k < 2; k++) {
        reach->most[k] = least_lead(search, link, drift, (double)clocks[link->from].anchors[k], false);
        reach->least[k] = -least_lead(search, link, on_receiver, (double)clocks[link->to].anchors[k], true);
    }
    return drift.low <= drift.high;
}

/* Passes on what is known of `known` over one of its links. Returns false on a contradiction. */
static bool tighten(struct search *search, uint32_t known, uint32_t number) {
    const struct clock_link *link = &search->graph->links.items[number];
    uint32_t other = link->from == known ? link->to : link->from;
    struct clock *clocks = search->graph->clocks.items, *clock = &clocks[other];
    for (int k = 0; k < 2 && clocks_are_joined(search->graph, known, other); k++) {
        double step = other == link->from ? search->reaches[number].most[k] : search->reaches[number].least[k];
        struct interval there = clock_lead(&clocks[known], (double)clock->anchors[k] + step), *lead = &clock->leads[k];
        double *bound = other == link->from ? &lead->high : &lead->low;
        double offered = step + (other == link->from ? there.high : there.low);
        if (other == link->from ? offered < *bound - 1 : offered > *bound + 1) {
            *bound = offered;
            search->changed[other] = true;
        }
        if (lead->low > lead->high + 2)
            return false;
    }
    return true;
}

static bool try_slack(struct search *search) {
    const struct clock_graph *graph = search->graph;
    const uint32_t *members = search->members.items;
    for (size_t i = 0; i < search->members.count; i++) {
        struct clock *clock = &graph->clocks.items[members[i]];
        double width = i ? INFINITY : 0;
        clock->leads[0] = clock->leads[1] = (struct interval){-width, width};
        clock->slack = search->slack;
        search->changed[members[i]] = !i;
        for (uint32_t at = graph->starts[members[i]]; at < graph->starts[members[i] + 1]; at++) {
            const struct clock_link *link = &graph->links.items[graph->incident[at]];
            if (link->from == members[i] && clocks_are_joined(graph, link->from, link->to) &&
                !measure_reach(search, graph->incident[at]))
                return false;
        }
    }
    /* Every bound is true as soon as it is found, so the rounds may stop while some still creep. */
    bool any = true;
    for (size_t round = 0; any && round < search->members.count + 16; round++) {
        any = false;
        for (size_t i = 0; i < search->members.count; i++) {
            uint32_t known = members[i];
            if (!search->changed[known])
                continue;
            search->changed[known] = false;
            any = true;
            for (uint32_t at = graph->starts[known]; at < graph->starts[known + 1]; at++)
                if (!tighten(search, known, graph->incident[at]))
                    return false;
        }
    }
    return true;
}

/* The reference first, then the nearest. */
static void list_members(struct search *search, uint32_t reference) {
    const struct clock_graph *graph = search->graph;
    search->members.count = 0;
    search->changed[ARRAY_PUSH(search->members, reference)] = true;
    for (size_t i = 0; i < search->members.count; i++) {
        uint32_t member = search->members.items[i];
        for (uint32_t at = graph->starts[member]; at < graph->starts[member + 1]; at++) {
            const struct clock_link *link = &graph->links.items[graph->incident[at]];
            uint32_t other = link->from == member ? link->to : link->from;
            if (clocks_are_joined(graph, member, other) && !search->changed[other])
                search->changed[ARRAY_PUSH(search->members, other)] = true;
        }
    }
}

void clock_bounds_find(struct clock_graph *graph) {
    struct search search = {.graph = graph,
                            .reaches = memory_zeroed(graph->links.count, sizeof *search.reaches),
                            .changed = memory_zeroed(graph->clocks.count, sizeof(bool))};
    for (uint32_t clock = 0; clock < graph->clocks.count; clock++) {
        if (graph->clocks.items[clock].reference != clock)
            continue;
        list_members(&search, clock);
        for (search.slack = 0; !try_slack(&search) && search.slack < 4.0 * (double)TRACE_TIME_LIMIT;)
            search.slack = fmax(FIRST_SLACK, search.slack * SLACK_GROWTH);
    }
    free(search.reaches);
    free(search.changed);
    free(search.members.items);
}
