#include "analysis/verdicts.h"

#include "analysis/noise.h"
#include "base/order.h"

#include <math.h>
#include <stdlib.h>

/* Shared among all the rows that matter. Most of them are too steady to pass the threshold by chance, so false alarms
 * are far rarer than this; bench/diff_errors.py counts them. */
#define SIGNIFICANCE 0.02
#define STEADY_DEVIATION 0.015
/* With this much unrest the program shares its cores, and what preemption reaches must change by a multiple of it. */
#define CROWDED_UNREST 0.15
#define CROWDED_MARGIN 3
#define CLOCK_BLUR_NS 5.0
/* A change matters if it adds this share of all self time, or this much time. */
#define LEAST_SHARE 0.001
#define LEAST_NS 1e6
/* To show the machine's pace a row needs enough instances, and ones that the clock resolves. */
#define PACE_INSTANCES 5
#define PACE_NS 200

struct court {
    const struct comparison *comparison;
    size_t runs;
    double threshold; /* as a logarithm */
    double least_impact, significance;
    double unrest;     /* how much self times vary between runs beyond typical times: mostly preemption */
    double jolt;       /* the most by which any row's self time varies, in nanoseconds */
    double *pace_sums; /* by run: of the logarithms of the pacemakers' typical durations */
    size_t pacemakers;
    double *figures, *pace; /* scratch, by run */
};

static double sign_value(const double *figures, enum sign sign) {
    if (sign == SIGN_SELF)
        return figures[FIGURE_SELF];
    return figures[FIGURE_TYPICAL] * (sign == SIGN_CALLS ? figures[FIGURE_COUNT] : 1);
}

static void fill_figures(const struct court *court, const struct compared_row *row, enum sign sign) {
    for (size_t i = 0; i < row->runs.count; i++)
        court->figures[i] = log(fmax(sign_value(row->runs.items[i].figures, sign), 1));
}

static bool is_everywhere(const struct court *court, const struct compared_row *row) {
    return row->runs.count == court->runs;
}

static bool is_pacemaker(const struct court *court, const struct compared_row *row) {
    const double *base = row->figures[SIDE_BASE];
    return is_everywhere(court, row) && base[FIGURE_COUNT] >= PACE_INSTANCES && base[FIGURE_TYPICAL] >= PACE_NS;
}

/* The time that the sign stands for in one run of that side. */
static double weight_of(const struct compared_row *row, enum side side, enum sign sign) {
    const double *counted = row->figures[sign == SIGN_TYPICAL ? SIDE_NEW : side];
    return sign == SIGN_SELF ? counted[FIGURE_SELF] : row->figures[side][FIGURE_TYPICAL] * counted[FIGURE_COUNT];
}

struct weighted {
    double value, weight;
};

static int by_value(const void *a, const void *b) {
    return ORDER(((const struct weighted *)a)->value, ((const struct weighted *)b)->value);
}

/* The median deviation, with each row weighted by its time. */
static double measure_unrest(const struct court *court) {
    const struct comparison *comparison = court->comparison;
    struct weighted *deviations = memory_zeroed(comparison->rows.count, sizeof *deviations);
    double half = 0, unrest = 0;
    for (size_t i = 0; i < comparison->rows.count; i++) {
        const struct compared_row *row = &comparison->rows.items[i];
        if (!is_everywhere(court, row))
            continue;
        for (size_t run = 0; run < court->runs; run++) {
            const double *figures = row->runs.items[run].figures;
            court->figures[run] = log(fmax(figures[FIGURE_SELF], 1) / sign_value(figures, SIGN_CALLS));
        }
        deviations[i].value = noise_deviation(court->figures, comparison->runs[SIDE_BASE], comparison->runs[SIDE_NEW]);
        deviations[i].weight = row->figures[SIDE_BASE][FIGURE_SELF];
        half += deviations[i].weight / 2;
    }
    qsort(deviations, comparison->rows.count, sizeof *deviations, by_value);
    for (size_t i = 0; i < comparison->rows.count && half > 0; i++) {
        unrest = deviations[i].value;
        half -= deviations[i].weight;
    }
    free(deviations);
    return unrest;
}

static double measure_jolt(const struct court *court, const struct compared_row *row) {
    for (size_t i = 0; i < row->runs.count; i++)
        court->figures[i] = row->runs.items[i].figures[FIGURE_SELF];
    return noise_deviation(court->figures, court->comparison->runs[SIDE_BASE], court->comparison->runs[SIDE_NEW]);
}

static void survey_rows(struct court *court) {
    const struct comparison *comparison = court->comparison;
    double all_self = 0;
    for (size_t i = 0; i < comparison->rows.count; i++) {
        const struct compared_row *row = &comparison->rows.items[i];
        all_self += row->kind == ROW_ZONE ? row->figures[SIDE_BASE][FIGURE_SELF] : 0;
        court->jolt = fmax(court->jolt, is_everywhere(court, row) ? measure_jolt(court, row) : 0);
        if (!is_pacemaker(court, row))
            continue;
        court->pacemakers++;
        fill_figures(court, row, SIGN_TYPICAL);
        for (size_t run = 0; run < court->runs; run++)
            court->pace_sums[run] += court->figures[run];
    }
    court->least_impact = fmin(all_self * LEAST_SHARE, LEAST_NS);
    size_t candidates = 0;
    for (size_t i = 0; i < comparison->rows.count; i++) {
        const struct compared_row *row = &comparison->rows.items[i];
        double total = fmax(row->figures[SIDE_BASE][FIGURE_TOTAL], row->figures[SIDE_NEW][FIGURE_TOTAL]);
        candidates += total * fmax(court->threshold, 0.1) >= court->least_impact;
    }
    court->significance = SIGNIFICANCE / (double)(candidates ? candidates : 1);
    court->unrest = measure_unrest(court);
}

