/* The bridge to NVTX, which Nsight Systems reads. */
#include <nvtx3/nvToolsExt.h>
#if __has_include(<nvtx3/nvToolsExtCounters.h>)
#include <nvtx3/nvToolsExtCounters.h>
#define HAS_COUNTERS
#endif
#include <sys/syscall.h>
#include <unistd.h>

#include "nesting.h"
#include "words.h"

#define MAX_TEXT (1u << 20)

enum { STYLE, DOMAIN, COUNTER };

struct style {
    nvtxDomainHandle_t domain;
    nvtxEventAttributes_t attributes;
};

/* Handles are kept in boxes, because null is a valid one. */
static void *make_domain(struct label *label) {
    nvtxDomainHandle_t *box = zl_bridge_allocate(sizeof *box);
    if (box && label->size)
        *box = nvtxDomainCreateA(label->name);
    return (void *)box;
}

static nvtxDomainHandle_t domain_of(const zl_site *site) {
    nvtxDomainHandle_t *box = label_handle(label_named(site->domain->name), DOMAIN, make_domain);
    return box ? *box : nullptr;
}

static void set_color(struct style *style, uint64_t color) {
    style->attributes.colorType = color ? NVTX_COLOR_ARGB : NVTX_COLOR_UNKNOWN;
    style->attributes.color = color ? 0xff000000u | (uint32_t)color : 0;
}

static void set_text(struct style *style, const char *text) {
    style->attributes.messageType = NVTX_MESSAGE_TYPE_ASCII;
    style->attributes.message.ascii = text;
}

static struct style plain_style(const struct label *label) {
    struct style style = {domain_of(label->site), {.version = NVTX_VERSION, .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE}};
    set_color(&style, label->site->color);
    set_text(&style, label->name);
    return style;
}

static void *make_style(struct label *label) {
    struct style *style = zl_bridge_allocate(sizeof *style);
    if (!style)
        return nullptr;
    *style = plain_style(label);
    nvtxStringHandle_t registered = nvtxDomainRegisterStringA(style->domain, label->name);
    if (registered) {
        style->attributes.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
        style->attributes.message.registered = registered;
    }
    return style;
}

static struct style style_of(struct label *label) {
    const struct style *style = label_handle(label, STYLE, make_style);
    return style ? *style : plain_style(label);
}

ALWAYS_INLINE void push(struct zone *zone, const struct style *style) {
    zone->handle[0] = (uintptr_t)style->domain;
    nvtxDomainRangePushEx(style->domain, &style->attributes);
}

static __attribute__((noinline)) void push_plain(struct zone *zone) {
    struct style style = plain_style(zone->label);
    push(zone, &style);
}

ALWAYS_INLINE void open_zone(struct bridge_thread *, struct zone *zone, bool) {
    const struct style *style = label_handle(zone->label, STYLE, make_style);
    if (LIKELY(style))
        push(zone, style);
    else
        push_plain(zone);
}

ALWAYS_INLINE void close_zone(struct bridge_thread *, struct zone *zone, bool) {
    nvtxDomainRangePop((nvtxDomainHandle_t)zone->handle[0]);
}

static void enter(struct bridge_thread *, struct task *task, const zl_event *) {
    struct style style = style_of(task->segment.label);
    style.attributes.payloadType = NVTX_PAYLOAD_TYPE_UNSIGNED_INT64;
    style.attributes.payload.ullValue = task->phase;
    push(&task->segment, &style);
}

static void leave(struct bridge_thread *thread, struct task *task, const zl_event *) {
    close_zone(thread, &task->segment, false);
}

static void start_range(struct bridge_thread *, struct range *range) {
    struct style style = style_of(range->zone.label);
    range->zone.handle[0] = (uintptr_t)style.domain;
    range->zone.handle[1] = nvtxDomainRangeStartEx(style.domain, &style.attributes);
}

static void end_range(struct bridge_thread *, struct range *range) {
    nvtxDomainRangeEnd((nvtxDomainHandle_t)range->zone.handle[0], range->zone.handle[1]);
}

static void mark(struct style style, const zl_event *event, int payload_type) {
    style.attributes.payloadType = payload_type;
    style.attributes.payload.ullValue = payload_type ? event->operands[0] : 0;
    nvtxDomainMarkEx(style.domain, &style.attributes);
}

static void mark_name(const zl_event *event, int payload_type) {
    struct label *label = label_of(event);
    mark(style_of(label), event, payload_type);
    label_drop(label);
}

static void mark_text(void *label, const zl_event *event, zl_str text) {
    struct style style = style_of(label);
    set_text(&style, text.data);
    if (event->kind == ZL_EVENT_MESSAGE)
        set_color(&style, event->operands[1]);
    mark(style, event, NVTX_PAYLOAD_UNKNOWN);
}

