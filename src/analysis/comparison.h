/* Compares the zones, ranges and frames of two sides, each of one or more runs.
 *
 *     struct comparison comparison = {0};
 *     ...comparison_add_run(&comparison, SIDE_BASE, &statistics, NULL) for each run of each side...
 *     comparison_finish(&comparison, 0.1);
 *     ...comparison.rows...
 *     comparison_free(&comparison);
 */
#ifndef ZONELINE_ANALYSIS_COMPARISON_H
#define ZONELINE_ANALYSIS_COMPARISON_H

#include "analysis/statistics.h"
#include "base/intern.h"

enum side { SIDE_BASE, SIDE_NEW, SIDES };

/* From FIGURE_TYPICAL on they describe single instances. The typical duration is the geometric mean of the 10th to the
 * 60th percentile: what a busy machine leaves alone. */
enum figure { FIGURE_COUNT, FIGURE_SELF, FIGURE_TOTAL, FIGURE_TYPICAL, FIGURE_P50, FIGURE_P90, FIGURE_P99, FIGURES };

/* What a verdict can rest on. SIGN_CALLS is the count times the typical duration. */
enum sign { SIGN_TYPICAL, SIGN_SELF, SIGN_CALLS, SIGNS };

enum verdict {
    VERDICT_SAME,    /* within the threshold, or too small to matter to the run */
    VERDICT_UNCLEAR, /* past the threshold, but within the noise */
    VERDICT_SLOWER,
    VERDICT_FASTER,
    VERDICT_NEW,
    VERDICT_VANISHED,
    VERDICTS
};

/* "same", "unclear" and so on; "typical", "self" and "calls". */
extern const char *const verdict_names[VERDICTS], *const sign_names[SIGNS];

/* One row in one run. The errors are relative standard errors. */
struct run_figures {
    enum side side;
    uint32_t run; /* within its side */
    double figures[FIGURES];
    float typical_error, self_error;
};

struct compared_row {
    enum row_kind kind;
    const char *name, *domain;
    ARRAY(struct run_figures) runs; /* those in which it finished at least once */
    /* The rest is set by comparison_finish. */
    double figures[SIDES][FIGURES]; /* medians over the runs; those of instances are NaN on a side that has none */
    double impact;                  /* the change in self time */
    enum verdict verdict;
    enum sign sign;
    double change; /* in that sign: 0.25 is 25% more; NaN for a new or vanished row */
};

/* All zeros is an empty one. */
struct comparison {
    ARRAY(struct compared_row) rows; /* once finished, by falling size of impact */
    size_t runs[SIDES];
    size_t verdicts[VERDICTS]; /* how many rows have each */
    bool partial;              /* a run was sampled or wrapped, so sums prove nothing */
    struct intern_table keys;
};

/* The statistics must be grouped by name alone, and need not outlive the call. Names that `ignored` passes are left
 * out; it may be null. */
void comparison_add_run(struct comparison *comparison, enum side side, const struct statistics *statistics,
                        const struct filter *ignored);
/* For runs that did different amounts of work: scales each one's counts and sums as if the zone, range or frame of that
 * name had finished as often as in the base's median run. Returns false if some run lacks it. */
bool comparison_equalise(struct comparison *comparison, const char *unit);
/* Once, with at least one run on each side. A `threshold` of 0.1 is 10%. */
void comparison_finish(struct comparison *comparison, double threshold);
void comparison_free(struct comparison *comparison);

#endif
