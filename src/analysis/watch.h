/* Holds each single zone to the demands on its thread, its parents and its text. It uses `span->user`. */
#ifndef ZONELINE_ANALYSIS_WATCH_H
#define ZONELINE_ANALYSIS_WATCH_H

#include "analysis/evidence.h"

struct watch {
    const struct trace *trace;
    ARRAY(struct condition) conditions;
    ARRAY(struct watcher) watchers;
    uint32_t *first_watchers; /* by name, plus one */
    uint32_t *parent_sets;    /* by name: the conditions that are met inside such a zone */
    bool needs_begin;
    struct intern_table condition_keys, sets;
    struct map unions;
};

/* Breaches go to the evidence's observations. */
void watch_init(struct watch *watch, const struct rules *rules, struct evidence *evidence);
void watch_free(struct watch *watch);

void watch_begin(struct watch *watch, struct span *span, const struct place *place);
void watch_text(struct watch *watch, const struct trace_event *event, struct span *zone);
void watch_end(struct watch *watch, const struct span *span, const struct place *place);

/* Adds one of a demand's names to the filter, and notes in the breach if nothing has it. */
void watch_choose(struct filter *filter, enum filter_field field, const char *name, struct breach *breach);

#endif
