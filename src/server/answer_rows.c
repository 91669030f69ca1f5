/* api/state, api/rows and api/task. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "analysis/health.h"
#include "base/order.h"
#include "base/units.h"
#include "server/answers.h"
#include "server/task_row.h"

static double indexed_share(const struct index *index) {
    if (index->complete && !index->failed)
        return 1;
    return fmin((double)index->events_done / fmax((double)index->trace->event_count, 1), 0.999);
}

void answer_state(struct question *question) {
    struct index *index = question->index;
    const struct trace *trace = index->trace;
    index_lock(index);
    reply_count(question, "generation", index->generation);
    reply_count(question, "revision", index_revision(index));
    reply_real(question, "indexed", indexed_share(index));
    reply_bool(question, "growing", index_grows(index));
    if (index->failed)
        reply_text(question, "error", index->failure.message);
    else
        reply_raw(question, "error", "null");
    index_unlock(index);
    bool truncated = false;
    struct health health = {};
    health_add(&health, trace);
    reply_raw(question, "files", "[");
    for (size_t i = 0; i < trace->files.count; i++) {
        const struct trace_file *file = &trace->files.items[i];
        truncated |= file->truncated && !file->growing;
        reply_raw(question, nullptr, "{");
        reply_text(question, "path", file->path);
        reply_count(question, "size", file->size);
        reply_text(question, "command", file->run.command);
        reply_close(question, "}");
    }
    reply_close(question, "]");
    reply_integer(question, "start", trace->start);
    reply_integer(question, "end", trace->end);
    reply_count(question, "events", trace->event_count);
    reply_count(question, "lost_events", trace->lost_events);
    reply_count(question, "stalled_ns", trace->stalled_ns);
    reply_bool(question, "truncated", truncated);
    reply_bool(question, "wrapped", health.wrapped);
    reply_count(question, "sample_rate", trace->sample_rate);
    if (!truncated) /* a growing file has no end yet, which is no fault */
        health.truncated_files = 0;
    struct notices notices = health_notices(&health);
    reply_raw(question, "warnings", "[");
    for (size_t i = 0; i < notices.count; i++)
        reply_text(question, nullptr, notices.lines[i]);
    reply_close(question, "]");
}

static int compare_processes(const struct trace *trace, uint32_t a, uint32_t b) {
    const struct trace_process *first = &trace->processes.items[a], *second = &trace->processes.items[b];
    int order = strverscmp(first->host, second->host);
    order = order ? order : ORDER(first->rank, second->rank);
    order = order ? order : ORDER(first->start, second->start);
    return order ? order : ORDER(a, b);
}

static int compare_process_ids(const void *left, const void *right, void *trace) {
    return compare_processes(trace, *(const uint32_t *)left, *(const uint32_t *)right);
}

static void write_processes(struct question *question) {
    struct trace *trace = question->index->trace;
    uint32_t *ids = memory_zeroed(trace->processes.count + 1, sizeof *ids);
    for (uint32_t i = 0; i < trace->processes.count; i++)
        ids[i] = i;
    qsort_r(ids, trace->processes.count, sizeof *ids, compare_process_ids, trace);
    reply_raw(question, "processes", "[");
    for (const uint32_t *id = ids; id < ids + trace->processes.count; id++) {
        const struct trace_process *process = &trace->processes.items[*id];
        reply_raw(question, nullptr, "{");
        reply_count(question, "id", *id);
        reply_integer(question, "pid", process->pid);
        reply_text(question, "name", process->name);
        reply_text(question, "host", process->host);
        reply_real(question, "rank", process->rank < 0 ? NAN : (double)process->rank);
        reply_count(question, "file", trace->process_files.items[*id]);
        reply_integer(question, "start", process->start);
        reply_integer(question, "end", process_final_time(trace, *id));
        reply_text(question, "ending", trace_ending_name(process->ending));
        reply_integer(question, "status", process->status);
        reply_close(question, "}");
    }
    reply_close(question, "]");
    free(ids);
}

