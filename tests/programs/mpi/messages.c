/* An MPI program without annotations: messages SCENARIO [threads]. Every message has a size of its own. For each one
 * that it gets, a thread appends "CALL SIZE" to the file got.TID, with the call that completed the receive. */
/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it knows neither persistent requests nor returned ones */
#include <fcntl.h>
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { ROOM = 16384, LARGE = 1 << 20, BATCH = 20, THREADS = 3 };

#define WORLD MPI_COMM_WORLD
#define EACH(i, count) for (int i = 0; i < (count); i++) /* NOLINT(bugprone-macro-parentheses) */

static int rank, ranks;
static int inboxes[BATCH][ROOM], large[LARGE];
static unsigned seed;

static unsigned chance(unsigned below) {
    return (unsigned)rand_r(&seed) % below;
}

/* Its first number is its length. They overlap, which is why the rest means nothing. */
static int *message(void) {
    static _Atomic int made;
    static int space[2 * ROOM];
    int length = 1 + rank + ranks * made++;
    space[length] = length;
    return &space[length];
}

static void got(const char *call, const int *data) {
    char name[32];
    snprintf(name, sizeof name, "got.%d", gettid());
    FILE *file = fopen(name, "a");
    if (!file)
        abort();
    fprintf(file, "MPI_%s %zu\n", call, (size_t)*data * sizeof *data);
    fclose(file);
}

static void send_one(int to, int tag, MPI_Comm comm) {
    const int *data = message();
    MPI_Send(data, *data, MPI_INT, to, tag, comm);
}

static MPI_Request start_send(int to, int tag, MPI_Comm comm) {
    const int *data = message();
    MPI_Request request;
    MPI_Isend(data, *data, MPI_INT, to, tag, comm, &request);
    return request;
}

static void receive_one(int from, int tag, MPI_Comm comm) {
    int inbox[ROOM];
    MPI_Recv(inbox, ROOM, MPI_INT, from, tag, comm, MPI_STATUS_IGNORE);
    got("Recv", inbox);
}

static MPI_Request start_receive(int inbox, int from, int tag) {
    MPI_Request request;
    MPI_Irecv(inboxes[inbox], ROOM, MPI_INT, from, tag, WORLD, &request);
    return request;
}

/* Returns how many it completed. */
static int complete_some(MPI_Request *requests, const int *pending, unsigned way) {
    static const char *const names[] = {"Wait",     "Test",     "Waitany", "Testany",
                                        "Waitsome", "Testsome", "Waitall", "Testall"};
    MPI_Status own[BATCH], *statuses = chance(2) ? own : MPI_STATUSES_IGNORE;
    int one = (int)chance(BATCH), flag = 1, count = 0, done[BATCH] = {};
    if (way == 0)
        MPI_Wait(&requests[one], statuses);
    else if (way == 1)
        MPI_Test(&requests[one], &flag, statuses);
    else if (way == 2)
        MPI_Waitany(BATCH, requests, &one, statuses);
    else if (way == 3)
        MPI_Testany(BATCH, requests, &one, &flag, statuses);
    else if (way == 4)
        MPI_Waitsome(BATCH, requests, &count, done, statuses);
    else if (way == 5)
        MPI_Testsome(BATCH, requests, &count, done, statuses);
    else if (way == 6)
        MPI_Waitall(BATCH, requests, statuses);
    else
        MPI_Testall(BATCH, requests, &flag, statuses);
    count = 0;
    EACH(i, BATCH)
    if (pending[i] && requests[i] == MPI_REQUEST_NULL) {
        got(names[way], inboxes[i]);
        count++;
    }
    return count;
}

/* Rank 0 posts a batch with every kind of wildcard, and completes it in any order. No wildcard can take a message that
 * a later receive needs, because each source and tag has more messages than those could take. */
static void wildcards(void) {
    enum { TAGS = 2, EACH_CHANNEL = BATCH };
    EACH(round, 16) {
        MPI_Request requests[TAGS * EACH_CHANNEL];
        if (rank) {
            EACH(i, TAGS * EACH_CHANNEL)
            requests[i] = start_send(0, i % TAGS, WORLD);
            MPI_Waitall(TAGS * EACH_CHANNEL, requests, MPI_STATUSES_IGNORE);
        } else {
            EACH(i, BATCH)
            requests[i] = start_receive(i, chance(2) ? MPI_ANY_SOURCE : 1 + (int)chance((unsigned)ranks - 1),
                                        chance(2) ? MPI_ANY_TAG : (int)chance(TAGS));
            /* Every message is whole by now, so which call records it does not rest on speed. */
            EACH(i, BATCH)
            for (int flag = 0; !flag;)
                MPI_Request_get_status(requests[i], &flag, MPI_STATUS_IGNORE);
            for (int left = BATCH, pending[BATCH]; left;) {
                EACH(i, BATCH)
                pending[i] = requests[i] != MPI_REQUEST_NULL;
                left -= complete_some(requests, pending, left > BATCH / 2 ? chance(2) : (unsigned)round % 8);
            }
            EACH(i, (ranks - 1) * TAGS * EACH_CHANNEL - BATCH)
            receive_one(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD);
        }
        MPI_Barrier(WORLD);
    }
}

