#include "analysis/inspection.h"

#include <stdlib.h>

static void note_unfinished(struct evidence *evidence, uint32_t site) {
    if (!evidence->unfinished++)
        evidence->unfinished_site = site;
}

static __attribute__((noinline)) void add_open_span(struct inspection *inspection, const struct span *span) {
    uint32_t row = statistics_add_span(&inspection->evidence->statistics, span);
    ARRAY_EXTEND(inspection->longest_open, (size_t)row + 1);
    if (span->end - span->start > inspection->longest_open.items[row])
        inspection->longest_open.items[row] = span->end - span->start;
    note_unfinished(inspection->evidence, span->site);
}

static void on_span_begin(void *context, struct span *span, const struct place *place) {
    watch_begin(&((struct inspection *)context)->watch, span, place);
}

static void count_span(void *context, const struct span *span, const struct place *place) {
    struct inspection *inspection = context;
    if (__builtin_expect(span->finished, 1))
        inspection->counter.span_end(inspection->counter.context, span, place);
    else
        add_open_span(inspection, span);
}

static void examine_span(void *context, const struct span *span, const struct place *place) {
    struct inspection *inspection = context;
    if (inspection->watch.first_watchers[inspection->watch.trace->site_names.items[span->site]])
        watch_end(&inspection->watch, span, place);
    if (inspection->follows_flows)
        flows_add_span(&inspection->flows, span, place);
    count_span(context, span, place);
}

static void on_event(void *context, const struct trace_event *event, const struct place *place) {
    struct inspection *inspection = context;
    if (event->kind == EVENT_TEXT)
        watch_text(&inspection->watch, event, place->zone);
    else
        statistics_add_event(&inspection->evidence->statistics, event, place->track);
    if (inspection->follows_flows)
        flows_add_event(&inspection->flows, event, place);
    if (inspection->follows_memory)
        allocations_add_event(&inspection->evidence->allocations, event, place);
}

static void on_task_event(void *context, const struct trace_event *event, struct task *task, const struct task *,
                          const struct place *) {
    if (!event)
        note_unfinished(((struct inspection *)context)->evidence, task->site);
}

static void on_mistake(void *context, enum mistake mistake, uint32_t, int64_t, const struct place *) {
    struct evidence *evidence = ((struct inspection *)context)->evidence;
    if (!evidence->mistakes++)
        evidence->first_mistake = mistake;
}

struct visitor inspection_begin(struct inspection *inspection, struct evidence *evidence, const struct rules *rules,
                                bool with_memory) {
    *inspection = (struct inspection){.evidence = evidence, .rules = rules, .follows_memory = with_memory};
    for (size_t i = 0; i < rules->list.count; i++) {
        inspection->follows_flows |= rules->list.items[i].topic == TOPIC_FLOW;
        inspection->follows_memory |= rule_demand(&rules->list.items[i], DEMAND_LEAKED) != nullptr;
    }
    statistics_init(&evidence->statistics, &evidence->everything, (struct grouping){});
    inspection->counter = statistics_queueing_visitor(&evidence->statistics);
    allocations_init(&evidence->allocations, &evidence->everything);
    flows_init(&inspection->flows, &evidence->everything, false);
    watch_init(&inspection->watch, rules, evidence);
    return (struct visitor){
        .context = inspection,
        .span_begin = inspection->watch.needs_begin ? on_span_begin : nullptr,
        .span_end = inspection->follows_flows || inspection->watch.watchers.count ? examine_span : count_span,
        .event = on_event,
        .task_event = on_task_event,
        .mistake = on_mistake,
        .files_apart = true,
    };
}

struct flow_rule {
    struct observation *observation;
    const struct demand *phases; /* may be null */
    struct filter *filters;      /* for each phase */
    bool *chosen;                /* by name: a flow through such a zone is this rule's */
};

static struct flow_rule prepare_flow_rule(struct evidence *evidence, const struct rule *rule, size_t number) {
    struct flow_rule prepared = {.observation = evidence_observation(evidence, number),
                                 .phases = rule_demand(rule, DEMAND_PHASES),
                                 .chosen = memory_zeroed(evidence->trace->names.count, sizeof(bool))};
    number_list names = {};
    evidence_find_names(evidence, rule, &names);
    for (size_t i = 0; i < names.count; i++)
        prepared.chosen[names.items[i]] = true;
    free(names.items);
    size_t count = prepared.phases ? prepared.phases->names.count : 0;
    prepared.filters = memory_zeroed(count, sizeof *prepared.filters);
    for (size_t i = 0; i < count; i++) {
        prepared.filters[i] = filter_create(evidence->trace);
        watch_choose(&prepared.filters[i], FILTER_NAME, prepared.phases->names.items[i], &prepared.observation->phases);
    }
    return prepared;
}

