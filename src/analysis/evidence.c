#include "analysis/evidence.h"

#include <stdlib.h>
#include <string.h>

void evidence_init(struct evidence *evidence, const struct trace *trace, const struct rules *rules) {
    size_t count = trace->names.count;
    *evidence = (struct evidence){
        .trace = trace,
        .observations = memory_zeroed(rules->list.count, sizeof *evidence->observations),
        .rule_count = rules->list.count,
        .everything = filter_create(trace),
        .first_names = memory_zeroed(count, sizeof(uint32_t)),
        .next_names = memory_zeroed(count, sizeof(uint32_t)),
    };
    /* Names that differ only in their domain form a chain, of numbers plus one. */
    for (uint32_t name = 0; name < count; name++) {
        const char *text = trace->names.items[name].name;
        uint32_t *first = &evidence->first_names[intern(&evidence->texts, 0, text, strlen(text))];
        evidence->next_names[name] = *first;
        *first = name + 1;
    }
}

static void free_observation(struct observation *observation) {
    free(observation->threads.example);
    free(observation->inside.example);
    free(observation->text.example);
    free(observation->phases.example);
    distribution_free(&observation->flows.wall);
    free(observation);
}

void evidence_free(struct evidence *evidence) {
    for (size_t rule = 0; rule < evidence->rule_count; rule++)
        if (evidence->observations[rule])
            free_observation(evidence->observations[rule]);
    free(evidence->observations);
    free(evidence->subjects.items);
    statistics_free(&evidence->statistics);
    allocations_free(&evidence->allocations);
    intern_free(&evidence->texts);
    free(evidence->first_names);
    free(evidence->next_names);
    map_free(&evidence->subject_numbers);
}

void evidence_add(struct evidence *evidence, struct subject subject) {
    map_put(&evidence->subject_numbers, subject.kind, subject.name, (uint32_t)evidence->subjects.count);
    ARRAY_PUSH(evidence->subjects, subject);
}

struct observation *evidence_observation(struct evidence *evidence, size_t rule) {
    if (!evidence->observations[rule])
        evidence->observations[rule] = memory_zeroed(1, sizeof(struct observation));
    return evidence->observations[rule];
}

static void offer_name(const struct evidence *evidence, const struct rule *rule, uint32_t name, number_list *names) {
    const char *domain = evidence->trace->names.items[name].domain;
    if (!rule->domain || strcmp(rule->domain, domain) == 0 || (!*domain && strcmp(rule->domain, "default") == 0))
        ARRAY_PUSH(*names, name);
}

void evidence_find_names(const struct evidence *evidence, const struct rule *rule, number_list *names) {
    names->count = 0;
    if (rule->match == MATCH_PATTERN) {
        struct filter filter = filter_create(evidence->trace);
        filter_add(&filter, FILTER_NAME, rule->name);
        for (uint32_t name = 0; name < evidence->trace->names.count; name++)
            if (filter_passes(&filter, FILTER_NAME, name))
                offer_name(evidence, rule, name, names);
        filter_free(&filter);
        return;
    }
    uint32_t text = intern_find(&evidence->texts, 0, rule->name, strlen(rule->name));
    for (uint32_t link = text == MAP_NONE ? 0 : evidence->first_names[text]; link;
         link = evidence->next_names[link - 1])
        offer_name(evidence, rule, link - 1, names);
}

bool track_is_usage(const struct trace *trace, uint32_t track) {
    return !trace->tracks.items[track].tid && !*trace->tracks.items[track].name;
}

/* In a trace that was converted from another format, thread 0 may be a real one. */
bool evidence_has_annotations(const struct evidence *evidence) {
    for (uint32_t track = 0; track < evidence->trace->tracks.count; track++)
        if (!track_is_usage(evidence->trace, track))
            return true;
    for (size_t i = 0; i < evidence->subjects.count; i++)
        if (!subject_is_usage(evidence, &evidence->subjects.items[i]))
            return true;
    return false;
}

bool subject_is_usage(const struct evidence *evidence, const struct subject *subject) {
    return subject->kind == ROW_PLOT && strcmp(subject_name(evidence, subject)->domain, "zoneline") == 0;
}

enum topic subject_topic(const struct subject *subject) {
    static const enum topic topics[ROW_KINDS] = {[ROW_ZONE] = TOPIC_ZONE,
                                                 [ROW_RANGE] = TOPIC_ZONE,
                                                 [ROW_FRAME] = TOPIC_FRAME,
                                                 [ROW_MARK] = TOPIC_MARK,
                                                 [ROW_PLOT] = TOPIC_PLOT};
    return topics[subject->kind];
}

void evidence_find_subjects(const struct evidence *evidence, const struct rule *rule, number_list *subjects) {
    number_list names = {};
    evidence_find_names(evidence, rule, &names);
    subjects->count = 0;
    for (size_t i = 0; i < names.count; i++) {
        for (enum row_kind kind = 0; kind < ROW_KINDS; kind++) {
            uint32_t number = map_get(&evidence->subject_numbers, kind, names.items[i]);
            if (number != MAP_NONE && subject_topic(&evidence->subjects.items[number]) == rule->topic)
                ARRAY_PUSH(*subjects, number);
        }
    }
    free(names.items);
}
