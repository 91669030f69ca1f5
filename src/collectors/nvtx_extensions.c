/* NVTX's extensions: counters, and payloads that a schema describes. Of a schema's fields, the numbers and strings
 * that have a fixed place are recorded. */
#include "collectors/nvtx.h"

#include <nvtx3/nvToolsExtCounters.h>
#include <stdatomic.h>
#include <stdio.h>

#include "collectors/threads.h"

struct field {
    const struct key *name;
    uint64_t type, offset;
    uint64_t length; /* of a string that stands in the payload itself; 0 for a pointer to one */
    bool is_message;
};

struct schema {
    struct key key;
    size_t count;
    const struct field *fields;
};

struct counter {
    struct key key;
    const struct key *name;
    uint64_t schema;
};

#define TYPE(name) NVTX_PAYLOAD_ENTRY_TYPE_##name
#define INTEGERS(name, size) [TYPE(name)] = {VALUE_SIGNED, size}, [TYPE(U##name)] = {VALUE_UNSIGNED, size}

/* Its size is 0 if it is no number. */
static struct number_type number_type(uint64_t type) {
    static const struct number_type types[] = {
        INTEGERS(CHAR, 1),
        INTEGERS(SHORT, 2),
        INTEGERS(INT, 4),
        INTEGERS(LONG, 8),
        INTEGERS(LONGLONG, 8),
        INTEGERS(INT8, 1),
        INTEGERS(INT16, 2),
        INTEGERS(INT32, 4),
        INTEGERS(INT64, 8),
        [TYPE(FLOAT)] = {VALUE_REAL, 4},
        [TYPE(FLOAT32)] = {VALUE_REAL, 4},
        [TYPE(DOUBLE)] = {VALUE_REAL, 8},
        [TYPE(FLOAT64)] = {VALUE_REAL, 8},
        [TYPE(SIZE)] = {VALUE_UNSIGNED, 8},
        [TYPE(ADDRESS)] = {VALUE_UNSIGNED, 8},
        [TYPE(BYTE)] = {VALUE_UNSIGNED, 1},
        [TYPE(CATEGORY)] = {VALUE_UNSIGNED, 4},
        [TYPE(COLOR_ARGB)] = {VALUE_UNSIGNED, 4},
    };
    return type < sizeof types / sizeof *types ? types[type] : (struct number_type){VALUE_NONE, 0};
}

static bool is_string(uint64_t type) {
    return type == TYPE(CSTRING) || type == TYPE(CSTRING_UTF8);
}

static uint64_t new_id(void) {
    static _Atomic uint64_t issued;
    return NVTX_PAYLOAD_SCHEMA_ID_DYNAMIC_START + ++issued;
}

/* Fills in the field, whose offset comes in as the end of the one before. Returns its size; 0 if that is unknown. */
static uint64_t lay_out(struct field *field, const nvtxPayloadSchemaEntry_t *entry, size_t packing) {
    uint64_t array = entry->flags & (7 << 4), detail = entry->arrayOrUnionDetail;
    bool fixed = array == NVTX_PAYLOAD_ENTRY_FLAG_ARRAY_FIXED_SIZE, string = is_string(entry->type);
    bool pointer = entry->flags & (NVTX_PAYLOAD_ENTRY_FLAG_POINTER | NVTX_PAYLOAD_ENTRY_FLAG_DEEP_COPY);
    bool offset = entry->flags & (NVTX_PAYLOAD_ENTRY_FLAG_OFFSET_FROM_BASE | NVTX_PAYLOAD_ENTRY_FLAG_OFFSET_FROM_HERE);
    bool embedded = string && !pointer && (fixed || !array) && detail;
    if (offset || (array && !fixed && !pointer))
        return 0;
    bool word = pointer || string || entry->type == TYPE(NVTX_REGISTERED_STRING_HANDLE);
    uint64_t unit = embedded ? 1 : word ? sizeof(void *) : number_type(entry->type).size;
    uint64_t alignment = packing && packing < unit ? packing : unit;
    if (!unit)
        return 0;
    field->offset = entry->offset ? entry->offset : (field->offset + alignment - 1) / alignment * alignment;
    field->length = embedded ? detail : 0;
    field->is_message = (entry->flags & (3 << 10)) == NVTX_PAYLOAD_ENTRY_FLAG_EVENT_MESSAGE;
    bool readable =
        string ? embedded || !array || array == NVTX_PAYLOAD_ENTRY_FLAG_ARRAY_ZERO_TERMINATED : !array && !pointer;
    field->name = registry_text(text_of(entry->name ? entry->name : "payload"));
    field->type = readable && field->name && !(entry->flags & NVTX_PAYLOAD_ENTRY_FLAG_HIDE) ? entry->type : 0;
    return embedded || (fixed && !pointer) ? unit * detail : unit;
}

