/* Holds the evidence to the rules. */
#ifndef ZONELINE_ANALYSIS_JUDGE_H
#define ZONELINE_ANALYSIS_JUDGE_H

#include "analysis/evidence.h"
#include "analysis/findings.h"

/* Adds one finding for each demand. Those of a rule whose name is missing are left out, but for the one that says so.
 */
void judge_rules(const struct rules *rules, const struct evidence *evidence, const struct health *health,
                 struct findings *findings);

#endif
