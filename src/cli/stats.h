/* The views of `zoneline stats`. Each is a `report_writer` whose context is the settings. */
#ifndef ZONELINE_CLI_STATS_H
#define ZONELINE_CLI_STATS_H

#include "analysis/statistics.h"
#include "cli/inputs.h"

/* Rows sort by an enum measure or by name; single events by one of the second list. */
enum { SORT_NAME = MEASURES };
enum { SORT_DURATION, SORT_SELF, SORT_START, UNSORTED };

struct stats_settings {
    struct grouping grouping;
    size_t sort;
    uint64_t top, depth; /* UINT64_MAX for no limit */
    const char *histogram;
};

report_writer stats_summary, stats_tree, stats_histogram, stats_tracy, stats_list, stats_messages;
/* The summary, and the section "histograms" for its first rows: each bin has its row's position. */
report_writer stats_summary_with_histograms;

#endif
