#include "writer/settings.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/units.h"
#include "os/tools/tools.h"
#include "wire/session.h"

#define CHUNK_SIZE ((uint64_t)CHUNK_WORDS * 8)
#define DEFAULT_BUFFER ((uint64_t)16 << 20)
#define MAX_TRIGGERS 64

static bool size_within(const char *text, uint64_t least, uint64_t most, uint64_t *size, struct error *error) {
    return parse_size(text, size, error) &&
           ((*size >= least && *size <= most) ||
            error_set(error, "'%s' is not between %s and %s", text, format_size(least).text, format_size(most).text));
}

static bool read_ring(struct writer_settings *settings, const char *text, struct error *error) {
    return size_within(text, (uint64_t)4 << 10, (uint64_t)1 << 40, &settings->ring_size, error);
}

static bool read_buffer(struct writer_settings *settings, const char *text, struct error *error) {
    uint64_t size;
    if (!size_within(text, 2 * CHUNK_SIZE, SESSION_CHUNKS / 2 * CHUNK_SIZE, &size, error))
        return false;
    settings->buffer_chunks = (uint32_t)(size / CHUNK_SIZE);
    return true;
}

static bool read_on_full(struct writer_settings *settings, const char *text, struct error *error) {
    settings->drop_when_full = strcasecmp(text, "drop") == 0;
    return settings->drop_when_full || strcasecmp(text, "wait") == 0 ||
           error_set(error, "'%s' is neither wait nor drop", text);
}

static bool read_clock(struct writer_settings *settings, const char *text, struct error *error) {
    bool counter = strcasecmp(text, "counter") == 0;
    settings->clock = counter ? OS_CLOCK_COUNTER : OS_CLOCK_MONOTONIC;
    return counter || strcasecmp(text, "monotonic") == 0 ||
           error_set(error, "'%s' is neither monotonic nor counter", text);
}

static bool read_usage_interval(struct writer_settings *settings, const char *text, struct error *error) {
    return parse_duration(text, &settings->usage_interval, error) &&
           (settings->usage_interval == 0 ||
            (settings->usage_interval >= 10 * MILLISECOND && settings->usage_interval <= 86400 * SECOND) ||
            error_set(error, "'%s' is neither 0 nor between 10 ms and a day", text));
}

/* Names may hold a '>' themselves, and durations cannot. */
static bool read_trigger(struct writer_settings *settings, const char *text, struct error *error) {
    const char *sign = strrchr(text, '>');
    if (!sign || text + strspn(text, " \t") == sign)
        return error_set(error, "'%s' is not NAME>DURATION, such as 'frame>20ms'", text);
    if (settings->triggers.count == MAX_TRIGGERS)
        return error_set(error, "there can be at most %d triggers", MAX_TRIGGERS);
    int64_t limit;
    if (!parse_duration(sign + 1, &limit, error))
        return false;
    ARRAY_PUSH(settings->triggers, (struct trigger){memory_copy_trimmed(text, (size_t)(sign - text)), limit});
    return true;
}

static bool read_trigger_list(struct writer_settings *settings, const char *text, struct error *error) {
    bool valid = true;
    while (valid && *(text += strspn(text, "; "))) {
        size_t size = strcspn(text, ";");
        char *one = memory_copy_trimmed(text, size);
        valid = read_trigger(settings, one, error);
        free(one);
        text += size;
    }
    return valid;
}

typedef bool setting_reader(struct writer_settings *settings, const char *text, struct error *error);

static bool read_setting(struct writer_settings *settings, setting_reader *read, const char *typed, const char *option,
                         const char *variable, struct error *error) {
    const char *text = typed ? typed : zl_os_getenv(variable);
    if (!text)
        return true;
    char *clean = memory_copy_trimmed(text, strlen(text));
    bool valid = read(settings, clean, error);
    free(clean);
    return valid || error_prefix(error, "%s", typed ? option : variable);
}

static bool read_triggers(struct writer_settings *settings, const char *const *typed, struct error *error) {
    if (!typed)
        return read_setting(settings, read_trigger_list, nullptr, nullptr, "ZONELINE_TRIGGER", error);
    for (; *typed; typed++)
        if (!read_setting(settings, read_trigger, *typed, "--trigger", nullptr, error))
            return false;
    return true;
}

bool settings_read(struct writer_settings *settings, const struct setting_options *options, struct error *error) {
    *settings = (struct writer_settings){
        .buffer_chunks = DEFAULT_BUFFER / CHUNK_SIZE, .clock = os_best_clock(), .usage_interval = 100 * MILLISECOND};
    bool valid = read_setting(settings, read_ring, options->ring, "--ring", "ZONELINE_RING", error) &&
                 read_setting(settings, read_on_full, options->on_full, "--on-full", "ZONELINE_ON_FULL", error) &&
                 read_setting(settings, read_buffer, options->buffer, "--buffer", "ZONELINE_BUFFER", error) &&
                 read_setting(settings, read_usage_interval, options->usage_every, "--usage-every",
                              "ZONELINE_USAGE_EVERY", error) &&
                 read_setting(settings, read_clock, nullptr, nullptr, "ZONELINE_CLOCK", error) &&
                 read_triggers(settings, options->triggers, error) &&
                 (settings->ring_size || !settings->triggers.count ||
                  error_set(error, "a trigger saves a flight recorder, so it needs --ring or ZONELINE_RING"));
    if (!valid)
        settings_free(settings);
    return valid;
}

void settings_free(struct writer_settings *settings) {
    for (size_t i = 0; i < settings->triggers.count; i++)
        free(settings->triggers.items[i].name);
    free(settings->triggers.items);
    *settings = (struct writer_settings){};
}
