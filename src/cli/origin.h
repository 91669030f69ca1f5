/* Columns that say what a row is about and where it comes from, the same in every report. Each macro lists columns, and
 * its function fills their cells and returns the cell after them. */
#ifndef ZONELINE_CLI_ORIGIN_H
#define ZONELINE_CLI_ORIGIN_H

#include "cli/cell.h"
#include "trace/reader.h"

/* clang-format off */
#define NAME_COLUMNS                                    \
    {.key = "name", .title = "name"},                   \
    {.key = "domain", .title = "domain", .if_used = true}

/* The zone that something happened in, which may be none. */
#define ZONE_COLUMNS                                    \
    {.key = "zone"},                                    \
    {.title = "zone"},                                  \
    {.key = "domain", .title = "domain", .if_used = true}

/* A table shows the names, and the numbers only as far as it needs them to tell threads apart. */
#define PROCESS_COLUMNS                                 \
    {.key = "pid", .type = COLUMN_NUMBER},              \
    {.key = "process"},                                 \
    {.key = "host"},                                    \
    {.key = "rank", .type = COLUMN_NUMBER},             \
    {.title = "process", .if_used = true}

#define THREAD_COLUMNS                                  \
    PROCESS_COLUMNS,                                    \
    {.key = "tid", .type = COLUMN_NUMBER},              \
    {.key = "thread"},                                  \
    {.title = "thread"}

#define SOURCE_COLUMNS                                  \
    {.key = "file"},                                    \
    {.key = "line", .type = COLUMN_NUMBER},             \
    {.key = "function"},                                \
    {.title = "source", .if_used = true}
/* clang-format on */

enum { NAME_CELLS = 2, ZONE_CELLS = 3, PROCESS_CELLS = 5, THREAD_CELLS = 8, SOURCE_CELLS = 4 };

/* Room for the text that some cells point to. */
struct origin_text {
    char process[160], thread[96], source[160];
};

struct cell *name_cells(struct cell *cells, const struct trace *trace, uint32_t site);
struct cell *zone_cells(struct cell *cells, const struct trace *trace, uint32_t site);
struct cell *process_cells(struct cell *cells, const struct trace *trace, uint32_t process, struct origin_text *text);
struct cell *thread_cells(struct cell *cells, const struct trace *trace, uint32_t track, struct origin_text *text);
struct cell *source_cells(struct cell *cells, const struct trace *trace, uint32_t site, struct origin_text *text);

/* Leaves `count` columns out of every format. */
void hide_columns(struct column *columns, size_t count);

#endif
