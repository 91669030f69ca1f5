/* The figures that rules are judged by, from a trace or from another profiler's summary, found by a rule's name. */
#ifndef ZONELINE_ANALYSIS_EVIDENCE_H
#define ZONELINE_ANALYSIS_EVIDENCE_H

#include "analysis/allocations.h"
#include "analysis/rules.h"
#include "analysis/statistics.h"
#include "base/intern.h"

/* Instances that broke one demand. */
struct breach {
    uint64_t count;
    char *example;         /* the first, in words */
    const char *unmatched; /* a name in the demand that nothing in the trace has */
    const char *near;
};

/* What only a look at each instance tells about one rule. */
struct observation {
    struct breach threads, inside, text, phases;
    struct span_totals flows;
    int64_t longest_open_flow;
};

/* A row of the statistics. One of the two pointers is null. */
struct subject {
    enum row_kind kind;
    uint32_t name;
    const struct span_totals *spans;
    const struct point_totals *points;
    int64_t longest_open;
};

typedef ARRAY(uint32_t) number_list;

struct evidence {
    const struct trace *trace; /* of a summary, it holds only names */
    bool is_summary;
    ARRAY(struct subject) subjects;
    struct observation **observations; /* by rule; null for most */
    size_t rule_count;

    uint64_t unfinished, mistakes; /* zones, ranges and tasks; mistakes with annotations */
    uint32_t unfinished_site;      /* the first of each */
    enum mistake first_mistake;
    uint64_t dropped_flow_steps;
    struct allocation_totals memory;
    const struct allocation_group *worst_leak;

    struct filter everything;
    struct statistics statistics;
    struct allocations allocations;
    struct intern_table texts; /* of the names, whatever their domain */
    uint32_t *first_names, *next_names;
    struct map subject_numbers;
};

/* The trace must outlive it. */
void evidence_init(struct evidence *evidence, const struct trace *trace, const struct rules *rules);
void evidence_free(struct evidence *evidence);

void evidence_add(struct evidence *evidence, struct subject subject);
struct observation *evidence_observation(struct evidence *evidence, size_t rule);

/* Both replace the list: with the trace's names that the rule is about, or with the subjects of its topic that have
 * those names. */
void evidence_find_names(const struct evidence *evidence, const struct rule *rule, number_list *names);
void evidence_find_subjects(const struct evidence *evidence, const struct rule *rule, number_list *subjects);

/* Whether it holds the writer's samples of a process, and so is not the program's own. */
bool track_is_usage(const struct trace *trace, uint32_t track);
bool subject_is_usage(const struct evidence *evidence, const struct subject *subject);
/* False if the program recorded nothing. */
bool evidence_has_annotations(const struct evidence *evidence);

enum topic subject_topic(const struct subject *subject);

static inline const struct trace_name *subject_name(const struct evidence *evidence, const struct subject *subject) {
    return &evidence->trace->names.items[subject->name];
}

#endif
