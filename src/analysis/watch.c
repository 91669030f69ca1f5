/* Equal demands share one condition. `span->user` holds two sets of conditions: in its high half those that its parents
 * meet, and in its low half those that its text meets. A set is the number of an interned, sorted list; 0 is empty. */
#include "analysis/watch.h"

#include "base/units.h"

#include <stdlib.h>
#include <string.h>

struct condition {
    const struct demand *demand;
    struct filter allowed;
    uint32_t alone; /* the set of just this one */
    struct breach blank;
};

struct watcher {
    uint32_t condition, next;
    struct breach *breach;
};

static const uint32_t *members(const struct watch *watch, uint32_t set, size_t *count) {
    const struct interned *list = &watch->sets.strings.items[set];
    *count = list->size / sizeof(uint32_t);
    return (const uint32_t *)(const void *)list->bytes;
}

static bool set_has(const struct watch *watch, uint32_t set, uint32_t condition) {
    size_t count;
    const uint32_t *conditions = members(watch, set, &count);
    for (size_t i = 0; i < count; i++)
        if (conditions[i] == condition)
            return true;
    return false;
}

static uint32_t merge_sets(struct watch *watch, uint32_t a, uint32_t b) {
    size_t a_count, b_count, count = 0;
    const uint32_t *as = members(watch, a, &a_count), *bs = members(watch, b, &b_count);
    uint32_t *merged = memory_zeroed(a_count + b_count, sizeof *merged);
    for (size_t i = 0, j = 0; i < a_count || j < b_count; count++) {
        merged[count] = j == b_count || (i < a_count && as[i] < bs[j]) ? as[i] : bs[j];
        i += i < a_count && as[i] == merged[count];
        j += j < b_count && bs[j] == merged[count];
    }
    uint32_t set = intern(&watch->sets, 0, merged, count * sizeof *merged);
    free(merged);
    map_put(&watch->unions, a, b, set);
    return set;
}

static inline uint32_t set_union(struct watch *watch, uint32_t a, uint32_t b) {
    if (!a || !b)
        return a | b;
    uint32_t set = map_get(&watch->unions, a, b);
    return set == MAP_NONE ? merge_sets(watch, a, b) : set;
}

void watch_choose(struct filter *filter, enum filter_field field, const char *name, struct breach *breach) {
    if (!filter_add(filter, field, name) && !breach->unmatched) {
        breach->unmatched = name;
        breach->near = filter_suggest(filter->trace, field, name);
    }
}

static void add_condition(struct watch *watch, const struct demand *demand) {
    uint32_t number = (uint32_t)watch->conditions.count;
    struct condition condition = {.demand = demand,
                                  .allowed = filter_create(watch->trace),
                                  .alone = intern(&watch->sets, 0, &number, sizeof number)};
    enum filter_field field = demand->kind == DEMAND_THREADS ? FILTER_THREAD : FILTER_NAME;
    for (size_t i = 0; demand->kind != DEMAND_TEXT && i < demand->names.count; i++)
        watch_choose(&condition.allowed, field, demand->names.items[i], &condition.blank);
    if (demand->kind == DEMAND_INSIDE) {
        for (uint32_t name = 0; name < watch->trace->names.count; name++)
            if (filter_passes(&condition.allowed, FILTER_NAME, name))
                watch->parent_sets[name] = set_union(watch, watch->parent_sets[name], condition.alone);
        filter_free(&condition.allowed);
        condition.allowed = filter_create(watch->trace);
        watch->needs_begin = true;
    }
    ARRAY_PUSH(watch->conditions, condition);
}

static uint32_t find_condition(struct watch *watch, const struct demand *demand) {
    ARRAY(char) key = {};
    ARRAY_PUSH(key, (char)demand->kind);
    for (size_t i = 0; i < demand->names.count; i++) {
        size_t size = strlen(demand->names.items[i]) + 1;
        ARRAY_EXTEND(key, key.count + size);
        memcpy(key.items + key.count - size, demand->names.items[i], size);
    }
    uint32_t number = intern(&watch->condition_keys, 0, key.items, key.count);
    free(key.items);
    if (number == watch->conditions.count)
        add_condition(watch, demand);
    return number;
}

