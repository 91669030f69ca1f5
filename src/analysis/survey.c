#include "analysis/survey.h"

#include "base/order.h"

#include <stdlib.h>

static const struct {
    const char *key, *explanation;
} mistakes[MISTAKE_COUNT] = {
    [MISTAKE_STRAY_END] = {"stray_end", "a stray end, with no zone open"},
    [MISTAKE_DATA_OUTSIDE_ZONE] = {"data_outside_zone", "data with no zone open"},
    [MISTAKE_UNKNOWN_RANGE] = {"unknown_range", "the end of an unknown range"},
    [MISTAKE_TOO_DEEP] = {"too_deep", "nested too deep"},
    [MISTAKE_ENTER_RUNNING_TASK] = {"enter_running_task", "entered a running task"},
    [MISTAKE_FINISHED_TASK] = {"finished_task", "used a finished task"},
    [MISTAKE_TASK_NOT_RUNNING] = {"task_not_running", "left a task that did not run there"},
    [MISTAKE_UNKNOWN_ADDRESS] = {"unknown_address", "freed an unknown address"},
    [MISTAKE_LIVE_ADDRESS] = {"live_address", "allocated an address that was live"},
    [MISTAKE_LOCK_NOT_HELD] = {"lock_not_held", "released a lock that was not held"},
};

const char *mistake_key(enum mistake mistake) {
    return mistakes[mistake].key;
}

const char *mistake_explanation(enum mistake mistake) {
    return mistakes[mistake].explanation;
}

void survey_init(struct survey *survey, const struct trace *trace) {
    *survey = (struct survey){.trace = trace, .tracks = memory_zeroed(trace->tracks.count, sizeof *survey->tracks)};
    for (size_t i = 0; i < trace->blocks.count; i++) {
        const struct trace_block *block = &trace->blocks.items[i];
        struct track_tally *tally = &survey->tracks[block->track];
        if (!block->event_count)
            continue;
        tally->first_time = tally->events ? tally->first_time : block->first_time;
        tally->last_time = block->last_time;
        tally->events += block->event_count;
        tally->lost_events += block->lost_events;
        tally->stalled_ns += block->stalled_ns;
    }
}

static void on_span_end(void *context, const struct span *span, const struct place *place) {
    struct survey *survey = context;
    if (span->finished) {
        survey->tracks[span->track].zones += span->kind == SPAN_ZONE;
        return;
    }
    const struct task *task = span->kind == SPAN_ZONE ? place->task : nullptr;
    ARRAY_PUSH(survey->open, (struct open_span){.kind = span->kind,
                                                .site = span->site,
                                                .track = span->track,
                                                .depth = span->depth,
                                                .start = span->start,
                                                .process = survey->trace->tracks.items[span->track].process,
                                                .task_site = task ? task->site : 0,
                                                .task = task ? task->id : 0});
}

static void on_mistake(void *context, enum mistake mistake, uint32_t site, int64_t time, const struct place *place) {
    struct survey *survey = context;
    /* Most pools have no name, so these are told apart by their line of source. */
    bool by_source = mistake == MISTAKE_UNKNOWN_ADDRESS || mistake == MISTAKE_LIVE_ADDRESS;
    uint32_t name = by_source ? site : survey->trace->site_names.items[site];
    uint32_t position = map_number(&survey->mistake_positions, mistake, name, survey->mistakes.count);
    if (position == survey->mistakes.count)
        ARRAY_PUSH(survey->mistakes, (struct mistake_tally){mistake, site, place->track, time, 0});
    struct mistake_tally *tally = &survey->mistakes.items[position];
    if (time < tally->first_time)
        *tally = (struct mistake_tally){mistake, site, place->track, time, tally->count};
    tally->count++;
}

struct visitor survey_visitor(struct survey *survey) {
    return (struct visitor){.context = survey, .span_end = on_span_end, .mistake = on_mistake, .files_apart = true};
}

static int compare_open(const void *left, const void *right) {
    const struct open_span *a = left, *b = right;
    const int orders[] = {
        ORDER(a->kind, b->kind),   ORDER(a->process, b->process),
        ORDER(a->task, b->task),   a->task ? 0 : ORDER(a->track, b->track),
        ORDER(a->start, b->start), ORDER(a->depth, b->depth),
    };
    for (size_t i = 0; i < sizeof orders / sizeof *orders; i++)
        if (orders[i])
            return orders[i];
    return 0;
}

static int compare_mistakes(const void *left, const void *right) {
    const struct mistake_tally *a = left, *b = right;
    return a->count != b->count ? ORDER(b->count, a->count) : ORDER(a->first_time, b->first_time);
}

void survey_finish(struct survey *survey) {
    ARRAY_SORT(survey->open, compare_open);
    ARRAY_SORT(survey->mistakes, compare_mistakes);
}

void survey_free(struct survey *survey) {
    free(survey->tracks);
    free(survey->open.items);
    free(survey->mistakes.items);
    map_free(&survey->mistake_positions);
}
