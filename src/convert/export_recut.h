/* Writes a new .zlt from events that still have the sites and tracks of the trace that they came from. */
#ifndef ZONELINE_CONVERT_EXPORT_RECUT_H
#define ZONELINE_CONVERT_EXPORT_RECUT_H

#include "convert/export.h"
#include "trace/output.h"

/* Only what is used gets described, so the names of what was left out are not in the file. */
struct recut {
    const struct filter *filter;
    struct trace_run run;
    struct trace_output *output;
    struct trace_encoder *encoder;
    struct recut_track *tracks;
    bool *sites_put;
    size_t held_events;
    uint64_t stalled_ns, lost_events; /* in what has been added */
};

void recut_begin(struct recut *recut, const struct export_job *job);
/* Returns the number of a site that the old trace does not have. Call it once. */
uint32_t recut_extra_site(struct recut *recut, const char *name);
/* A track's events come in time order. */
void recut_add(struct recut *recut, uint32_t track, const struct trace_event *event);
/* `whole` says that the export has succeeded so far. Returns whether it still has. */
bool recut_end(struct recut *recut, struct export_job *job, bool whole);

#endif
