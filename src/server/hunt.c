#include "server/hunt.h"

#include <stdlib.h>

bool hunt_begin(struct hunt *hunt, struct question *question) {
    const struct trace *trace = question->index->trace;
    *hunt = (struct hunt){.question = question,
                          .wanted_sites = memory_zeroed(trace->sites.count, sizeof(bool)),
                          .choices = memory_zeroed(trace->blocks.count + 1, 1),
                          .decoder = trace_decoder_create(trace)};
    index_lock(question->index);
    return question_stands(question) && index_await(question->index);
}

/* Decoding a block takes a fraction of the time of pairing it. */
static bool may_hold_hit(struct hunt *hunt, size_t block) {
    const struct trace_events *events = &hunt->decoded.events;
    struct error error;
    if (!trace_decode(hunt->decoder, block, &hunt->decoded, &error)) {
        question_fail(hunt->question, UNANSWERABLE, "%s", error.message);
        return false;
    }
    bool named = false;
    for (size_t i = 0; i < events->ops.count; i++)
        named |= hunt->wanted_sites[event_op_site(events->ops.items[i])] & (events->ops.items[i] != EVENT_END);
    return named || (hunt->needle && needle_is_in(hunt->needle, events->text.items, events->text.count));
}

static enum block_choice choose(void *context, size_t block) {
    struct hunt *hunt = context;
    if (!hunt->choices[block])
        hunt->choices[block] = 1 + (may_hold_hit(hunt, block) ? BLOCK_READ : BLOCK_PASS);
    return hunt->choices[block] - 1;
}

static bool visit_lane(struct hunt *hunt, size_t lane, const struct box_walk *walk) {
    hunt->lane = lane;
    return boxes_visit(hunt->question->index, hunt->row, lane, walk);
}

bool hunt_row(struct hunt *hunt, const struct row *row, struct lane_walk walk) {
    walk.context = hunt;
    struct box_walk patiently = {walk, choose, true};
    hunt->row = row;
    for (size_t lane = 0; lane < row->lanes.count; lane++)
        if (!visit_lane(hunt, lane, &patiently))
            return false;
    return visit_lane(hunt, SIDE_LANE(SIDE_MARKS), &patiently) &&
           visit_lane(hunt, SIDE_LANE(SIDE_MESSAGES), &patiently);
}

void hunt_end(struct hunt *hunt) {
    struct question *question = hunt->question;
    const struct hit *hit = &hunt->hit;
    index_unlock(question->index);
    reply_raw(question, "hit", hit->row ? "{" : "null");
    if (hit->row) {
        reply_integer(question, "time", hit->start);
        reply_integer(question, "track", hunt_track(hit->row, hit->lane));
        reply_place(question, hit->row, hit->lane);
        reply_site(question, "site", hit->site);
        reply_integer(question, "start", hit->start);
        reply_integer(question, "end", hit->end);
        reply_close(question, "}");
    }
    reply_sites(question);
    trace_decoded_free(&hunt->decoded);
    trace_decoder_destroy(hunt->decoder);
    free(hunt->details.bytes.items);
    free(hunt->wanted_sites);
    free(hunt->choices);
}
