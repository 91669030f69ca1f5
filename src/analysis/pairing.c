/* Decides which track's events come next. A track runs until it meets a shared event that is later than another's next
 * possible one, so a block of plain zones runs straight through and is let go at once. */
#include "analysis/pairing.h"

#include <stdlib.h>

#include "analysis/pairing_feed.h"
#include "analysis/pairing_prefetch.h"
#include "analysis/pairing_walk.h"

#define MAX_HELD_GIB 4u
#define NO_BLOCK SIZE_MAX

/* A block that is partly read. */
struct reading {
    struct trace_decoded decoded;
    struct trace_position at;
    size_t prefetched; /* operands */
};

struct track_state {
    struct reading *reading;
    size_t block, last_block; /* the one that it reads or last read; its last in the trace */
    size_t overdue;           /* blocks whose turn came while an earlier one was being read */
    bool in_step;             /* its stack follows from the blocks read so far */
};

/* A track that waits with a shared event: its time, rank and track in one number, so that comparing takes no branch. */
typedef __int128_t turn;

static turn make_turn(int64_t time, unsigned rank, uint32_t track) {
    return (turn)((__uint128_t)time << 64 | (uint64_t)rank << 32 | track);
}

static int64_t turn_time(turn waiting) {
    return (int64_t)(waiting >> 64);
}

static unsigned turn_rank(turn waiting) {
    return (uint32_t)(waiting >> 32);
}

struct schedule {
    struct walk walk;
    struct feed *feed;
    size_t first_fed; /* the feed's number for the walk's first block */
    struct error *error;
    struct track_state *tracks;
    size_t *successors; /* of each block on its track */
    size_t next_block;
    ARRAY(turn) heap;
    uint64_t events_done, events_total;
};

static void heap_push(struct schedule *schedule, turn added) {
    ARRAY_PUSH(schedule->heap, added);
    turn *heap = schedule->heap.items;
    size_t at = schedule->heap.count - 1;
    for (; at && added < heap[(at - 1) / 2]; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = added;
}

/* Returns the track of the first turn, which `added` replaces. */
static uint32_t heap_replace(struct schedule *schedule, turn added) {
    turn *heap = schedule->heap.items;
    uint32_t track = (uint32_t)heap[0];
    size_t at = 0, count = schedule->heap.count;
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        if (child + 1 < count)
            child += heap[child + 1] < heap[child];
        if (added <= heap[child])
            break;
        heap[at] = heap[child];
    }
    heap[at] = added;
    return track;
}

static uint32_t heap_pop(struct schedule *schedule) {
    return heap_replace(schedule, schedule->heap.items[--schedule->heap.count]);
}

/* A loss gives up tasks, so it too must come in its turn. */
static bool is_ordered(unsigned kind) {
    return event_shape(kind).traits & EVENT_SHARED || kind == EVENT_LOSS;
}

enum rank { RANK_GIVES, RANK_REMARKS, RANK_TAKES_THEN_GIVES, RANK_TAKES };

static enum rank kind_rank(unsigned kind) {
    switch (kind) {
    case EVENT_TASK_ENTER:
    case EVENT_LOCK_ACQUIRED:
    case EVENT_ALLOC:
    case EVENT_AWAITED:
    case EVENT_RECEIVE:
    case EVENT_RANGE_END:
        return RANK_TAKES;
    case EVENT_TASK_READY:
    case EVENT_TASK_WAKE:
    case EVENT_TASK_STOLEN:
    case EVENT_TASK_RENAME:
        return RANK_REMARKS;
    default:
        return RANK_GIVES;
    }
}

/* Orders events of one time: what gives something up comes before what takes it. Of two that take, the one whose
 * thread gives again at once must have been first. */
static enum rank event_rank(const struct trace_events *events, size_t at) {
    enum { LOOK_AHEAD = 8 };
    enum rank rank = kind_rank(event_op_kind(events->ops.items[at]));
    for (size_t i = at + 1; rank == RANK_TAKES && i < events->ops.count && i <= at + LOOK_AHEAD &&
                            events->times.items[i] == events->times.items[at];
         i++) {
        unsigned kind = event_op_kind(events->ops.items[i]);
        if (is_ordered(kind) && kind_rank(kind) == RANK_GIVES)
            rank = RANK_TAKES_THEN_GIVES;
    }
    return rank;
}

