/* The calls that post sends and receives. Where threads may race, a blocking call is posted under the lock and then
 * waited for, which MPI defines to be the same. */
#include <sched.h>
#include <stdlib.h>

#include "collectors/mpi/requests.h"

#define SEND_PARAMETERS const void *data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm
#define SEND_ARGUMENTS data, count, type, to, tag, comm
#define RECEIVE_PARAMETERS void *data, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm
#define RECEIVE_ARGUMENTS data, count, type, from, tag, comm

typedef int blocking_send(SEND_PARAMETERS);
typedef int requesting_send(SEND_PARAMETERS, MPI_Request *request);

/* The receives that a probe has matched, by their message. */
struct probed {
    struct entry entry;
    struct receive *receive;
};

static struct table probed_messages;

/* Open MPI's MPI_Sendrecv_replace calls PMPI_Sendrecv. */
static thread_local bool replacing;

static struct transfer outgoing(int count, MPI_Datatype type, int to, int tag, MPI_Comm comm) {
    return (struct transfer){communicator_find(comm), to, tag, bytes_of(count, type)};
}

static int post_send(requesting_send *post, SEND_PARAMETERS, MPI_Request *request) {
    LOCK_BOOKS;
    struct channel *channel = send_announce(outgoing(count, type, to, tag, comm));
    return send_settle(channel, post(SEND_ARGUMENTS, request));
}

static int send_now(blocking_send *send, requesting_send *post, SEND_PARAMETERS) {
    if (!threaded) {
        struct channel *channel = send_announce(outgoing(count, type, to, tag, comm));
        return send_settle(channel, send(SEND_ARGUMENTS));
    }
    MPI_Request request;
    int result = post_send(post, SEND_ARGUMENTS, &request);
    return result == MPI_SUCCESS ? real.Wait(&request, MPI_STATUS_IGNORE) : result;
}

static int prepare_send(requesting_send *prepare, SEND_PARAMETERS, MPI_Request *request) {
    int result = prepare(SEND_ARGUMENTS, request);
    LOCK_BOOKS;
    if (result == MPI_SUCCESS)
        request_add_lasting(*request, outgoing(count, type, to, tag, comm), true);
    return result;
}

