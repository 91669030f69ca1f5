/* The requests that have a message still to record: receives under way, and persistent ones. All need the lock. */
#ifndef ZONELINE_COLLECTORS_MPI_REQUESTS_H
#define ZONELINE_COLLECTORS_MPI_REQUESTS_H

#include "collectors/mpi/receives.h"

/* What a send or a receive is to do. */
struct transfer {
    struct communicator *communicator; /* null if it is not recorded */
    int peer, tag;
    uint64_t bytes;
};

struct request {
    struct entry entry;
    struct receive *receive; /* while one is under way */
    struct transfer lasting; /* what a persistent one does at each start */
    bool sends;
};

/* Records the send, and returns its channel or null. It comes before the call, which the receiver may outrun. */
struct channel *send_announce(struct transfer transfer);

/* A send that MPI refuses gives its number back. */
static inline int send_settle(struct channel *channel, int result) {
    if (channel && result != MPI_SUCCESS)
        channel->sent--;
    return result;
}

struct request *request_find(MPI_Request handle);
void request_add_receive(MPI_Request handle, struct receive *receive);
void request_add_lasting(MPI_Request handle, struct transfer transfer, bool sends);
/* Takes its receive from it, and frees it unless it is persistent. */
struct receive *request_take_receive(struct request *request);

/* These take the lock themselves. They are MPI_Wait without its zone, and whether a result means that a message came.
 */
int request_wait(MPI_Request *handle, MPI_Status *status);
bool result_has_message(int result);

#endif