static int64_t next_block_time(const struct schedule *schedule) {
    const struct trace *trace = schedule->walk.trace;
    if (schedule->next_block == trace->blocks.count)
        return INT64_MAX;
    const struct trace_block *next = &trace->blocks.items[schedule->next_block];
    bool follows_the_rest = schedule->walk.visitor.files_apart && schedule->next_block && next->file != next[-1].file;
    return follows_the_rest ? INT64_MAX : next->first_time;
}

static bool turn_precedes_next_block(const struct schedule *schedule) {
    return schedule->heap.count && turn_time(schedule->heap.items[0]) < next_block_time(schedule);
}

static bool must_wait(const struct schedule *schedule, const struct trace_events *events, size_t at) {
    int64_t time = events->times.items[at];
    if (time >= next_block_time(schedule))
        return true;
    if (!schedule->heap.count)
        return false;
    turn first = schedule->heap.items[0];
    return time >= turn_time(first) && (time > turn_time(first) || event_rank(events, at) > turn_rank(first));
}

/* Returns false if the track has to wait for its turn. */
static bool read_events(struct schedule *schedule, uint32_t track, turn *waiting) {
    struct reading *reading = schedule->tracks[track].reading;
    struct thread *thread = &schedule->walk.threads[track];
    const struct trace_events *events = &reading->decoded.events;
    while (reading->at.event < events->ops.count) {
        size_t at = reading->at.event;
        unsigned kind = event_op_kind(events->ops.items[at]);
        if (kind <= EVENT_NEXT && (reading->at.event = zones_run(&schedule->walk, thread, events, at)) > at)
            continue;
        if (is_ordered(kind) && must_wait(schedule, events, at)) {
            *waiting = make_turn(events->times.items[at], event_rank(events, at), track);
            return false;
        }
        struct trace_event event;
        trace_events_next(events, &reading->at, &event);
        if (prefetch_is_worthwhile(&schedule->walk))
            prefetch_ahead(&schedule->walk, thread->process, events, &reading->prefetched, reading->at.operand);
        threads_event(&schedule->walk, thread, &event);
    }
    return true;
}

static size_t decoded_bytes(const struct trace_decoded *decoded) {
    const struct trace_events *events = &decoded->events;
    return events->ops.count * (sizeof(uint32_t) + sizeof(int64_t)) + events->operands.count * sizeof(uint64_t) +
           events->text.count + decoded->stack.count * sizeof(struct trace_frame);
}

static bool open_block(struct schedule *schedule, size_t index) {
    struct walk *walk = &schedule->walk;
    const struct trace_block *block = &walk->trace->blocks.items[index];
    struct track_state *track = &schedule->tracks[block->track];
    struct reading *reading = track->reading = memory_zeroed(1, sizeof *reading);
    track->block = index;
    if (!feed_take(schedule->feed, schedule->first_fed + index, &reading->decoded, schedule->error))
        return false;
    walk->held_bytes += decoded_bytes(&reading->decoded);
    if (walk->held_bytes >> 30 >= MAX_HELD_GIB)
        return error_set(schedule->error, "%s: the zones, tasks, ranges and blocks open at once would take over %u GiB",
                         walk->trace->files.items[block->file].path, MAX_HELD_GIB);
    if (!track->in_step)
        threads_seed(walk, &walk->threads[block->track], &reading->decoded, block->first_time);
    track->in_step = true;
    return true;
}

static void close_block(struct schedule *schedule, struct track_state *track) {
    feed_give_back(schedule->feed, &track->reading->decoded);
    free(track->reading);
    track->reading = nullptr;
}

static void finish_block(struct schedule *schedule, uint32_t id) {
    struct walk *walk = &schedule->walk;
    struct track_state *track = &schedule->tracks[id];
    const struct trace_block *block = &walk->trace->blocks.items[track->block];
    walk->held_bytes -= decoded_bytes(&track->reading->decoded);
    close_block(schedule, track);
    if (track->block == track->last_block && !walk->threads[id].stack.depth)
        zones_free(walk, &walk->threads[id].stack);
    if (walk->visitor.progress && window_meets(walk->window, block))
        walk->visitor.progress(walk->visitor.context, schedule->events_done += block->event_count,
                               schedule->events_total);
}

/* Runs the track, and whichever tracks it has to wait for, until one finishes its block or a new block is due. */
static bool run_track(struct schedule *schedule, uint32_t id) {
    for (;;) {
        turn waiting;
        while (!read_events(schedule, id, &waiting)) {
            if (!turn_precedes_next_block(schedule)) {
                heap_push(schedule, waiting);
                return true;
            }
            id = heap_replace(schedule, waiting);
        }
        finish_block(schedule, id);
        struct track_state *track = &schedule->tracks[id];
        if (!track->overdue)
            return true;
        track->overdue--;
        if (!open_block(schedule, schedule->successors[track->block]))
            return false;
    }
}

/* Past the window, blocks only tell which spans from inside it ever end. For a thread's own zones the stack that its
 * last block carries tells that, unless a loss ended some. */
static bool is_needed_after_window(struct schedule *schedule, size_t index) {
    const struct trace_block *block = &schedule->walk.trace->blocks.items[index];
    struct thread *thread = &schedule->walk.threads[block->track];
    const struct process_state *process = &schedule->walk.processes[thread->process];
    struct track_state *track = &schedule->tracks[block->track];
    if (process->awaited || (thread->awaited && (thread->has_losses || index == track->last_block)))
        return true;
    threads_skip(&schedule->walk, thread, block);
    track->in_step = false;
    return false;
}

static bool take_next_block(struct schedule *schedule) {
    size_t index = schedule->next_block++;
    const struct trace_block *block = &schedule->walk.trace->blocks.items[index];
    struct track_state *track = &schedule->tracks[block->track];
    if (track->reading) {
        track->overdue++;
        return true;
    }
    if (block->last_time < schedule->walk.window.from ||
        (block->first_time > schedule->walk.window.to && !is_needed_after_window(schedule, index)))
        return true;
    return open_block(schedule, index) && run_track(schedule, block->track);
}

static void start_processes(struct walk *walk) {
    const struct trace *trace = walk->trace;
    walk->processes = memory_zeroed(trace->processes.count, sizeof *walk->processes);
    for (size_t i = 0; i < trace->tracks.count; i++)
        walk->processes[walk->threads[i].process].has_gaps |= walk->threads[i].has_losses;
    for (size_t i = 0; i < trace->processes.count; i++) {
        const struct trace_file *file = &trace->files.items[trace->process_files.items[i]];
        struct process_state *process = &walk->processes[i];
        process->has_gaps |= file_has_gaps(file);
        process->allows_unknown = process->has_gaps || walk->windowed || trace->processes.items[i].inherited_open;
    }
}

static void start(struct schedule *schedule) {
    struct walk *walk = &schedule->walk;
    const struct trace *trace = walk->trace;
    walk->threads = memory_zeroed(trace->tracks.count, sizeof *walk->threads);
    schedule->tracks = memory_zeroed(trace->tracks.count, sizeof *schedule->tracks);
    schedule->successors = memory_zeroed(trace->blocks.count, sizeof *schedule->successors);
    for (uint32_t i = 0; i < trace->tracks.count; i++) {
        struct thread *thread = &walk->threads[i];
        thread->place.track = i;
        thread->process = trace->tracks.items[i].process;
        thread->now = -TRACE_TIME_LIMIT;
        thread->stack.awaited = &thread->awaited;
        thread->stack.incomplete = trace->processes.items[thread->process].inherited_open;
        schedule->tracks[i].last_block = NO_BLOCK;
    }
    for (size_t i = 0; i < trace->blocks.count; i++) {
        const struct trace_block *block = &trace->blocks.items[i];
        size_t *last = &schedule->tracks[block->track].last_block;
        if (*last != NO_BLOCK)
            schedule->successors[*last] = i;
        *last = i;
        walk->threads[block->track].has_losses |= block->lost_events > 0;
        schedule->events_total += window_meets(walk->window, block) ? block->event_count : 0;
    }
    start_processes(walk);
}

