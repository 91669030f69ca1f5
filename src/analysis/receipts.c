#include "analysis/receipts.h"

#include <stdlib.h>

#include "wire/collectives.h"

void receipts_init(struct receipts *receipts, const struct trace *trace, struct time_window window) {
    *receipts = (struct receipts){.everything = filter_create(trace),
                                  .window = window,
                                  .inboxes = memory_zeroed(trace->tracks.count, sizeof *receipts->inboxes)};
    flows_init(&receipts->flows, &receipts->everything, false);
    for (size_t i = 0; i < trace->tracks.count; i++)
        receipts->inboxes[i] = (struct inbox){.first_active = INT64_MAX, .last_active = INT64_MIN};
}

void receipts_free(struct receipts *receipts) {
    for (size_t i = 0; i < receipts->everything.trace->tracks.count; i++)
        free(receipts->inboxes[i].receipts.items);
    free(receipts->inboxes);
    flows_free(&receipts->flows);
    filter_free(&receipts->everything);
}

static struct inbox *note_activity(struct receipts *receipts, uint32_t track, int64_t time) {
    struct inbox *inbox = &receipts->inboxes[track];
    if (time >= receipts->window.from && time <= receipts->window.to) {
        inbox->first_active = time < inbox->first_active ? time : inbox->first_active;
        inbox->last_active = time > inbox->last_active ? time : inbox->last_active;
    }
    return inbox;
}

static void on_begin(void *context, struct span *span, const struct place *place) {
    note_activity(context, place->track, span->start)->since = span->start;
}

static void on_end(void *context, const struct span *span, const struct place *place) {
    if (span->kind == SPAN_ZONE && span->finished)
        note_activity(context, place->track, span->end)->since = span->end;
}

static void on_task_event(void *context, const struct trace_event *event, struct task *, const struct task *,
                          const struct place *place) {
    if (event)
        note_activity(context, place->track, event->time)->since = event->time;
}

static void on_event(void *context, const struct trace_event *event, const struct place *place) {
    struct receipts *receipts = context;
    if (event->kind != EVENT_SEND && event->kind != EVENT_RECEIVE)
        return;
    flows_add_event(&receipts->flows, event, place);
    struct inbox *inbox = note_activity(receipts, place->track, event->time);
    if (event->kind == EVENT_SEND)
        inbox->since = event->time;
    else
        ARRAY_PUSH(inbox->receipts, (struct receipt){.time = event->time,
                                                     .since = place->zone ? inbox->since : event->time,
                                                     .sender = NO_SENDER});
}

struct visitor receipts_visitor(struct receipts *receipts) {
    return (struct visitor){.context = receipts,
                            .span_begin = on_begin,
                            .span_end = on_end,
                            .event = on_event,
                            .task_event = on_task_event,
                            .files_apart = true};
}

/* Those of one time are filled in order, so the first free one can be searched for. */
static struct receipt *first_free_at(const struct inbox *inbox, int64_t time) {
    size_t low = 0, high = inbox->receipts.count - 1;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const struct receipt *receipt = &inbox->receipts.items[middle];
        if (receipt->time < time || (receipt->time == time && receipt->sender != NO_SENDER))
            low = middle + 1;
        else
            high = middle;
    }
    return &inbox->receipts.items[low];
}

static void find_senders(struct receipts *receipts, const struct flow *flow) {
    bool collective = !flow->id.text && flow->id.high && id_is_collective(flow->id.low);
    for (const struct flow_step *send = flow->steps.items; send < flow->steps.items + flow->steps.count; send++) {
        if (send->kind != STEP_SEND)
            continue;
        if (send->partner == NO_STEP) {
            receipts->inboxes[send->track].unreceived +=
                !collective && send->start >= receipts->window.from && send->start <= receipts->window.to;
            continue;
        }
        const struct flow_step *receive = &flow->steps.items[send->partner];
        struct receipt *receipt = first_free_at(&receipts->inboxes[receive->track], receive->start);
        receipt->sent = send->start < receive->start ? send->start : receive->start;
        receipt->bytes = send->bytes;
        receipt->sender = send->track;
        receipt->site = receive->site & EVENT_MAX_SITE;
        receipt->collective = collective;
    }
}

/* One call may complete several receives, and stamp them all at its end. Each then adds only what the earlier ones
 * have not explained. */
static void find_waits(struct inbox *inbox) {
    int64_t explained = INT64_MIN, previous = INT64_MIN;
    for (struct receipt *receipt = inbox->receipts.items; receipt < inbox->receipts.items + inbox->receipts.count;
         previous = receipt++->time) {
        if (receipt->sender == NO_SENDER)
            continue;
        int64_t from = receipt->sent > previous && previous > receipt->since ? previous : receipt->since;
        from = explained > from ? explained : from;
        if (receipt->sent > from) {
            receipt->waited = receipt->sent - from;
            explained = receipt->sent;
        }
    }
}

void receipts_finish(struct receipts *receipts) {
    struct flow flow = {};
    for (uint32_t i = 0; i < flows_count(&receipts->flows); i++)
        if (flows_read(&receipts->flows, i, &flow))
            find_senders(receipts, &flow);
    flow_free(&flow);
    for (size_t i = 0; i < receipts->everything.trace->tracks.count; i++)
        if (receipts->inboxes[i].receipts.count)
            find_waits(&receipts->inboxes[i]);
}
