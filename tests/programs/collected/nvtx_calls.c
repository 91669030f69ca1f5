/* Plain NVTX, with no Zoneline in it unless ZONELINE_ENABLE is defined. The argument chooses what it does. */
#include <nvtx3/nvToolsExt.h>
#include <nvtx3/nvToolsExtCounters.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zoneline/zoneline.h>

#define EXPECT(condition) ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(1)))
#define ATTRIBUTES(...) \
    (&(nvtxEventAttributes_t){.version = NVTX_VERSION, .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE, __VA_ARGS__})
#define NAMED(text) .messageType = NVTX_MESSAGE_TYPE_ASCII, .message.ascii = (text)

static pthread_barrier_t barrier;
static uint32_t worker_id;

static void *end_elsewhere(void *range) {
    worker_id = (uint32_t)gettid();
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    nvtxRangeEnd(*(nvtxRangeId_t *)range);
    EXPECT(nvtxRangePushA("on the worker") == 0 && nvtxRangePop() == 0);
    return NULL;
}

static void core(void) {
    nvtxNameOsThreadW((uint32_t)gettid(), L"ma\u00eetre");
    nvtxDomainHandle_t domain = nvtxDomainCreateA("io");
    EXPECT(domain && domain == nvtxDomainCreateW(L"io"));
    EXPECT(nvtxRangePushA("shared") == 0);
    EXPECT(nvtxDomainRangePushEx(NULL, ATTRIBUTES(NAMED("shared"))) == 1);
    EXPECT(nvtxDomainRangePushEx(domain, ATTRIBUTES(NAMED("shared"))) == 0);
    EXPECT(nvtxDomainRangePop(domain) == 0);
    EXPECT(nvtxRangePop() == 1);
    EXPECT(nvtxDomainRangePop(NULL) == 0);

    nvtxStringHandle_t registered = nvtxDomainRegisterStringW(domain, L"registered");
    char buffer[16];
    for (int i = 0; i < 1000; i++) {
        nvtxDomainRangePushEx(
            domain, ATTRIBUTES(.messageType = NVTX_MESSAGE_TYPE_REGISTERED, .message.registered = registered));
        snprintf(buffer, sizeof buffer, "buffer %d", i % 2);
        nvtxRangePushA(buffer);
        nvtxRangePop();
        nvtxDomainRangePop(domain);
    }

    nvtxDomainNameCategoryA(domain, 3, "disk");
    nvtxDomainRangePushEx(domain,
                          ATTRIBUTES(NAMED("read"), .category = 3, .colorType = NVTX_COLOR_ARGB, .color = 0xff123456,
                                     .payloadType = NVTX_PAYLOAD_TYPE_INT32, .payload.iValue = -7));
    nvtxDomainRangePop(domain);
    nvtxDomainMarkEx(domain, ATTRIBUTES(NAMED("mark"), .payloadType = NVTX_PAYLOAD_TYPE_FLOAT, .payload.fValue = 1.5f));
    nvtxMarkW(L"wide mark");

    nvtxRangeId_t first = nvtxRangeStartA("first"),
                  second = nvtxDomainRangeStartEx(domain, ATTRIBUTES(NAMED("second")));
    EXPECT(first && second && first != second);
    pthread_t worker;
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_create(&worker, NULL, end_elsewhere, &first);
    pthread_barrier_wait(&barrier);
    nvtxNameOsThreadA(worker_id, "named by another");
    pthread_barrier_wait(&barrier);
    pthread_join(worker, NULL);
    nvtxDomainRangeEnd(domain, second);
}

static void odd(void) {
    EXPECT(nvtxRangePop() < 0);
    nvtxRangePushW(L"\u00e9\u4e16\U0001f600\xd800");
    EXPECT(nvtxDomainRangePop(nvtxDomainCreateA("empty")) < 0);
    nvtxRangePop();
    nvtxRangePushA(NULL);
    nvtxRangePushEx(NULL);
    nvtxRangePushEx(&(nvtxEventAttributes_t){.size = 8, NAMED("past its size")});
    for (int depth = 2; depth >= 0; depth--)
        EXPECT(nvtxRangePop() == depth);
    nvtxRangeEnd(0);
    for (int depth = 0; depth < 10000; depth++)
        EXPECT(nvtxRangePushA("deep") == depth);
    while (nvtxRangePop() > 0)
        continue;
    for (int i = 0; i < 70000; i++) {
        char name[16];
        snprintf(name, sizeof name, "name %d", i);
        nvtxRangePushEx(ATTRIBUTES(.messageType = NVTX_MESSAGE_TYPE_REGISTERED,
                                   .message.registered = nvtxDomainRegisterStringA(NULL, name)));
        nvtxRangePop();
    }
}

