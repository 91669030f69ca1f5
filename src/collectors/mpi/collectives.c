/* The collectives in which some members must wait for others. wire/collectives.h says how that is recorded. */
#include "wire/collectives.h"

#include "collectors/mpi/communicators.h"

/* A root has links with this many members in each call, and with the next ones in the next. */
#define ROOT_LINKS 8

/* The members that this one has a link to at its entry, and a link from at its exit. */
struct links {
    uint64_t call;
    enum collective_kind kind;
    int rank, count, members[ROOT_LINKS];
    bool sends, receives;
};

/* The distance doubles with each call, so any two clocks are soon few links apart. */
static void link_among_all(struct links *links, int size, uint64_t number) {
    uint64_t levels = 32 - (uint64_t)__builtin_clz((unsigned)size / 2);
    int distance = 1 << number % levels;
    links->kind = COLLECTIVE_OF_ALL;
    links->sends = links->receives = true;
    links->members[0] = (links->rank + distance) % size;
    links->members[1] = (links->rank + size - distance) % size;
    links->count = links->members[0] == links->members[1] ? 1 : 2;
}

static void link_with_root(struct links *links, int size, uint64_t number, int root, bool from_root) {
    int others = size - 1, first = (int)(number * ROOT_LINKS % (uint64_t)others);
    links->kind = COLLECTIVE_ROOTED;
    links->sends = from_root == (links->rank == root);
    links->receives = !links->sends;
    for (int i = 0; i < ROOT_LINKS && i < others; i++) {
        int member = (root + 1 + (first + i) % others) % size;
        if (links->rank == root || links->rank == member)
            links->members[links->count++] = links->rank == root ? member : root;
    }
}

static struct links find_links(MPI_Comm comm, enum collective_pattern pattern, int root) {
    LOCK_BOOKS;
    struct communicator *communicator = communicator_find(comm);
    if (!communicator || communicator->own_side != communicator->peer_side || communicator->size < 2 || root < 0 ||
        root >= communicator->size)
        return (struct links){};
    uint64_t number = communicator->collectives[pattern]++;
    struct links links = {.call = hash_mix(communicator->id, pattern) + number, .rank = communicator->rank};
    if (pattern == AMONG_ALL)
        link_among_all(&links, communicator->size, number);
    else
        link_with_root(&links, communicator->size, number, root, pattern == FROM_ROOT);
    return links;
}

/* A call that moves no data need not wait for anybody. */
static struct links enter(MPI_Comm comm, enum collective_pattern pattern, int root, bool waits) {
    struct links links = waits ? find_links(comm, pattern, root) : (struct links){};
    for (int i = 0; links.sends && i < links.count; i++)
        zl_send((zl_id){.high = links.call, .low = collective_low(links.kind, links.rank, links.members[i])}, 0);
    return links;
}

static int leave(const struct links *links, int result) {
    for (int i = 0; result == MPI_SUCCESS && links->receives && i < links->count; i++)
        zl_receive((zl_id){.high = links->call, .low = collective_low(links->kind, links->members[i], links->rank)});
    return result;
}

/* Some arguments mean something only at the root, or only elsewhere, and none of ours does between two groups. */
static bool moves_data(MPI_Comm comm, int root, int root_count, MPI_Datatype root_type, int count, MPI_Datatype type) {
    LOCK_BOOKS;
    const struct communicator *communicator = communicator_find(comm);
    return communicator && communicator->own_side == communicator->peer_side &&
           (communicator->rank == root ? bytes_of(root_count, root_type) : bytes_of(count, type));
}

int zl_mpi_Barrier(MPI_Comm comm) {
    CALL(Barrier);
    struct links links = enter(comm, AMONG_ALL, 0, true);
    return leave(&links, real.Barrier(comm));
}

int zl_mpi_Allreduce(const void *data, void *result, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
    CALL(Allreduce);
    struct links links = enter(comm, AMONG_ALL, 0, bytes_of(count, type));
    return leave(&links, real.Allreduce(data, result, count, type, op, comm));
}

int zl_mpi_Reduce_scatter_block(const void *data, void *result, int count, MPI_Datatype type, MPI_Op op,
                                MPI_Comm comm) {
    CALL(Reduce_scatter_block);
    struct links links = enter(comm, AMONG_ALL, 0, bytes_of(count, type));
    return leave(&links, real.Reduce_scatter_block(data, result, count, type, op, comm));
}

#define EXCHANGE_PARAMETERS const void *data, int count, MPI_Datatype type, void *buffer, int room, MPI_Datatype wanted
#define EXCHANGE_ARGUMENTS data, count, type, buffer, room, wanted

int zl_mpi_Allgather(EXCHANGE_PARAMETERS, MPI_Comm comm) {
    CALL(Allgather);
    struct links links = enter(comm, AMONG_ALL, 0, bytes_of(room, wanted));
    return leave(&links, real.Allgather(EXCHANGE_ARGUMENTS, comm));
}

int zl_mpi_Alltoall(EXCHANGE_PARAMETERS, MPI_Comm comm) {
    CALL(Alltoall);
    struct links links = enter(comm, AMONG_ALL, 0, bytes_of(room, wanted));
    return leave(&links, real.Alltoall(EXCHANGE_ARGUMENTS, comm));
}

int zl_mpi_Bcast(void *data, int count, MPI_Datatype type, int root, MPI_Comm comm) {
    CALL(Bcast);
    struct links links = enter(comm, FROM_ROOT, root, moves_data(comm, root, count, type, count, type));
    return leave(&links, real.Bcast(data, count, type, root, comm));
}

int zl_mpi_Scatter(EXCHANGE_PARAMETERS, int root, MPI_Comm comm) {
    CALL(Scatter);
    struct links links = enter(comm, FROM_ROOT, root, moves_data(comm, root, count, type, room, wanted));
    return leave(&links, real.Scatter(EXCHANGE_ARGUMENTS, root, comm));
}

int zl_mpi_Reduce(const void *data, void *result, int count, MPI_Datatype type, MPI_Op op, int root, MPI_Comm comm) {
    CALL(Reduce);
    struct links links = enter(comm, TO_ROOT, root, moves_data(comm, root, count, type, count, type));
    return leave(&links, real.Reduce(data, result, count, type, op, root, comm));
}

int zl_mpi_Gather(EXCHANGE_PARAMETERS, int root, MPI_Comm comm) {
    CALL(Gather);
    struct links links = enter(comm, TO_ROOT, root, moves_data(comm, root, room, wanted, count, type));
    return leave(&links, real.Gather(EXCHANGE_ARGUMENTS, root, comm));
}
