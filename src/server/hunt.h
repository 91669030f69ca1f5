/* What api/search and api/instance share: a pass over the lanes that pairs only the blocks that can hold a hit. */
#ifndef ZONELINE_SERVER_HUNT_H
#define ZONELINE_SERVER_HUNT_H

#include "server/boxes.h"
#include "server/needle.h"
#include "server/question.h"

struct hit {
    const struct row *row; /* null while there is none */
    size_t lane;
    uint32_t site;
    int64_t start, end;
};

/* It is the context of its visitor, so a hunter's own state goes behind it in one structure. */
struct hunt {
    struct question *question;
    bool *wanted_sites;    /* the hunter sets them */
    struct needle *needle; /* null unless the texts of zones count too */
    const struct row *row; /* being read */
    size_t lane;
    struct details details;
    struct hit hit;
    uint8_t *choices; /* for each block, one more than its `block_choice` once that is known */
    struct trace_decoder *decoder;
    struct trace_decoded decoded;
};

/* Takes the index's lock, and waits until it is complete. Returns false if the question has failed. */
bool hunt_begin(struct hunt *hunt, struct question *question);
/* Visits the row's lanes, and its marks and messages. Returns false if that was stopped. */
bool hunt_row(struct hunt *hunt, const struct row *row, struct lane_walk walk);
/* Writes `hit` and `sites`, and frees the hunt, also after a failure. */
void hunt_end(struct hunt *hunt);

/* Orders the hits of one time. */
static inline int64_t hunt_track(const struct row *row, size_t lane) {
    return (int64_t)(row->number * SIDE_LANE(SIDES) + lane);
}

#endif
