/* What a run must be like: the model of a rules file, and its reader. */
#ifndef ZONELINE_ANALYSIS_RULES_H
#define ZONELINE_ANALYSIS_RULES_H

#include "base/error.h"
#include "base/memory.h"

#include <stdint.h>

/* All but the last are the sections of a file. */
enum topic { TOPIC_ZONE, TOPIC_FRAME, TOPIC_MARK, TOPIC_PLOT, TOPIC_FLOW, TOPIC_THREAD, TOPIC_RUN, TOPICS };

/* "zone", "frame" and so on. */
extern const char *const topic_names[TOPICS];

enum demand_kind {
    DEMAND_COUNT,
    DEMAND_MIN_COUNT,
    DEMAND_MAX_COUNT,
    DEMAND_TOTAL,
    DEMAND_SELF,
    DEMAND_ACTIVE,
    DEMAND_MEAN,
    DEMAND_MAX,
    DEMAND_PERCENTILE,
    DEMAND_LOWEST, /* of a plot */
    DEMAND_HIGHEST,
    DEMAND_THREADS,
    DEMAND_INSIDE,
    DEMAND_TEXT,
    DEMAND_PHASES,
    DEMAND_UNFINISHED,
    DEMAND_LEAKED,
    DEMAND_MISTAKES,
};

struct demand {
    enum demand_kind kind;
    char key[24];
    unsigned line;
    uint64_t limit;      /* a count, nanoseconds or bytes */
    double real;         /* a percent, or a plot's bound */
    ARRAY(char *) names; /* threads, parents or phases; or the one text that must be contained */
};

/* Each has a demand on its count, unless it is about the run. */
struct rule {
    enum topic topic;
    char *name;
    char *domain; /* null for any */
    enum { MATCH_UNSTATED, MATCH_EXACT, MATCH_PATTERN } match;
    unsigned line; /* 0 on the command line */
    ARRAY(struct demand) demands;
};

/* Its first demand of that kind, or null. */
const struct demand *rule_demand(const struct rule *rule, enum demand_kind kind);

/* All zeros is an empty set. */
struct rules {
    const char *path;
    ARRAY(struct rule) list;
    bool allow_partial; /* judge a sampled or wrapped trace by what it kept */
};

/* An error names the file and the line. Free the rules in either case. */
bool rules_read(struct rules *rules, const char *path, struct error *error);
/* Requires a zone of exactly that name, at least once. */
void rules_require_zone(struct rules *rules, const char *name);
void rules_free(struct rules *rules);

#endif
