#include "analysis/flow_shape.h"

#include "base/order.h"

#include <stdlib.h>

/* While the steps are sorted, `partner` holds the order of recording. */
static int compare_steps(const void *left, const void *right) {
    const struct flow_step *a = left, *b = right;
    if (a->start != b->start)
        return ORDER(a->start, b->start);
    if (a->end != b->end)
        return ORDER(b->end, a->end);
    if (a->kind != STEP_PHASE || b->kind != STEP_PHASE)
        return a->kind == STEP_PHASE ? -1 : b->kind == STEP_PHASE ? 1 : ORDER(a->partner, b->partner);
    if (a->depth != b->depth)
        return ORDER(a->depth, b->depth);
    return a->track != b->track ? ORDER(a->track, b->track) : ORDER(a->site, b->site);
}

static void sort_steps(struct flow *flow) {
    enum { FEW = 16 };
    struct flow_step *steps = flow->steps.items;
    for (size_t i = 0; i < flow->steps.count; i++)
        steps[i].partner = (uint32_t)i;
    if (flow->steps.count > FEW)
        qsort(steps, flow->steps.count, sizeof *steps, compare_steps);
    /* Sorts a few by insertion, and drops the repeats of a zone that was given the same id twice. */
    size_t kept = 1;
    for (size_t i = 1; i < flow->steps.count; i++) {
        struct flow_step step = steps[i];
        size_t place = kept;
        int order = 1;
        while (place && (order = compare_steps(&step, &steps[place - 1])) < 0)
            place--;
        if (order == 0)
            continue;
        for (size_t at = kept++; at > place; at--)
            steps[at] = steps[at - 1];
        steps[place] = step;
    }
    flow->steps.count = kept;
    for (size_t i = 0; i < kept; i++)
        steps[i].partner = NO_STEP;
}

/* The first step of that kind from `at` on that has no partner, or `limit`. */
static uint32_t next_unpaired(const struct flow *flow, enum step_kind kind, uint32_t at, uint32_t limit) {
    while (at < limit && (flow->steps.items[at].kind != kind || flow->steps.items[at].partner != NO_STEP))
        at++;
    return at;
}

static void pair(struct flow *flow, uint32_t send, uint32_t receive) {
    flow->steps.items[send].partner = receive;
    flow->steps.items[receive].partner = send;
}

/* A receive takes the oldest waiting send of another thread, and only failing that its own thread's. The unpaired sends
 * from `oldest` up to `other` are all of one thread, so neither ever moves back. */
static void pair_in_order(struct flow *flow) {
    const struct flow_step *steps = flow->steps.items;
    uint32_t oldest = 0, other = 0;
    for (uint32_t at = 0; at < flow->steps.count; at++) {
        if (steps[at].kind != STEP_RECEIVE || (oldest = next_unpaired(flow, STEP_SEND, oldest, at)) == at)
            continue;
        other = other > oldest ? other : oldest;
        while ((other = next_unpaired(flow, STEP_SEND, other, at)) < at && steps[other].track == steps[oldest].track)
            other++;
        pair(flow, steps[oldest].track == steps[at].track && other < at ? other : oldest, at);
    }
}

static bool may_miss_events(const struct misuse *misuse, uint32_t track) {
    const struct process_gaps *gaps = misuse_gaps(misuse, track);
    return gaps->anywhere || gaps->so_far;
}

/* Whether a receive can be that of a later send: their clocks differ, or the send was annotated after it happened. That
 * is not so if the sender's thread only took up the flow after the receive, as a server does before it replies. */
static bool may_be_early(const struct flow *flow, const struct misuse *misuse, uint32_t receive, uint32_t send) {
    enum { LOOK_BACK = 64 };
    const struct flow_step *steps = flow->steps.items;
    uint32_t sender = steps[send].track, receiver = steps[receive].track;
    if (sender == receiver || may_miss_events(misuse, sender) || may_miss_events(misuse, receiver))
        return false;
    const struct trace *trace = misuse->filter->trace;
    const uint32_t *files = trace->process_files.items;
    if (files[trace->tracks.items[sender].process] != files[trace->tracks.items[receiver].process])
        return true;
    for (uint32_t at = send - 1; at > receive && send - at < LOOK_BACK; at--)
        if (steps[at].track == sender && steps[at].kind != STEP_SEND)
            return false;
    return true;
}

static void pair_early(struct flow *flow, const struct misuse *misuse) {
    uint32_t count = (uint32_t)flow->steps.count;
    for (uint32_t receive = 0, send = 0; (receive = next_unpaired(flow, STEP_RECEIVE, receive, count)) < count &&
                                         (send = next_unpaired(flow, STEP_SEND, send, count)) < count;
         receive++)
        if (may_be_early(flow, misuse, receive, send))
            pair(flow, send, receive);
}

static void add_part(struct flow *flow, uint32_t step, uint32_t next, int64_t end) {
    struct flow_part *last = flow->parts.count ? &flow->parts.items[flow->parts.count - 1] : nullptr;
    if (end <= flow->end)
        return;
    if (last && last->step == step && last->next == next)
        last->end = end;
    else
        ARRAY_PUSH(flow->parts, (struct flow_part){step, next, flow->end, end});
    flow->end = end;
}

/* `flow->end` is how far the parts reach. The open phases form a stack by start, from which one that has ended leaves
 * when it comes to the top. */
static void split_time(struct flow *flow) {
    const struct flow_step *steps = flow->steps.items;
    ARRAY_RESERVE(flow->scratch, flow->steps.count);
    uint32_t *open = flow->scratch.items, open_count = 0, last_to_end = 0;
    flow->parts.count = 0;
    flow->start = flow->end = steps[0].start;
    for (uint32_t at = 0; at <= flow->steps.count; at++) {
        int64_t until = at < flow->steps.count ? steps[at].start : INT64_MAX;
        for (; open_count; open_count--) {
            uint32_t top = open[open_count - 1];
            add_part(flow, top, top, steps[top].end < until ? steps[top].end : until);
            if (steps[top].end > until)
                break;
        }
        if (at == flow->steps.count)
            break;
        /* A sender's zone can outlast its message. What follows is then a wait at the receiver. */
        bool handed_over = at && steps[at - 1].kind == STEP_RECEIVE && steps[at - 1].partner != NO_STEP &&
                           steps[at - 1].track != steps[last_to_end].track;
        add_part(flow, handed_over ? at - 1 : last_to_end, at, until);
        if (steps[at].end > steps[last_to_end].end || steps[at].start == steps[last_to_end].end)
            last_to_end = at;
        if (steps[at].kind == STEP_PHASE)
            open[open_count++] = at;
    }
}

void flow_shape(struct flow *flow, const struct misuse *misuse) {
    sort_steps(flow);
    pair_in_order(flow);
    pair_early(flow, misuse);
    split_time(flow);
    bool has_length = false, has_open_phase = false;
    for (size_t i = 0; i < flow->steps.count; i++) {
        const struct flow_step *step = &flow->steps.items[i];
        has_length |= step->kind == STEP_PHASE || step->kind != flow->steps.items[0].kind;
        has_open_phase |= !step->finished;
    }
    flow->finished = has_length && !has_open_phase;
}
