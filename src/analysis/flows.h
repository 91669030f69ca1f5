/* Gathers the zones, sends and receives that share an id, across threads, tasks, processes and files.
 *
 *     flows_init(&flows, &filter, false);
 *     ...walk with flows_visitor(&flows), or call flows_add_event and flows_add_span from a visitor of your own...
 *     struct flow flow = {0};
 *     for (uint32_t i = 0; i < flows_count(&flows); i++)
 *         if (flows_read(&flows, i, &flow) && flow.finished)
 *             ...flow.end - flow.start, flow.steps, flow.parts...
 *     flow_free(&flow);
 *
 * `span->user` is left alone. Walk the whole trace even if the filter has a window, or flows that cross its edges will
 * look shorter than they were. */
#ifndef ZONELINE_ANALYSIS_FLOWS_H
#define ZONELINE_ANALYSIS_FLOWS_H

#include "analysis/flow_ids.h"
#include "analysis/misuse.h"

enum step_kind { STEP_PHASE, STEP_SEND, STEP_RECEIVE };

#define NO_STEP UINT32_MAX

/* A phase is a zone that carries the id. Sends and receives are instants. */
struct flow_step {
    enum step_kind kind;
    uint32_t site;  /* the phase's, or that of the zone around an instant; 0 if there is none */
    uint32_t track; /* where it began */
    uint32_t depth;
    int64_t start, end;
    uint64_t bytes;   /* of a send */
    uint32_t partner; /* the step at a message's other end, or NO_STEP; between two clocks a receive can come first */
    bool finished;
};

/* A stretch of a flow's latency. It belongs to the open phase that began last, and then `step` and `next` are both that
 * phase. With none open it is the gap between `step` and `next`. */
struct flow_part {
    uint32_t step, next;
    int64_t start, end;
};

/* All zeros is an empty one, and its arrays are reused from one reading to the next. */
struct flow {
    struct flow_id id;
    int64_t start, end;            /* of its first and last step */
    bool finished;                 /* false if a phase never ended, or it has only sends or only receives */
    ARRAY(struct flow_step) steps; /* by start, outer phases first */
    ARRAY(struct flow_part) parts; /* in order; none is empty, and they cover start to end exactly once */
    ARRAY(uint32_t) scratch;
};

/* Private. */
struct flows {
    struct misuse misuse;
    bool by_text;
    struct flow_ids ids;
    ARRAY(uint32_t) latest_steps; /* by flow */
    ARRAY(struct stored_step) steps;
    ARRAY(struct step_origin) origins;
    struct map origin_numbers, open_zones;
    uint64_t dropped; /* steps past FLOWS_MAX_STEPS */
};

#define FLOWS_MAX_STEPS (1u << 30)

/* With `by_text` each ZL_TEXT is an id too, and text that is a decimal number is the same id as that number. The filter
 * must outlive the flows. */
void flows_init(struct flows *flows, const struct filter *filter, bool by_text);
void flows_free(struct flows *flows);

struct visitor flows_visitor(struct flows *flows);
/* For a visitor's `event` and `span_end`. Both take anything. */
void flows_add_event(struct flows *flows, const struct trace_event *event, const struct place *place);
void flows_add_span(struct flows *flows, const struct span *span, const struct place *place);

static inline uint32_t flows_count(const struct flows *flows) {
    return (uint32_t)flows->latest_steps.count;
}

/* After the walk. Returns whether the filter keeps the flow: it lies inside the window, and one of its steps has a
 * chosen name and place. A flow is always read whole. */
bool flows_read(const struct flows *flows, uint32_t number, struct flow *flow);
void flow_free(struct flow *flow);

#endif
