/* api/overview. A block's summary gives its number of events, so only blocks that span several bins are read. */
#include <math.h>
#include <stdlib.h>

#include "server/answers.h"

#define MAX_BINS 8192
/* With more than this in wide blocks, the events of each are spread evenly. A block counts for at least BLOCK_COST. */
#define EVENTS_READ (16u << 20)
#define BLOCK_COST 4096u

struct bins {
    double *events;
    size_t count;
    int64_t start;
    double per_nanosecond;
};

static double position_of(const struct bins *bins, int64_t time) {
    return (double)(time - bins->start) * bins->per_nanosecond;
}

static size_t bin_of(const struct bins *bins, int64_t time) {
    size_t bin = (size_t)position_of(bins, time);
    return bin < bins->count ? bin : bins->count - 1;
}

static bool is_wide(const struct bins *bins, const struct trace_block *block) {
    return position_of(bins, block->last_time) - position_of(bins, block->first_time) > 1;
}

static void spread(struct bins *bins, const struct trace_block *block) {
    double first = position_of(bins, block->first_time), last = position_of(bins, block->last_time);
    size_t last_bin = bin_of(bins, block->last_time);
    double left = block->event_count;
    for (size_t bin = bin_of(bins, block->first_time); bin < last_bin; bin++) {
        double share = block->event_count * ((double)bin + 1 - fmax((double)bin, first)) / (last - first);
        bins->events[bin] += share;
        left -= share;
    }
    bins->events[last_bin] += left;
}

static void count_events(struct bins *bins, const struct trace *trace) {
    uint64_t cost = 0;
    for (size_t i = 0; i < trace->blocks.count; i++)
        cost += is_wide(bins, &trace->blocks.items[i]) ? trace->blocks.items[i].event_count + BLOCK_COST : 0;
    struct trace_decoder *decoder = trace_decoder_create(trace);
    struct trace_decoded decoded = {};
    struct error ignored; /* the index reports a damaged block */
    for (size_t i = 0; i < trace->blocks.count; i++) {
        const struct trace_block *block = &trace->blocks.items[i];
        if (cost <= EVENTS_READ && is_wide(bins, block) && trace_decode(decoder, i, &decoded, &ignored))
            for (size_t event = 0; event < decoded.events.times.count; event++)
                bins->events[bin_of(bins, decoded.events.times.items[event])]++;
        else
            spread(bins, block);
    }
    trace_decoded_free(&decoded);
    trace_decoder_destroy(decoder);
}

void answer_overview(struct question *question) {
    const struct trace *trace = question->index->trace;
    size_t count = (size_t)asked_integer(question, "bins", 1, MAX_BINS, 600);
    struct bins bins = {memory_zeroed(count, sizeof(double)), count, trace->start,
                        (double)count / fmax((double)(trace->end - trace->start), 1)};
    count_events(&bins, trace);
    reply_integer(question, "start", trace->start);
    reply_integer(question, "end", trace->end);
    reply_raw(question, "events", "[");
    double so_far = 0;
    for (size_t bin = 0; bin < count; bin++) {
        /* Rounding the running sum keeps the total exact. */
        reply_real(question, nullptr, round(so_far + bins.events[bin]) - round(so_far));
        so_far += bins.events[bin];
    }
    reply_close(question, "]");
    free(bins.events);
}
