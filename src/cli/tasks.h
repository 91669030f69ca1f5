/* The views of `zoneline tasks`. Each is a `report_writer` whose context is the settings. */
#ifndef ZONELINE_CLI_TASKS_H
#define ZONELINE_CLI_TASKS_H

#include "analysis/critical_path.h"
#include "cli/inputs.h"
#include "cli/origin.h"

enum task_sort { BY_RUNNING, BY_SUSPENDED, BY_RUNNABLE, BY_STAGED, BY_COUNT, BY_NAME, TASKS_UNSORTED };

struct tasks_settings {
    size_t sort;
    uint64_t top; /* UINT64_MAX for no limit */
    uint64_t id;
};

report_writer tasks_summary, tasks_list, tasks_story, tasks_dot;

/* Walks the whole trace for the lives' observers, which may print as it goes. Returns false once it has said why. */
bool tasks_walk(struct task_lives *lives, bool prints);

/* clang-format off */
#define TASK_NAME_COLUMNS                                                   \
    {.key = "name"},                                                        \
    {.key = "domain", .title = "domain", .if_used = true},                  \
    {.title = "task"}

#define TASK_TIME_COLUMNS                                                   \
    {"running_ns", "running", .type = COLUMN_DURATION},                     \
    {"hosting_ns", "hosting", COLUMN_DURATION, .if_used = true, .spare = 2},\
    {"suspended_ns", "suspended", .type = COLUMN_DURATION},                 \
    {"runnable_ns", "runnable", .type = COLUMN_DURATION},                   \
    {"staged_ns", "staged", COLUMN_DURATION, .if_used = true, .spare = 2},  \
    {"phases", "phases", COLUMN_COUNT, .spare = 3},                         \
    {"migrations", "migrations", COLUMN_COUNT, .if_used = true, .spare = 1},\
    {"steals", "steals", COLUMN_COUNT, .if_used = true, .spare = 1}
/* clang-format on */

#define CELLS_FOR(columns) (sizeof(columns) / sizeof *(columns))

/* A name for people, who would take an empty one for a fault. */
const char *task_label(const struct trace *trace, uint32_t site);
struct cell *task_name_cells(struct cell *cells, const struct trace *trace, uint32_t site);
struct cell *task_time_cells(struct cell *cells, const struct task_times *times);

/* Greatest first, for one of the sorts by time. */
int order_task_times(const struct task_times *a, const struct task_times *b, size_t sort);

/* Why the path is incomplete, to be freed; empty if it is not. */
char *path_gaps_text(const struct critical_path *path);

#endif
