/* Which part of a trace a report is about. */
#ifndef ZONELINE_ANALYSIS_FILTER_H
#define ZONELINE_ANALYSIS_FILTER_H

#include "analysis/pairing.h"

enum filter_field {
    FILTER_NAME,
    FILTER_DOMAIN,  /* `default` stands for the unnamed one */
    FILTER_PROCESS, /* name or pid */
    FILTER_THREAD,  /* name or tid */
    FILTER_HOST,
    FILTER_RANK, /* a number, or two with a hyphen between them */
    FILTER_FIELDS
};

/* Patterns for one field add up, and fields narrow each other. */
struct filter {
    const struct trace *trace;
    struct time_window window;
    bool *chosen[FILTER_FIELDS]; /* by name, name, process, track, process and process; null while all are */
};

/* Passes everything. */
struct filter filter_create(const struct trace *trace);
void filter_free(struct filter *filter);

/* A pattern that is exactly the name of something means just that, so `operator*` and `a[0]` need no escapes. Any other
 * is a shell glob. Returns false if nothing matches. */
bool filter_add(struct filter *filter, enum filter_field field, const char *pattern);

/* The trace's name that is nearest to a pattern, or null. */
const char *filter_suggest(const struct trace *trace, enum filter_field field, const char *pattern);

static inline bool filter_field_passes(const struct filter *filter, enum filter_field field, uint32_t id) {
    return !filter->chosen[field] || filter->chosen[field][id];
}

/* A process must also have a chosen host and rank. */
static inline bool filter_passes(const struct filter *filter, enum filter_field field, uint32_t id) {
    return filter_field_passes(filter, field, id) &&
           (field != FILTER_PROCESS ||
            (filter_field_passes(filter, FILTER_HOST, id) && filter_field_passes(filter, FILTER_RANK, id)));
}

static inline bool filter_site(const struct filter *filter, uint32_t site) {
    uint32_t name = filter->trace->site_names.items[site];
    return filter_passes(filter, FILTER_NAME, name) && filter_passes(filter, FILTER_DOMAIN, name);
}

static inline bool filter_time(const struct filter *filter, int64_t time) {
    return time >= filter->window.from && time <= filter->window.to;
}

static inline bool filter_track(const struct filter *filter, uint32_t track) {
    return filter_passes(filter, FILTER_THREAD, track) &&
           filter_passes(filter, FILTER_PROCESS, filter->trace->tracks.items[track].process);
}

/* `pair_events` over the filter's window, with recursion counted among the threads that it passes. */
static inline bool filter_pair_events(const struct filter *filter, struct visitor visitor, struct error *error) {
    visitor.counted_tracks = filter->chosen[FILTER_THREAD];
    return pair_events(filter->trace, filter->window, &visitor, error);
}

#endif
