/* The critical path of threads that exchange messages: what decided when the run ended. It goes back from the last
 * thread to finish, and crosses to the sender wherever a thread had to wait for one. */
#ifndef ZONELINE_ANALYSIS_MESSAGE_PATH_H
#define ZONELINE_ANALYSIS_MESSAGE_PATH_H

#include "analysis/receipts.h"

/* A stretch of one thread. A message is under way from its end to the next one's start. */
struct path_leg {
    int64_t start, end;
    uint32_t track;
    uint32_t next; /* private: the thread's next leg */
};

struct message_path {
    ARRAY(struct path_leg) legs; /* in order */
    int64_t transit;
    /* After a walk with the visitor: by name, the path's time in that zone or task and in none inside it. */
    struct path_share {
        int64_t time;
        uint32_t site;
    } *shares;
    const struct trace *trace;
    struct path_cursor *cursors;
};

/* The receipts must be finished. The path lies in their window. */
void message_path_find(struct message_path *path, const struct receipts *receipts);
void message_path_free(struct message_path *path);

/* For a second walk over the whole trace. */
struct visitor message_path_visitor(struct message_path *path);

#endif
