/* Decides which rows of a comparison have really changed. */
#ifndef ZONELINE_ANALYSIS_VERDICTS_H
#define ZONELINE_ANALYSIS_VERDICTS_H

#include "analysis/comparison.h"

/* The rows must have their medians, and their runs in order with the base's first. */
void give_verdicts(struct comparison *comparison, double threshold);

#endif
