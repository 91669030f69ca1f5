/* What NVTX's core and its extensions share. */
#ifndef ZONELINE_COLLECTORS_NVTX_H
#define ZONELINE_COLLECTORS_NVTX_H

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

#include "collectors/values.h"

/* A registered string's handle points to one. */
struct nvtx_string {
    struct key key;
    struct label *_Atomic label; /* the one last used */
};

enum nvtx_action { NVTX_PUSH, NVTX_START, NVTX_MARK };

static inline struct domain *nvtx_domain(nvtxDomainHandle_t handle) {
    return handle ? (struct domain *)handle : &default_domain;
}

/* Returns what the NVTX call returns: a depth, a range's id or nothing. */
int64_t nvtx_event(enum nvtx_action action, nvtxDomainHandle_t handle, const nvtxEventAttributes_t *attributes);
int nvtx_pop(nvtxDomainHandle_t handle);
void nvtx_end(nvtxDomainHandle_t handle, nvtxRangeId_t id);

/* nvtx_extensions.c: records the extended payloads of these attributes, if they have any. */
void nvtx_record_payloads(struct value_target target, const struct domain *domain,
                          const nvtxEventAttributes_t *attributes);
/* The message that they hold, or null data. */
zl_str nvtx_payload_message(const struct domain *domain, const nvtxEventAttributes_t *attributes);

#endif
