/* The start and end of MPI, and the calls that are only zones. */
#include "collectors/mpi/calls.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "collectors/mpi/receives.h"
#include "collectors/mpi/words.h"
#include "os/os.h"

struct real_functions real;
bool threaded;
/* An error handler may call MPI. */
pthread_mutex_t books_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
_Atomic bool books_incomplete;

__attribute__((constructor)) static void find_real_functions(void) {
    void *library = dlopen(MPI_LIBRARY, RTLD_LAZY | RTLD_NOLOAD);
#define TRACKED(name, count) real.name = (typeof(real.name))dlsym(library, "PMPI_" #name);
#define PLAIN TRACKED
#include "collectors/mpi/calls.def"
}

void *books_allocate(size_t size) {
    void *memory = calloc(1, size);
    if (!memory && !atomic_exchange(&books_incomplete, true))
        zl_os_complain("process %d is out of memory, so its further MPI messages are not recorded", zl_os_pid());
    return memory;
}

static void state_number(const char *key, int number) {
    char text[16];
    snprintf(text, sizeof text, "%d", number);
    ZL_INFO_DYN(key, text);
}

static int started(int result) {
    if (result != MPI_SUCCESS)
        return result;
    int level;
    PMPI_Query_thread(&level);
    threaded = level == MPI_THREAD_MULTIPLE;
    const struct communicator *world = communicators_start();
    if (world) {
        state_number("mpi.rank", world->rank);
        state_number("mpi.size", world->size);
    }
    return result;
}

int zl_mpi_Init(int *count, char ***arguments) {
    CALL(Init);
    return started(real.Init(count, arguments));
}

int zl_mpi_Init_thread(int *count, char ***arguments, int wanted, int *provided) {
    CALL(Init_thread);
    return started(real.Init_thread(count, arguments, wanted, provided));
}

int zl_mpi_Finalize(void) {
    CALL(Finalize);
    receives_finish();
    return real.Finalize();
}

#define ZERO(number) 0
#define TRACKED(name, count)
#define PLAIN(name, count)                                                                         \
    static_assert(sizeof real.name(WORDS_##count(ZERO)) != 0, "it compiles with the right count"); \
    EXPORTED int zl_mpi_##name(PARAMETERS(count)) {                                                \
        CALL(name);                                                                                \
        return PASS_ON((void *)real.name, count);                                                  \
    }
#include "collectors/mpi/calls.def"
