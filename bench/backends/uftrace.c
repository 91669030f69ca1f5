/* uftrace needs no annotation: this file is compiled with -pg. */
#define ZONE(name)

#include "../workloads/all.h"