/* Each zone ends while the next, of another domain, is open. A mark follows each call. */
static void interleaved(void) {
    nvtxDomainHandle_t domains[] = {nvtxDomainCreateA("a"), nvtxDomainCreateA("b"), nvtxDomainCreateA("c")};
    ZL_ZONE("own");
    for (int i = 0; i < 8; i++) {
        char name[16];
        snprintf(name, sizeof name, "%d", i);
        if (i < 6)
            EXPECT(nvtxDomainRangePushEx(domains[i % 3], ATTRIBUTES(NAMED(name))) == 0);
        usleep(200);
        if (i >= 2)
            EXPECT(nvtxDomainRangePop(domains[(i - 2) % 3]) == 0);
        usleep(200);
        nvtxMarkA(name);
    }
}

static void extensions(void) {
    nvtxDomainHandle_t domain = nvtxDomainCreateA("ext");
    EXPECT(nvtxDomainIsEnabled(domain));
    uint64_t queue =
        nvtxCounterRegister(domain, &(nvtxCounterAttr_t){.structSize = sizeof(nvtxCounterAttr_t), .name = "queue"});
    nvtxCounterSampleInt64(domain, queue, -4);
    nvtxCounterSampleNoValue(domain, queue, NVTX_COUNTER_SAMPLE_ZERO);
    nvtxCounterSampleFloat64(domain, queue, 2.5);

    struct {
        uint8_t small;
        double real;
        const char *message;
    } values = {200, 0.25, "described"};
    const nvtxPayloadSchemaEntry_t entries[] = {
        {.type = NVTX_PAYLOAD_ENTRY_TYPE_UINT8, .name = "small"},
        {.type = NVTX_PAYLOAD_ENTRY_TYPE_DOUBLE, .name = "real"},
        {.type = NVTX_PAYLOAD_ENTRY_TYPE_CSTRING, .flags = NVTX_PAYLOAD_ENTRY_FLAG_EVENT_MESSAGE}};
    uint64_t schema = nvtxPayloadSchemaRegister(
        domain, &(nvtxPayloadSchemaAttr_t){.fieldMask = NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_ENTRIES |
                                                        NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_NUM_ENTRIES,
                                           .entries = entries,
                                           .numEntries = 3});
    EXPECT(nvtxRangePushPayload(domain, &(nvtxPayloadData_t){schema, sizeof values, &values}, 1) == 0);
    EXPECT(nvtxDomainRangePop(domain) == 0);
    uint64_t group = nvtxCounterRegister(
        domain, &(nvtxCounterAttr_t){.structSize = sizeof(nvtxCounterAttr_t), .schemaId = schema, .name = "group"});
    nvtxCounterSample(domain, group, &values, sizeof values);
}

static void pair(const char *name) {
    nvtxRangePushA(name);
    nvtxRangePop();
}

static void family(const char *program) {
    pair("before");
    nvtxRangePushA("across");
    pid_t child = fork();
    pair(child ? "parent" : "child");
    EXPECT(nvtxRangePop() == 0);
    if (!child)
        execl(program, program, "one", NULL);
    int status;
    EXPECT(waitpid(child, &status, 0) == child && status == 0);
}

int main(int count, char **arguments) {
    const char *what = count > 1 ? arguments[1] : "core";
    if (strcmp(what, "core") == 0)
        core();
    else if (strcmp(what, "odd") == 0)
        odd();
    else if (strcmp(what, "interleaved") == 0)
        interleaved();
    else if (strcmp(what, "extensions") == 0)
        extensions();
    else if (strcmp(what, "family") == 0)
        family(arguments[0]);
    else
        pair(what);
    return 0;
}
