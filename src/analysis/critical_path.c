#include "analysis/critical_path.h"

#include <stdlib.h>

#include "analysis/health.h"

static uint32_t hold(struct critical_path *path, uint32_t node) {
    path->nodes.items[node].holders++;
    return node;
}

static void release(struct critical_path *path, uint32_t at) {
    while (at && !--path->nodes.items[at].holders) {
        uint32_t previous = path->nodes.items[at].previous;
        path->nodes.items[at].previous = path->free_node;
        path->free_node = at;
        at = previous;
    }
}

static struct path_tip *tip_of(const struct critical_path *path, const struct actor *actor) {
    return actor->life ? &path->task_tips.items[actor->life->slot] : &path->thread_tips[actor->track];
}

/* Makes the actor's chain one that comes from the source. */
static void begin_step(struct critical_path *path, const struct actor *actor, const struct link_source *source,
                       enum link_kind via, int64_t time) {
    uint32_t at = path->free_node;
    if (at) {
        path->free_node = path->nodes.items[at].previous;
    } else {
        at = (uint32_t)path->nodes.count;
        ARRAY_EXTEND(path->nodes, at + 1);
    }
    const struct task_life *life = actor->life;
    path->nodes.items[at] = (struct path_node){
        .step = {life ? life->id : 0, life ? life->number : NO_TASK, life ? life->site : 0, actor->track, via, time,
                 source->time, source->length},
        .previous = hold(path, (uint32_t)source->user),
        .holders = 1,
    };
    struct path_tip *tip = tip_of(path, actor);
    release(path, tip->node);
    *tip = (struct path_tip){at, source->length};
}

static struct link_source on_give(void *context, const struct actor *giver, int64_t time) {
    const struct path_tip *tip = tip_of(context, giver);
    return (struct link_source){hold(context, tip->node), tip->length, time};
}

static void on_take(void *context, const struct link_source *source, enum link_kind kind, const struct actor *taker,
                    int64_t time) {
    if (source->length > tip_of(context, taker)->length)
        begin_step(context, taker, source, kind, time);
}

static void on_drop(void *context, const struct link_source *source) {
    release(context, (uint32_t)source->user);
}

static void on_began(void *context, const struct task_life *life) {
    struct critical_path *path = context;
    ARRAY_EXTEND(path->task_tips, life->slot + 1);
}

static void on_ran(void *context, const struct actor *actor, int64_t from, int64_t to) {
    struct critical_path *path = context;
    struct path_tip *tip = tip_of(path, actor);
    if (!tip->node)
        begin_step(path, actor, &(struct link_source){}, LINK_KINDS, from);
    struct path_step *step = &path->nodes.items[tip->node].step;
    if (step->running == tip->length) {
        step->start = from;
        step->track = actor->track;
    }
    add_time(&tip->length, to - from);
    add_time(&path->work, to - from);
    if (tip->length > path->span) {
        uint32_t beaten = path->last_node;
        path->last_node = hold(path, tip->node);
        release(path, beaten);
        path->span = tip->length;
        path->end = to;
    }
}

static void on_changed(void *context, const struct trace_event *, const struct task_life *life, const struct task *,
                       const struct task *, const struct actor *) {
    struct critical_path *path = context;
    path->nodes.items[path->task_tips.items[life->slot].node].step.site = life->site;
}

static void on_ended(void *context, const struct task_life *life) {
    struct critical_path *path = context;
    release(path, path->task_tips.items[life->slot].node);
    path->task_tips.items[life->slot] = (struct path_tip){};
}

void critical_path_observe(struct critical_path *path, struct task_lives *lives) {
    *path = (struct critical_path){};
    ARRAY_EXTEND(path->nodes, 1);
    path->thread_tips = memory_zeroed(lives->filter->trace->tracks.count, sizeof *path->thread_tips);
    task_links_observe(&path->links, lives, (struct link_visitor){path, on_give, on_take, on_drop});
    task_lives_observe(lives, (struct task_observer){path, on_began, on_ran, on_changed, nullptr, on_ended});
}

void critical_path_free(struct critical_path *path) {
    task_links_free(&path->links);
    free(path->nodes.items);
    free(path->task_tips.items);
    free(path->thread_tips);
}

struct path_step *critical_path_steps(const struct critical_path *path, size_t *count) {
    const struct path_node *nodes = path->nodes.items;
    *count = 0;
    for (uint32_t at = path->last_node; at; at = nodes[at].previous)
        ++*count;
    struct path_step *steps = memory_zeroed(*count, sizeof *steps), *step = steps + *count;
    int64_t length = path->span, end = path->end;
    for (uint32_t at = path->last_node; at; at = nodes[at].previous) {
        *--step = nodes[at].step;
        step->running = length - nodes[at].step.running;
        step->start = step->start < end ? step->start : end;
        step->end = end;
        length = nodes[at].step.running;
        end = nodes[at].step.end;
    }
    return steps;
}

struct path_gaps critical_path_gaps(const struct critical_path *path) {
    const struct task_lives *lives = path->links.lives;
    const struct trace *trace = lives->filter->trace;
    struct health health = {};
    health_add(&health, trace);
    const char *const causes[] = {
        health.sample_rate > 1 ? "tasks were sampled" : nullptr,
        health.lost_events || health.damaged_streams || health.unrecorded_processes ? "events were lost" : nullptr,
        health.wrapped ? "the flight recorder wrapped" : nullptr,
        health.truncated_files ? "the trace is cut short" : nullptr,
        lives->paused ? "the recording or a domain was paused" : nullptr,
        lives->late_tasks ? "tasks began unrecorded" : nullptr,
        path->links.unmatched ? "a future or message has no recorded source" : nullptr,
        lives->window.from > trace->start || lives->window.to < trace->end ? "only a time window was read" : nullptr,
    };
    struct path_gaps gaps = {};
    for (size_t i = 0; i < sizeof causes / sizeof *causes; i++)
        if (causes[i])
            gaps.causes[gaps.count++] = causes[i];
    return gaps;
}
