#include "collectors/mpi/requests.h"

#include <stdlib.h>

static struct table requests;

struct channel *send_announce(struct transfer transfer) {
    struct communicator *communicator = transfer.communicator;
    if (!communicator || transfer.peer == MPI_PROC_NULL || transfer.tag < 0)
        return nullptr;
    struct channel *channel = communicator_channel(communicator, transfer.peer, transfer.tag);
    if (channel)
        zl_send(message_id(communicator->own_side, communicator->rank, transfer.peer, transfer.tag, channel->sent++),
                transfer.bytes);
    return channel;
}

struct request *request_find(MPI_Request handle) {
    return table_find(&requests, HANDLE_KEY(handle));
}

static void add(MPI_Request handle, struct request model) {
    struct request *request = books_allocate(sizeof *request);
    if (request) {
        *request = model;
        table_put(&requests, &request->entry, HANDLE_KEY(handle));
    }
}

void request_add_receive(MPI_Request handle, struct receive *receive) {
    if (receive) {
        receive->handle = handle;
        add(handle, (struct request){.receive = receive});
    }
}

void request_add_lasting(MPI_Request handle, struct transfer transfer, bool sends) {
    if (transfer.communicator && transfer.peer != MPI_PROC_NULL) {
        transfer.communicator->holds++;
        add(handle, (struct request){.lasting = transfer, .sends = sends});
    }
}

static void free_request(struct request *request) {
    table_remove(&requests, &request->entry);
    if (request->lasting.communicator)
        communicator_release(request->lasting.communicator);
    free(request);
}

struct receive *request_take_receive(struct request *request) {
    struct receive *receive = request->receive;
    request->receive = nullptr;
    if (!request->lasting.communicator)
        free_request(request);
    return receive;
}

/* Starting may replace the handle, if the last send still needs the old one. */
static int start(MPI_Request *handle) {
    LOCK_BOOKS;
    struct request *request = handle ? request_find(*handle) : nullptr;
    if (!request || request->receive)
        return real.Start(handle);
    struct transfer transfer = request->lasting;
    struct channel *channel = request->sends ? send_announce(transfer) : nullptr;
    int result = send_settle(channel, real.Start(handle));
    if (result == MPI_SUCCESS && !request->sends)
        request->receive = receive_post(transfer.communicator, transfer.peer, transfer.tag, *handle);
    if (request->entry.key != HANDLE_KEY(*handle)) {
        table_remove(&requests, &request->entry);
        table_put(&requests, &request->entry, HANDLE_KEY(*handle));
    }
    return result;
}

int zl_mpi_Start(MPI_Request *handle) {
    CALL(Start);
    return start(handle);
}

/* MPI may start them in any order, and we have to know it. */
int zl_mpi_Startall(int count, MPI_Request *handles) {
    CALL(Startall);
    int result = count > 0 && handles ? MPI_SUCCESS : real.Startall(count, handles);
    for (int i = 0; handles && i < count && result == MPI_SUCCESS; i++)
        result = start(&handles[i]);
    return result;
}

int zl_mpi_Cancel(MPI_Request *handle) {
    CALL(Cancel);
    LOCK_BOOKS;
    const struct request *request = handle ? request_find(*handle) : nullptr;
    if (request && request->receive)
        request->receive->may_be_cancelled = request->receive->in_doubt = true;
    return real.Cancel(handle);
}

int zl_mpi_Request_free(MPI_Request *handle) {
    CALL(Request_free);
    LOCK_BOOKS;
    struct request *request = handle ? request_find(*handle) : nullptr;
    if (!request || (request->receive && request->receive->in_call))
        return real.Request_free(handle);
    bool kept = request->receive && receive_abandon(request->receive);
    free_request(request);
    if (!kept)
        return real.Request_free(handle);
    *handle = MPI_REQUEST_NULL;
    return MPI_SUCCESS;
}
