#include "analysis/judge.h"

#include "analysis/survey.h"
#include "analysis/tally.h"
#include "base/units.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Each hint takes a pass over all names, and after so many nobody reads on. */
#define MAX_HINTS 20

struct trial {
    const struct evidence *evidence;
    const char *gap; /* why events may be missing by design, or null */
    const struct rule *rule;
    const struct observation *observation;
    struct tally tally;
    unsigned hints;
};

#define RULING(why, ...) ((struct finding){.reason = (why), .message = memory_format(__VA_ARGS__)})

static struct finding judge_missing(struct trial *trial) {
    const struct rule *rule = trial->rule;
    if (trial->tally.unfinished)
        return RULING(REASON_UNFINISHED, "it began, but never finished");
    bool pattern = rule->match == MATCH_PATTERN || (rule->topic == TOPIC_THREAD && strpbrk(rule->name, "*?["));
    char *hint = trial->hints++ < MAX_HINTS ? tally_hint(trial->evidence, rule) : nullptr;
    struct finding finding = RULING(pattern ? REASON_NO_MATCH : REASON_MISSING, "no %s %s%s", topic_names[rule->topic],
                                    pattern                     ? "matches this pattern"
                                    : rule->topic == TOPIC_FLOW ? "passes through a zone of this name"
                                                                : "has this name",
                                    hint ? hint : "");
    free(hint);
    return finding;
}

static struct finding judge_count(struct trial *trial, const struct demand *demand) {
    uint64_t count = trial->tally.count, limit = demand->limit;
    if (!limit && demand->kind != DEMAND_MIN_COUNT) {
        count += trial->tally.unfinished;
        return RULING(count ? REASON_NOT_ABSENT : REASON_NONE, "count %s, and it must be absent",
                      format_count(count).text);
    }
    bool too_few = count < limit && demand->kind != DEMAND_MAX_COUNT;
    bool too_many = count > limit && demand->kind != DEMAND_MIN_COUNT;
    if (too_few && !count)
        return judge_missing(trial);
    const char *relation = demand->kind == DEMAND_COUNT       ? "exactly"
                           : demand->kind == DEMAND_MIN_COUNT ? "at least"
                                                              : "at most";
    return RULING(too_few || too_many ? REASON_WRONG_COUNT : REASON_NONE, "count %s, and it must be %s %s",
                  format_count(count).text, relation, format_count(limit).text);
}

static uint64_t measure_part(const struct tally_part *part, const struct demand *demand) {
    const struct span_totals *spans = part->spans;
    switch (demand->kind) {
    case DEMAND_TOTAL:
        return spans->total;
    case DEMAND_SELF:
        return spans->self;
    case DEMAND_ACTIVE:
        return spans->active;
    case DEMAND_MEAN: /* rounded up, so that it is within a whole limit only if the exact mean is */
        return spans->wall.count ? (uint64_t)((spans->wall.moments.sum + spans->wall.count - 1) / spans->wall.count)
                                 : 0;
    case DEMAND_MAX:
        return (uint64_t)(spans->wall.max > part->longest_open ? spans->wall.max : part->longest_open);
    default:
        return (uint64_t)distribution_percentile(&spans->wall, demand->real);
    }
}

static struct unit_text show_duration(uint64_t nanoseconds) {
    return format_duration(nanoseconds > INT64_MAX ? INT64_MAX : (int64_t)nanoseconds);
}

/* Says which of a pattern's names the finding is about. */
static struct finding blame(const struct trial *trial, const struct tally_part *part, struct finding finding) {
    if (trial->rule->match != MATCH_PATTERN || !part || trial->rule->topic == TOPIC_FLOW)
        return finding;
    struct finding named = RULING(finding.reason, "'%.200s': %s", part->name, finding.message);
    free(finding.message);
    return named;
}

static struct finding judge_budget(const struct trial *trial, const struct demand *demand) {
    const struct tally_part *worst = nullptr;
    uint64_t highest = 0;
    for (size_t i = 0; i < trial->tally.parts.count; i++) {
        uint64_t value = measure_part(&trial->tally.parts.items[i], demand);
        if (!worst || value > highest) {
            worst = &trial->tally.parts.items[i];
            highest = value;
        }
    }
    struct unit_text found = show_duration(highest), budget = show_duration(demand->limit);
    if (highest <= demand->limit)
        return blame(trial, worst, RULING(REASON_NONE, "%s, within the budget of %s", found.text, budget.text));
    bool open = demand->kind == DEMAND_MAX && worst && worst->longest_open > worst->spans->wall.max;
    return blame(trial, worst,
                 RULING(REASON_OVER_BUDGET, "%s%s, which is %s over the budget of %s", found.text,
                        open ? " and unfinished" : "", show_duration(highest - demand->limit).text, budget.text));
}

