#include "collectors/mpi/receives.h"

#include <sched.h>
#include <stdlib.h>

#include "os/os.h"

/* An earlier receive has its message, but may not complete before its sender calls MPI again. To wait for good could
 * hang the program, so after this long the later one is recorded late. */
#define PATIENCE (10 * MILLISECOND)

enum asking { ASK_ONCE, ASK_PATIENTLY, ASK_FOR_THE_LAST_TIME };

static struct receive *first_late, **late_end = &first_late;

static bool is_wildcard(const struct channel *channel) {
    return (int)(channel->entry.key >> 32) == MPI_ANY_SOURCE || (int)channel->entry.key == MPI_ANY_TAG;
}

static void enqueue(struct receive *receive, struct channel *queue) {
    struct receive *before = queue->last;
    while (before && before->order > receive->order)
        before = before->previous;
    receive->queue = queue;
    receive->previous = before;
    receive->next = before ? before->next : queue->first;
    *(before ? &before->next : &queue->first) = receive;
    *(receive->next ? &receive->next->previous : &queue->last) = receive;
    receive->communicator->wildcard_receives += is_wildcard(queue);
}

static void dequeue(struct receive *receive) {
    struct channel *queue = receive->queue;
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a receive that was found in a queue points to it */
    *(receive->previous ? &receive->previous->next : &queue->first) = receive->next;
    *(receive->next ? &receive->next->previous : &queue->last) = receive->previous;
    receive->communicator->wildcard_receives -= is_wildcard(queue);
    receive->queue = nullptr;
}

struct receive *receive_post(struct communicator *communicator, int source, int tag, MPI_Request handle) {
    static uint64_t posted;
    struct channel *queue =
        communicator && source != MPI_PROC_NULL ? communicator_channel(communicator, source, tag) : nullptr;
    struct receive *receive = queue ? books_allocate(sizeof *receive) : nullptr;
    if (!receive)
        return nullptr;
    *receive = (struct receive){.communicator = communicator,
                                .order = posted++,
                                .handle = handle,
                                .source = source,
                                .tag = tag,
                                .in_doubt = is_wildcard(queue)};
    communicator->holds++;
    enqueue(receive, queue);
    return receive;
}

static void free_receive(struct receive *receive) {
    if (receive->abandoned && receive->handle != MPI_REQUEST_NULL)
        real.Request_free(&receive->handle);
    communicator_release(receive->communicator);
    free(receive);
}

void receive_learn(struct receive *receive, const MPI_Status *status) {
    int cancelled = false;
    if (receive->may_be_cancelled)
        PMPI_Test_cancelled(status, &cancelled);
    receive->cancelled = cancelled;
    receive->source = status->MPI_SOURCE;
    receive->tag = status->MPI_TAG;
    receive->in_doubt = false;
}

static bool resolve_doubt(struct receive *receive) {
    int complete = false;
    MPI_Status status;
    if (receive->in_doubt && !receive->in_call && receive->handle != MPI_REQUEST_NULL)
        real.Request_get_status(receive->handle, &complete, &status);
    if (complete)
        receive_learn(receive, &status);
    return !receive->in_doubt;
}

/* Returns false once its time is up. Otherwise anything may have changed meanwhile. */
static bool wait_for(struct receive *receive) {
    int64_t now = zl_os_monotonic();
    receive->ask_until = receive->ask_until ? receive->ask_until : now + PATIENCE;
    if (now > receive->ask_until)
        return false;
    unlock_books(&threaded);
    sched_yield();
    lock_books();
    return true;
}

/* The earliest receive without a number that could have had a message of that channel, or null. */
static struct receive *earliest_rival(const struct receive *receive, const struct channel *channel) {
    struct communicator *communicator = receive->communicator;
    struct receive *earliest = channel->first;
    const uint64_t keys[] = {channel_key(MPI_ANY_SOURCE, receive->tag), channel_key(receive->source, MPI_ANY_TAG),
                             channel_key(MPI_ANY_SOURCE, MPI_ANY_TAG)};
    for (size_t i = 0; communicator->wildcard_receives && i < sizeof keys / sizeof *keys; i++) {
        const struct channel *queue = table_find(&communicator->channels, keys[i]);
        if (queue && queue->first && (!earliest || queue->first->order < earliest->order))
            earliest = queue->first;
    }
    return earliest; /* NOLINT(clang-analyzer-unix.Malloc): a receive leaves its queue before it is freed */
}

/* Numbers it if it belongs to the channel, and otherwise moves it to its own. */
static void place(struct receive *receive, struct channel *channel) {
    dequeue(receive);
    struct channel *own = nullptr;
    if (!receive->cancelled && channel->entry.key == channel_key(receive->source, receive->tag))
        receive->number = channel->received++;
    else if (!receive->cancelled && !receive->in_doubt)
        own = communicator_channel(receive->communicator, receive->source, receive->tag);
    if (own)
        enqueue(receive, own);
}

static bool give_number(struct receive *receive, enum asking asking) {
    struct channel *channel = communicator_channel(receive->communicator, receive->source, receive->tag);
    for (struct receive *rival; channel && receive->queue && (rival = earliest_rival(receive, channel));) {
        if (resolve_doubt(rival) || asking == ASK_FOR_THE_LAST_TIME) {
            place(rival, channel);
            if (rival != receive && rival->abandoned && !rival->queue)
                free_receive(rival);
        } else if (asking == ASK_ONCE || !wait_for(rival)) {
            return false;
        }
    }
    return true;
}

static void record(struct receive *receive) {
    const struct communicator *communicator = receive->communicator;
    if (receive->queue)
        dequeue(receive);
    else if (!receive->cancelled && !books_incomplete)
        zl_receive(
            message_id(communicator->peer_side, receive->source, communicator->rank, receive->tag, receive->number));
    free_receive(receive);
}

static void record_late(enum asking asking) {
    for (struct receive *late; (late = first_late) && give_number(late, asking); record(late))
        if (!(first_late = late->next_late))
            late_end = &first_late;
}

void receive_complete(struct receive *receive) {
    if (receive->cancelled || give_number(receive, ASK_PATIENTLY)) {
        record(receive);
    } else {
        *late_end = receive;
        late_end = &receive->next_late;
    }
    record_late(ASK_ONCE);
}

bool receive_abandon(struct receive *receive) {
    bool keeps_handle = receive->queue && !resolve_doubt(receive) && receive->handle != MPI_REQUEST_NULL;
    receive->abandoned = true;
    if (!keeps_handle)
        receive->handle = MPI_REQUEST_NULL;
    if (receive->queue && (receive->cancelled || (receive->in_doubt && !keeps_handle)))
        dequeue(receive);
    if (!receive->queue)
        free_receive(receive);
    return keeps_handle;
}

void receives_finish(void) {
    LOCK_BOOKS;
    record_late(ASK_FOR_THE_LAST_TIME);
}
