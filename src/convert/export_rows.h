/* A trace as the rows of a table, for CSV and SQLite. */
#ifndef ZONELINE_CONVERT_EXPORT_ROWS_H
#define ZONELINE_CONVERT_EXPORT_ROWS_H

#include "convert/export_fields.h"

/* A span or an event. 0 stands for no id and no task. */
struct export_row {
    const char *kind;
    const struct span *span; /* null for an event */
    uint64_t id, parent;     /* of a span; of the nearest zone around it */
    uint64_t task;
    uint32_t site, track;
    int64_t time;
    struct export_field value, text; /* each is absent without a key */
    struct export_fields *arguments;
};

typedef void row_writer(void *context, const struct export_row *row);

/* A span comes when it ends. */
bool export_rows(struct export_job *job, row_writer *write, void *context);

#endif