static void wait_for(MPI_Request *request, int inbox) {
    MPI_Wait(request, MPI_STATUS_IGNORE);
    got("Wait", inboxes[inbox]);
}

static void persistent(int next, int previous) {
    MPI_Request sends[2], receives[2];
    EACH(i, 2) {
        const int *data = message();
        (i ? MPI_Ssend_init : MPI_Send_init)(data, *data, MPI_INT, next, 5, WORLD, &sends[i]);
        MPI_Recv_init(inboxes[i], ROOM, MPI_INT, previous, 5, WORLD, &receives[i]);
    }
    EACH(round, 3) {
        MPI_Startall(2, receives);
        MPI_Start(&sends[round % 2]);
        MPI_Start(&sends[1 - round % 2]);
        wait_for(&receives[1], 1);
        wait_for(&receives[0], 0);
        MPI_Waitall(2, sends, MPI_STATUSES_IGNORE);
        MPI_Waitall(2, receives, MPI_STATUSES_IGNORE);
    }
    EACH(i, 2) {
        MPI_Request_free(&sends[i]);
        MPI_Request_free(&receives[i]);
    }
}

static void cancelled(int next, int previous) {
    MPI_Request first = start_receive(0, previous, 6), freed = start_receive(0, MPI_ANY_SOURCE, 6);
    MPI_Request second = start_receive(1, previous, 6), too_late = start_receive(2, previous, 6);
    MPI_Cancel(&first);
    MPI_Cancel(&freed);
    MPI_Request_free(&freed);
    MPI_Barrier(WORLD);
    EACH(i, 3)
    send_one(next, 6, WORLD);
    receive_one(previous, 6, WORLD);
    MPI_Cancel(&too_late);
    wait_for(&too_late, 2);
    wait_for(&second, 1);
    MPI_Wait(&first, MPI_STATUS_IGNORE);
}

static void probed(int next, int previous) {
    MPI_Request request;
    MPI_Message first, second;
    EACH(i, 3)
    send_one(next, 7, WORLD);
    MPI_Mprobe(MPI_ANY_SOURCE, 7, WORLD, &first, MPI_STATUS_IGNORE);
    for (int found = 0; !found;)
        MPI_Improbe(previous, 7, WORLD, &found, &second, MPI_STATUS_IGNORE);
    receive_one(previous, 7, WORLD);
    MPI_Imrecv(inboxes[1], ROOM, MPI_INT, &second, &request);
    wait_for(&request, 1);
    MPI_Mrecv(inboxes[0], ROOM, MPI_INT, &first, MPI_STATUS_IGNORE);
    got("Mrecv", inboxes[0]);
}

static void exchanged(int next, int previous) {
    const int *data = message();
    MPI_Sendrecv(data, *data, MPI_INT, next, 8, inboxes[0], ROOM, MPI_INT, MPI_ANY_SOURCE, 8, WORLD, MPI_STATUS_IGNORE);
    got("Sendrecv", inboxes[0]);
    inboxes[0][0] = ROOM;
    MPI_Sendrecv_replace(inboxes[0], ROOM, MPI_INT, next, 8, previous, 8, WORLD, MPI_STATUS_IGNORE);
    got("Sendrecv_replace", inboxes[0]);
}

/* Sends to nobody and refused ones are no messages, and one that is cut short is. */
static void void_and_failed(int next, int previous) {
    MPI_Request request = start_receive(0, MPI_PROC_NULL, 9);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    send_one(MPI_PROC_NULL, 9, WORLD);
    MPI_Recv(inboxes[0], 1, MPI_INT, MPI_PROC_NULL, 9, WORLD, MPI_STATUS_IGNORE);
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    if (MPI_Send(inboxes[0], -1, MPI_INT, next, 9, WORLD) == MPI_SUCCESS)
        abort();
    EACH(i, 2)
    send_one(next, 9, WORLD);
    if (MPI_Recv(inboxes[0], 1, MPI_INT, previous, 9, WORLD, MPI_STATUS_IGNORE) == MPI_SUCCESS)
        abort();
    got("Recv", inboxes[0]);
    receive_one(previous, 9, WORLD);
}

