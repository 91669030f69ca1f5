#include "analysis/tally.h"

#include "base/suggestion.h"

#include <stdlib.h>
#include <string.h>

static void add_part(struct tally *tally, struct tally_part part) {
    tally->count += part.spans ? part.spans->wall.count : part.points->count;
    tally->unfinished += part.spans ? part.spans->unfinished : 0;
    ARRAY_PUSH(tally->parts, part);
}

static void merge_parts(struct tally *tally) {
    struct tally_part whole = {tally->parts.items[0].name, .spans = &tally->merged};
    for (size_t i = 0; i < tally->parts.count; i++) {
        const struct tally_part *part = &tally->parts.items[i];
        span_totals_merge(&tally->merged, part->spans);
        whole.longest_open = part->longest_open > whole.longest_open ? part->longest_open : whole.longest_open;
    }
    tally->parts.items[0] = whole;
    tally->parts.count = 1;
}

static uint64_t count_threads(const struct trace *trace, const char *name) {
    struct filter filter = filter_create(trace);
    filter_add(&filter, FILTER_THREAD, name);
    uint64_t count = 0;
    for (uint32_t track = 0; track < trace->tracks.count; track++)
        count += filter_passes(&filter, FILTER_THREAD, track) && !track_is_usage(trace, track);
    filter_free(&filter);
    return count;
}

void tally_take(struct tally *tally, const struct evidence *evidence, const struct rule *rule,
                const struct observation *observation) {
    distribution_free(&tally->merged.wall);
    tally->merged = (struct span_totals){};
    tally->count = tally->unfinished = tally->parts.count = 0;
    if (rule->topic == TOPIC_RUN) {
        tally->unfinished = evidence->unfinished;
    } else if (rule->topic == TOPIC_THREAD) {
        tally->count = count_threads(evidence->trace, rule->name);
    } else if (rule->topic == TOPIC_FLOW) {
        add_part(tally, (struct tally_part){rule->name, &observation->flows, nullptr, observation->longest_open_flow});
    } else {
        evidence_find_subjects(evidence, rule, &tally->subjects);
        for (size_t i = 0; i < tally->subjects.count; i++) {
            const struct subject *subject = &evidence->subjects.items[tally->subjects.items[i]];
            add_part(tally, (struct tally_part){subject_name(evidence, subject)->name, subject->spans, subject->points,
                                                subject->longest_open});
        }
        if (tally->parts.count > 1 && tally->parts.items[0].spans && rule->match != MATCH_PATTERN)
            merge_parts(tally);
    }
}

void tally_free(struct tally *tally) {
    distribution_free(&tally->merged.wall);
    free(tally->parts.items);
    free(tally->subjects.items);
}

static char *offer(const char *near) {
    return near ? memory_format("; did you mean '%.200s'?", near) : memory_format("%s", "");
}

char *tally_hint(const struct evidence *evidence, const struct rule *rule) {
    if (rule->topic == TOPIC_THREAD)
        return offer(filter_suggest(evidence->trace, FILTER_THREAD, rule->name));
    enum topic topic = rule->topic == TOPIC_FLOW ? TOPIC_ZONE : rule->topic;
    struct suggestion suggestion = {.typed = rule->name};
    for (size_t i = 0; i < evidence->subjects.count; i++) {
        const struct subject *subject = &evidence->subjects.items[i];
        const struct trace_name *name = subject_name(evidence, subject);
        bool same_topic = subject_topic(subject) == topic;
        if (strcmp(name->name, rule->name) != 0) {
            if (same_topic)
                suggestion_offer(&suggestion, name->name);
        } else if (!same_topic) {
            return memory_format("; there is a %s of that name", row_kind_names[subject->kind]);
        } else if (rule->domain) {
            return memory_format("; there is one in domain '%.200s'", *name->domain ? name->domain : "default");
        } else {
            return memory_format("; the zone of that name carries no flow id");
        }
    }
    return offer(suggestion.best);
}