static void free_flow_rule(struct flow_rule *rule) {
    for (size_t i = 0; rule->phases && i < rule->phases->names.count; i++)
        filter_free(&rule->filters[i]);
    free(rule->filters);
    free(rule->chosen);
}

static void observe_flow(const struct trace *trace, const struct flow_rule *rule, const struct flow *flow) {
    size_t passed = 0, wanted = rule->phases ? rule->phases->names.count : 0;
    bool chosen = false;
    for (size_t i = 0; i < flow->steps.count; i++) {
        const struct flow_step *step = &flow->steps.items[i];
        chosen |= rule->chosen[trace->site_names.items[step->site]];
        passed += passed < wanted && filter_site(&rule->filters[passed], step->site);
    }
    if (!chosen)
        return;
    struct observation *observation = rule->observation;
    span_totals_add(&observation->flows, flow->finished, (struct span_times){.wall = flow->end - flow->start});
    if (!flow->finished && flow->end - flow->start > observation->longest_open_flow)
        observation->longest_open_flow = flow->end - flow->start;
    if (passed < wanted && !observation->phases.count++) {
        char *id = flow_id_format(flow->id), *const *names = rule->phases->names.items;
        observation->phases.example =
            passed ? memory_format("flow %.100s, with no '%.200s' after '%.200s'", id, names[passed], names[passed - 1])
                   : memory_format("flow %.100s, with no '%.200s'", id, names[0]);
        free(id);
    }
}

static void observe_flows(struct inspection *inspection) {
    ARRAY(struct flow_rule) rules = {};
    for (size_t i = 0; i < inspection->rules->list.count; i++)
        if (inspection->rules->list.items[i].topic == TOPIC_FLOW)
            ARRAY_PUSH(rules, prepare_flow_rule(inspection->evidence, &inspection->rules->list.items[i], i));
    struct flow flow = {};
    for (uint32_t number = 0; number < flows_count(&inspection->flows); number++)
        if (flows_read(&inspection->flows, number, &flow))
            for (size_t i = 0; i < rules.count; i++)
                observe_flow(inspection->evidence->trace, &rules.items[i], &flow);
    flow_free(&flow);
    for (size_t i = 0; i < rules.count; i++)
        free_flow_rule(&rules.items[i]);
    free(rules.items);
    inspection->evidence->dropped_flow_steps = inspection->flows.dropped;
}

static void add_subjects(struct inspection *inspection) {
    struct evidence *evidence = inspection->evidence;
    const struct statistics *statistics = &evidence->statistics;
    const uint32_t *site_names = evidence->trace->site_names.items;
    ARRAY_EXTEND(inspection->longest_open, statistics->spans.count);
    for (size_t row = 0; row < statistics->spans.count; row++) {
        struct row_key key = statistics->span_rows.keys.items[row];
        evidence_add(evidence, (struct subject){key.kind, site_names[key.site], &statistics->spans.items[row], nullptr,
                                                inspection->longest_open.items[row]});
    }
    for (size_t row = 0; row < statistics->points.count; row++) {
        struct row_key key = statistics->point_rows.keys.items[row];
        evidence_add(evidence,
                     (struct subject){key.kind, site_names[key.site], nullptr, &statistics->points.items[row], 0});
    }
}

static void add_memory(struct evidence *evidence) {
    allocations_finish(&evidence->allocations);
    for (size_t i = 0; i < evidence->allocations.groups.count; i++) {
        const struct allocation_group *group = &evidence->allocations.groups.items[i];
        allocation_totals_merge(&evidence->memory, &group->totals);
        if (group->totals.unfreed.blocks &&
            (!evidence->worst_leak || group->totals.unfreed.bytes > evidence->worst_leak->totals.unfreed.bytes))
            evidence->worst_leak = group;
    }
}

void inspection_finish(struct inspection *inspection) {
    statistics_flush(&inspection->evidence->statistics);
    add_subjects(inspection);
    add_memory(inspection->evidence);
    observe_flows(inspection);
    flows_free(&inspection->flows);
    watch_free(&inspection->watch);
    free(inspection->longest_open.items);
}
