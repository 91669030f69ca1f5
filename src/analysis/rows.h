/* Decides which row of a report an event belongs to, if any: filtering and grouping in one cached step. */
#ifndef ZONELINE_ANALYSIS_ROWS_H
#define ZONELINE_ANALYSIS_ROWS_H

#include "analysis/filter.h"
#include "base/map.h"

enum row_kind { ROW_ZONE = SPAN_ZONE, ROW_RANGE = SPAN_RANGE, ROW_FRAME = SPAN_FRAME, ROW_MARK, ROW_PLOT, ROW_KINDS };

/* "zone", "range", "frame", "mark", "plot" and null. */
extern const char *const row_kind_names[ROW_KINDS + 1];

/* All zeros gives one row for each kind, domain and name. */
struct grouping {
    enum { PLACE_ANYWHERE, PLACE_HOST, PLACE_RANK, PLACE_PROCESS, PLACE_THREAD } place;
    bool by_source;
    unsigned kinds; /* a bit for each enum row_kind to keep; 0 keeps all */
};

struct row_key {
    uint32_t site;  /* one of those with the row's name; by source, the only one */
    uint32_t track; /* one of those in the row's place */
    enum row_kind kind;
};

static inline bool grouping_keeps(const struct grouping *grouping, enum row_kind kind) {
    return !grouping->kinds || grouping->kinds >> kind & 1;
}

/* Sites with the same label share rows, and so do tracks with the same place. */
static inline uint32_t grouping_label(const struct grouping *grouping, const struct trace *trace, uint32_t site) {
    return grouping->by_source ? site : trace->site_names.items[site];
}

static inline uint32_t grouping_place(const struct grouping *grouping, const struct trace *trace, uint32_t track) {
    if (grouping->place == PLACE_ANYWHERE)
        return 0;
    if (grouping->place == PLACE_THREAD)
        return track;
    uint32_t process = trace->tracks.items[track].process;
    if (grouping->place == PLACE_PROCESS)
        return process;
    return grouping->place == PLACE_RANK ? trace->process_ranks.items[process] : trace->process_hosts.items[process];
}

#define NO_ROW MAP_NONE

/* Rows are numbered from 0 as they are first met. */
struct row_index {
    const struct filter *filter;
    struct grouping grouping;
    ARRAY(struct row_key) keys;
    uint32_t *track_tags; /* a track's place, with room for a kind to be added; never 0 */
    struct row_hint {
        uint32_t tag, row;
    } *hints;             /* by site: the latest answer */
    uint32_t *first_rows; /* by label, plus one; most labels have one row, and then need no entry in `other_rows` */
    struct map other_rows;
};

/* The filter must outlive the index. */
void row_index_init(struct row_index *index, const struct filter *filter, struct grouping grouping);
void row_index_free(struct row_index *index);

/* Both return NO_ROW for what is filtered out. The first only asks the hint, and also returns NO_ROW if that misses. */
static inline uint32_t row_index_peek(const struct row_index *index, uint32_t site, uint32_t track,
                                      enum row_kind kind) {
    const struct row_hint *hint = &index->hints[site];
    return hint->tag == index->track_tags[track] + kind ? hint->row : NO_ROW;
}

uint32_t row_index_find(struct row_index *index, struct row_key key);

#endif
