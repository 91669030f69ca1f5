#include "analysis/flow_summary.h"

#include "analysis/statistics.h"
#include "base/order.h"

#include <stdlib.h>
#include <string.h>

struct summing {
    struct flow_summary *summary;
    const struct trace *trace;
    struct flow flow;
    struct map split_numbers;
    ARRAY(uint32_t) touched; /* the split rows of the current flow */
    struct intern_table routes;
    uint32_t *process_names;
    uint64_t slowest;
    int64_t slow_enough; /* a flow that is no slower than this cannot be among them */
};

static uint32_t label_key(const struct trace *trace, struct step_label label) {
    return trace->site_names.items[label.site] << 2 | label.kind;
}

static void add_time(struct summing *summing, struct flow_part part) {
    const struct flow *flow = &summing->flow;
    struct split_row wanted = {.gap = part.step != part.next,
                               .step = step_label(&flow->steps.items[part.step]),
                               .next = step_label(&flow->steps.items[part.next])};
    uint64_t key = (uint64_t)label_key(summing->trace, wanted.step) << 32 | label_key(summing->trace, wanted.next);
    uint32_t number = map_number(&summing->split_numbers, wanted.gap, key, summing->summary->split.count);
    if (number == summing->summary->split.count)
        ARRAY_PUSH(summing->summary->split, wanted);
    struct split_row *row = &summing->summary->split.items[number];
    if (!row->current) {
        row->current = 1;
        row->offsets += (double)(part.start - flow->start);
        ARRAY_PUSH(summing->touched, number);
    }
    row->current += part.end - part.start;
}

/* A phase that others cover entirely still has its row. */
static void add_split(struct summing *summing) {
    const struct flow *flow = &summing->flow;
    for (uint32_t at = 0; at < flow->steps.count; at++)
        if (flow->steps.items[at].kind == STEP_PHASE)
            add_time(summing, (struct flow_part){at, at, flow->steps.items[at].start, flow->steps.items[at].start});
    for (size_t i = 0; i < flow->parts.count; i++)
        add_time(summing, flow->parts.items[i]);
    while (summing->touched.count) {
        struct split_row *row = &summing->summary->split.items[summing->touched.items[--summing->touched.count]];
        distribution_add(&row->times, row->current - 1);
        row->current = 0;
    }
}

/* Either step may be null. */
static void add_message(struct summing *summing, const struct flow_step *send, const struct flow_step *receive) {
    const struct flow_step *steps[] = {send, receive};
    struct route_end ends[2] = {};
    uint32_t key[2][2] = {};
    for (int i = 0; i < 2; i++)
        if (steps[i]) {
            ends[i] = (struct route_end){true, summing->trace->tracks.items[steps[i]->track].process, steps[i]->site};
            key[i][0] = summing->process_names[ends[i].process] + 1;
            key[i][1] = summing->trace->site_names.items[ends[i].site];
        }
    uint32_t number = intern(&summing->routes, 0, key, sizeof key);
    if (number == summing->summary->routes.count)
        ARRAY_PUSH(summing->summary->routes, (struct route_row){.from = ends[0], .to = ends[1]});
    struct route_row *row = &summing->summary->routes.items[number];
    row->count++;
    row->bytes = add_saturating(row->bytes, send ? send->bytes : 0);
    if (send && receive) {
        row->early += receive->start < send->start;
        distribution_add(&row->transit, receive->start < send->start ? 0 : receive->start - send->start);
    }
}

static void add_messages(struct summing *summing, uint32_t number) {
    const struct flow_step *steps = summing->flow.steps.items;
    bool has_unreceived = false;
    for (size_t at = 0; at < summing->flow.steps.count; at++) {
        const struct flow_step *partner = steps[at].partner == NO_STEP ? nullptr : &steps[steps[at].partner];
        if (steps[at].kind == STEP_SEND)
            add_message(summing, &steps[at], partner);
        else if (steps[at].kind == STEP_RECEIVE && !partner)
            add_message(summing, nullptr, &steps[at]);
        has_unreceived |= steps[at].kind == STEP_SEND && !partner;
    }
    if (has_unreceived)
        ARRAY_PUSH(summing->summary->with_unreceived, number);
}

static int compare_slowest(const void *left, const void *right) {
    const struct ranked_flow *a = left, *b = right;
    return a->latency != b->latency ? ORDER(b->latency, a->latency) : ORDER(a->number, b->number);
}

static void keep_slowest(struct summing *summing) {
    struct flow_summary *summary = summing->summary;
    ARRAY_SORT(summary->slowest, compare_slowest);
    if (summary->slowest.count > summing->slowest) {
        summary->slowest.count = summing->slowest;
        summing->slow_enough = summary->slowest.items[summing->slowest].latency;
    }
}

static void add_flow(struct summing *summing, uint32_t number) {
    struct flow_summary *summary = summing->summary;
    add_messages(summing, number);
    if (!summing->flow.finished) {
        summary->unfinished++;
        return;
    }
    int64_t latency = summing->flow.end - summing->flow.start;
    distribution_add(&summary->latency, latency);
    add_split(summing);
    if (latency > summing->slow_enough)
        ARRAY_PUSH(summary->slowest, (struct ranked_flow){latency, number});
    if (summary->slowest.count / 2 > summing->slowest)
        keep_slowest(summing);
}

static int compare_split(const void *left, const void *right) {
    const struct split_row *a = left, *b = right;
    double first = a->offsets / (double)a->times.count, second = b->offsets / (double)b->times.count;
    return first != second ? ORDER(first, second) : ORDER(a->gap, b->gap);
}

void flow_summary_make(struct flow_summary *summary, const struct flows *flows, uint64_t slowest) {
    const struct trace *trace = flows->misuse.filter->trace;
    *summary = (struct flow_summary){};
    struct summing summing = {.summary = summary,
                              .trace = trace,
                              .process_names = memory_zeroed(trace->processes.count, sizeof *summing.process_names),
                              .slowest = slowest,
                              .slow_enough = -1};
    struct intern_table names = {};
    for (size_t i = 0; i < trace->processes.count; i++)
        summing.process_names[i] =
            intern(&names, 0, trace->processes.items[i].name, strlen(trace->processes.items[i].name));
    intern_free(&names);
    for (uint32_t number = 0; number < flows_count(flows); number++)
        if (flows_read(flows, number, &summing.flow))
            add_flow(&summing, number);
    keep_slowest(&summing);
    ARRAY_SORT(summary->split, compare_split);
    flow_free(&summing.flow);
    map_free(&summing.split_numbers);
    intern_free(&summing.routes);
    free(summing.touched.items);
    free(summing.process_names);
}

void flow_summary_free(struct flow_summary *summary) {
    distribution_free(&summary->latency);
    for (size_t i = 0; i < summary->split.count; i++)
        distribution_free(&summary->split.items[i].times);
    for (size_t i = 0; i < summary->routes.count; i++)
        distribution_free(&summary->routes.items[i].transit);
    free(summary->split.items);
    free(summary->routes.items);
    free(summary->slowest.items);
    free(summary->with_unreceived.items);
}