#define SEND_MODE(blocking, immediate)                                      \
    int zl_mpi_##blocking(SEND_PARAMETERS) {                                \
        CALL(blocking);                                                     \
        return send_now(real.blocking, real.immediate, SEND_ARGUMENTS);     \
    }                                                                       \
    int zl_mpi_##immediate(SEND_PARAMETERS, MPI_Request *request) {         \
        CALL(immediate);                                                    \
        return post_send(real.immediate, SEND_ARGUMENTS, request);          \
    }                                                                       \
    int zl_mpi_##blocking##_init(SEND_PARAMETERS, MPI_Request *request) {   \
        CALL(blocking##_init);                                              \
        return prepare_send(real.blocking##_init, SEND_ARGUMENTS, request); \
    }

SEND_MODE(Send, Isend)
SEND_MODE(Bsend, Ibsend)
SEND_MODE(Ssend, Issend)
SEND_MODE(Rsend, Irsend)

static int post_receive(RECEIVE_PARAMETERS, MPI_Request *request) {
    LOCK_BOOKS;
    int result = real.Irecv(RECEIVE_ARGUMENTS, request);
    if (result == MPI_SUCCESS)
        request_add_receive(*request, receive_post(communicator_find(comm), from, tag, *request));
    return result;
}

static struct receive *post_matched(MPI_Comm comm, const MPI_Status *status) {
    return receive_post(communicator_find(comm), status->MPI_SOURCE, status->MPI_TAG, MPI_REQUEST_NULL);
}

static int received(int result, MPI_Comm comm, const MPI_Status *status) {
    LOCK_BOOKS;
    struct receive *receive = result_has_message(result) ? post_matched(comm, status) : nullptr;
    if (receive)
        receive_complete(receive);
    return result;
}

#define NEED_STATUS(status) \
    MPI_Status own_status;  \
    (status) = (status) == MPI_STATUS_IGNORE ? &own_status : (status)

int zl_mpi_Recv(RECEIVE_PARAMETERS, MPI_Status *status) {
    CALL(Recv);
    NEED_STATUS(status);
    if (!threaded)
        return received(real.Recv(RECEIVE_ARGUMENTS, status), comm, status);
    MPI_Request request;
    int result = post_receive(RECEIVE_ARGUMENTS, &request);
    return result == MPI_SUCCESS ? request_wait(&request, status) : result;
}

int zl_mpi_Irecv(RECEIVE_PARAMETERS, MPI_Request *request) {
    CALL(Irecv);
    return post_receive(RECEIVE_ARGUMENTS, request);
}

int zl_mpi_Recv_init(RECEIVE_PARAMETERS, MPI_Request *request) {
    CALL(Recv_init);
    int result = real.Recv_init(RECEIVE_ARGUMENTS, request);
    LOCK_BOOKS;
    if (result == MPI_SUCCESS)
        request_add_lasting(*request, (struct transfer){communicator_find(comm), from, tag, 0}, false);
    return result;
}

int zl_mpi_Sendrecv(const void *data, int count, MPI_Datatype type, int to, int tag, void *buffer, int room,
                    MPI_Datatype wanted_type, int from, int wanted_tag, MPI_Comm comm, MPI_Status *status) {
    if (replacing)
        return real.Sendrecv(data, count, type, to, tag, buffer, room, wanted_type, from, wanted_tag, comm, status);
    CALL(Sendrecv);
    NEED_STATUS(status);
    if (!threaded) {
        struct channel *channel = send_announce(outgoing(count, type, to, tag, comm));
        int result =
            real.Sendrecv(data, count, type, to, tag, buffer, room, wanted_type, from, wanted_tag, comm, status);
        return received(result_has_message(result) ? result : send_settle(channel, result), comm, status);
    }
    MPI_Request receiving, sending;
    int result = post_receive(buffer, room, wanted_type, from, wanted_tag, comm, &receiving);
    if (result != MPI_SUCCESS)
        return result;
    result = post_send(real.Isend, SEND_ARGUMENTS, &sending);
    if (result == MPI_SUCCESS)
        result = real.Wait(&sending, MPI_STATUS_IGNORE);
    else
        zl_mpi_Cancel(&receiving);
    int receive_result = request_wait(&receiving, status);
    return result == MPI_SUCCESS ? receive_result : result;
}

static void end_replacing(const bool *) {
    replacing = false;
}

int zl_mpi_Sendrecv_replace(void *data, int count, MPI_Datatype type, int to, int tag, int from, int wanted_tag,
                            MPI_Comm comm, MPI_Status *status) {
    CALL(Sendrecv_replace);
    NEED_STATUS(status);
    struct channel *channel;
    {
        LOCK_BOOKS;
        channel = send_announce(outgoing(count, type, to, tag, comm));
    }
    const bool scope __attribute__((cleanup(end_replacing), unused)) = replacing = true;
    int result = real.Sendrecv_replace(data, count, type, to, tag, from, wanted_tag, comm, status);
    if (result_has_message(result))
        return received(result, comm, status);
    LOCK_BOOKS;
    return send_settle(channel, result);
}

static int matched(int result, const int *found, MPI_Comm comm, const MPI_Message *message, const MPI_Status *status) {
    struct receive *receive = result == MPI_SUCCESS && *found ? post_matched(comm, status) : nullptr;
    struct probed *probed = receive ? books_allocate(sizeof *probed) : nullptr;
    if (probed) {
        probed->receive = receive;
        table_put(&probed_messages, &probed->entry, HANDLE_KEY(*message));
    }
    return result;
}

static int probe_once(int from, int tag, MPI_Comm comm, int *found, MPI_Message *message, MPI_Status *status) {
    NEED_STATUS(status);
    LOCK_BOOKS;
    return matched(real.Improbe(from, tag, comm, found, message, status), found, comm, message, status);
}

int zl_mpi_Improbe(int from, int tag, MPI_Comm comm, int *found, MPI_Message *message, MPI_Status *status) {
    CALL(Improbe);
    return probe_once(from, tag, comm, found, message, status);
}

int zl_mpi_Mprobe(int from, int tag, MPI_Comm comm, MPI_Message *message, MPI_Status *status) {
    CALL(Mprobe);
    NEED_STATUS(status);
    if (!threaded)
        return matched(real.Mprobe(from, tag, comm, message, status), &(int){true}, comm, message, status);
    int result, found;
    while ((result = probe_once(from, tag, comm, &found, message, status)) == MPI_SUCCESS && !found)
        sched_yield();
    return result;
}

static struct receive *take_probed(const MPI_Message *message) {
    LOCK_BOOKS;
    struct probed *probed = message ? table_find(&probed_messages, HANDLE_KEY(*message)) : nullptr;
    if (!probed)
        return nullptr;
    struct receive *receive = probed->receive;
    table_remove(&probed_messages, &probed->entry);
    free(probed);
    return receive;
}

int zl_mpi_Mrecv(void *data, int count, MPI_Datatype type, MPI_Message *message, MPI_Status *status) {
    CALL(Mrecv);
    struct receive *receive = take_probed(message);
    int result = real.Mrecv(data, count, type, message, status);
    LOCK_BOOKS;
    if (receive)
        receive_complete(receive);
    return result;
}

int zl_mpi_Imrecv(void *data, int count, MPI_Datatype type, MPI_Message *message, MPI_Request *request) {
    CALL(Imrecv);
    struct receive *receive = take_probed(message);
    int result = real.Imrecv(data, count, type, message, request);
    LOCK_BOOKS;
    if (result == MPI_SUCCESS)
        request_add_receive(*request, receive);
    else if (receive)
        receive_abandon(receive);
    return result;
}
