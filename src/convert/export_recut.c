#include "convert/export_recut.h"

#include <stdlib.h>
#include <xxhash.h>

/* Of all tracks together, so that many threads do not hold a block each. */
#define MAX_HELD_EVENTS (1u << 21)

struct recut_track {
    struct trace_events events;
    struct trace_stack stack;
    int64_t latest;
    bool put;
};

static struct trace_run joined_run(const struct filter *filter) {
    const struct trace *trace = filter->trace;
    struct trace_run run = trace->files.items[0].run;
    for (size_t i = 1; i < trace->files.count; i++) {
        const struct trace_run *other = &trace->files.items[i].run;
        if (other->wall_origin < run.wall_origin) {
            run.monotonic_origin -= run.wall_origin - other->wall_origin;
            run.wall_origin = other->wall_origin;
        }
        run.boot = "";
        run.wrapped |= other->wrapped;
        run.command_failed |= other->command_failed;
        run.unrecorded_processes += other->unrecorded_processes;
        run.damaged_streams += other->damaged_streams;
        run.rank = run.rank == other->rank ? run.rank : -1;
    }
    run.id = XXH3_64bits(&run.id, sizeof run.id);
    run.end = filter->window.to < trace->end ? filter->window.to : trace->end;
    run.start = filter->window.from > trace->start ? filter->window.from : trace->start;
    run.start = run.start < run.end ? run.start : run.end;
    return run;
}

static void put_process(struct recut *recut, uint32_t id) {
    const struct trace *trace = recut->filter->trace;
    struct trace_process process = trace->processes.items[id];
    process.joined_late |= export_is_filtered(recut->filter);
    if (process.end > recut->filter->window.to)
        process.ending = TRACE_STILL_RUNNING;
    trace_output_process(recut->output, id, &process);
}

void recut_begin(struct recut *recut, const struct export_job *job) {
    const struct trace *trace = job->filter->trace;
    *recut = (struct recut){.filter = job->filter,
                            .run = joined_run(job->filter),
                            .encoder = trace_encoder_create(),
                            .tracks = memory_zeroed(trace->tracks.count, sizeof *recut->tracks),
                            .sites_put = memory_zeroed(trace->sites.count + 1, sizeof(bool))};
    recut->output = trace_output_create(job->file->fd, &recut->run);
    recut->sites_put[0] = true;
    for (uint32_t id = 0; id < trace->processes.count; id++)
        if (filter_passes(job->filter, FILTER_PROCESS, id))
            put_process(recut, id);
    for (size_t i = 0; i < trace->infos.count; i++)
        if (filter_passes(job->filter, FILTER_PROCESS, trace->infos.items[i].process))
            trace_output_info(recut->output, &trace->infos.items[i]);
}

uint32_t recut_extra_site(struct recut *recut, const char *name) {
    uint32_t id = (uint32_t)recut->filter->trace->sites.count;
    trace_output_site(recut->output, id, &(struct trace_site){name, "", "", "", 0, 0});
    recut->sites_put[id] = true;
    return id;
}

static void write_block(struct recut *recut, uint32_t id) {
    struct recut_track *track = &recut->tracks[id];
    if (!track->events.ops.count)
        return;
    trace_output_block(recut->output, trace_encode(recut->encoder, id, &track->stack, &track->events, 0));
    trace_stack_advance(&track->stack, &track->events, nullptr, nullptr);
    recut->held_events -= track->events.ops.count;
    trace_events_free(&track->events);
}

static void write_all_blocks(struct recut *recut) {
    for (uint32_t id = 0; id < recut->filter->trace->tracks.count; id++)
        write_block(recut, id);
}

void recut_add(struct recut *recut, uint32_t id, const struct trace_event *event) {
    const struct trace *trace = recut->filter->trace;
    struct recut_track *track = &recut->tracks[id];
    if (!track->put) {
        trace_output_track(recut->output, id, &trace->tracks.items[id]);
        track->latest = event->time;
    }
    if (!recut->sites_put[event->site])
        trace_output_site(recut->output, event->site, &trace->sites.items[event->site]);
    track->put = recut->sites_put[event->site] = true;
    struct trace_event ordered = *event;
    if (event_shape(event->kind).traits & EVENT_HAS_TIME && event->time > track->latest)
        track->latest = event->time;
    ordered.time = track->latest;
    trace_events_add(&track->events, &ordered);
    recut->stalled_ns += event->kind == EVENT_STALL ? event->operands[0] : 0;
    recut->lost_events += event->kind == EVENT_LOSS ? event->operands[0] : 0;
    if (++recut->held_events >= MAX_HELD_EVENTS)
        write_all_blocks(recut);
    else if (trace_events_full(&track->events))
        write_block(recut, id);
}

/* Reports give the losses and stalls of the whole run under any filter, so those of the rest stay in the totals. A
 * stall at the time of the event before it takes no time from any zone. */
static void keep_totals(struct recut *recut) {
    const struct trace *trace = recut->filter->trace;
    recut->run.lost_events = trace->lost_events - recut->lost_events;
    trace_output_run(recut->output, &recut->run);
    for (uint32_t id = 0; id < trace->tracks.count && recut->stalled_ns < trace->stalled_ns; id++)
        if (recut->tracks[id].put)
            recut_add(recut, id,
                      &(struct trace_event){.kind = EVENT_STALL,
                                            .time = recut->tracks[id].latest,
                                            .operands = {trace->stalled_ns - recut->stalled_ns}});
}

bool recut_end(struct recut *recut, struct export_job *job, bool whole) {
    const struct trace *trace = recut->filter->trace;
    if (whole) {
        keep_totals(recut);
        write_all_blocks(recut);
        /* Without an index, part of a truncated trace is reported as truncated too. */
        whole = (trace->truncated ? trace_output_flush : trace_output_seal)(recut->output, &job->error) ||
                error_prefix(&job->error, "%s", job->file->path);
    }
    for (size_t id = 0; id < trace->tracks.count; id++) {
        trace_events_free(&recut->tracks[id].events);
        free(recut->tracks[id].stack.frames.items);
    }
    trace_output_destroy(recut->output);
    trace_encoder_destroy(recut->encoder);
    free(recut->tracks);
    free(recut->sites_put);
    return whole;
}
