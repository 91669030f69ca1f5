/* Writes the trace that scripted.py describes on stdin, to stdout. Each line is a word, numbers and then strings, which
 * are hexadecimal after an `x`. */
#include "trace_builder.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *rest;
static ARRAY(char *) strings;

static uint64_t number(void) {
    return strtoull(strtok_r(nullptr, " \n", &rest), nullptr, 10);
}

static const char *sized_string(size_t *size) {
    const char *digits = strtok_r(nullptr, " \n", &rest) + 1;
    *size = strlen(digits) / 2;
    char *bytes = memory_zeroed(*size + 1, 1);
    for (size_t i = 0; i < *size; i++)
        bytes[i] = (char)strtoul((char[]){digits[2 * i], digits[2 * i + 1], '\0'}, nullptr, 16);
    return ARRAY_PUSH(strings, bytes);
}

static const char *string(void) {
    size_t size;
    return sized_string(&size);
}

static enum event_kind event_kind(const char *name) {
#define MATCH(kind, code, traits, operands) \
    if (strcmp(name, #kind) == 0)           \
        return EVENT_##kind;
    EVENT_KINDS(MATCH)
    abort();
}

static void read_run(struct trace_run *run) {
    run->id = number();
    run->end = (int64_t)number();
    run->wall_origin = (int64_t)number();
    run->wrapped = number();
    run->damaged_streams = number();
    run->unrecorded_processes = number();
    run->snapshot_reason = string();
    run->monotonic_origin = (int64_t)number();
    run->rank = (int32_t)number();
    run->host = string();
    run->boot = string();
}

static void read_process(struct builder *builder) {
    uint32_t id = builder_process(builder, (int64_t)number());
    struct trace_process *process = &builder->processes.items[id];
    process->ending = (enum trace_ending)number();
    process->status = (int32_t)number();
    process->sample_rate = (uint32_t)number();
    process->name = string();
}

static void read_track(struct builder *builder) {
    uint32_t process = (uint32_t)number();
    int64_t tid = (int64_t)number();
    builder_track(builder, process, tid, string());
}

static void read_site(struct builder *builder) {
    struct trace_site site = {.line = (uint32_t)number()};
    site.color = (uint32_t)number();
    site.name = string();
    site.domain = string();
    site.file = string();
    builder_site(builder, &site);
}

static void read_info(struct builder *builder) {
    struct trace_info info = {.process = (uint32_t)number()};
    info.key = string();
    info.value = string();
    trace_output_info(builder->output, &info);
}

static void read_event(struct builder *builder, const char *kind) {
    struct trace_event event = {.kind = event_kind(kind)};
    uint32_t track = (uint32_t)number();
    event.time = (int64_t)number();
    event.site = (uint32_t)number();
    for (int i = 0; i < EVENT_MAX_OPERANDS; i++)
        event.operands[i] = number();
    event.text = sized_string(&event.text_size);
    builder_add(builder, track, &event);
}

static void read_line(struct builder *builder, const char *word) {
    if (strcmp(word, "run") == 0)
        read_run(&builder->run);
    else if (strcmp(word, "process") == 0)
        read_process(builder);
    else if (strcmp(word, "track") == 0)
        read_track(builder);
    else if (strcmp(word, "site") == 0)
        read_site(builder);
    else if (strcmp(word, "info") == 0)
        read_info(builder);
    else if (strcmp(word, "cut") == 0)
        builder_cut(builder, (uint32_t)number());
    else
        read_event(builder, word);
}

int main(void) {
    struct builder *builder = builder_create();
    char *line = nullptr, bytes[4096];
    for (size_t capacity = 0; getline(&line, &capacity, stdin) > 0;)
        read_line(builder, strtok_r(line, " \n", &rest));
    FILE *file = fopen(builder_seal(builder), "rb");
    if (!file)
        abort();
    while (!feof(file) && !ferror(file))
        fwrite(bytes, 1, fread(bytes, 1, sizeof bytes, file), stdout);
    fclose(file);
    builder_destroy(builder);
    for (size_t i = 0; i < strings.count; i++)
        free(strings.items[i]);
    free(strings.items);
    free(line);
    return 0;
}