static struct finding judge_bound(const struct trial *trial, const struct demand *demand) {
    bool upper = demand->kind == DEMAND_HIGHEST;
    const struct tally_part *worst = nullptr;
    double extreme = 0;
    for (size_t i = 0; i < trial->tally.parts.count; i++) {
        const struct tally_part *part = &trial->tally.parts.items[i];
        if (part->points->finite < part->points->count)
            return blame(
                trial, part,
                RULING(REASON_OUT_OF_BOUNDS, "%s NaN or infinite",
                       format_counted(part->points->count - part->points->finite, "sample is", "samples are").text));
        if (!worst || (upper ? part->points->max > extreme : part->points->min < extreme)) {
            worst = part;
            extreme = upper ? part->points->max : part->points->min;
        }
    }
    bool within = upper ? extreme <= demand->real : extreme >= demand->real;
    return blame(trial, worst,
                 RULING(within ? REASON_NONE : REASON_OUT_OF_BOUNDS, "it reaches %s, and must be %s %s",
                        format_exact(extreme).text, upper ? "at most" : "at least", format_exact(demand->real).text));
}

static struct finding judge_each(const struct trial *trial, const struct breach *breach, enum reason reason,
                                 const char *fault) {
    struct unit_text all = format_count(trial->tally.count + trial->tally.unfinished);
    if (breach->unmatched && breach->near)
        return RULING(REASON_NO_MATCH, "nothing matches '%.200s'; did you mean '%.200s'?", breach->unmatched,
                      breach->near);
    if (breach->unmatched)
        return RULING(REASON_NO_MATCH, "nothing matches '%.200s'", breach->unmatched);
    if (!breach->count)
        return RULING(REASON_NONE, "0 of %s %s", all.text, fault);
    return RULING(reason, "%s of %s %s, such as %s", format_count(breach->count).text, all.text, fault,
                  breach->example);
}

static struct finding judge_limit(enum reason reason, uint64_t count, const struct demand *demand,
                                  const char *example) {
    if (count > demand->limit && example)
        return RULING(reason, "count %s, and it must be at most %s; the first: %.200s", format_count(count).text,
                      format_count(demand->limit).text, example);
    return RULING(count > demand->limit ? reason : REASON_NONE, "count %s, and it must be at most %s",
                  format_count(count).text, format_count(demand->limit).text);
}

static struct finding judge_leaks(const struct evidence *evidence, const struct demand *demand) {
    const struct allocation_totals *memory = &evidence->memory;
    if (!memory->allocated.blocks)
        return RULING(REASON_NO_MATCH, "the trace has no allocation: annotate them with ZL_ALLOC and ZL_FREE");
    struct unit_text bytes = format_size(memory->unfreed.bytes), limit = format_size(demand->limit);
    if (!evidence->worst_leak || (demand->limit && memory->unfreed.bytes <= demand->limit))
        return RULING(REASON_NONE, "%s never freed, within the limit of %s", bytes.text, limit.text);
    const struct trace_site *site = &evidence->trace->sites.items[evidence->worst_leak->site];
    return RULING(REASON_LEAKED, "%s in %s never freed%s, and the limit is %s; most is from %.300s:%u", bytes.text,
                  format_counted(memory->unfreed.blocks, "block", "blocks").text,
                  memory->unsure ? " (or freed while recording was paused)" : "", limit.text, site->file, site->line);
}

static struct finding judge_demand(struct trial *trial, const struct demand *demand) {
    const struct evidence *evidence = trial->evidence;
    bool whole_run = trial->rule->topic == TOPIC_RUN;
    if (demand->kind <= DEMAND_MAX_COUNT)
        return judge_count(trial, demand);
    if (!whole_run && !trial->tally.count && !trial->tally.unfinished)
        return RULING(REASON_NONE, "it did not occur, and need not");
    switch (demand->kind) {
    case DEMAND_LOWEST:
    case DEMAND_HIGHEST:
        return judge_bound(trial, demand);
    case DEMAND_THREADS:
        return judge_each(trial, &trial->observation->threads, REASON_WRONG_THREAD, "ran on another thread");
    case DEMAND_INSIDE:
        return judge_each(trial, &trial->observation->inside, REASON_WRONG_PARENT, "ran outside the given zones");
    case DEMAND_TEXT:
        return judge_each(trial, &trial->observation->text, REASON_NO_TEXT,
                          demand->names.count ? "lacked the given text" : "had no text");
    case DEMAND_PHASES:
        return judge_each(trial, &trial->observation->phases, REASON_WRONG_PHASES, "missed a phase");
    case DEMAND_UNFINISHED:
        return judge_limit(REASON_UNFINISHED, trial->tally.unfinished, demand,
                           whole_run ? evidence->trace->sites.items[evidence->unfinished_site].name : nullptr);
    case DEMAND_MISTAKES:
        return judge_limit(REASON_MISTAKES, evidence->mistakes, demand, mistake_explanation(evidence->first_mistake));
    case DEMAND_LEAKED:
        return judge_leaks(evidence, demand);
    default:
        return judge_budget(trial, demand);
    }
}