static int compare_rows(const void *left, const void *right, void *context) {
    const struct trace *trace = context;
    const struct row *a = *(const struct row *const *)left, *b = *(const struct row *const *)right;
    int order = a->process == b->process ? ORDER(a->kind, b->kind) : compare_processes(trace, a->process, b->process);
    if (!order && a->kind == THREAD_ROW)
        order = ORDER(trace->tracks.items[a->key].tid, trace->tracks.items[b->key].tid);
    order = order ? order : strverscmp(trace->sites.items[a->site].name, trace->sites.items[b->site].name);
    return order ? order : ORDER(a->number, b->number);
}

static void write_thread(struct question *question, const struct row *row) {
    const struct index *index = question->index;
    const struct trace_track *track = &index->trace->tracks.items[row->key];
    uint64_t events = 0;
    for (size_t i = index->track_firsts[row->key]; i < index->track_firsts[row->key + 1]; i++)
        events += index->trace->blocks.items[index->track_blocks[i]].event_count;
    reply_text(question, "name", track->name);
    reply_integer(question, "tid", track->tid);
    reply_text(question, "executor", track->executor);
    reply_count(question, "events", events);
    reply_raw(question, "has", "[");
    for (enum side side = 0; side < SIDES; side++)
        if (row->sides[side])
            reply_text(question, nullptr, side_names[side]);
    reply_close(question, "]");
}

/* Frames, a plot or a task. */
static void write_named(struct question *question, const struct row *row) {
    const struct trace_site *site = &question->index->trace->sites.items[row->site];
    struct box total = lane_total(&row->lanes.items[0]);
    reply_text(question, "name", site->name);
    reply_text(question, "domain", site->domain);
    reply_count(question, "count", total.count);
    if (row->kind == FRAMES_ROW) {
        reply_count(question, "longest", box_longest(&total));
    } else if (row->kind == PLOT_ROW) {
        reply_real(question, "min", total.plot.min);
        reply_real(question, "max", total.plot.max);
    } else {
        reply_id(question, "task", row->key);
        reply_integer(question, "start", total.start);
        reply_integer(question, "end", total.end);
    }
}

static void write_row(struct question *question, const char *key, const struct row *row) {
    reply_raw(question, key, "{");
    reply_text(question, "id", row->id);
    reply_text(question, "kind", timeline_row_kind_names[row->kind]);
    reply_count(question, "process", row->process);
    reply_count(question, "lanes", index_lane_count(question->index, row));
    if (row->kind == THREAD_ROW)
        write_thread(question, row);
    else if (row->kind == RANGES_ROW)
        reply_text(question, "name", "Ranges");
    else
        write_named(question, row);
    reply_close(question, "}");
}

/* The writer's samples have a track that is no thread. */
static bool is_shown(const struct index *index, const struct row *row) {
    bool shown = row->kind != THREAD_ROW || index->trace->tracks.items[row->key].tid || index_lane_count(index, row);
    for (enum side side = 0; side < SIDES; side++)
        shown |= row->sides[side] != nullptr;
    return shown;
}

void answer_rows(struct question *question) {
    struct index *index = question->index;
    write_processes(question);
    index_lock(index);
    const struct row **rows = memory_zeroed(index->rows.count + 1, sizeof *rows);
    size_t count = 0;
    for (size_t i = 0; i < index->rows.count; i++)
        if (is_shown(index, index->rows.items[i]))
            rows[count++] = index->rows.items[i];
    qsort_r(rows, count, sizeof *rows, compare_rows, index->trace);
    reply_raw(question, "rows", "[");
    for (size_t i = 0; i < count; i++)
        write_row(question, nullptr, rows[i]);
    reply_close(question, "]");
    index_unlock(index);
    free(rows);
}

void answer_task(struct question *question) {
    struct index *index = question->index;
    uint32_t process = (uint32_t)asked_integer(question, "process", 0, UINT32_MAX, 0);
    uint64_t id = 0;
    struct error error;
    if (!parse_count(asked_text(question, "id", ""), &id, &error))
        question_fail(question, BAD_PARAMETER, "id: %s", error.message);
    if (question_stands(question) && !task_row_add(index, process, id, &error))
        question_fail(question, UNANSWERABLE, "%s", error.message);
    index_lock(index);
    const struct row *row = task_row_find(index, process, id);
    if (row)
        write_row(question, "row", row);
    else
        question_fail(question, NOT_FOUND, "that process has no task %" PRIu64, id);
    index_unlock(index);
}