static void stop(struct schedule *schedule) {
    struct walk *walk = &schedule->walk;
    for (size_t i = 0; i < walk->trace->tracks.count; i++) {
        if (schedule->tracks[i].reading)
            close_block(schedule, &schedule->tracks[i]);
        zones_free(walk, &walk->threads[i].stack);
        free(walk->threads[i].stack.naming.items);
    }
    feed_destroy(schedule->feed);
    tasks_free(walk);
    ranges_free(walk);
    free(walk->threads);
    free(walk->processes);
    free(schedule->tracks);
    free(schedule->successors);
    free(schedule->heap.items);
}

static bool run(struct schedule *schedule) {
    struct walk *walk = &schedule->walk;
    start(schedule);
    bool ok = true;
    while (ok && (schedule->heap.count || schedule->next_block < walk->trace->blocks.count)) {
        if (walk->visitor.gives_up && walk->visitor.gives_up(walk->visitor.context))
            ok = error_set(schedule->error, "the reading was ended early");
        else if (turn_precedes_next_block(schedule))
            ok = run_track(schedule, heap_pop(schedule));
        else
            ok = take_next_block(schedule);
    }
    if (ok) {
        for (size_t i = 0; i < walk->trace->tracks.count; i++)
            threads_finish(walk, &walk->threads[i]);
        tasks_finish(walk);
        ranges_finish(walk);
    }
    stop(schedule);
    return ok;
}

/* To be freed. */
static struct trace_block *blocks_by_file(const struct trace *trace) {
    struct trace_block *sorted = memory_zeroed(trace->blocks.count, sizeof *sorted);
    size_t *places = memory_zeroed(trace->files.count + 1, sizeof *places);
    for (size_t i = 0; i < trace->blocks.count; i++)
        places[trace->blocks.items[i].file + 1]++;
    for (size_t file = 0; file < trace->files.count; file++)
        places[file + 1] += places[file];
    for (size_t i = 0; i < trace->blocks.count; i++)
        sorted[places[trace->blocks.items[i].file]++] = trace->blocks.items[i];
    free(places);
    return sorted;
}

bool pair_events(const struct trace *trace, struct time_window window, const struct visitor *visitor,
                 struct error *error) {
    struct trace ordered = *trace;
    struct trace_block *sorted = visitor->files_apart && trace->files.count > 1 ? blocks_by_file(trace) : nullptr;
    ordered.blocks.items = sorted ? sorted : trace->blocks.items;
    struct schedule schedule = {.walk = {.trace = &ordered, .visitor = *visitor, .window = window},
                                .feed = feed_create(&ordered, window),
                                .error = error};
    schedule.walk.windowed = window.from != INT64_MIN || window.to != INT64_MAX;
    bool ok = run(&schedule);
    free(sorted);
    return ok;
}

/* The walk is shown a trace of one process, one track and one block, so that its state is small in a run of any size.
 */
bool pair_block(const struct trace *trace, size_t number, const struct visitor *visitor, struct error *error) {
    struct trace part = *trace;
    struct trace_block block = trace->blocks.items[number];
    struct trace_track track = trace->tracks.items[block.track];
    part.processes.items += track.process;
    part.process_files.items += track.process;
    part.track_executors.items += block.track;
    part.tracks.items = &track;
    part.blocks.items = &block;
    part.processes.count = part.process_files.count = part.track_executors.count = 1;
    part.tracks.count = part.blocks.count = 1;
    block.track = track.process = 0;
    struct schedule schedule = {.walk = {.trace = &part, .visitor = *visitor, .window = WHOLE_TRACE},
                                .feed = feed_create(trace, (struct time_window){INT64_MAX, INT64_MIN}),
                                .first_fed = number,
                                .error = error};
    return run(&schedule);
}
