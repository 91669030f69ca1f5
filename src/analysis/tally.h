/* All that one rule's name stands for. */
#ifndef ZONELINE_ANALYSIS_TALLY_H
#define ZONELINE_ANALYSIS_TALLY_H

#include "analysis/evidence.h"

/* What a budget or a bound applies to: the rows of one exact name together, or one of those that a pattern matches. */
struct tally_part {
    const char *name;
    const struct span_totals *spans;
    const struct point_totals *points;
    int64_t longest_open;
};

/* All zeros is an empty one, and its arrays are reused from one rule to the next. */
struct tally {
    uint64_t count, unfinished;
    ARRAY(struct tally_part) parts;
    number_list subjects;
    struct span_totals merged;
};

/* `observation` is the rule's, and may be null. */
void tally_take(struct tally *tally, const struct evidence *evidence, const struct rule *rule,
                const struct observation *observation);
void tally_free(struct tally *tally);

/* Why nothing has the rule's name, as far as the trace tells: a clause that begins with "; ", or "". Free it. */
char *tally_hint(const struct evidence *evidence, const struct rule *rule);

#endif
