/* What each thread received, and how long it waited for senders that were late.
 *
 * A thread is taken to wait from the last thing that it did, if that was inside the zone that holds the receive. Of
 * that wait, the part before the send is the sender's doing. */
#ifndef ZONELINE_ANALYSIS_RECEIPTS_H
#define ZONELINE_ANALYSIS_RECEIPTS_H

#include "analysis/flows.h"

#define NO_SENDER UINT32_MAX

struct receipt {
    int64_t time;
    int64_t since; /* the thread's last event before it, other than a receive */
    /* The rest is set by receipts_finish. */
    int64_t sent, waited;
    uint64_t bytes;
    uint32_t sender;     /* a track, or NO_SENDER */
    uint32_t site : 31;  /* of the zone around it */
    bool collective : 1; /* it stands for no data, only for the order of a collective call's members */
};

struct inbox {
    ARRAY(struct receipt) receipts;    /* in order */
    int64_t first_active, last_active; /* in the window; the first is the later if the thread did nothing there */
    int64_t since;
    uint64_t unreceived; /* of what the thread sent in the window */
};

struct receipts {
    struct filter everything;
    struct time_window window;
    struct flows flows;
    struct inbox *inboxes; /* by track */
};

/* It must stay where it is. Walk the whole trace, whatever the window. */
void receipts_init(struct receipts *receipts, const struct trace *trace, struct time_window window);
void receipts_free(struct receipts *receipts);

struct visitor receipts_visitor(struct receipts *receipts);
void receipts_finish(struct receipts *receipts);

#endif
