#include "analysis/health.h"

#include "base/units.h"

#include <stdio.h>

static void add_clock(struct health *health, const struct trace_file *file) {
    bool on_wall_clock = file->alignment.method == ALIGNED_BY_WALL_CLOCK || file->alignment.method == ALIGNED_ONE_WAY;
    if (on_wall_clock && !trace_run_is_undated(&file->run) && !health->wall_clock_files++)
        health->first_on_wall_clock = trace_file_label(file);
    health->early_messages += file->alignment.early;
}

void health_add(struct health *health, const struct trace *trace) {
    if (!health->ranks.missing.count && !health->ranks.repeated.count && !health->ranks.sizes_differ)
        health->ranks = roll_call_take(trace);
    health->lost_events += trace->lost_events;
    health->stalled_ns += trace->stalled_ns;
    if (trace->sample_rate > health->sample_rate)
        health->sample_rate = trace->sample_rate;
    for (size_t i = 0; i < trace->files.count; i++) {
        const struct trace_file *file = &trace->files.items[i];
        health->damaged_streams += file->run.damaged_streams;
        health->unrecorded_processes += file->run.unrecorded_processes;
        health->wrapped |= file->run.wrapped;
        add_clock(health, file);
        if (file->truncated && !health->truncated_files++) {
            health->first_truncated = trace_file_label(file);
            health->first_truncated_grows = file->growing;
        }
    }
}

#define NOTICE(...) snprintf(notices.lines[notices.count++], sizeof notices.lines[0], __VA_ARGS__)

static struct notices rank_notices(const struct roll_call *ranks) {
    struct notices notices = {};
    if (ranks->missing.count)
        NOTICE(ranks->missing.count == 1 ? "rank %s is missing, of %s" : "ranks %s are missing, of %s",
               ranks->missing.text, format_counted(ranks->size, "rank", "ranks").text);
    if (ranks->repeated.count)
        NOTICE("several recordings have %s %s, and are added up: are some from another run?",
               ranks->repeated.count == 1 ? "rank" : "ranks", ranks->repeated.text);
    if (ranks->sizes_differ)
        NOTICE("the ranks come from jobs of different sizes: are some files left from another run?");
    return notices;
}

struct notices health_notices(const struct health *health) {
    struct notices notices = rank_notices(&health->ranks);
    if (health->truncated_files > 1)
        NOTICE("%zu files are truncated, %s among them: this is all that they hold", health->truncated_files,
               health->first_truncated.text);
    else if (health->truncated_files)
        NOTICE("%s is truncated (%s): this is all that it holds", health->first_truncated.text,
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
    if (health->wall_clock_files > 1)
        NOTICE("%zu files, %s among them, are lined up by wall clocks: no messages go both ways between them",
               health->wall_clock_files, health->first_on_wall_clock.text);
    else if (health->wall_clock_files)
        NOTICE("%s is lined up by wall clocks: no messages go both ways between it and the rest",
               health->first_on_wall_clock.text);
    if (health->early_messages)
        NOTICE("%s before being sent, however the clocks are set: is a ZL_SEND late, or an id reused?",
               format_counted(health->early_messages, "message arrives", "messages arrive").text);
    return notices;
}
