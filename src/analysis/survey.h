/* What each thread recorded, what was left open, and the mistakes that the program made with its annotations. */
#ifndef ZONELINE_ANALYSIS_SURVEY_H
#define ZONELINE_ANALYSIS_SURVEY_H

#include "analysis/pairing.h"
#include "base/map.h"

struct track_tally {
    uint64_t events, zones, lost_events, stalled_ns; /* zones that finished */
    int64_t first_time, last_time;                   /* of its events, if it has any */
};

/* A zone or range that never ended. */
struct open_span {
    enum span_kind kind;
    uint32_t site, track, depth;
    int64_t start;
    uint32_t process, task_site;
    uint64_t task; /* 0 if the zone is its thread's */
};

/* One kind of mistake, at one name. */
struct mistake_tally {
    enum mistake mistake;
    uint32_t site, first_track;
    int64_t first_time;
    uint64_t count;
};

struct survey {
    const struct trace *trace;
    struct track_tally *tracks;
    ARRAY(struct open_span) open;
    ARRAY(struct mistake_tally) mistakes;
    struct map mistake_positions;
};

void survey_init(struct survey *survey, const struct trace *trace);
struct visitor survey_visitor(struct survey *survey);
/* After the walk: puts the open zones of each thread or task together, innermost last. */
void survey_finish(struct survey *survey);
void survey_free(struct survey *survey);

/* A fixed word for programs, and an explanation for people. */
const char *mistake_key(enum mistake mistake);
const char *mistake_explanation(enum mistake mistake);

#endif
