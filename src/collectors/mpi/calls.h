/* What all wrappers share. */
#ifndef ZONELINE_COLLECTORS_MPI_CALLS_H
#define ZONELINE_COLLECTORS_MPI_CALLS_H

#include <mpi.h>
#include <pthread.h>
#include <zoneline/zoneline.h>

#include "collectors/preload/front.h"

/* The library's own functions. By name, these would lead back to the front. */
extern struct real_functions {
#define TRACKED(name, count) typeof(PMPI_##name) *name; /* NOLINT(bugprone-macro-parentheses) */
#define PLAIN TRACKED
#include "collectors/mpi/calls.def"
} real;

/* This has the compiler check each wrapper against <mpi.h>. */
#define TRACKED(name, count) EXPORTED typeof(PMPI_##name) zl_mpi_##name;
#define PLAIN(name, count)
#include "collectors/mpi/calls.def"

ZL_DOMAIN(mpi_domain, "mpi");

static inline void end_call(const bool *) {
    zl_i_end();
}

/* A zone until the end of the scope. It has no place in the source, which would only be ours. */
#define CALL(function)                                                       \
    static zl_site site = {.name = "MPI_" #function, .domain = &mpi_domain}; \
    const bool in_call __attribute__((cleanup(end_call), unused)) = (zl_i_begin(&site), true)

/* Whether several threads may be in MPI at once. One lock then guards all that the collector remembers. It is held
 * while a send or receive is posted, so that their order is MPI's, and never while a call blocks. */
extern bool threaded;
extern pthread_mutex_t books_lock;

static inline bool lock_books(void) {
    return threaded && pthread_mutex_lock(&books_lock) == 0;
}

static inline void unlock_books(const bool *locked) {
    if (*locked)
        pthread_mutex_unlock(&books_lock);
}

#define LOCK_BOOKS const bool locked __attribute__((cleanup(unlock_books), unused)) = lock_books()

/* Handles are pointers in one library and integers in another. */
#define HANDLE_KEY(handle) ((uint64_t)(uintptr_t)(handle))

static inline uint64_t bytes_of(int count, MPI_Datatype type) {
    MPI_Count size = 0;
    if (count > 0 && type != MPI_DATATYPE_NULL)
        PMPI_Type_size_x(type, &size);
    return (uint64_t)count * (uint64_t)size;
}

/* Zeroed. Without it no later message could be matched, so null ends the recording of messages. */
void *books_allocate(size_t size);
extern _Atomic bool books_incomplete;

#endif
