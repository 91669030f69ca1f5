/* Adds up the tasks that the filter passes, each under its last name. */
#ifndef ZONELINE_ANALYSIS_TASK_TOTALS_H
#define ZONELINE_ANALYSIS_TASK_TOTALS_H

#include "analysis/task_lives.h"

struct task_row {
    uint32_t site; /* one of those with its name */
    uint64_t count, unfinished;
    struct task_times times;
    int64_t longest_running;
};

struct suspension_row {
    uint32_t site;
    struct task_wait wait;
};

struct task_totals {
    const struct task_lives *lives;
    ARRAY(struct task_row) rows;
    ARRAY(struct suspension_row) suspensions;
    uint32_t *name_rows; /* plus one */
    struct map suspension_rows;
};

void task_totals_observe(struct task_totals *totals, struct task_lives *lives);
void task_totals_free(struct task_totals *totals);

#endif