static void ring(void) {
    void (*const parts[])(int, int) = {persistent, cancelled, probed, exchanged, void_and_failed};
    EACH(i, 5)
    parts[i]((rank + 1) % ranks, (rank + ranks - 1) % ranks);
}

/* One tag everywhere, and received in the opposite order: only the communicator tells the messages apart. */
static void communicators(void) {
    MPI_Comm all[16] = {WORLD, MPI_COMM_SELF}, *made = all + 2, half, between;
    MPI_Request requests[16];
    MPI_Group world, pair = MPI_GROUP_EMPTY;
    MPI_Comm_group(WORLD, &world);
    MPI_Comm_dup(WORLD, made);
    send_one(rank, 0, *made);
    receive_one(rank, 0, *made);
    MPI_Comm_free(made);
    MPI_Comm_dup(WORLD, made++);
    MPI_Comm_idup(WORLD, made++, requests);
    MPI_Wait(requests, MPI_STATUS_IGNORE);
    MPI_Comm_split(WORLD, rank ? 1 : MPI_UNDEFINED, 0, made++);
    MPI_Comm_split(WORLD, rank % 2, -rank, &half);
    *made++ = half;
    MPI_Comm_split_type(WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, made++);
    MPI_Cart_create(WORLD, 2, (int[]){2, 2}, (int[]){1, 1}, 0, made++);
    MPI_Cart_sub(made[-1], (int[]){0, 1}, made);
    made++;
    for (int other = 1; other < ranks; other++) {
        MPI_Group_incl(world, 2, (int[]){0, other}, &pair);
        if (rank == 0 || rank == other)
            MPI_Comm_create_group(WORLD, pair, 0, made++);
    }
    MPI_Comm_create(WORLD, pair, made++);
    MPI_Intercomm_create(half, 0, WORLD, rank % 2 ? 2 : 3, 1, &between);
    *made++ = between;
    MPI_Comm_dup(between, made++);
    MPI_Intercomm_merge(between, rank % 2, made++);
    int count = (int)(made - all);
    EACH(i, count) {
        int own, size;
        requests[i] = MPI_REQUEST_NULL;
        if (all[i] == MPI_COMM_NULL)
            continue;
        MPI_Comm_rank(all[i], &own);
        MPI_Comm_size(all[i], &size);
        requests[i] = start_send((own + 1) % size, 0, all[i]);
    }
    EACH(i, count)
    if (all[count - 1 - i] != MPI_COMM_NULL)
        receive_one(MPI_ANY_SOURCE, 0, all[count - 1 - i]);
    MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
}

static void *send_many(void *unused) {
    EACH(i, 100)
    send_one((rank + 1) % ranks, i % 2, WORLD);
    return unused;
}

static void *receive_many(void *unused) {
    EACH(i, 100)
    receive_one((rank + ranks - 1) % ranks, i % 2, WORLD);
    return unused;
}

static void *receive_any(void *unused) {
    EACH(i, 100)
    receive_one(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD);
    return unused;
}

static void race(void *(*receiver)(void *)) {
    pthread_t threads[2 * THREADS];
    EACH(i, 2 * THREADS)
    pthread_create(&threads[i], NULL, i % 2 ? send_many : receiver, NULL);
    EACH(i, 2 * THREADS)
    pthread_join(threads[i], NULL);
}

static void racing(void) {
    race(receive_many);
}

static void racing_wildcards(void) {
    race(receive_any);
}

/* A large message is matched, but cannot arrive until its sender calls MPI again. That waits, outside MPI, until the
 * receiver has completed a later receive. */
static void overtaken(void) {
    MPI_Request request;
    large[0] = LARGE;
    if (rank == 1) {
        MPI_Isend(large, LARGE, MPI_INT, 0, 0, WORLD, &request);
        send_one(0, 0, WORLD);
        while (access("overtaken", F_OK) != 0)
            usleep(1000);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    } else {
        MPI_Irecv(large, LARGE, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, &request);
        MPI_Recv(inboxes[0], ROOM, MPI_INT, 1, 0, WORLD, MPI_STATUS_IGNORE);
        close(creat("overtaken", 0600));
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        got("Wait", large);
        got("Wait", inboxes[0]);
    }
}

int main(int count, char **words) {
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {{"wildcards", wildcards}, {"ring", ring},           {"communicators", communicators},
                     {"racing", racing},       {"overtaken", overtaken}, {"racing-wildcards", racing_wildcards}};
    int level;
    MPI_Init_thread(&count, &words, count > 2 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &level);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &ranks);
    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++)
        if (strcmp(words[1], scenarios[i].name) == 0)
            scenarios[i].run();
    return MPI_Finalize();
}
/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */
