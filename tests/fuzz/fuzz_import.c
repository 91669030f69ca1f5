/* Imports hostile JSON. Whatever is accepted must give a trace that opens and pairs without a mistake. An input that
 * begins with a zero byte is a script of valid events, which reaches odd nestings sooner than changing text does. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "analysis/pairing.h"
#include "convert/chrome_import.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Small enough for a long input to be sorted through a file. */
#define SORT_MEMORY 8192

static void require(bool ok) {
    if (!ok)
        abort();
}

static void count_span(void *context, const struct span *span, const struct place *) {
    require(0 <= span->self && span->self <= span->end - span->start);
    ++*(uint64_t *)context;
}

static void refuse_mistake(void *, enum mistake, uint32_t, int64_t, const struct place *) {
    abort();
}

/* Three bytes an event. Returns how many of them begin a zone or range. */
static uint64_t write_script(int fd, const uint8_t *data, size_t size) {
    uint64_t begins = 0;
    dprintf(fd, "[");
    for (const uint8_t *at = data; at + 3 <= data + size; at += 3) {
        char phase = "XXXBBEEEbestfiCM"[at[0] & 15];
        begins += phase == 'X' || phase == 'B' || phase == 'b';
        dprintf(fd, "{\"ph\":\"%c\",\"tid\":%d,\"name\":\"%.*s\",\"ts\":%d,\"dur\":%d,\"id\":%d,\"args\":{\"a\":1}},",
                phase, at[0] >> 7, at[0] >> 4 & 3, "abc", at[1] >> 3, (at[2] >> 4) - 1, at[2] & 1);
    }
    return begins;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    int input = memfd_create("json", 0), output = memfd_create("trace", 0);
    bool scripted = size && !data[0];
    uint64_t begins = scripted ? write_script(input, data + 1, size - 1) : 0, spans = 0;
    require(scripted || write(input, data, size) == (ssize_t)size);
    require(lseek(input, 0, SEEK_SET) == 0);
    struct import_result result;
    struct error error = {""};
    if (chrome_import(input, output, &(struct import_options){.sort_memory = SORT_MEMORY}, &result, &error)) {
        struct trace *trace = trace_open_through((const char *[]){"imported"}, &output, 1, &error);
        require(trace && trace->truncated == result.truncated);
        struct visitor visitor = {.context = &spans, .span_end = count_span, .mistake = refuse_mistake};
        if (memmem(data, size, "zoneline", strlen("zoneline"))) /* these are events as they are, mistakes and all */
            visitor.mistake = nullptr;
        require(pair_events(trace, WHOLE_TRACE, &visitor, &error));
        require(scripted ? spans == begins : spans <= result.events);
        trace_close(trace);
    } else {
        require(!scripted && *error.message);
    }
    close(input);
    close(output);
    return 0;
}
