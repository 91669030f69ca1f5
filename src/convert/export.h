/* Writes the part of a trace that a filter keeps, in another format. docs/export.md says what each format holds. */
#ifndef ZONELINE_CONVERT_EXPORT_H
#define ZONELINE_CONVERT_EXPORT_H

#include "analysis/filter.h"
#include "convert/output_file.h"

struct export_job {
    const struct filter *filter;
    const struct output_file *file; /* open; the caller commits or discards it */
    void (*progress)(void *context, uint64_t events_done, uint64_t events_total); /* of each walk; may be null */
    const struct parquet *parquet;                                                /* the plugin, for that format */
    struct error error;
};

typedef bool exporter(struct export_job *job);

exporter export_chrome, export_chrome_for_tracy, export_perfetto, export_csv, export_sqlite, export_parquet,
    export_folded, export_zlt;

/* `pair_events` over the job's window. */
static inline bool export_pair_events(struct export_job *job, struct visitor visitor) {
    visitor.progress = job->progress;
    return filter_pair_events(job->filter, visitor, &job->error);
}

static inline bool export_is_filtered(const struct filter *filter) {
    bool filtered = filter->window.from != INT64_MIN || filter->window.to != INT64_MAX;
    for (int field = 0; field < FILTER_FIELDS; field++)
        filtered |= filter->chosen[field] != nullptr;
    return filtered;
}

static inline bool export_cannot_write(struct export_job *job, const char *cause) {
    return error_set(&job->error, "cannot write %s: %s", job->file->path, cause);
}

#endif