static uint64_t register_schema(nvtxDomainHandle_t handle, const nvtxPayloadSchemaAttr_t *schema) {
#define GIVEN(field) (schema->fieldMask & NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_##field)
    if (!schema || !GIVEN(ENTRIES) || !schema->entries)
        return 0;
    uint64_t id = GIVEN(SCHEMA_ID) && schema->schemaId ? schema->schemaId : new_id();
    size_t count = GIVEN(NUM_ENTRIES) ? schema->numEntries : 0, known = 0;
    if (!count)
        while (schema->entries[count].type != TYPE(INVALID))
            count++;
    bool is_union = GIVEN(TYPE) && schema->type >= NVTX_PAYLOAD_SCHEMA_TYPE_UNION;
    struct field *fields = is_union ? nullptr : registry_allocate(count * sizeof *fields);
    uint64_t end = 0;
    bool end_known = true;
    for (size_t i = 0; fields && i < count; i++) {
        struct field field = {.offset = end};
        uint64_t size = end_known || schema->entries[i].offset
                            ? lay_out(&field, &schema->entries[i], GIVEN(ALIGNMENT) ? schema->packAlign : 0)
                            : 0;
        end = field.offset + size;
        end_known = size != 0;
        if (size && field.type)
            fields[known++] = field;
    }
    return REGISTER(struct schema, {ENTRY_NVTX_SCHEMA, nvtx_domain(handle), id, {}}, known, fields) ? id : 0;
}

/* A predefined type is a schema with one field, which is put in `single`. */
static struct schema schema_of(const struct domain *domain, const nvtxPayloadData_t *data, struct field *single) {
    static const struct key payload = {.text = {"payload", sizeof "payload" - 1}};
    const struct schema *schema = registry_find((struct key){ENTRY_NVTX_SCHEMA, domain, data->schemaId, {}});
    *single = (struct field){&payload, data->schemaId, 0, is_string(data->schemaId) ? data->size : 0, false};
    return schema ? *schema : (struct schema){.count = 1, .fields = single};
}

static struct value read_field(const struct field *field, const nvtxPayloadData_t *data) {
    struct number_type type = number_type(field->type);
    size_t size = type.size ? type.size : field->length ? field->length : sizeof(void *);
    if (!data->payload || field->offset > data->size || size > data->size - field->offset)
        return (struct value){.kind = VALUE_NONE};
    const char *at = (const char *)data->payload + field->offset;
    if (field->length)
        return text_value((zl_str){at, strnlen(at, field->length)});
    if (!is_string(field->type) && field->type != TYPE(NVTX_REGISTERED_STRING_HANDLE))
        return value_read(type, at);
    const void *pointer;
    memcpy((void *)&pointer, at, sizeof pointer);
    return text_value(is_string(field->type) || !pointer ? text_of(pointer)
                                                         : ((const struct nvtx_string *)pointer)->key.text);
}

/* With a target, records every field but the message. Returns the message. */
static zl_str walk_payloads(const struct value_target *target, const struct domain *domain,
                            const nvtxEventAttributes_t *attributes) {
    zl_str message = {nullptr, 0};
    const nvtxPayloadData_t *data;
    memcpy((void *)&data, &attributes->payload, sizeof(void *));
    for (int32_t i = 0; attributes->payloadType == NVTX_PAYLOAD_TYPE_EXT && data && i < attributes->reserved0; i++) {
        struct field single;
        struct schema schema = schema_of(domain, &data[i], &single);
        for (size_t at = 0; at < schema.count; at++) {
            const struct field *field = &schema.fields[at];
            struct value value = read_field(field, &data[i]);
            if (field->is_message && value.kind == VALUE_TEXT)
                message = value.text;
            else if (target)
                value_record(*target, field->name->text, value);
        }
    }
    return message;
}

void nvtx_record_payloads(struct value_target target, const struct domain *domain,
                          const nvtxEventAttributes_t *attributes) {
    walk_payloads(&target, domain, attributes);
}

zl_str nvtx_payload_message(const struct domain *domain, const nvtxEventAttributes_t *attributes) {
    return walk_payloads(nullptr, domain, attributes);
}

#define PAYLOADS(data, count) \
    &(nvtxEventAttributes_t){ \
        .payloadType = NVTX_PAYLOAD_TYPE_EXT, .reserved0 = (int32_t)(count), .payload.ullValue = (uintptr_t)(data)}

static void mark(nvtxDomainHandle_t handle, const nvtxPayloadData_t *data, size_t count) {
    nvtx_event(NVTX_MARK, handle, PAYLOADS(data, count));
}

static int push(nvtxDomainHandle_t handle, const nvtxPayloadData_t *data, size_t count) {
    return (int)nvtx_event(NVTX_PUSH, handle, PAYLOADS(data, count));
}

static nvtxRangeId_t start(nvtxDomainHandle_t handle, const nvtxPayloadData_t *data, size_t count) {
    return (nvtxRangeId_t)nvtx_event(NVTX_START, handle, PAYLOADS(data, count));
}

static void record_at_end(struct domain *domain, bool innermost, const nvtxPayloadData_t *data, size_t count) {
    if (!inside_runtime())
        nvtx_record_payloads(innermost ? INNERMOST_ZONE : (struct value_target){domain_site(domain), text_of("end")},
                             domain, PAYLOADS(data, count));
}

