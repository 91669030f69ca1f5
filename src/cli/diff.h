/* The parts of `zoneline diff`. */
#ifndef ZONELINE_CLI_DIFF_H
#define ZONELINE_CLI_DIFF_H

#include "analysis/comparison.h"
#include "analysis/findings.h"
#include "cli/report.h"

struct diff {
    struct comparison comparison;
    struct health health;
    struct findings problems; /* why the runs cannot be trusted */
    double threshold;
    const char *unit; /* of work, if the runs were scaled to equal amounts */
    bool gated;       /* regressions and problems fail it */
};

static inline size_t diff_failures(const struct diff *diff) {
    return diff->gated ? diff->comparison.verdicts[VERDICT_SLOWER] + diff->problems.list.count : 0;
}

void diff_write_report(struct report *report, const struct diff *diff);

#endif