static void add_watchers(struct watch *watch, const struct demand *demand, const number_list *names,
                         struct observation *observation) {
    struct breach *breach = demand->kind == DEMAND_THREADS  ? &observation->threads
                            : demand->kind == DEMAND_INSIDE ? &observation->inside
                                                            : &observation->text;
    uint32_t condition = find_condition(watch, demand);
    *breach = watch->conditions.items[condition].blank;
    for (size_t i = 0; i < names->count; i++) {
        uint32_t *first = &watch->first_watchers[names->items[i]];
        ARRAY_PUSH(watch->watchers, (struct watcher){condition, *first, breach});
        *first = (uint32_t)watch->watchers.count;
    }
}

void watch_init(struct watch *watch, const struct rules *rules, struct evidence *evidence) {
    size_t name_count = evidence->trace->names.count;
    *watch = (struct watch){.trace = evidence->trace,
                            .first_watchers = memory_zeroed(name_count, sizeof(uint32_t)),
                            .parent_sets = memory_zeroed(name_count, sizeof(uint32_t))};
    intern(&watch->sets, 0, "", 0);
    number_list names = {};
    for (size_t number = 0; number < rules->list.count; number++) {
        const struct rule *rule = &rules->list.items[number];
        for (size_t i = 0; i < rule->demands.count; i++) {
            const struct demand *demand = &rule->demands.items[i];
            if (demand->kind != DEMAND_THREADS && demand->kind != DEMAND_INSIDE && demand->kind != DEMAND_TEXT)
                continue;
            evidence_find_names(evidence, rule, &names);
            add_watchers(watch, demand, &names, evidence_observation(evidence, number));
        }
    }
    free(names.items);
}

void watch_free(struct watch *watch) {
    for (size_t i = 0; i < watch->conditions.count; i++)
        filter_free(&watch->conditions.items[i].allowed);
    free(watch->conditions.items);
    free(watch->watchers.items);
    free(watch->first_watchers);
    free(watch->parent_sets);
    intern_free(&watch->condition_keys);
    intern_free(&watch->sets);
    map_free(&watch->unions);
}

void watch_begin(struct watch *watch, struct span *span, const struct place *place) {
    const struct span *parent = place->zone;
    if (parent) {
        uint32_t added = watch->parent_sets[watch->trace->site_names.items[parent->site]];
        span->user = (uint64_t)set_union(watch, (uint32_t)(parent->user >> 32), added) << 32;
    }
}

static const struct watcher *follow(const struct watch *watch, uint32_t link) {
    return link ? &watch->watchers.items[link - 1] : nullptr;
}

static const struct watcher *first_watcher(const struct watch *watch, const struct span *span) {
    return follow(watch, watch->first_watchers[watch->trace->site_names.items[span->site]]);
}

void watch_text(struct watch *watch, const struct trace_event *event, struct span *zone) {
    for (const struct watcher *watcher = first_watcher(watch, zone); watcher; watcher = follow(watch, watcher->next)) {
        const struct condition *condition = &watch->conditions.items[watcher->condition];
        if (condition->demand->kind != DEMAND_TEXT || !event->text_size)
            continue;
        const char *wanted = condition->demand->names.count ? condition->demand->names.items[0] : "";
        if (memmem(event->text, event->text_size, wanted, strlen(wanted)))
            zone->user = (zone->user >> 32 << 32) | set_union(watch, (uint32_t)zone->user, condition->alone);
    }
}

static char *describe(const struct watch *watch, const struct span *span, uint32_t track) {
    const struct trace_track *thread = &watch->trace->tracks.items[track];
    return memory_format("%s '%.200s' at %s on thread '%.100s'", row_kind_names[span->kind],
                         watch->trace->sites.items[span->site].name, format_time(span->start).text, thread->name);
}

void watch_end(struct watch *watch, const struct span *span, const struct place *place) {
    if (span->kind == SPAN_FRAME)
        return;
    for (const struct watcher *watcher = first_watcher(watch, span); watcher; watcher = follow(watch, watcher->next)) {
        const struct condition *condition = &watch->conditions.items[watcher->condition];
        uint32_t track = span->track;
        bool met;
        if (condition->demand->kind == DEMAND_THREADS) {
            if (span->finished && filter_passes(&condition->allowed, FILTER_THREAD, track))
                track = place->track;
            met = filter_passes(&condition->allowed, FILTER_THREAD, track);
        } else {
            uint32_t set = (uint32_t)(condition->demand->kind == DEMAND_INSIDE ? span->user >> 32 : span->user);
            met = set == condition->alone || set_has(watch, set, watcher->condition);
        }
        if (!met && !watcher->breach->count++)
            watcher->breach->example = describe(watch, span, track);
    }
}
