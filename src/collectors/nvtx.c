/* The NVTX v3 collector. Each module of the program loads it through NVTX_INJECTION64_PATH. */
#include "collectors/nvtx.h"

#include <stdatomic.h>

#include "collectors/threads.h"

/* Set in the id of a range that is not recorded. Callers take 0 for "no tool". */
#define UNRECORDED (UINT64_C(1) << 63)

struct category {
    struct key key;
    const struct key *_Atomic name;
};

static zl_str message_text(struct text_buffer *buffer, int32_t type, nvtxMessageValue_t message) {
    if (type == NVTX_MESSAGE_TYPE_UNICODE)
        return text_from_wide(buffer, message.unicode);
    if (type == NVTX_MESSAGE_TYPE_REGISTERED && message.registered)
        return ((const struct nvtx_string *)message.registered)->key.text;
    return text_of(type == NVTX_MESSAGE_TYPE_ASCII ? message.ascii : nullptr);
}

/* A colour of 0 means none here, so black is nearly black. */
static uint32_t color_of(const nvtxEventAttributes_t *attributes) {
    uint32_t color = attributes->color & 0xffffff;
    return attributes->colorType != NVTX_COLOR_ARGB ? 0 : color ? color : 1;
}

static const struct label *registered_label(const struct domain *domain, struct nvtx_string *string, uint32_t color) {
    struct label *label = string->label;
    if (UNLIKELY(!label || label->key.owner != domain || label->key.number != color)) {
        label = label_for(domain, string->key.text, color);
        atomic_store_explicit(&string->label, label, memory_order_release);
    }
    return label;
}

static void record_data(struct value_target target, const struct domain *domain,
                        const nvtxEventAttributes_t *attributes) {
    static const struct number_type types[] = {[NVTX_PAYLOAD_TYPE_UNSIGNED_INT64] = {VALUE_UNSIGNED, 8},
                                               [NVTX_PAYLOAD_TYPE_INT64] = {VALUE_SIGNED, 8},
                                               [NVTX_PAYLOAD_TYPE_UNSIGNED_INT32] = {VALUE_UNSIGNED, 4},
                                               [NVTX_PAYLOAD_TYPE_INT32] = {VALUE_SIGNED, 4},
                                               [NVTX_PAYLOAD_TYPE_DOUBLE] = {VALUE_REAL, 8},
                                               [NVTX_PAYLOAD_TYPE_FLOAT] = {VALUE_REAL, 4}};
    if (attributes->category) {
        struct category *category = registry_find((struct key){ENTRY_NVTX_CATEGORY, domain, attributes->category, {}});
        const struct key *name = category ? category->name : nullptr;
        value_record(target, text_of("category"),
                     name ? text_value(name->text) : (struct value){VALUE_UNSIGNED, .natural = attributes->category});
    }
    if ((uint32_t)attributes->payloadType < sizeof types / sizeof *types)
        value_record(target, text_of("payload"), value_read(types[attributes->payloadType], &attributes->payload));
    else
        nvtx_record_payloads(target, domain, attributes);
}

static nvtxRangeId_t range_id(zl_range range) {
    static _Atomic uint64_t unrecorded;
    return range.id ? range.id : UNRECORDED | ++unrecorded;
}

int64_t nvtx_event(enum nvtx_action action, nvtxDomainHandle_t handle, const nvtxEventAttributes_t *attributes) {
    if (inside_runtime())
        return action == NVTX_START ? (int64_t)range_id((zl_range){}) : 0;
    thread_check_name();
    nvtxEventAttributes_t whole;
    if (UNLIKELY(!attributes || attributes->size < sizeof whole)) {
        memset(&whole, 0, sizeof whole);
        /* Those who forget the size leave it 0. */
        if (attributes)
            memcpy(&whole, attributes, attributes->size ? attributes->size : sizeof whole);
        attributes = &whole;
    }
    struct domain *domain = nvtx_domain(handle);
    uint32_t color = color_of(attributes);
    struct text_buffer buffer;
    zl_str text = message_text(&buffer, attributes->messageType, attributes->message), name;
    zl_site *site;
    if (attributes->messageType == NVTX_MESSAGE_TYPE_REGISTERED && attributes->message.registered) {
        const struct label *label = registered_label(domain, (void *)attributes->message.registered, color);
        site = label->site;
        name = label->name;
    } else {
        site = color ? label_for(domain, text_of(""), color)->site : domain_site(domain);
        zl_str carried = text.size ? text : nvtx_payload_message(domain, attributes);
        name = text = carried.data ? carried : text;
    }

    int64_t result = 0;
    if (action == NVTX_PUSH)
        result = thread_begin(domain, site, name, 0);
    else if (action == NVTX_START)
        result = (int64_t)range_id(zl_range_start(site, name));
    else
        zl_mark(site, name);
    if ((attributes->category || attributes->payloadType) && (action != NVTX_PUSH || result >= 0))
        record_data(action == NVTX_PUSH ? INNERMOST_ZONE : (struct value_target){domain_site(domain), text}, domain,
                    attributes);
    return result;
}

ALWAYS_INLINE int pop(const struct domain *domain) {
    if (inside_runtime())
        return 0;
    int depth = thread_end(domain);
    if (UNLIKELY(depth < 0))
        zl_end_outer(UINT32_MAX);
    return depth;
}

int nvtx_pop(nvtxDomainHandle_t handle) {
    return pop(nvtx_domain(handle));
}

static int range_pop(void) {
    return pop(&default_domain);
}

static int range_push_narrow(const char *message) {
    if (inside_runtime())
        return 0;
    thread_check_name();
    return thread_begin(&default_domain, nullptr, text_of(message), 0);
}

static void range_end(nvtxRangeId_t id) {
    if (!(id & UNRECORDED))
        zl_range_end((zl_range){id});
}

void nvtx_end(nvtxDomainHandle_t, nvtxRangeId_t id) {
    range_end(id);
}

#define NARROW(text) &(nvtxEventAttributes_t){.messageType = NVTX_MESSAGE_TYPE_ASCII, .message.ascii = (text)}
#define WIDE(text) &(nvtxEventAttributes_t){.messageType = NVTX_MESSAGE_TYPE_UNICODE, .message.unicode = (text)}

static int domain_range_push(nvtxDomainHandle_t handle, const nvtxEventAttributes_t *attributes) {
    return (int)nvtx_event(NVTX_PUSH, handle, attributes);
}

static int range_push(const nvtxEventAttributes_t *attributes) {
    return domain_range_push(nullptr, attributes);
}

static int range_push_wide(const wchar_t *message) {
    return range_push(WIDE(message));
}

static nvtxRangeId_t domain_range_start(nvtxDomainHandle_t handle, const nvtxEventAttributes_t *attributes) {
    return (nvtxRangeId_t)nvtx_event(NVTX_START, handle, attributes);
}

static nvtxRangeId_t range_start(const nvtxEventAttributes_t *attributes) {
    return domain_range_start(nullptr, attributes);
}

static nvtxRangeId_t range_start_narrow(const char *message) {
    return range_start(NARROW(message));
}

static nvtxRangeId_t range_start_wide(const wchar_t *message) {
    return range_start(WIDE(message));
}

static void domain_mark(nvtxDomainHandle_t handle, const nvtxEventAttributes_t *attributes) {
    nvtx_event(NVTX_MARK, handle, attributes);
}

static void mark(const nvtxEventAttributes_t *attributes) {
    domain_mark(nullptr, attributes);
}

static void mark_narrow(const char *message) {
    mark(NARROW(message));
}

static void mark_wide(const wchar_t *message) {
    mark(WIDE(message));
}

static void name_category(nvtxDomainHandle_t handle, uint32_t number, zl_str name) {
    struct category *category =
        REGISTER(struct category, .key = {ENTRY_NVTX_CATEGORY, nvtx_domain(handle), number, {}});
    if (category)
        category->name = registry_text(name);
}

static void domain_category_narrow(nvtxDomainHandle_t handle, uint32_t number, const char *name) {
    name_category(handle, number, text_of(name));
}

static void domain_category_wide(nvtxDomainHandle_t handle, uint32_t number, const wchar_t *name) {
    struct text_buffer buffer;
    name_category(handle, number, text_from_wide(&buffer, name));
}

static void category_narrow(uint32_t number, const char *name) {
    domain_category_narrow(nullptr, number, name);
}

static void category_wide(uint32_t number, const wchar_t *name) {
    domain_category_wide(nullptr, number, name);
}

static void name_thread_narrow(uint32_t id, const char *name) {
    if (!inside_runtime())
        thread_give_name(id, text_of(name));
}

static void name_thread_wide(uint32_t id, const wchar_t *name) {
    struct text_buffer buffer;
    if (!inside_runtime())
        thread_give_name(id, text_from_wide(&buffer, name));
}

static void *register_string(nvtxDomainHandle_t handle, zl_str text) {
    return REGISTER(struct nvtx_string, .key = {ENTRY_NVTX_STRING, nvtx_domain(handle), 0, text});
}

static nvtxStringHandle_t register_narrow(nvtxDomainHandle_t handle, const char *text) {
    return register_string(handle, text_of(text));
}

static nvtxStringHandle_t register_wide(nvtxDomainHandle_t handle, const wchar_t *text) {
    struct text_buffer buffer;
    return register_string(handle, text_from_wide(&buffer, text));
}

static nvtxDomainHandle_t create_domain_narrow(const char *name) {
    return (nvtxDomainHandle_t)domain_named(ENTRY_NVTX_DOMAIN, text_of(name));
}

static nvtxDomainHandle_t create_domain_wide(const wchar_t *name) {
    struct text_buffer buffer;
    return (nvtxDomainHandle_t)domain_named(ENTRY_NVTX_DOMAIN, text_from_wide(&buffer, name));
}

/* Fills one module's slots. Those without a function do nothing. */
static bool fill(const NvtxExportTableCallbacks *callbacks, NvtxCallbackModule module,
                 const NvtxFunctionPointer *functions, unsigned count) {
    NvtxFunctionTable table;
    unsigned size;
    if (!callbacks->GetModuleFunctionTable(module, &table, &size))
        return false;
    for (unsigned id = 1; id < count && id < size; id++)
        if (functions[id] && table[id])
            *table[id] = functions[id];
    return true;
}

#define CORE(name, function) [NVTX_CBID_CORE_##name] = (NvtxFunctionPointer)(function)
#define CORE2(name, function) [NVTX_CBID_CORE2_Domain##name] = (NvtxFunctionPointer)(function)

EXPORTED int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t export_table) {
    static const NvtxFunctionPointer core[NVTX_CBID_CORE_SIZE] = {
        CORE(MarkEx, mark),
        CORE(MarkA, mark_narrow),
        CORE(MarkW, mark_wide),
        CORE(RangeStartEx, range_start),
        CORE(RangeStartA, range_start_narrow),
        CORE(RangeStartW, range_start_wide),
        CORE(RangeEnd, range_end),
        CORE(RangePushEx, range_push),
        CORE(RangePushA, range_push_narrow),
        CORE(RangePushW, range_push_wide),
        CORE(RangePop, range_pop),
        CORE(NameCategoryA, category_narrow),
        CORE(NameCategoryW, category_wide),
        CORE(NameOsThreadA, name_thread_narrow),
        CORE(NameOsThreadW, name_thread_wide),
    };
    static const NvtxFunctionPointer core2[NVTX_CBID_CORE2_SIZE] = {
        CORE2(MarkEx, domain_mark),
        CORE2(RangeStartEx, domain_range_start),
        CORE2(RangeEnd, nvtx_end),
        CORE2(RangePushEx, domain_range_push),
        CORE2(RangePop, nvtx_pop),
        CORE2(NameCategoryA, domain_category_narrow),
        CORE2(NameCategoryW, domain_category_wide),
        CORE2(RegisterStringA, register_narrow),
        CORE2(RegisterStringW, register_wide),
        CORE2(CreateA, create_domain_narrow),
        CORE2(CreateW, create_domain_wide),
    };
    const NvtxExportTableCallbacks *callbacks = export_table(NVTX_ETID_CALLBACKS);
    if (!callbacks || !fill(callbacks, NVTX_CB_MODULE_CORE, core, NVTX_CBID_CORE_SIZE))
        return 0;
    fill(callbacks, NVTX_CB_MODULE_CORE2, core2, NVTX_CBID_CORE2_SIZE);
    return 1;
}
