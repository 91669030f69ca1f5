/* Decides what an export holds, so that every format holds what `stats` counts under the same filter. */
#ifndef ZONELINE_CONVERT_EXPORT_SELECTION_H
#define ZONELINE_CONVERT_EXPORT_SELECTION_H

#include "base/map.h"
#include "convert/export.h"

#define KIND_BIT(kind) (UINT64_C(1) << (kind))
#define KIND_BITS(first, last) (KIND_BIT((last) + 1) - KIND_BIT(first))
static_assert(EVENT_KIND_LIMIT < 64, "a set of kinds is one word");

/* Tells at a zone's begin whether it is kept. Under a window that depends on its end, which a first walk finds out. */
struct selection {
    const struct filter *filter;
    struct map too_long; /* the numbers of the zones that end after the window */
    uint64_t zones;      /* numbered so far; set it to 0 for another walk */
    /* The rest is known only after a survey. */
    ARRAY(uint8_t) early; /* a bit for each zone's number: it ends before a zone inside it */
    uint64_t kinds;       /* of the events that visitors get */
    uint32_t deepest;
    bool has_tasks, has_unfinished;
};

/* Free it even after a failure. */
bool selection_init(struct selection *selection, struct export_job *job, bool survey);
void selection_free(struct selection *selection);
/* Call it for every `span_begin` of one walk. */
bool selection_takes(struct selection *selection, const struct span *zone);

/* About the zone that was last taken. */
static inline bool selection_ends_early(const struct selection *selection) {
    return selection->zones / 8 < selection->early.count &&
           selection->early.items[selection->zones / 8] >> selection->zones % 8 & 1;
}

static inline bool export_keeps_span(const struct filter *filter, const struct span *span) {
    return filter_site(filter, span->site) && filter_track(filter, span->track);
}

static inline bool event_is_data(enum event_kind kind) {
    return kind >= EVENT_TEXT && kind <= EVENT_ARG_TEXT;
}

/* `in_kept_zone` is about the innermost zone. */
bool export_keeps_event(const struct filter *filter, const struct trace_event *event, uint32_t track,
                        bool in_kept_zone);

#endif
