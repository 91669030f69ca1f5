/* A trace as slices that nest in lanes, for Perfetto's format and Chrome's. */
#ifndef ZONELINE_CONVERT_EXPORT_TIMELINE_H
#define ZONELINE_CONVERT_EXPORT_TIMELINE_H

#include "convert/export_fields.h"
#include "convert/export_lanes.h"
#include "convert/export_selection.h"

/* Perfetto's reader gives up past 255 levels. */
#define LEVELS_PER_LANE 250u

enum stroke_kind {
    STROKE_BEGIN,
    STROKE_END,
    STROKE_INSTANT,
    STROKE_FLOW,     /* flows that a zone joins when its begin has been written */
    STROKE_COUNTER,  /* of its lane's process */
    STROKE_BOUNDARY, /* of frames, which also come as slices */
};

/* One thing to write. Its time is never negative. */
struct stroke {
    enum stroke_kind kind;
    uint32_t lane;  /* MAP_NONE for a counter, and for ranges and frames where the painter overlaps them itself */
    uint32_t track; /* where it happened */
    int64_t time;
    /* Its name is the site's, or else `name` with the category `category`. An end has none. */
    uint32_t site;
    const char *name, *category;
    size_t name_size;
    const struct export_fields *fields; /* may be null */
    const uint64_t *flows;              /* from `export_flow_number` */
    size_t flow_count;
    const struct trace_event *event; /* what it stands for, unless it is a span's */
    const struct span *loose;        /* the range or frame that it belongs to */
    bool unfinished;                 /* an end that the program never recorded */
    uint32_t outliving;              /* of an end: as in `struct place` */
};

struct painter {
    void *context;
    bool overlaps;                                    /* it needs no lanes for ranges and frames */
    void (*process)(void *context, uint32_t process); /* these two come before the first stroke that needs them */
    void (*lane)(void *context, uint32_t lane);
    void (*stroke)(void *context, const struct stroke *stroke);
};

/* `selection` has had its survey, and `lanes` is freshly initialised. */
bool export_timeline(struct export_job *job, struct selection *selection, struct lanes *lanes, struct painter painter);

/* The id of a flow or future itself if it is a 64-bit number, and otherwise a hash of it. */
uint64_t export_flow_number(const struct trace_event *event);

/* Passes each fact about a process and each notice about the run as one line. */
void export_labels(const struct trace *trace, uint32_t process, void (*add)(void *context, const char *label),
                   void *context);

#endif
