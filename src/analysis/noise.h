/* Tells a change in one figure from the noise between runs. Figures are natural logarithms, so changes are ratios. */
#ifndef ZONELINE_ANALYSIS_NOISE_H
#define ZONELINE_ANALYSIS_NOISE_H

#include <stddef.h>

/* With fewer runs than this on both sides together, noise is assumed instead of measured. */
#define NOISE_MEASURING_RUNS 6

struct noise_sample {
    const double *figures; /* one for each run: the base's, then the new side's */
    size_t base_runs, new_runs;
    const double *pace;     /* in the same order, how slow the machine was; or null */
    double least_deviation; /* between runs: what to expect before looking at them */
    double run_error;       /* of one run's figure, as its own instances show; it matters with few runs */
};

struct noise_ruling {
    double change;
    double chance; /* that noise alone gives so much; 1 unless the change passes the threshold */
};

struct noise_ruling noise_test(const struct noise_sample *sample, double threshold);

/* Of runs from their own side's mean; 0 with one run a side. */
double noise_deviation(const double *figures, size_t base_runs, size_t new_runs);

/* The chance that Student's t passes that value, which is not negative. */
double student_tail(double t, size_t freedom);

#endif
