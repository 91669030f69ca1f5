#include "analysis/flows.h"

#include "analysis/flow_shape.h"

#include <stdlib.h>

/* What many steps have in common, kept once. */
struct step_origin {
    enum step_kind kind;
    uint32_t site, track, depth;
};

enum step_state { STEP_OPEN, STEP_FINISHED, STEP_UNFINISHED };

struct stored_step {
    int64_t start;
    union {
        int64_t end;
        uint64_t bytes;
        uint32_t same_zone; /* while it is open: the step of the id that its zone was given before, or NO_STEP */
    };
    uint32_t previous; /* in its flow, or NO_STEP */
    uint32_t origin : 30, state : 2;
};

void flows_init(struct flows *flows, const struct filter *filter, bool by_text) {
    *flows = (struct flows){.by_text = by_text};
    misuse_init(&flows->misuse, filter);
}

void flows_free(struct flows *flows) {
    misuse_free(&flows->misuse);
    flow_ids_free(&flows->ids);
    free(flows->latest_steps.items);
    free(flows->steps.items);
    free(flows->origins.items);
    map_free(&flows->origin_numbers);
    map_free(&flows->open_zones);
}

void flow_free(struct flow *flow) {
    free(flow->steps.items);
    free(flow->parts.items);
    free(flow->scratch.items);
}

static uint32_t find_origin(struct flows *flows, struct step_origin origin) {
    uint64_t key = (uint64_t)origin.site << 32 | origin.depth << 2 | origin.kind;
    uint32_t number = map_number(&flows->origin_numbers, origin.track, key, flows->origins.count);
    if (number == flows->origins.count)
        ARRAY_PUSH(flows->origins, origin);
    return number;
}

static uint32_t find_flow(struct flows *flows, struct flow_id id) {
    struct flow_id number;
    if (flows->by_text && id.size && (id.size == 1 || id.text[0] != '0') &&
        flow_id_parse(id.text, id.size, 10, &number) && !number.high)
        id = number;
    uint32_t flow = flow_ids_add(&flows->ids, id);
    if (flow == flows->latest_steps.count)
        ARRAY_PUSH(flows->latest_steps, NO_STEP);
    return flow;
}

static struct stored_step *add_step(struct flows *flows, const struct trace_event *event, struct step_origin origin) {
    uint32_t flow = find_flow(flows, flow_id_of(event));
    ARRAY_PUSH(flows->steps, (struct stored_step){.previous = flows->latest_steps.items[flow],
                                                  .origin = find_origin(flows, origin) % FLOWS_MAX_STEPS});
    flows->latest_steps.items[flow] = (uint32_t)flows->steps.count - 1;
    return &flows->steps.items[flows->steps.count - 1];
}

/* After an END_OUTER two open zones can have one depth. */
static uint32_t zone_key(const struct span *zone) {
    return (uint32_t)((uint64_t)zone->start * UINT64_C(0x9e3779b97f4a7c15) >> 32) + zone->depth;
}

static void add_phase(struct flows *flows, const struct trace_event *event, const struct place *place) {
    const struct span *zone = place->zone;
    uint32_t earlier = map_put(&flows->open_zones, zone_key(zone), place_owner(place), (uint32_t)flows->steps.count);
    struct stored_step *step =
        add_step(flows, event, (struct step_origin){STEP_PHASE, zone->site, zone->track, zone->depth});
    step->start = zone->start;
    /* A walk with a window does not report the end of every zone. */
    step->same_zone = earlier != MAP_NONE && flows->steps.items[earlier].start == zone->start ? earlier : NO_STEP;
}

static void add_instant(struct flows *flows, const struct trace_event *event, const struct place *place) {
    struct stored_step *step = add_step(flows, event,
                                        (struct step_origin){event->kind == EVENT_SEND ? STEP_SEND : STEP_RECEIVE,
                                                             place->zone ? place->zone->site : 0, place->track, 0});
    step->start = event->time;
    step->bytes = event->operands[2];
    step->state = STEP_FINISHED;
}

void flows_add_event(struct flows *flows, const struct trace_event *event, const struct place *place) {
    bool phase = event->kind == EVENT_FLOW || (event->kind == EVENT_TEXT && flows->by_text && event->text_size);
    if (!phase && event->kind != EVENT_SEND && event->kind != EVENT_RECEIVE)
        misuse_add_event(&flows->misuse, event, place->track);
    else if (flows->steps.count == FLOWS_MAX_STEPS)
        flows->dropped++;
    else if (phase)
        add_phase(flows, event, place);
    else
        add_instant(flows, event, place);
}

void flows_add_span(struct flows *flows, const struct span *span, const struct place *place) {
    if (!flows->open_zones.count || span->kind != SPAN_ZONE)
        return;
    uint32_t at = map_remove(&flows->open_zones, zone_key(span), place_owner(place));
    while (at != NO_STEP && flows->steps.items[at].start == span->start) {
        struct stored_step *step = &flows->steps.items[at];
        at = step->same_zone;
        step->end = span->end > span->start ? span->end : span->start;
        step->state = span->finished ? STEP_FINISHED : STEP_UNFINISHED;
    }
}

static void on_event(void *context, const struct trace_event *event, const struct place *place) {
    flows_add_event(context, event, place);
}

static void on_span_end(void *context, const struct span *span, const struct place *place) {
    flows_add_span(context, span, place);
}

struct visitor flows_visitor(struct flows *flows) {
    return (struct visitor){.context = flows, .span_end = on_span_end, .event = on_event, .files_apart = true};
}

static struct flow_step unpack(const struct flows *flows, const struct stored_step *stored) {
    struct step_origin origin = flows->origins.items[stored->origin];
    return (struct flow_step){
        .kind = origin.kind,
        .site = origin.site,
        .track = origin.track,
        .depth = origin.depth,
        .start = stored->start,
        .end = origin.kind == STEP_PHASE && stored->state != STEP_OPEN ? stored->end : stored->start,
        .bytes = origin.kind == STEP_SEND ? stored->bytes : 0,
        .finished = stored->state == STEP_FINISHED,
    };
}

bool flows_read(const struct flows *flows, uint32_t number, struct flow *flow) {
    const struct filter *filter = flows->misuse.filter;
    bool chosen = false;
    size_t count = 0;
    for (uint32_t at = flows->latest_steps.items[number]; at != NO_STEP; at = flows->steps.items[at].previous)
        count++;
    ARRAY_RESERVE(flow->steps, count);
    flow->steps.count = count;
    for (uint32_t at = flows->latest_steps.items[number]; count; at = flows->steps.items[at].previous) {
        struct flow_step step = flow->steps.items[--count] = unpack(flows, &flows->steps.items[at]);
        chosen |= filter_site(filter, step.site) && filter_track(filter, step.track);
    }
    flow->id = flow_ids_get(&flows->ids, number);
    flow_shape(flow, &flows->misuse);
    return chosen && filter_time(filter, flow->start) && filter_time(filter, flow->end);
}
