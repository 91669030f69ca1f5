/* How to record. Each setting has an option of `zoneline record` and a variable of the environment. */
#ifndef ZONELINE_WRITER_SETTINGS_H
#define ZONELINE_WRITER_SETTINGS_H

#include "base/error.h"
#include "base/memory.h"
#include "os/os.h"

/* Saves a flight recorder when a zone or frame of that name takes longer than the limit. */
struct trigger {
    char *name;
    int64_t limit;
};

struct writer_settings {
    uint64_t ring_size; /* 0 to keep everything */
    uint32_t buffer_chunks;
    bool drop_when_full;
    enum os_clock clock;
    int64_t usage_interval; /* 0 for no samples */
    ARRAY(struct trigger) triggers;
    struct functions *functions; /* null unless they are collected */
};

/* As typed on the command line. Where one is null, the environment's counts. */
struct setting_options {
    const char *ring, *on_full, *buffer, *usage_every;
    const char **triggers; /* ends in null */
};

bool settings_read(struct writer_settings *settings, const struct setting_options *options, struct error *error);
void settings_free(struct writer_settings *settings);

#endif
