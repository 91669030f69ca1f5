#include "analysis/task_links.h"

#include <stdlib.h>

const char *const link_kind_names[LINK_KINDS] = {"create", "ready", "wake", "future", "message"};

struct queue_key {
    uint32_t scope;
    uint64_t key;
};

static uint32_t add_entry(struct task_links *links, struct link_entry entry) {
    uint32_t at = (uint32_t)links->entries.count;
    if (links->free_entries.count)
        at = links->free_entries.items[--links->free_entries.count];
    ARRAY_EXTEND(links->entries, at + 1);
    links->entries.items[at] = entry;
    return at;
}

static struct link_entry remove_entry(struct task_links *links, uint32_t at) {
    ARRAY_PUSH(links->free_entries, at);
    return links->entries.items[at];
}

static struct link_entry give(const struct task_links *links, const struct actor *giver, int64_t time) {
    return (struct link_entry){.source = links->visitor.give(links->visitor.context, giver, time), .given = true};
}

static void take(const struct task_links *links, const struct link_entry *given, enum link_kind kind,
                 const struct actor *taker, int64_t time) {
    if (task_lives_in_window(links->lives, time))
        links->visitor.take(links->visitor.context, &given->source, kind, taker, time);
}

static void drop(const struct task_links *links, const struct link_entry *given) {
    if (links->visitor.drop)
        links->visitor.drop(links->visitor.context, &given->source);
}

static void link_now(const struct task_links *links, enum link_kind kind, const struct actor *giver,
                     const struct actor *taker, int64_t time) {
    struct link_entry given = give(links, giver, time);
    take(links, &given, kind, taker, time);
    drop(links, &given);
}

/* A wake that overtook its suspension holds up only what follows that. */
static void settle_early_wake(struct task_links *links, const struct trace_event *event, const struct actor *task) {
    uint32_t at = map_remove(&links->early_wakes, task->life->slot, 0);
    if (at == MAP_NONE)
        return;
    struct link_entry given = remove_entry(links, at);
    if (event && event->kind == EVENT_TASK_SUSPEND)
        take(links, &given, LINK_WAKE, task, event->time);
    drop(links, &given);
}

static void on_changed(void *context, const struct trace_event *event, const struct task_life *life,
                       const struct task *task, const struct task *before, const struct actor *actor) {
    struct task_links *links = context;
    struct actor subject = {life, task->track, 0};
    if (!event || event->kind == EVENT_TASK_SUSPEND || event->kind == EVENT_TASK_FINISH) {
        settle_early_wake(links, event, &subject);
    } else if (event->kind == EVENT_TASK_CREATE || event->kind == EVENT_TASK_STAGE) {
        link_now(links, LINK_CREATE, actor, &subject, event->time);
    } else if (before->state == TASK_STAGED && task->state == TASK_RUNNABLE) {
        link_now(links, LINK_READY, actor, &subject, event->time);
    } else if (before->state == TASK_SUSPENDED && task->state != TASK_SUSPENDED) {
        if (event->kind == EVENT_TASK_WAKE || actor->life)
            link_now(links, LINK_WAKE, actor, &subject, event->time);
    } else if (event->kind == EVENT_TASK_WAKE && task->state == TASK_RUNNING &&
               map_get(&links->early_wakes, life->slot, 0) == MAP_NONE) {
        map_put(&links->early_wakes, life->slot, 0, add_entry(links, give(links, actor, event->time)));
    }
}

static struct queue_key key_of(struct task_links *links, const struct trace_event *event, enum link_kind kind,
                               uint32_t track) {
    uint32_t scope = kind == LINK_FUTURE ? 2 * (links->lives->filter->trace->tracks.items[track].process + 1) : 0;
    if (event->text_size || event->operands[0])
        return (struct queue_key){scope + 1, flow_ids_add(&links->ids, flow_id_of(event))};
    return (struct queue_key){scope, event->operands[1]};
}

