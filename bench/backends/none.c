/* No annotation: what the workload itself costs. */
#define ZONE(name)
#define ZONE_WITH_TEXT(name, text, size)

#include "../workloads/all.h"
