/* api/instance. Each box knows its longest zone, so most of the trace is passed once a long one has been found. */
#include "server/answers.h"
#include "server/hunt.h"

struct instance {
    struct hunt hunt;
    int64_t from, to;
    int64_t shortest, longest; /* of a duration that would be a better hit */
};

static enum lane_step consider(void *context, const struct box *box, bool leaf) {
    struct instance *instance = context;
    struct hunt *hunt = &instance->hunt;
    if (hunt->lane >= MAX_LANES || (box_longest(box) < (uint64_t)instance->shortest && !(box->flags & BOX_CONTINUES)))
        return LANE_PASS;
    if (!leaf)
        return LANE_OPEN;
    if (box->count > 1 || box->flags & (BOX_TASK | BOX_RESUMED | BOX_UNFINISHED) || !hunt->wanted_sites[box->site])
        return LANE_PASS;
    struct span whole = {.start = box->start, .end = box->end, .finished = true};
    if (box->flags & BOX_CONTINUES) {
        box_details(hunt->question->index, hunt->row, hunt->lane, box, &hunt->details);
        whole = hunt->details.whole;
    }
    int64_t duration = whole.end - whole.start;
    if (!whole.finished || duration < instance->shortest || duration > instance->longest ||
        whole.start < instance->from || whole.end > instance->to)
        return LANE_PASS;
    hunt->hit = (struct hit){hunt->row, hunt->lane, box->site, whole.start, whole.end};
    instance->shortest = duration + 1;
    return duration == instance->longest ? LANE_STOP : LANE_PASS;
}

/* Returns the longest duration that any of them has, or -1. */
static int64_t choose_sites(struct hunt *hunt, enum span_kind kind) {
    const struct index *index = hunt->question->index;
    const char *name = asked_text(hunt->question, "name", ""), *domain = asked_text(hunt->question, "domain", nullptr);
    int64_t longest = -1;
    for (size_t i = 0; i < index->trace->sites.count; i++) {
        const struct trace_site *site = &index->trace->sites.items[i];
        uint32_t id = index->trace->site_names.items[i];
        hunt->wanted_sites[i] = strcmp(site->name, name) == 0 && (!domain || strcmp(site->domain, domain) == 0);
        if (hunt->wanted_sites[i] && id < index->durations[kind].count &&
            index->durations[kind].items[id].max > longest)
            longest = index->durations[kind].items[id].max;
    }
    return longest;
}

void answer_instance(struct question *question) {
    const struct index *index = question->index;
    asked_require(question, "name");
    enum span_kind kind = (enum span_kind)asked_choice(question, "kind", span_kind_names, SPAN_ZONE);
    struct instance instance = {.from = asked_time(question, "from", -TRACE_TIME_LIMIT),
                                .to = asked_time(question, "to", TRACE_TIME_LIMIT),
                                .shortest = asked_integer(question, "min", 0, INT64_MAX, 0),
                                .longest = asked_integer(question, "max", 0, INT64_MAX, INT64_MAX)};
    if (hunt_begin(&instance.hunt, question)) {
        int64_t longest = choose_sites(&instance.hunt, kind);
        instance.longest = longest < instance.longest ? longest : instance.longest;
        struct lane_walk walk = {instance.from, instance.to, false, consider, nullptr};
        for (size_t i = 0; i < index->rows.count && instance.shortest <= instance.longest; i++)
            if (index->rows.items[i]->kind != PLOT_ROW && row_span_kind(index->rows.items[i]) == kind)
                hunt_row(&instance.hunt, index->rows.items[i], walk);
    }
    reply_raw(question, "resume", "null");
    hunt_end(&instance.hunt);
}