/* As all the other pacemakers show it; null if there are none. */
static const double *pace_for(const struct court *court, const struct compared_row *row) {
    bool own = is_pacemaker(court, row);
    if (!is_everywhere(court, row) || court->pacemakers == own)
        return nullptr;
    fill_figures(court, row, SIGN_TYPICAL);
    for (size_t run = 0; run < court->runs; run++)
        court->pace[run] =
            (court->pace_sums[run] - (own ? court->figures[run] : 0)) / (double)(court->pacemakers - own);
    return court->pace;
}

/* A sum takes in every preemption, and so does the typical duration of very few instances. */
static struct noise_ruling test_sign(const struct court *court, const struct compared_row *row, enum sign sign) {
    struct noise_sample sample = {.figures = court->figures, .pace = pace_for(court, row)};
    fill_figures(court, row, sign);
    for (size_t i = 0; i < row->runs.count; i++) {
        const struct run_figures *run = &row->runs.items[i];
        ++*(run->side == SIDE_BASE ? &sample.base_runs : &sample.new_runs);
        sample.run_error = fmax(sample.run_error, sign == SIGN_SELF ? run->self_error : run->typical_error);
    }
    const double *base = row->figures[SIDE_BASE];
    double count = fmax(base[FIGURE_COUNT], 1);
    double instance = sign == SIGN_SELF ? fmax(base[FIGURE_SELF] / count, 1) : base[FIGURE_TYPICAL];
    sample.least_deviation = fmax(STEADY_DEVIATION, CLOCK_BLUR_NS / instance);
    struct noise_ruling ruling = noise_test(&sample, court->threshold);
    /* Time slices can fall in step with the program, and so end in the same zone in run after run. */
    double margin = court->unrest > CROWDED_UNREST ? CROWDED_MARGIN * court->unrest : 0;
    if (sign == SIGN_SELF ? fabs(ruling.change) < margin || fabs(row->impact) < court->jolt
                          : fabs(ruling.change) < margin / count)
        ruling.chance = 1;
    return ruling;
}

static bool sign_applies(const struct court *court, const struct compared_row *row, enum sign sign) {
    if (sign == SIGN_TYPICAL)
        return true;
    bool count_changed = row->figures[SIDE_BASE][FIGURE_COUNT] != row->figures[SIDE_NEW][FIGURE_COUNT];
    return !court->comparison->partial && (sign == SIGN_SELF || count_changed);
}

static enum verdict verdict_on(const struct court *court, const struct compared_row *row, enum sign sign,
                               struct noise_ruling ruling) {
    double impact = weight_of(row, SIDE_BASE, sign) * expm1(ruling.change);
    impact = fmax(fabs(impact), fabs(weight_of(row, SIDE_NEW, sign) * expm1(-ruling.change)));
    if (fabs(ruling.change) <= court->threshold || impact < court->least_impact)
        return VERDICT_SAME;
    if (ruling.chance > court->significance)
        return VERDICT_UNCLEAR;
    return ruling.change > 0 ? VERDICT_SLOWER : VERDICT_FASTER;
}

static void judge_row(const struct court *court, struct compared_row *row) {
    static const int precedence[VERDICTS] = {[VERDICT_UNCLEAR] = 1, [VERDICT_FASTER] = 2, [VERDICT_SLOWER] = 3};
    bool in_base = !isnan(row->figures[SIDE_BASE][FIGURE_TYPICAL]);
    if (!in_base || isnan(row->figures[SIDE_NEW][FIGURE_TYPICAL])) {
        row->verdict = in_base ? VERDICT_VANISHED : VERDICT_NEW;
        row->change = NAN;
        return;
    }
    for (enum sign sign = 0; sign < SIGNS; sign++) {
        if (!sign_applies(court, row, sign))
            continue;
        struct noise_ruling ruling = test_sign(court, row, sign);
        enum verdict verdict = verdict_on(court, row, sign, ruling);
        if (sign == SIGN_TYPICAL || precedence[verdict] > precedence[row->verdict]) {
            row->verdict = verdict;
            row->sign = sign;
            row->change = expm1(ruling.change);
        }
    }
}

void give_verdicts(struct comparison *comparison, double threshold) {
    size_t runs = comparison->runs[SIDE_BASE] + comparison->runs[SIDE_NEW];
    double *scratch = memory_zeroed(3 * runs, sizeof *scratch);
    /* The margin keeps a change of exactly the threshold from passing it by rounding. */
    struct court court = {.comparison = comparison,
                          .runs = runs,
                          .threshold = log1p(threshold) + 1e-9,
                          .pace_sums = scratch,
                          .figures = scratch + runs,
                          .pace = scratch + 2 * runs};
    survey_rows(&court);
    for (size_t i = 0; i < comparison->rows.count; i++) {
        judge_row(&court, &comparison->rows.items[i]);
        comparison->verdicts[comparison->rows.items[i].verdict]++;
    }
    free(scratch);
}
