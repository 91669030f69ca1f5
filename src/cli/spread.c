#include "cli/spread.h"

struct cell *spread_cells(struct cell *cells, const struct distribution *distribution) {
    static const double percents[] = {50, 90, 99};
    int64_t values[3];
    distribution_percentiles(distribution, percents, values, 3);
    bool any = distribution->count;
    *cells++ = cell_if(any, cell_signed(distribution->min));
    *cells++ = cell_if(any, cell_real(distribution_mean(distribution)));
    for (int i = 0; i < 3; i++)
        *cells++ = cell_if(any, cell_signed(values[i]));
    *cells++ = cell_if(any, cell_signed(distribution->max));
    return cells;
}

uint64_t spread_total(const struct distribution *distribution) {
    return distribution->moments.sum > UINT64_MAX ? UINT64_MAX : (uint64_t)distribution->moments.sum;
}
