/* Works out which message a receive got.
 *
 * The nth message of a channel goes to the nth receive that was posted and matched it, whichever completes first. When
 * a receive completes, every earlier one that could have taken its message has been matched or cancelled. So those are
 * numbered first; one with a wildcard is asked for its status. All but the last function need the lock. */
#ifndef ZONELINE_COLLECTORS_MPI_RECEIVES_H
#define ZONELINE_COLLECTORS_MPI_RECEIVES_H

#include "collectors/mpi/communicators.h"

struct receive {
    struct receive *previous, *next, *next_late;
    struct channel *queue; /* null once it has its number, or is known to have been cancelled */
    struct communicator *communicator;
    uint64_t order, number;
    MPI_Request handle;
    int source, tag;
    bool in_doubt; /* only its status can tell its channel, or whether it was cancelled */
    bool may_be_cancelled, cancelled;
    bool in_call;   /* a thread has given its handle to MPI, which may free it at any time */
    bool abandoned; /* the program will never complete it */
    int64_t ask_until;
};

/* Null if there is no message to record. */
struct receive *receive_post(struct communicator *communicator, int source, int tag, MPI_Request handle);

void receive_learn(struct receive *receive, const MPI_Status *status);
/* For one whose status has been learnt: records it and frees it. This may let go of the lock for a while. */
void receive_complete(struct receive *receive);

/* Frees it, now or later. Returns whether it keeps the handle, which the caller must then not free. */
bool receive_abandon(struct receive *receive);

/* Records those that are still waiting for an earlier one. */
void receives_finish(void);

#endif
