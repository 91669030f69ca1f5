#include "analysis/audit.h"

#include <stddef.h>

static_assert(offsetof(struct audit, survey) == 0, "the survey's callbacks take an audit as their context");

void audit_init(struct audit *audit, const struct trace *trace) {
    survey_init(&audit->survey, trace);
    /* With no name chosen, the two analyses keep no totals. */
    audit->no_names = filter_create(trace);
    audit->no_names.chosen[FILTER_NAME] = memory_zeroed(trace->names.count, sizeof(bool));
    locks_init(&audit->locks, &audit->no_names);
    allocations_init(&audit->allocations, &audit->no_names);
    audit->locks.misuse.sink = audit->allocations.misuse.sink = survey_visitor(&audit->survey);
}

static void on_event(void *context, const struct trace_event *event, const struct place *place) {
    struct audit *audit = context;
    locks_add_event(&audit->locks, event, place);
    allocations_add_event(&audit->allocations, event, place);
}

struct visitor audit_visitor(struct audit *audit) {
    struct visitor visitor = survey_visitor(&audit->survey);
    visitor.event = on_event;
    return visitor;
}

void audit_finish(struct audit *audit) {
    allocations_finish(&audit->allocations);
    survey_finish(&audit->survey);
}

void audit_free(struct audit *audit) {
    allocations_free(&audit->allocations);
    locks_free(&audit->locks);
    filter_free(&audit->no_names);
    survey_free(&audit->survey);
}
