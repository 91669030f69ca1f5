/* NVTX's C API at its fastest, with one registered string for each site. */
#include <nvtx3/nvToolsExt.h>

static __attribute__((noinline)) void describe(nvtxEventAttributes_t *attributes, const char *name) {
    *attributes = (nvtxEventAttributes_t){.version = NVTX_VERSION,
                                          .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                          .messageType = NVTX_MESSAGE_TYPE_REGISTERED,
                                          .message.registered = nvtxDomainRegisterStringA(nullptr, name)};
}

__attribute__((constructor)) static void load_tool(void) {
    nvtxInitialize(nullptr);
}

static inline __attribute__((always_inline)) void end_zone(const int *) {
    nvtxDomainRangePop(nullptr);
}

#define ZONE(name)                             \
    static nvtxEventAttributes_t attributes;   \
    if (__builtin_expect(!attributes.size, 0)) \
        describe(&attributes, name);           \
    const int zone __attribute__((cleanup(end_zone), unused)) = nvtxDomainRangePushEx(nullptr, &attributes)

#include "../workloads/all.h"
