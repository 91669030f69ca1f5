/* Columns that describe a distribution of durations. The macro lists them, and the function fills their cells. */
#ifndef ZONELINE_CLI_SPREAD_H
#define ZONELINE_CLI_SPREAD_H

#include "analysis/distribution.h"
#include "cli/cell.h"

/* Both prefixes are literals, and may be empty. */
/* clang-format off */
#define SPREAD_COLUMNS(key, title)                                \
    {key "min_ns", nullptr, .type = COLUMN_DURATION},                \
    {key "mean_ns", nullptr, .type = COLUMN_DURATION},               \
    {key "p50_ns", title "p50", COLUMN_DURATION, .spare = 4},     \
    {key "p90_ns", nullptr, .type = COLUMN_DURATION},                \
    {key "p99_ns", title "p99", COLUMN_DURATION, .spare = 3},     \
    {key "max_ns", title "max", COLUMN_DURATION, .spare = 1}
/* clang-format on */

enum { SPREAD_CELLS = 6 };

/* Returns the cell after them. They are null if the distribution is empty. */
struct cell *spread_cells(struct cell *cells, const struct distribution *distribution);
/* The sum of its values, up to UINT64_MAX. */
uint64_t spread_total(const struct distribution *distribution);

#endif