static int pop(nvtxDomainHandle_t handle, const nvtxPayloadData_t *data, size_t count) {
    record_at_end(nvtx_domain(handle), thread_innermost(nvtx_domain(handle)), data, count);
    return nvtx_pop(handle);
}

static void end(nvtxDomainHandle_t handle, nvtxRangeId_t id, const nvtxPayloadData_t *data, size_t count) {
    record_at_end(nvtx_domain(handle), false, data, count);
    nvtx_end(handle, id);
}

static uint8_t domain_is_enabled(nvtxDomainHandle_t) {
    return 1;
}

static uint64_t register_counter(nvtxDomainHandle_t handle, const nvtxCounterAttr_t *counter) {
    if (!counter)
        return NVTX_COUNTER_ID_NONE;
    uint64_t id = counter->counterId ? counter->counterId : new_id();
    const struct key *name = registry_text(text_of(counter->name));
    return name && REGISTER(struct counter, {ENTRY_NVTX_COUNTER, nvtx_domain(handle), id, {}}, name, counter->schemaId)
               ? id
               : NVTX_COUNTER_ID_NONE;
}

static const struct counter *find_counter(nvtxDomainHandle_t handle, uint64_t id) {
    return inside_runtime() ? nullptr : registry_find((struct key){ENTRY_NVTX_COUNTER, nvtx_domain(handle), id, {}});
}

static void sample_real(nvtxDomainHandle_t handle, uint64_t id, double value) {
    const struct counter *counter = find_counter(handle, id);
    if (counter)
        zl_plot(domain_site(nvtx_domain(handle)), counter->name->text, value);
}

static void sample_integer(nvtxDomainHandle_t handle, uint64_t id, int64_t value) {
    sample_real(handle, id, (double)value);
}

static void sample_nothing(nvtxDomainHandle_t handle, uint64_t id, uint8_t reason) {
    if (reason == NVTX_COUNTER_SAMPLE_ZERO)
        sample_real(handle, id, 0);
}

/* Each number of a group is a plot of its own, "group.field". */
static void sample(nvtxDomainHandle_t handle, uint64_t id, const void *values, size_t size) {
    const struct counter *counter = find_counter(handle, id);
    if (!counter)
        return;
    nvtxPayloadData_t data = {counter->schema, size, values};
    struct field single;
    struct schema schema = schema_of(nvtx_domain(handle), &data, &single);
    for (size_t at = 0; at < schema.count; at++) {
        struct value value = read_field(&schema.fields[at], &data);
        struct text_buffer name;
        snprintf(name.bytes, sizeof name.bytes, "%s%s%s", counter->name->text.data, schema.count > 1 ? "." : "",
                 schema.count > 1 ? schema.fields[at].name->text.data : "");
        if (value.kind != VALUE_NONE && value.kind != VALUE_TEXT)
            zl_plot(domain_site(nvtx_domain(handle)), text_of(name.bytes), value_as_real(value));
    }
}

static void fill(const nvtxExtModuleInfo_t *module, const NvtxFunctionPointer *functions, size_t count) {
    for (size_t id = 0; module->segmentsCount && id < count && id < module->segments[0].slotCount; id++)
        if (functions[id])
            module->segments[0].functionSlots[id] = (intptr_t)functions[id];
}

#define SLOT(name, function) [NVTX3EXT_CBID_nvtx##name] = (NvtxFunctionPointer)(function)

EXPORTED int InitializeInjectionNvtxExtension(nvtxExtModuleInfo_t *module) {
    static const NvtxFunctionPointer payloads[] = {
        SLOT(PayloadSchemaRegister, register_schema),
        SLOT(MarkPayload, mark),
        SLOT(RangePushPayload, push),
        SLOT(RangePopPayload, pop),
        SLOT(RangeStartPayload, start),
        SLOT(RangeEndPayload, end),
        SLOT(DomainIsEnabled, domain_is_enabled),
    };
    static const NvtxFunctionPointer counters[] = {
        SLOT(CounterRegister, register_counter),    SLOT(CounterSampleInt64, sample_integer),
        SLOT(CounterSampleFloat64, sample_real),    SLOT(CounterSample, sample),
        SLOT(CounterSampleNoValue, sample_nothing),
    };
    if (module->moduleId == NVTX_EXT_COUNTERS_MODULEID && module->compatId == NVTX_EXT_COUNTERS_COMPATID)
        fill(module, counters, sizeof counters / sizeof *counters);
    else if (module->moduleId == NVTX_EXT_PAYLOAD_MODULEID && module->compatId == NVTX_EXT_PAYLOAD_COMPATID)
        fill(module, payloads, sizeof payloads / sizeof *payloads);
    else if (module->moduleId == NVTX_EXT_PAYLOAD_MODULEID) /* left alone, it would switch annotations off */
        fill(module, (NvtxFunctionPointer[]){SLOT(DomainIsEnabled, domain_is_enabled)},
             NVTX3EXT_CBID_nvtxDomainIsEnabled + 1);
    return 1;
}