/* A queue holds only what was given, or only takers. Returns null if it is empty. */
static struct link_entry *queue_first(const struct task_links *links, struct queue_key key) {
    uint32_t last = map_get(&links->queues, key.scope, key.key);
    return last == MAP_NONE ? nullptr : &links->entries.items[links->entries.items[last].next];
}

static void queue_push(struct task_links *links, struct queue_key key, struct link_entry entry) {
    uint32_t at = add_entry(links, entry), last = map_put(&links->queues, key.scope, key.key, at);
    struct link_entry *entries = links->entries.items;
    entries[at].next = last == MAP_NONE ? at : entries[last].next;
    if (last != MAP_NONE)
        entries[last].next = at;
}

static struct link_entry queue_pop(struct task_links *links, struct queue_key key) {
    uint32_t last = map_get(&links->queues, key.scope, key.key), first = links->entries.items[last].next;
    if (first == last)
        map_remove(&links->queues, key.scope, key.key);
    links->entries.items[last].next = links->entries.items[first].next;
    return remove_entry(links, first);
}

/* The taker was recorded first: it announced its wait, or two clocks disagree. */
static void take_late(struct task_links *links, struct queue_key key, const struct link_entry *given,
                      enum link_kind kind, int64_t time) {
    struct link_entry waiting = queue_pop(links, key);
    const struct task_life *life =
        waiting.taker.slot == NO_TASK ? nullptr : &links->lives->lives.items[waiting.taker.slot];
    links->unmatched--;
    if (life && life->number != waiting.taker.number)
        return;
    if (life)
        task_lives_catch_up(links->lives, life->track, time);
    take(links, given, kind, &(struct actor){life, waiting.taker.track, 0}, time);
}

static void on_fulfil(struct task_links *links, struct queue_key key, struct link_entry given, int64_t time) {
    struct link_entry *first;
    while ((first = queue_first(links, key)) && !first->given)
        take_late(links, key, &given, LINK_FUTURE, time);
    if (first) {
        drop(links, first);
        first->source = given.source;
    } else {
        queue_push(links, key, given);
    }
}

static void on_send(struct task_links *links, struct queue_key key, struct link_entry given, int64_t time) {
    const struct link_entry *first = queue_first(links, key);
    if (first && !first->given) {
        take_late(links, key, &given, LINK_MESSAGE, time);
        drop(links, &given);
    } else {
        queue_push(links, key, given);
    }
}

static void on_taking(struct task_links *links, struct queue_key key, enum link_kind kind, const struct actor *actor,
                      int64_t time) {
    const struct link_entry *first = queue_first(links, key);
    if (!first || !first->given) {
        const struct task_life *life = actor->life;
        links->unmatched++;
        queue_push(links, key,
                   (struct link_entry){.taker = {life ? life->slot : NO_TASK, life ? life->number : 0, actor->track}});
        return;
    }
    take(links, first, kind, actor, time);
    if (kind == LINK_MESSAGE) {
        drop(links, first);
        queue_pop(links, key);
    }
}

static void on_signalled(void *context, const struct trace_event *event, const struct actor *actor) {
    struct task_links *links = context;
    enum link_kind kind = event->kind == EVENT_FULFIL || event->kind == EVENT_AWAITED ? LINK_FUTURE : LINK_MESSAGE;
    struct queue_key key = key_of(links, event, kind, actor->track);
    if (event->kind == EVENT_FULFIL)
        on_fulfil(links, key, give(links, actor, event->time), event->time);
    else if (event->kind == EVENT_SEND)
        on_send(links, key, give(links, actor, event->time), event->time);
    else
        on_taking(links, key, kind, actor, event->time);
}

void task_links_observe(struct task_links *links, struct task_lives *lives, struct link_visitor visitor) {
    *links = (struct task_links){.lives = lives, .visitor = visitor};
    task_lives_observe(lives,
                       (struct task_observer){.context = links, .changed = on_changed, .signalled = on_signalled});
}

void task_links_free(struct task_links *links) {
    free(links->entries.items);
    free(links->free_entries.items);
    map_free(&links->queues);
    map_free(&links->early_wakes);
    flow_ids_free(&links->ids);
}
