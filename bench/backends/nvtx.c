/* NVTX's push and pop with a plain string, under our collector or Nsight Systems. */
#include <nvtx3/nvToolsExt.h>

static inline __attribute__((always_inline)) void end_zone(const int *) {
    nvtxRangePop();
}

#define ZONE(name) const int zone __attribute__((cleanup(end_zone), unused)) = nvtxRangePushA(name)

#include "../workloads/all.h"
