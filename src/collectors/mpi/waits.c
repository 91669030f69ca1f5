/* The calls that complete requests. */
#include <stdlib.h>

#include "collectors/mpi/requests.h"

#define FEW 16

/* The receives among a call's requests. They are found beforehand, because MPI clears the handles. */
struct watch {
    int count; /* 0 if there are none */
    MPI_Request *handles;
    MPI_Status *statuses;
    struct watched {
        struct request *request;
        struct receive *completed;
    } *items;
    struct watched few_items[FEW];
    MPI_Status few_statuses[FEW];
};

static int error_class(int result) {
    if (result != MPI_SUCCESS)
        PMPI_Error_class(result, &result);
    return result;
}

bool result_has_message(int result) {
    return result == MPI_SUCCESS || error_class(result) == MPI_ERR_TRUNCATE;
}

/* Returns where MPI is to put the statuses, which we need even if the program does not. */
static MPI_Status *watch_begin(struct watch *watch, int count, MPI_Request *handles, MPI_Status *statuses,
                               bool ignored) {
    LOCK_BOOKS;
    watch->count = 0;
    watch->handles = handles;
    watch->items =
        count > FEW ? books_allocate((size_t)count * (sizeof *watch->items + sizeof *statuses)) : watch->few_items;
    for (int i = 0; handles && watch->items && i < count; i++) {
        struct request *request = request_find(handles[i]);
        /* One that is in a call already has lost its handle to this one. */
        bool receives = request && request->receive && !request->receive->in_call;
        watch->items[i] = (struct watched){receives ? request : nullptr, nullptr};
        if (receives) {
            request->receive->in_call = true;
            watch->count = count;
        }
    }
    if (ignored && watch->count)
        statuses = count > FEW ? (MPI_Status *)(watch->items + count) : watch->few_statuses;
    return watch->statuses = statuses;
}

static void take_completed(struct watch *watch, int index, const MPI_Status *status) {
    struct watched *item = index >= 0 && index < watch->count ? &watch->items[index] : nullptr;
    if (!item || !item->request)
        return;
    item->completed = request_take_receive(item->request);
    item->request = nullptr;
    receive_learn(item->completed, status);
}

static void let_go(struct request *request, MPI_Request handle) {
    request->receive->in_call = false;
    if (handle != MPI_REQUEST_NULL)
        return;
    /* It has failed. */
    request->receive->handle = handle;
    receive_abandon(request_take_receive(request));
}

/* The first `*done` statuses are those of the requests at `indices`; of all in their order if that is null. */
static int watch_end(struct watch *watch, int result, const int *done, const int *indices) {
    if (watch->count) {
        LOCK_BOOKS;
        bool in_status = error_class(result) == MPI_ERR_IN_STATUS;
        for (int i = 0; (in_status || result_has_message(result)) && i < *done; i++)
            if (!in_status || result_has_message(watch->statuses[i].MPI_ERROR))
                take_completed(watch, indices ? indices[i] : i, &watch->statuses[i]);
        for (int i = 0; i < watch->count; i++)
            if (watch->items[i].request)
                let_go(watch->items[i].request, watch->handles[i]);
        for (int i = 0; i < watch->count; i++)
            if (watch->items[i].completed)
                receive_complete(watch->items[i].completed);
    }
    if (watch->items != watch->few_items)
        free(watch->items);
    return result;
}

#define WATCH_ONE(count, handles, status) \
    struct watch watch;                   \
    (status) = watch_begin(&watch, count, handles, status, (status) == MPI_STATUS_IGNORE)
#define WATCH_MANY(count, handles, statuses) \
    struct watch watch;                      \
    (statuses) = watch_begin(&watch, count, handles, statuses, (statuses) == MPI_STATUSES_IGNORE)

int request_wait(MPI_Request *handle, MPI_Status *status) {
    WATCH_ONE(1, handle, status);
    return watch_end(&watch, real.Wait(handle, status), &(int){1}, nullptr);
}

int zl_mpi_Wait(MPI_Request *handle, MPI_Status *status) {
    CALL(Wait);
    return request_wait(handle, status);
}

int zl_mpi_Waitall(int count, MPI_Request *handles, MPI_Status *statuses) {
    CALL(Waitall);
    WATCH_MANY(count, handles, statuses);
    return watch_end(&watch, real.Waitall(count, handles, statuses), &count, nullptr);
}

int zl_mpi_Waitany(int count, MPI_Request *handles, int *index, MPI_Status *status) {
    CALL(Waitany);
    WATCH_ONE(count, handles, status);
    return watch_end(&watch, real.Waitany(count, handles, index, status), &(int){1}, index);
}

int zl_mpi_Waitsome(int count, MPI_Request *handles, int *done, int *indices, MPI_Status *statuses) {
    CALL(Waitsome);
    WATCH_MANY(count, handles, statuses);
    return watch_end(&watch, real.Waitsome(count, handles, done, indices, statuses), done, indices);
}

int zl_mpi_Test(MPI_Request *handle, int *complete, MPI_Status *status) {
    CALL(Test);
    WATCH_ONE(1, handle, status);
    int result = real.Test(handle, complete, status);
    return watch_end(&watch, result, &(int){complete && *complete}, nullptr);
}

int zl_mpi_Testall(int count, MPI_Request *handles, int *complete, MPI_Status *statuses) {
    CALL(Testall);
    WATCH_MANY(count, handles, statuses);
    int result = real.Testall(count, handles, complete, statuses);
    return watch_end(&watch, result, &(int){complete && *complete ? count : 0}, nullptr);
}

int zl_mpi_Testany(int count, MPI_Request *handles, int *index, int *complete, MPI_Status *status) {
    CALL(Testany);
    WATCH_ONE(count, handles, status);
    return watch_end(&watch, real.Testany(count, handles, index, complete, status), &(int){1}, index);
}

int zl_mpi_Testsome(int count, MPI_Request *handles, int *done, int *indices, MPI_Status *statuses) {
    CALL(Testsome);
    WATCH_MANY(count, handles, statuses);
    return watch_end(&watch, real.Testsome(count, handles, done, indices, statuses), done, indices);
}
