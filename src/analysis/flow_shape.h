/* What follows from the steps of one flow: their order, which send each receive answers, and the split of its time. */
#ifndef ZONELINE_ANALYSIS_FLOW_SHAPE_H
#define ZONELINE_ANALYSIS_FLOW_SHAPE_H

#include "analysis/flows.h"

/* Takes at least one step, with those of each thread in the order in which they were recorded, and sets the rest. */
void flow_shape(struct flow *flow, const struct misuse *misuse);

#endif