/* A range cannot change once it has begun, so its data become marks inside it. */
static void mark_data(const struct zone *zone, const zl_event *event) {
    int type = event->kind == ZL_EVENT_VALUE || event->kind == ZL_EVENT_ARG_INT ? NVTX_PAYLOAD_TYPE_INT64
               : event->kind == ZL_EVENT_ARG_UINT                               ? NVTX_PAYLOAD_TYPE_UNSIGNED_INT64
               : event->kind == ZL_EVENT_ARG_DOUBLE                             ? NVTX_PAYLOAD_TYPE_DOUBLE
                                                                                : NVTX_PAYLOAD_UNKNOWN;
    if (!type) {
        zl_bridge_with_description(event, MAX_TEXT, zone->label, mark_text);
        return;
    }
    struct label *key = label_of(event);
    struct style style = style_of(zone->label);
    set_text(&style, event->kind == ZL_EVENT_VALUE ? "value" : key->name);
    mark(style, event, type);
    label_drop(key);
}

#ifdef HAS_COUNTERS
struct counter {
    nvtxDomainHandle_t domain;
    uint64_t id;
};

/* Sites share the counter of their name, which rests on the qualified label. */
static void *make_counter(struct label *label) {
    struct label *qualified = zl_bridge_qualified(label);
    if (!qualified || qualified->handles[COUNTER])
        return qualified ? qualified->handles[COUNTER] : nullptr;
    struct counter *counter = zl_bridge_allocate(sizeof *counter);
    if (counter) {
        nvtxCounterAttr_t attributes = {
            .structSize = sizeof attributes, .schemaId = NVTX_PAYLOAD_ENTRY_TYPE_FLOAT64, .name = label->name};
        counter->domain = domain_of(label->site);
        counter->id = nvtxCounterRegister(counter->domain, &attributes);
    }
    return qualified->handles[COUNTER] = counter;
}

static bool sample(const zl_event *event) {
    struct label *label = label_of(event);
    const struct counter *counter = label_handle(label, COUNTER, make_counter);
    label_drop(label);
    /* A tool without counters hands out no id. */
    if (!counter || counter->id == NVTX_COUNTER_ID_NONE || counter->id == UINT64_MAX)
        return false;
    nvtxCounterSampleFloat64(counter->domain, counter->id, event_double(event));
    return true;
}
#else
#define sample(event) false
#endif

static void name_thread(void *, const zl_event *, zl_str name) {
    nvtxNameOsThreadA((uint32_t)syscall(SYS_gettid), name.data);
}

static void other(struct bridge_thread *thread, const zl_event *event) {
    switch (event->kind) {
    case ZL_EVENT_TEXT:
    case ZL_EVENT_VALUE:
    case ZL_EVENT_ARG_INT:
    case ZL_EVENT_ARG_UINT:
    case ZL_EVENT_ARG_DOUBLE:
    case ZL_EVENT_ARG_TEXT:
    case ZL_EVENT_FLOW:
        if (innermost_zone(thread))
            mark_data(innermost_zone(thread), event);
        break;
    case ZL_EVENT_MARK:
    case ZL_EVENT_FRAME:
    case ZL_EVENT_PAST_FRAME:
        mark_name(event, NVTX_PAYLOAD_UNKNOWN);
        break;
    case ZL_EVENT_PLOT:
        if (!sample(event))
            mark_name(event, NVTX_PAYLOAD_TYPE_DOUBLE);
        break;
    case ZL_EVENT_MESSAGE:
    case ZL_EVENT_FULFIL:
    case ZL_EVENT_AWAITED:
    case ZL_EVENT_SEND:
    case ZL_EVENT_RECEIVE:
    case ZL_EVENT_INFO:
        zl_bridge_with_description(event, MAX_TEXT, label_of_site(event), mark_text);
        break;
    case ZL_EVENT_THREAD_NAME:
        zl_bridge_with_description(event, MAX_TEXT, nullptr, name_thread);
        break;
    default:
        break;
    }
}

static const struct consumer consumer = {
    sizeof(struct task), open_zone, close_zone, enter, leave, nullptr, start_range, end_range, other, true,
};

static void forward(void *, const zl_event *event) {
    follow_event(&consumer, event);
}

/* The tool starts here, and not inside an annotation that may hold locks. */
static const char *start(void **) {
    nvtxInitialize(nullptr);
    return nullptr;
}

static const zl_backend backend = {ZL_BACKEND_VERSION, "nvtx", start, forward};
ZL_PLUGIN_BACKEND(backend);
