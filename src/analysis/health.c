#include "analysis/health.h"

#include "base/units.h"

#include <stdio.h>

void health_add(struct health *health, const struct trace *trace) {
    health->lost_events += trace->lost_events;
    health->stalled_ns += trace->stalled_ns;
    if (trace->sample_rate > health->sample_rate)
        health->sample_rate = trace->sample_rate;
    for (size_t i = 0; i < trace->files.count; i++) {
        const struct trace_file *file = &trace->files.items[i];
        health->damaged_streams += file->run.damaged_streams;
        health->unrecorded_processes += file->run.unrecorded_processes;
        health->wrapped |= file->run.wrapped;
        if (file->truncated && !health->truncated_files++) {
            snprintf(health->first_truncated, sizeof health->first_truncated, "%s", file->path);
            health->first_truncated_grows = file->growing;
        }
    }
}

#define NOTICE(...) snprintf(notices.lines[notices.count++], sizeof notices.lines[0], __VA_ARGS__)

struct notices health_notices(const struct health *health) {
    struct notices notices = {0};
    if (health->truncated_files > 1)
        NOTICE("%zu files are truncated, %s among them: this is all that they hold", health->truncated_files,
               health->first_truncated);
    else if (health->truncated_files)
        NOTICE("%s is truncated (%s): this is all that it holds", health->first_truncated,
               health->first_truncated_grows ? "it is still being written" : "it was cut short");
    if (health->lost_events)
        NOTICE("%s lost while recording: counts and totals are too low",
               format_counted(health->lost_events, "event was", "events were").text);
    if (health->damaged_streams || health->unrecorded_processes)
        NOTICE("events are missing from %s whose buffers the program overwrote, and %s that could not join",
               format_counted(health->damaged_streams, "thread", "threads").text,
               format_counted(health->unrecorded_processes, "process", "processes").text);
    if (health->stalled_ns)
        NOTICE("threads stalled for %s, waiting for the writer: wall times include that, active and self times do not",
               format_duration((int64_t)health->stalled_ns).text);
    if (health->wrapped)
        NOTICE("the flight recorder wrapped: only the newest events were kept");
    if (health->sample_rate > 1)
        NOTICE("tasks were sampled: one in %u was kept, and figures are not scaled up", health->sample_rate);
    return notices;
}
