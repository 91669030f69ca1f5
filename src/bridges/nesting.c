#include "nesting.h"

#define FIRST_DEPTH 32

static struct table tasks, ranges;

static bool enlarge(struct zone **zones, uint32_t *capacity, uint32_t used, uint32_t wanted) {
    struct zone *larger = wanted <= MAX_DEPTH ? zl_bridge_allocate(wanted * sizeof *larger) : nullptr;
    if (!larger)
        return false;
    if (used)
        memcpy(larger, *zones, used * sizeof *larger);
    zl_bridge_release(*zones, *capacity * sizeof *larger);
    *zones = larger;
    *capacity = wanted;
    return true;
}

static bool has_room(struct bridge_thread *thread) {
    if (thread->depth < thread->capacity)
        return true;
    uint32_t wanted = thread->capacity ? 2 * thread->capacity : FIRST_DEPTH;
    return enlarge(&thread->zones, &thread->capacity, thread->depth, wanted);
}

static void begin_zone(const struct consumer *consumer, struct bridge_thread *thread, const zl_event *event) {
    if (thread->strand.hidden || !has_room(thread)) {
        thread->strand.hidden++;
        return;
    }
    struct zone *zone = &thread->zones[thread->depth++];
    zone->label = label_of(event);
    consumer->open(thread, zone, false);
}

static bool must_nest(const struct consumer *consumer, const struct label *label, const struct label *other) {
    return !consumer->stack_per_domain || strcmp(label->site->domain->name, other->site->domain->name) == 0;
}

/* Ends the zone that has `inner` others inside it, which are split around that. Returns whether there was one. */
static bool end_zone(const struct consumer *consumer, struct bridge_thread *thread, uint64_t inner) {
    if (inner < thread->strand.hidden)
        return thread->strand.hidden--;
    inner -= thread->strand.hidden;
    if (inner >= thread->depth - thread->strand.floor)
        return false;
    struct zone *top = &thread->zones[--thread->depth], *ending = top - inner, *zone;
    struct label *label = ending->label;
    for (zone = top; zone > ending; zone--)
        if (must_nest(consumer, label, zone->label))
            consumer->close(thread, zone, true);
    consumer->close(thread, ending, false);
    for (; zone < top; zone++) {
        *zone = zone[1];
        if (must_nest(consumer, label, zone->label))
            consumer->open(thread, zone, true);
    }
    label_drop(label);
    return true;
}

static void replace_label(struct label **label, struct label *by) {
    if (*label)
        label_drop(*label);
    *label = by;
}

static void begin_naming(struct strand *strand, const zl_event *event) {
    struct naming *naming = zl_bridge_allocate(sizeof *naming);
    if (naming) {
        *naming = (struct naming){strand->naming, label_of(event)};
        strand->naming = naming;
    }
}

static void end_naming(struct strand *strand) {
    struct naming *naming = strand->naming;
    if (naming) {
        strand->naming = naming->outer;
        label_drop(naming->label);
        zl_bridge_release(naming, sizeof *naming);
    }
}

static void release_stack(struct strand *strand, struct zone *zones, uint32_t depth, uint32_t capacity) {
    while (strand->naming)
        end_naming(strand);
    while (depth)
        label_drop(zones[--depth].label);
    zl_bridge_release(zones, capacity * sizeof *zones);
}

static void name_task(struct task *task, const struct label *like) {
    if (!task->label->size && like && like->size)
        replace_label(&task->label, zl_bridge_label(task->label->site, (zl_str){like->name, like->size}, true));
}

/* A bridge that starts late meets tasks that it did not see created. Null without memory. */
static struct task *task_at(const struct consumer *consumer, struct place *place) {
    struct task *task = place_entry(place);
    if (!task && (task = zl_bridge_allocate(consumer->task_size))) {
        task->label = label_named("");
        zl_bridge_fill_place(place, &task->entry);
    }
    return task;
}

