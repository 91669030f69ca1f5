/* No annotations: this file is compiled with -pg for uftrace, and with -finstrument-functions for `record --functions`.
 */
#define ZONE(name)

#include "../workloads/all.h"