/* Whether a ruling would stand whatever the missing events were. */
static bool survives_gap(const struct trial *trial, const struct demand *demand, enum reason reason) {
    switch (demand->kind) {
    case DEMAND_MIN_COUNT:
        return reason == REASON_NONE;
    case DEMAND_COUNT:
        return trial->tally.count > demand->limit || reason == REASON_NOT_ABSENT;
    case DEMAND_MEAN:
    case DEMAND_PERCENTILE:
    case DEMAND_INSIDE:
    case DEMAND_TEXT:
    case DEMAND_PHASES:
    case DEMAND_LEAKED:
        return false;
    default:
        return reason != REASON_NONE;
    }
}

static struct finding allow_for_gap(const struct trial *trial, const struct demand *demand, struct finding finding) {
    const char *gap = trial->rule->topic == TOPIC_FLOW && trial->evidence->dropped_flow_steps
                          ? "the flows have more steps than can be followed"
                          : trial->gap;
    if (!gap || survives_gap(trial, demand, finding.reason))
        return finding;
    struct finding unknown =
        RULING(REASON_PARTIAL_TRACE, "cannot tell, as %s ('allow_partial: true' judges what was kept): %s", gap,
               finding.message);
    free(finding.message);
    return unknown;
}

/* `operator*` must not come to mean every operator when it goes missing, nor `debug*: absent` pass for want of that
 * very name. */
static bool is_ambiguous(struct trial *trial) {
    const struct rule *rule = trial->rule;
    if (rule->match != MATCH_UNSTATED || rule->topic >= TOPIC_THREAD || trial->tally.count || trial->tally.unfinished ||
        !strpbrk(rule->name, "*?"))
        return false;
    const struct demand *least = rule_demand(rule, DEMAND_MIN_COUNT);
    if (least && least->limit && trial->hints >= MAX_HINTS)
        return false; /* it fails in any case */
    struct rule as_pattern = *rule;
    as_pattern.match = MATCH_PATTERN;
    as_pattern.topic = rule->topic == TOPIC_FLOW ? TOPIC_ZONE : rule->topic;
    evidence_find_subjects(trial->evidence, &as_pattern, &trial->tally.subjects);
    trial->hints += trial->tally.subjects.count > 0;
    return trial->tally.subjects.count;
}

static void add(const struct trial *trial, const struct demand *demand, struct finding finding,
                struct findings *findings) {
    finding.rule = trial->rule;
    finding.demand = demand;
    findings_add(findings, finding);
}

static bool summary_answers(const struct trial *trial, struct findings *findings) {
    const struct rule *rule = trial->rule;
    size_t errors = findings->errors;
    for (size_t i = 0; i < rule->demands.count; i++) {
        const struct demand *demand = &rule->demands.items[i];
        bool known = demand->kind <= DEMAND_TOTAL || demand->kind == DEMAND_MEAN || demand->kind == DEMAND_MAX;
        if (rule->topic != TOPIC_ZONE || rule->domain || !known)
            add(trial, demand,
                RULING(REASON_NOT_IN_CSV, "a tracy-csvexport summary cannot answer this: it has only the count, total, "
                                          "mean and max of zones, without domains"),
                findings);
    }
    return findings->errors == errors;
}

static void judge_rule(struct trial *trial, struct findings *findings) {
    const struct rule *rule = trial->rule;
    tally_take(&trial->tally, trial->evidence, rule, trial->observation);
    if (is_ambiguous(trial)) {
        const struct subject *subject = &trial->evidence->subjects.items[trial->tally.subjects.items[0]];
        add(trial, rule->demands.items,
            RULING(REASON_AMBIGUOUS_NAME,
                   "nothing has exactly this name, but as a pattern it matches '%.200s'; add 'pattern: true' or "
                   "'pattern: false'",
                   subject_name(trial->evidence, subject)->name),
            findings);
        return;
    }
    const struct demand *least = rule_demand(rule, DEMAND_MIN_COUNT);
    least = least ? least : rule_demand(rule, DEMAND_COUNT);
    bool missing = least && least->limit && !trial->tally.count;
    for (const struct demand *demand = rule->demands.items; demand < rule->demands.items + rule->demands.count;
         demand++)
        if (!missing || demand == least)
            add(trial, demand, allow_for_gap(trial, demand, judge_demand(trial, demand)), findings);
}

void judge_rules(const struct rules *rules, const struct evidence *evidence, const struct health *health,
                 struct findings *findings) {
    struct trial trial = {.evidence = evidence};
    if (!rules->allow_partial)
        trial.gap = health->wrapped           ? "the flight recorder wrapped"
                    : health->sample_rate > 1 ? "tasks were sampled"
                                              : nullptr;
    for (size_t number = 0; number < rules->list.count; number++) {
        trial.rule = &rules->list.items[number];
        trial.observation = evidence->observations[number];
        if (!evidence->is_summary || summary_answers(&trial, findings))
            judge_rule(&trial, findings);
    }
    tally_free(&trial.tally);
}