static void mention_task(const struct consumer *consumer, struct bridge_thread *thread, const zl_event *event) {
    bool created = event->kind == ZL_EVENT_TASK_CREATE || event->kind == ZL_EVENT_TASK_STAGE;
    bool named = created || event->kind == ZL_EVENT_TASK_RENAME;
    if (!named && !consumer->mention)
        return;
    struct place place = zl_bridge_lock_place(&tasks, event->operands[0], 0);
    struct task *task = created ? task_at(consumer, &place) : place_entry(&place);
    if (task && named)
        replace_label(&task->label, created ? label_of(event) : zl_bridge_label(task->label->site, event->name, true));
    if (task && created) {
        name_task(task, thread->strand.naming ? thread->strand.naming->label : nullptr);
        if (!task->label->size && thread->task)
            replace_label(&task->creator, label_copy(thread->task->segment.label));
    }
    if (task && consumer->mention)
        consumer->mention(thread, task->label, event);
    place_unlock(&place);
}

static void swap_strands(struct bridge_thread *thread, struct task *task) {
    struct strand strand = thread->strand;
    thread->strand = task->strand;
    task->strand = strand;
}

static void bring_zones(const struct consumer *consumer, struct bridge_thread *thread, struct task *task) {
    uint32_t brought = 0;
    for (; brought < task->depth && has_room(thread); brought++) {
        struct zone *zone = &thread->zones[thread->depth++];
        *zone = task->zones[brought];
        if (!task->keeps_zones)
            consumer->open(thread, zone, true);
    }
    for (; task->depth > brought; thread->strand.hidden++) {
        struct zone *zone = &task->zones[--task->depth];
        if (task->keeps_zones)
            consumer->close(thread, zone, false);
        label_drop(zone->label);
    }
    task->depth = 0;
}

/* Zones that a finished task leaves open never end, so the part that closes here completes nothing. */
static void take_zones(const struct consumer *consumer, struct bridge_thread *thread, struct task *task,
                       bool finished) {
    uint32_t floor = thread->strand.floor, count = thread->depth - floor;
    bool kept = !finished && (count <= task->capacity || enlarge(&task->zones, &task->capacity, 0, count));
    task->depth = kept ? count : 0;
    while (thread->depth > floor) {
        struct zone *zone = &thread->zones[--thread->depth];
        if (!kept || !task->keeps_zones)
            consumer->close(thread, zone, true);
        if (kept)
            task->zones[thread->depth - floor] = *zone;
        else
            label_drop(zone->label);
    }
    thread->strand.hidden += count - task->depth;
}

static void run_task(const struct consumer *consumer, struct bridge_thread *thread, struct task *task,
                     const zl_event *event) {
    task->outer = thread->task;
    thread->task = task;
    swap_strands(thread, task);
    thread->strand.floor = thread->depth;
    consumer->enter(thread, task, event);
    task->resumed = true;
    bring_zones(consumer, thread, task);
}

static void enter_task(const struct consumer *consumer, struct bridge_thread *thread, const zl_event *event) {
    struct place place = zl_bridge_lock_place(&tasks, event->operands[0], 0);
    struct task *task = task_at(consumer, &place);
    bool idle = task && !__atomic_exchange_n(&task->running, true, __ATOMIC_ACQUIRE);
    if (idle) {
        name_task(task, thread->executor);
        name_task(task, task->creator);
        if (!task->label->size)
            replace_label(&task->label, zl_bridge_label(task->label->site, str_of("task"), false));
        replace_label(&task->segment.label, label_copy(task->label));
        task->phase = event->operands[1];
    }
    place_unlock(&place);
    if (idle)
        run_task(consumer, thread, task, event);
}

static void leave_innermost(const struct consumer *consumer, struct bridge_thread *thread, const zl_event *event) {
    struct task *task = thread->task;
    take_zones(consumer, thread, task, event->kind == ZL_EVENT_TASK_FINISH);
    consumer->leave(thread, task, event);
    swap_strands(thread, task);
    thread->task = task->outer;
    __atomic_store_n(&task->running, false, __ATOMIC_RELEASE);
}

/* The bridge started while this task ran, so every zone that it has seen on the thread is the task's. */
static void adopt_zones(const struct consumer *consumer, struct bridge_thread *thread, const zl_event *event) {
    struct place place = zl_bridge_lock_place(&tasks, event->operands[0], 0);
    struct task *task = place_entry(&place) ? nullptr : task_at(consumer, &place);
    place_unlock(&place);
    if (task) {
        take_zones(consumer, thread, task, false);
        swap_strands(thread, task);
        task->resumed = true;
    }
}

