/* An MPI program without annotations that sends no message of its own. With an argument, its last rank aborts. */
#include <mpi.h>
#include <stdlib.h>

int main(int count, char **words) {
    int rank, ranks, one = 1, sum = 0, all[64] = {}, others[64];
    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (int round = 0; round < 3; round++) {
        MPI_Request request;
        MPI_Barrier(MPI_COMM_WORLD);
        MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        MPI_Allreduce(&one, &sum, 0, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, all, 1, MPI_INT, MPI_COMM_WORLD);
        MPI_Alltoall(all, 1, MPI_INT, others, 1, MPI_INT, MPI_COMM_WORLD);
        MPI_Bcast(&one, 1, MPI_INT, round, MPI_COMM_WORLD);
        MPI_Reduce(&one, others, 1, MPI_INT, MPI_SUM, round, MPI_COMM_WORLD);
        MPI_Gather(&one, 1, MPI_INT, all, rank ? 0 : 1, rank ? MPI_DATATYPE_NULL : MPI_INT, 0, MPI_COMM_WORLD);
        MPI_Scatter(all, rank ? 0 : 1, rank ? MPI_DATATYPE_NULL : MPI_INT, &one, 1, MPI_INT, 0, MPI_COMM_WORLD);
        MPI_Iscan(&one, others, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE); /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker) */
        if (sum != ranks || others[0] != rank + 1)
            abort();
    }
    if (count > 1 && rank == ranks - 1)
        MPI_Abort(MPI_COMM_WORLD, 7);
    /* Open MPI 4.1's launcher can crash if the others are in MPI_Finalize meanwhile. */
    if (count > 1)
        MPI_Recv(&one, 1, MPI_INT, ranks - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return MPI_Finalize();
}
