/* How unevenly the ranks spend their time in each zone. It compares self times, so no time counts in two rows. */
#ifndef ZONELINE_ANALYSIS_IMBALANCE_H
#define ZONELINE_ANALYSIS_IMBALANCE_H

#include "analysis/filter.h"
#include "base/map.h"

struct imbalance_row {
    uint32_t site;
    uint32_t ranks;   /* that have the zone; for the others it takes no time */
    uint32_t slowest; /* that rank's first process */
    uint64_t min, max;
    double mean;
};

/* Private. */
struct imbalance {
    const struct filter *filter;
    struct map numbers;
    ARRAY(struct rank_time) times;
};

/* Start from {.filter = ...}. Takes any span of a walk over the whole trace. */
void imbalance_add(struct imbalance *imbalance, const struct span *span);
void imbalance_free(struct imbalance *imbalance);

/* By how much the slowest of `ranks` ranks exceeds their mean, largest first. To be freed. */
struct imbalance_row *imbalance_rows(const struct imbalance *imbalance, size_t ranks, size_t *count);

#endif
