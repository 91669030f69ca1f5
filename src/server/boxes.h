/* The boxes of a row down to single zones, wherever they are: in a lane, in a block, or still open in the walk. */
#ifndef ZONELINE_SERVER_BOXES_H
#define ZONELINE_SERVER_BOXES_H

#include "server/index.h"

enum block_choice { BLOCK_READ, BLOCK_PASS, BLOCK_LEAVE_MERGED };

struct box_walk {
    /* A run of zones is no leaf here. One that is left merged, or cannot be read, comes a second time as a leaf. */
    struct lane_walk lane;
    /* Asked before a run is opened, with the lane walk's context. If it is null, every block is read. */
    enum block_choice (*choose)(void *context, size_t block);
    /* It steps aside for other answers, and stops when interrupted. Only for a complete index, and no task's row. */
    bool patient;
};

/* These need the index's lock. Returns false if it was stopped. */
bool boxes_visit(struct index *index, const struct row *row, size_t lane, const struct box_walk *walk);

/* What is known of a single box besides the box. All zeros is an empty one; free `bytes.items`. */
struct details {
    struct span whole;  /* `start`, `end`, `finished`, `active` and `self` */
    struct cursor data; /* events for `get_event`; they last until the next use of the index */
    byte_array bytes;
};

void box_details(struct index *index, const struct row *row, size_t lane, const struct box *box,
                 struct details *details);

#endif
