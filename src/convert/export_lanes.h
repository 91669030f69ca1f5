/* The rows of a timeline. Other viewers need what is in one row to nest, so whatever overlaps gets rows of its own. */
#ifndef ZONELINE_CONVERT_EXPORT_LANES_H
#define ZONELINE_CONVERT_EXPORT_LANES_H

#include "base/map.h"
#include "convert/export_buffer.h"

enum lane_kind {
    LANE_THREAD,      /* the subject of these three is a track */
    LANE_DEEPER,      /* continues a thread's stack */
    LANE_OVERLAPPING, /* for zones that end before one inside them */
    LANE_TASKS,       /* the subject of these three is a name */
    LANE_RANGES,
    LANE_FRAMES,
};

struct lane_key {
    enum lane_kind kind;
    uint32_t process, subject;
};

struct lane {
    struct lane_key key;
    uint32_t tid;
    uint32_t pool; /* where it goes when it is free */
};

/* Viewers tell processes and threads apart by number alone. So a pid or tid is the real one only if that is positive
 * and unique, and is otherwise made up. */
struct lanes {
    const struct trace *trace;
    ARRAY(struct lane) all;
    uint32_t *pids, *tids; /* by process and track */
    struct map numbers_taken, pool_numbers;
    uint32_t next_number;
    ARRAY(struct lane_pool) pools;
};

void lanes_init(struct lanes *lanes, const struct trace *trace);
void lanes_free(struct lanes *lanes);

/* Returns a lane that is free from that time on. A new one is added to the end of `all`. */
uint32_t lanes_take(struct lanes *lanes, struct lane_key key, int64_t time);
void lanes_give_back(struct lanes *lanes, uint32_t lane, int64_t time);

/* Adds its name, which is empty for an unnamed thread. */
void buffer_lane_name(struct buffer *buffer, const struct trace *trace, struct lane_key key);

#endif
