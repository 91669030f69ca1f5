/* Zoneline's shared library, recording or dormant. */
#include <zoneline/zoneline.h>

#define ZONE(name) ZL_ZONE(name)
#define ZONE_WITH_TEXT(name, text, size) \
    ZL_ZONE(name);                       \
    ZL_TEXT(ZL_STR(text, size))

#include "../workloads/all.h"
