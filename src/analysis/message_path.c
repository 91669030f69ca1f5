#include "analysis/message_path.h"

#include <stdlib.h>

#define NO_LEG UINT32_MAX

struct path_cursor {
    size_t receipts_left; /* going back, the path uses each once, so messages of no duration cannot make it circle */
    uint32_t leg, site;   /* going forward: the first leg that is not over, and what is open */
    int64_t time;
};

static const struct receipt *latest_wait(struct path_cursor *cursor, const struct inbox *inbox, int64_t time) {
    while (cursor->receipts_left) {
        const struct receipt *receipt = &inbox->receipts.items[--cursor->receipts_left];
        if (receipt->waited && receipt->time <= time)
            return receipt;
    }
    return nullptr;
}

static void go_back(struct message_path *path, const struct receipts *receipts, uint32_t track) {
    for (int64_t end = receipts->inboxes[track].last_active;;) {
        const struct inbox *inbox = &receipts->inboxes[track];
        const struct receipt *wait = latest_wait(&path->cursors[track], inbox, end);
        int64_t start = wait && wait->time > inbox->first_active ? wait->time : inbox->first_active;
        ARRAY_PUSH(path->legs, (struct path_leg){start, end, track, NO_LEG});
        if (!wait || wait->sent < receipts->window.from)
            return;
        path->transit += start - wait->sent;
        track = wait->sender;
        end = wait->sent;
    }
}

static void put_in_order(struct message_path *path) {
    struct path_leg *legs = path->legs.items;
    for (size_t low = 0, high = path->legs.count - 1; low < high; low++, high--) {
        struct path_leg leg = legs[low];
        legs[low] = legs[high];
        legs[high] = leg;
    }
    for (uint32_t i = (uint32_t)path->legs.count; i--;) {
        legs[i].next = path->cursors[legs[i].track].leg;
        path->cursors[legs[i].track].leg = i;
    }
}

void message_path_find(struct message_path *path, const struct receipts *receipts) {
    const struct trace *trace = receipts->everything.trace;
    *path = (struct message_path){.shares = memory_zeroed(trace->names.count, sizeof *path->shares),
                                  .trace = trace,
                                  .cursors = memory_zeroed(trace->tracks.count, sizeof *path->cursors)};
    uint32_t last = 0;
    for (uint32_t i = 0; i < trace->tracks.count; i++) {
        path->cursors[i] = (struct path_cursor){receipts->inboxes[i].receipts.count, NO_LEG, 0, INT64_MIN};
        last = receipts->inboxes[i].last_active > receipts->inboxes[last].last_active ? i : last;
    }
    if (!trace->tracks.count || receipts->inboxes[last].last_active == INT64_MIN)
        return;
    go_back(path, receipts, last);
    put_in_order(path);
    /* What no zone claims stays with the empty name. */
    path->shares[0].time = path->legs.items[path->legs.count - 1].end - path->legs.items[0].start - path->transit;
}

void message_path_free(struct message_path *path) {
    free(path->legs.items);
    free(path->shares);
    free(path->cursors);
}

/* Gives the path's time since the thread's last change to what was open, which is now `site`. */
static void change(struct message_path *path, uint32_t track, int64_t time, uint32_t site) {
    struct path_cursor *cursor = &path->cursors[track];
    while (cursor->leg != NO_LEG && path->legs.items[cursor->leg].start < time) {
        const struct path_leg *leg = &path->legs.items[cursor->leg];
        int64_t from = leg->start > cursor->time ? leg->start : cursor->time, to = leg->end < time ? leg->end : time;
        if (to > from) {
            struct path_share *share = &path->shares[path->trace->site_names.items[cursor->site]];
            share->site = cursor->site;
            share->time += to - from;
            path->shares[0].time -= to - from;
        }
        if (leg->end > time)
            break;
        cursor->leg = leg->next;
    }
    cursor->time = time > cursor->time ? time : cursor->time;
    cursor->site = site;
}

static uint32_t innermost(const struct place *place) {
    return place->zone ? place->zone->site : place->task ? place->task->site : 0;
}

static void on_begin(void *context, struct span *span, const struct place *place) {
    change(context, place->track, span->start, span->site);
}

/* The unfinished zones of a suspended task end too, but on no thread. */
static void on_end(void *context, const struct span *span, const struct place *place) {
    if (span->kind == SPAN_ZONE && !place->outliving && (!place->task || place->task->state == TASK_RUNNING))
        change(context, place->track, span->end, innermost(place));
}

static void on_task_event(void *context, const struct trace_event *event, struct task *task, const struct task *before,
                          const struct place *place) {
    if (event && (task->state == TASK_RUNNING) != (before->state == TASK_RUNNING))
        change(context, task->track, event->time, task->state == TASK_RUNNING ? task->site : innermost(place));
    else if (event && event->kind == EVENT_TASK_RENAME && place->task == task)
        change(context, place->track, event->time, innermost(place));
}

struct visitor message_path_visitor(struct message_path *path) {
    return (struct visitor){
        .context = path, .span_begin = on_begin, .span_end = on_end, .task_event = on_task_event, .files_apart = true};
}
