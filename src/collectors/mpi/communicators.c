#include "collectors/mpi/communicators.h"

#include <limits.h>
#include <stdlib.h>

#include "os/os.h"
#include "wire/session.h"

static struct table communicators;
static MPI_Group world;
static uint64_t job;

struct communicator *communicator_find(MPI_Comm handle) {
    return books_incomplete ? nullptr : table_find(&communicators, HANDLE_KEY(handle));
}

void communicator_release(struct communicator *communicator) {
    if (--communicator->holds)
        return;
    table_free(&communicator->channels);
    free(communicator);
}

static struct channel *find_or_make(struct table *channels, uint64_t key) {
    struct channel *channel = table_find(channels, key);
    if (!channel && (channel = books_allocate(sizeof *channel)))
        table_put(channels, &channel->entry, key);
    return channel;
}

struct channel *communicator_channel(struct communicator *communicator, int peer, int tag) {
    return find_or_make(&communicator->channels, channel_key(peer, tag));
}

/* Of the first `most` members' ranks in the world. It is 0 if one belongs to another job. */
static uint64_t hash_members(int (*get_group)(MPI_Comm, MPI_Group *), MPI_Comm handle, int most) {
    MPI_Group group;
    int size;
    uint64_t hash = 1;
    get_group(handle, &group);
    PMPI_Group_size(group, &size);
    for (int rank = 0, in_world; hash && rank < size && rank < most; rank++) {
        PMPI_Group_translate_ranks(group, 1, &rank, world, &in_world);
        hash = in_world == MPI_UNDEFINED ? 0 : hash_mix(hash, (uint64_t)in_world + 2);
    }
    PMPI_Group_free(&group);
    return hash;
}

struct sides {
    uint64_t own, peer;
};

static struct sides hash_sides(MPI_Comm handle, int most) {
    int joins_two;
    PMPI_Comm_test_inter(handle, &joins_two);
    uint64_t own = hash_members(PMPI_Comm_group, handle, most);
    return (struct sides){own, joins_two ? hash_members(PMPI_Comm_remote_group, handle, most) : own};
}

static struct communicator *add(MPI_Comm handle, uint64_t id, struct sides sides) {
    struct communicator *communicator = books_allocate(sizeof *communicator);
    if (!communicator)
        return nullptr;
    *communicator = (struct communicator){
        .id = id, .own_side = hash_mix(id, sides.own), .peer_side = hash_mix(id, sides.peer), .holds = 1};
    table_put(&communicators, &communicator->entry, HANDLE_KEY(handle));
    return communicator;
}

/* The communicators that one call makes share no member, so their first members tell them apart. */
static struct communicator *describe(MPI_Comm handle, uint64_t origin) {
    struct sides sides = hash_sides(handle, 1);
    struct communicator *communicator = add(handle, hash_mix(origin, sides.own + sides.peer), sides);
    if (communicator) {
        PMPI_Comm_rank(handle, &communicator->rank);
        PMPI_Comm_size(handle, &communicator->size);
    }
    return communicator;
}

const struct communicator *communicators_start(void) {
    /* Several jobs may be in one recording. */
    job = wire_output_hash(zl_os_getenv("PMIX_NAMESPACE"));
    PMPI_Comm_group(MPI_COMM_WORLD, &world);
    describe(MPI_COMM_SELF, hash_mix(job, 1));
    return describe(MPI_COMM_WORLD, hash_mix(job, 2));
}

/* Every member of the parent makes its children in one order, also those that it is left out of. */
static uint64_t next_child(struct communicator *parent) {
    return hash_mix(parent->id, ++parent->children);
}

static int derived(int result, MPI_Comm parent_handle, const MPI_Comm *made) {
    LOCK_BOOKS;
    struct communicator *parent = result == MPI_SUCCESS ? communicator_find(parent_handle) : nullptr;
    uint64_t origin = parent ? next_child(parent) : 0;
    if (parent && *made != MPI_COMM_NULL)
        describe(*made, origin);
    return result;
}

/* It asks nothing of the copy, which may not be ready. */
static int duplicated(int result, MPI_Comm parent_handle, const MPI_Comm *made) {
    LOCK_BOOKS;
    struct communicator *parent = result == MPI_SUCCESS ? communicator_find(parent_handle) : nullptr;
    struct communicator *copy =
        parent ? add(*made, next_child(parent), (struct sides){parent->own_side, parent->peer_side}) : nullptr;
    if (copy) {
        copy->rank = parent->rank;
        copy->size = parent->size;
    }
    return result;
}

/* For one that only its own members make: they count those with the same members and context. */
static void describe_by_members(MPI_Comm handle, uint64_t context) {
    static struct table counts;
    struct sides sides = hash_sides(handle, INT_MAX);
    uint64_t key = hash_mix(context, sides.own + sides.peer);
    struct channel *count = sides.own && sides.peer ? find_or_make(&counts, key) : nullptr;
    if (count)
        describe(handle, hash_mix(key, ++count->sent));
}