static void finish_task(const struct consumer *consumer, struct bridge_thread *thread, const zl_event *event) {
    struct place place = zl_bridge_lock_place(&tasks, event->operands[0], 0);
    struct task *task = place_entry(&place);
    bool ours = task && (task == thread->task || !__atomic_load_n(&task->running, __ATOMIC_ACQUIRE));
    if (ours)
        place_clear(&place);
    place_unlock(&place);
    if (!ours)
        return;
    if (task != thread->task && task->keeps_zones)
        run_task(consumer, thread, task, event);
    if (consumer->mention)
        consumer->mention(thread, task->label, event);
    if (task == thread->task)
        leave_innermost(consumer, thread, event);
    release_stack(&task->strand, task->zones, task->depth, task->capacity);
    replace_label(&task->label, nullptr);
    replace_label(&task->creator, nullptr);
    replace_label(&task->segment.label, nullptr);
    zl_bridge_release(task, consumer->task_size);
}

static void start_range(const struct consumer *consumer, struct bridge_thread *thread, const zl_event *event) {
    struct range *range = zl_bridge_allocate(sizeof *range);
    if (!range)
        return;
    range->entry.key[0] = event->operands[0];
    range->zone.label = label_of(event);
    consumer->start_range(thread, range);
    struct place place = zl_bridge_lock_place(&ranges, event->operands[0], 0);
    zl_bridge_fill_place(&place, &range->entry);
    place_unlock(&place);
}

static void end_range(const struct consumer *consumer, struct bridge_thread *thread, const zl_event *event) {
    struct place place = zl_bridge_lock_place(&ranges, event->operands[0], 0);
    struct range *range = place_entry(&place);
    if (range)
        place_clear(&place);
    place_unlock(&place);
    if (range) {
        consumer->end_range(thread, range);
        label_drop(range->zone.label);
        zl_bridge_release(range, sizeof *range);
    }
}

/* Nothing is closed: what a profiler keeps for the thread may be gone by now. */
static void forget_thread(struct bridge_thread *thread, const zl_event *event) {
    release_stack(&thread->strand, thread->zones, thread->depth, thread->capacity);
    replace_label(&thread->executor, nullptr);
    zl_bridge_release(thread, sizeof *thread);
    *event->thread_data = nullptr;
}

void zl_bridge_follow(const struct consumer *consumer, const zl_event *event) {
    struct bridge_thread *thread = thread_of(event);
    if (!thread)
        return;
    switch (event->kind) {
    case ZL_EVENT_BEGIN:
        begin_zone(consumer, thread, event);
        break;
    case ZL_EVENT_END:
        end_zone(consumer, thread, event->operands[0]);
        break;
    case ZL_EVENT_NEXT:
        if (end_zone(consumer, thread, 0))
            begin_zone(consumer, thread, event);
        break;
    case ZL_EVENT_RANGE_START:
        start_range(consumer, thread, event);
        break;
    case ZL_EVENT_RANGE_END:
        end_range(consumer, thread, event);
        break;
    case ZL_EVENT_TASK_CREATE:
    case ZL_EVENT_TASK_STAGE:
    case ZL_EVENT_TASK_READY:
    case ZL_EVENT_TASK_WAKE:
    case ZL_EVENT_TASK_STOLEN:
    case ZL_EVENT_TASK_RENAME:
        mention_task(consumer, thread, event);
        break;
    case ZL_EVENT_TASK_ENTER:
        enter_task(consumer, thread, event);
        break;
    case ZL_EVENT_TASK_SUSPEND:
    case ZL_EVENT_TASK_YIELD:
        if (!thread->task)
            adopt_zones(consumer, thread, event);
        else if (thread->task->entry.key[0] == event->operands[0])
            leave_innermost(consumer, thread, event);
        break;
    case ZL_EVENT_TASK_FINISH:
        finish_task(consumer, thread, event);
        break;
    case ZL_EVENT_NAMING_BEGIN:
        begin_naming(&thread->strand, event);
        break;
    case ZL_EVENT_NAMING_END:
        end_naming(&thread->strand);
        break;
    case ZL_EVENT_EXECUTOR_NAME:
        replace_label(&thread->executor, zl_bridge_label(nullptr, event->text, true));
        break;
    default:
        consumer->other(thread, event);
        if (event->kind == ZL_EVENT_THREAD_EXIT)
            forget_thread(thread, event);
    }
}
