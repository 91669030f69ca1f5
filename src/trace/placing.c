/* Puts the files of a trace on one clock, and works out what follows from all of them. */
#include <stdlib.h>

#include "base/units.h"
#include "trace/storage.h"

/* A time that is `shift` past the file's own clock moves to where its map puts it. */
static bool move_times(const struct trace *trace, uint32_t file, int64_t *first, int64_t *last, struct error *error) {
    const time_map *map = &trace->files.items[file].alignment.map;
    int64_t shift = trace->storage->files.items[file].shift;
    *first = time_map_apply(map, *first - shift);
    *last = time_map_apply(map, *last - shift);
    if (time_in_range(*first) && time_in_range(*last))
        return true;
    error_set(error, "its clock is too far from those of the other files");
    return blame_file(&trace->files.items[file], error);
}

static void include_times(struct trace_run *run, int64_t first, int64_t last) {
    run->start = first < run->start ? first : run->start;
    run->end = last > run->end ? last : run->end;
}

/* Also widens each run to what it holds. */
static bool move_all_times(struct trace *trace, struct error *error) {
    for (uint32_t i = 0; i < trace->files.count; i++) {
        struct trace_run *run = &trace->files.items[i].run;
        if (!move_times(trace, i, &run->start, &run->end, error))
            return false;
        include_times(run, run->start, run->start);
    }
    for (size_t i = 0; i < trace->processes.count; i++) {
        struct trace_process *process = &trace->processes.items[i];
        struct trace_run *run = &trace->files.items[trace->process_files.items[i]].run;
        if (!move_times(trace, trace->process_files.items[i], &process->start, &process->end, error))
            return false;
        if (process->ending != TRACE_STILL_RUNNING)
            include_times(run, run->start, process->end);
    }
    for (size_t i = 0; i < trace->blocks.count; i++) {
        struct trace_block *block = &trace->blocks.items[i];
        if (!move_times(trace, block->file, &block->first_time, &block->last_time, error))
            return false;
        include_times(&trace->files.items[block->file].run, block->first_time, block->last_time);
    }
    return true;
}

static int compare_blocks(const void *left, const void *right) {
    const struct trace_block *a = left, *b = right;
    if (a->first_time != b->first_time)
        return a->first_time < b->first_time ? -1 : 1;
    if (a->file != b->file)
        return a->file < b->file ? -1 : 1;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

bool trace_realign(struct trace *trace, struct error *error) {
    if (!move_all_times(trace, error))
        return false;
    struct trace_run whole = trace->files.items[0].run;
    for (size_t i = 0; i < trace->files.count; i++) {
        const struct trace_file *file = &trace->files.items[i];
        include_times(&whole, file->run.start, file->run.end);
        trace->storage->files.items[i].shift = time_map_apply(&file->alignment.map, 0);
    }
    trace->start = whole.start;
    trace->end = whole.end;
    ARRAY_SORT(trace->blocks, compare_blocks);
    return true;
}

static void use_wall_clocks(struct trace *trace) {
    int64_t origin = TRACE_TIME_LIMIT;
    for (size_t i = 0; i < trace->files.count; i++)
        if (trace->storage->files.items[i].has_run && trace->files.items[i].run.wall_origin < origin)
            origin = trace->files.items[i].run.wall_origin;
    for (uint32_t i = 0; i < trace->files.count; i++) {
        struct trace_file *file = &trace->files.items[i];
        free(file->alignment.map.items);
        int64_t unknown = trace->files.count == 1 ? 0 : ALIGNMENT_UNKNOWN;
        file->alignment = (struct trace_alignment){
            .method = trace->files.count == 1 ? ALIGNED_REFERENCE : ALIGNED_BY_WALL_CLOCK,
            .reference = i,
            .uncertainty = unknown,
            .edge_uncertainty = unknown,
            .round_trip = ALIGNMENT_UNKNOWN,
        };
        int64_t shift = trace->storage->files.items[i].has_run ? file->run.wall_origin - origin : 0;
        ARRAY_PUSH(file->alignment.map, (struct time_knot){0, shift});
    }
}

/* A merged file that was cut short may lack the reference. */
static void keep_stored_clocks(struct trace *trace) {
    for (uint32_t i = 0; i < trace->files.count; i++)
        if (trace->files.items[i].alignment.reference >= trace->files.count)
            trace->files.items[i].alignment.reference = i;
}

int32_t trace_info_number(const struct trace_info *info, const char *key) {
    uint64_t number;
    bool valid = strcmp(info->key, key) == 0 && parse_count(info->value, &number, &(struct error){});
    return valid && number <= INT32_MAX ? (int32_t)number : -1;
}

static void find_hosts_and_ranks(struct trace *trace) {
    for (uint32_t i = 0; i < trace->processes.count; i++) {
        struct trace_process *process = &trace->processes.items[i];
        const struct trace_run *run = &trace->files.items[trace->process_files.items[i]].run;
        if (!process->host) {
            process->host = run->host;
            process->rank = run->rank;
        }
    }
    for (size_t i = 0; i < trace->infos.count; i++) {
        struct trace_process *process = &trace->processes.items[trace->infos.items[i].process];
        int32_t rank = trace_info_number(&trace->infos.items[i], "mpi.rank");
        process->rank = rank < 0 ? process->rank : rank;
    }
    struct map firsts = {};
    for (uint32_t i = 0; i < trace->processes.count; i++) {
        const struct trace_process *process = &trace->processes.items[i];
        uint32_t host = intern(&trace->storage->strings, 0, process->host, strlen(process->host));
        ARRAY_PUSH(trace->process_hosts, map_number(&firsts, 0, host, i));
        ARRAY_PUSH(trace->process_ranks, process->rank < 0 ? i : map_number(&firsts, 1, (uint64_t)process->rank, i));
        trace->host_count += trace->process_hosts.items[i] == i;
    }
    map_free(&firsts);
}

static void add_up(struct trace *trace) {
    for (size_t i = 0; i < trace->files.count; i++) {
        trace->lost_events = add_saturating(trace->lost_events, trace->files.items[i].run.lost_events);
        trace->truncated |= trace->files.items[i].truncated;
    }
    trace->sample_rate = 1;
    for (size_t i = 0; i < trace->processes.count; i++)
        if (trace->processes.items[i].sample_rate > trace->sample_rate)
            trace->sample_rate = trace->processes.items[i].sample_rate;
    for (size_t i = 0; i < trace->blocks.count; i++) {
        trace->event_count += trace->blocks.items[i].event_count;
        trace->lost_events = add_saturating(trace->lost_events, trace->blocks.items[i].lost_events);
        trace->stalled_ns = add_saturating(trace->stalled_ns, trace->blocks.items[i].stalled_ns);
    }
}

bool placing_finish(struct trace *trace, bool one_path, struct error *error) {
    trace->aligned = one_path;
    trace->whole_job = !one_path || trace->files.items[0].merged;
    if (one_path && trace->files.items[0].merged)
        keep_stored_clocks(trace);
    else
        use_wall_clocks(trace);
    find_hosts_and_ranks(trace);
    add_up(trace);
    return trace_realign(trace, error);
}