int zl_mpi_Comm_create_group(MPI_Comm comm, MPI_Group group, int tag, MPI_Comm *made) {
    CALL(Comm_create_group);
    int result = real.Comm_create_group(comm, group, tag, made);
    LOCK_BOOKS;
    const struct communicator *parent = communicator_find(comm);
    if (result == MPI_SUCCESS && parent && *made != MPI_COMM_NULL)
        describe_by_members(*made, hash_mix(parent->id, (uint64_t)tag));
    return result;
}

int zl_mpi_Intercomm_create(MPI_Comm local, int leader, MPI_Comm bridge, int remote_leader, int tag, MPI_Comm *made) {
    CALL(Intercomm_create);
    int result = real.Intercomm_create(local, leader, bridge, remote_leader, tag, made);
    LOCK_BOOKS;
    /* Only the leaders need give the same tag. */
    if (result == MPI_SUCCESS && communicator_find(MPI_COMM_WORLD) && *made != MPI_COMM_NULL)
        describe_by_members(*made, job);
    return result;
}

int zl_mpi_Comm_dup(MPI_Comm comm, MPI_Comm *made) {
    CALL(Comm_dup);
    return duplicated(real.Comm_dup(comm, made), comm, made);
}

int zl_mpi_Comm_dup_with_info(MPI_Comm comm, MPI_Info info, MPI_Comm *made) {
    CALL(Comm_dup_with_info);
    return duplicated(real.Comm_dup_with_info(comm, info, made), comm, made);
}

int zl_mpi_Comm_idup(MPI_Comm comm, MPI_Comm *made, MPI_Request *request) {
    CALL(Comm_idup);
    return duplicated(real.Comm_idup(comm, made, request), comm, made);
}

int zl_mpi_Comm_split(MPI_Comm comm, int color, int key, MPI_Comm *made) {
    CALL(Comm_split);
    return derived(real.Comm_split(comm, color, key, made), comm, made);
}

int zl_mpi_Comm_split_type(MPI_Comm comm, int type, int key, MPI_Info info, MPI_Comm *made) {
    CALL(Comm_split_type);
    return derived(real.Comm_split_type(comm, type, key, info, made), comm, made);
}

int zl_mpi_Comm_create(MPI_Comm comm, MPI_Group group, MPI_Comm *made) {
    CALL(Comm_create);
    return derived(real.Comm_create(comm, group, made), comm, made);
}

int zl_mpi_Cart_create(MPI_Comm comm, int count, const int *sizes, const int *periods, int reorder, MPI_Comm *made) {
    CALL(Cart_create);
    return derived(real.Cart_create(comm, count, sizes, periods, reorder, made), comm, made);
}

int zl_mpi_Cart_sub(MPI_Comm comm, const int *kept, MPI_Comm *made) {
    CALL(Cart_sub);
    return derived(real.Cart_sub(comm, kept, made), comm, made);
}

int zl_mpi_Graph_create(MPI_Comm comm, int count, const int *index, const int *edges, int reorder, MPI_Comm *made) {
    CALL(Graph_create);
    return derived(real.Graph_create(comm, count, index, edges, reorder, made), comm, made);
}

int zl_mpi_Dist_graph_create(MPI_Comm comm, int count, const int *nodes, const int *degrees, const int *targets,
                             const int *weights, MPI_Info info, int reorder, MPI_Comm *made) {
    CALL(Dist_graph_create);
    return derived(real.Dist_graph_create(comm, count, nodes, degrees, targets, weights, info, reorder, made), comm,
                   made);
}

int zl_mpi_Dist_graph_create_adjacent(MPI_Comm comm, int in, const int *sources, const int *in_weights, int out,
                                      const int *targets, const int *out_weights, MPI_Info info, int reorder,
                                      MPI_Comm *made) {
    CALL(Dist_graph_create_adjacent);
    return derived(
        real.Dist_graph_create_adjacent(comm, in, sources, in_weights, out, targets, out_weights, info, reorder, made),
        comm, made);
}

int zl_mpi_Intercomm_merge(MPI_Comm comm, int high, MPI_Comm *made) {
    CALL(Intercomm_merge);
    return derived(real.Intercomm_merge(comm, high, made), comm, made);
}

static struct communicator *find_locked(const MPI_Comm *handle) {
    LOCK_BOOKS;
    return handle ? communicator_find(*handle) : nullptr;
}

static int free_with(int (*real_free)(MPI_Comm *), MPI_Comm *handle) {
    struct communicator *communicator = find_locked(handle);
    int result = real_free(handle);
    LOCK_BOOKS;
    if (communicator && result == MPI_SUCCESS) {
        table_remove(&communicators, &communicator->entry);
        communicator_release(communicator);
    }
    return result;
}

int zl_mpi_Comm_free(MPI_Comm *comm) {
    CALL(Comm_free);
    return free_with(real.Comm_free, comm);
}

int zl_mpi_Comm_disconnect(MPI_Comm *comm) {
    CALL(Comm_disconnect);
    return free_with(real.Comm_disconnect, comm);
}
