/* Decodes the blocks of a window on other threads, a few ahead of the walk. */
#ifndef ZONELINE_ANALYSIS_PAIRING_FEED_H
#define ZONELINE_ANALYSIS_PAIRING_FEED_H

#include "analysis/pairing.h"

static inline bool window_meets(struct time_window window, const struct trace_block *block) {
    return block->last_time >= window.from && block->first_time <= window.to;
}

struct feed;

struct feed *feed_create(const struct trace *trace, struct time_window window);
void feed_destroy(struct feed *feed);

/* Takes any block, but is fast for those of the window in rising order. Give `decoded` back, also after a failure. */
bool feed_take(struct feed *feed, size_t block, struct trace_decoded *decoded, struct error *error);
void feed_give_back(struct feed *feed, struct trace_decoded *decoded);

#endif
