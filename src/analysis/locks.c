/* Acquisitions are annotated inside the lock, so their order is true. Releases are trusted less: one may be annotated
 * after the next holder's acquisition, or be made on the holder's behalf by another thread or task. */
#include "analysis/locks.h"

#include <stdlib.h>

#define NO_CLAIM MAP_NONE

enum claim_kind { CLAIM_WAIT, CLAIM_HOLD, CLAIM_SPARE };

/* A moment, with all the waiting that a holder of the lock could have been blamed for by then. */
struct mark {
    int64_t time;
    double blame;
};

/* One thread's or task's wait for a lock, or hold of it. */
struct claim {
    struct mark since;
    uint64_t owner;
    union {
        uint64_t rivals;      /* of a wait: `acquired` of the modes that exclude it, as it began */
        int64_t longest_zone; /* of a hold that began outside any zone: the length of the one that names it */
    };
    uint32_t state, row; /* the row is MAP_NONE if it is filtered out */
    uint32_t previous, next;
    uint32_t zone, track;
    uint32_t depth;
    uint8_t kind;
    bool shared, found_held, outside_zones;
};

struct lock_state {
    struct mark now;
    struct mark proxy_mark; /* when releases by others last came to cover all holds */
    struct lock_label label;
    uint64_t acquired[2]; /* by mode, as `waiters` is */
    uint32_t waiters[2];
    uint32_t first[2];        /* the lists of waits and of holds */
    uint32_t holders, depths; /* all are of one mode */
    uint32_t proxy_releases;  /* by others than the holders; a mistake if the holders then release it too */
    uint32_t proxy_track;
    int64_t proxy_time;
    uint32_t overdue; /* releases that are still to come from holders that were succeeded */
    uint32_t gaps;
    bool shared;
};

void locks_init(struct locks *locks, const struct filter *filter) {
    const struct trace *trace = filter->trace;
    *locks = (struct locks){.totals = {.trace = trace}, .spare_claim = NO_CLAIM};
    misuse_init(&locks->misuse, filter);
    for (uint32_t i = 0; i < trace->processes.count; i++)
        map_put(&locks->process_numbers, trace->process_files.items[i], (uint64_t)trace->processes.items[i].pid, i);
}

void locks_free(struct locks *locks) {
    lock_totals_free(&locks->totals);
    misuse_free(&locks->misuse);
    free(locks->open.items);
    free(locks->states.items);
    free(locks->claims.items);
    map_free(&locks->state_numbers);
    map_free(&locks->claim_numbers);
    map_free(&locks->process_numbers);
    map_free(&locks->holds_outside_zones);
}

/* A task's memory is reused, and a lock can outlast it, so this goes by its id. */
static uint64_t owner_of(const struct task *task, uint32_t track) {
    return task ? task->id << 1 : (uint64_t)track << 1 | 1;
}

static struct claim *find_claim(const struct locks *locks, uint32_t state, enum claim_kind kind, uint64_t owner) {
    uint32_t number = locks->claims.items ? map_get(&locks->claim_numbers, state << 1 | kind, owner) : NO_CLAIM;
    return number == NO_CLAIM ? nullptr : &locks->claims.items[number];
}

/* A task that runs inside a thread's hold acts for the thread. */
static struct claim *find_hold(const struct locks *locks, uint32_t state, const struct place *place, bool shared) {
    const struct lock_state *lock = &locks->states.items[state];
    if (!lock->holders || lock->shared != shared)
        return nullptr;
    struct claim *hold = find_claim(locks, state, CLAIM_HOLD, owner_of(place->task, place->track));
    return hold || !place->task ? hold : find_claim(locks, state, CLAIM_HOLD, owner_of(nullptr, place->track));
}

static struct claim *add_claim(struct locks *locks, uint32_t state, enum claim_kind kind, const struct place *place,
                               bool shared) {
    struct lock_state *lock = &locks->states.items[state];
    uint32_t number = locks->spare_claim;
    if (number >= locks->claims.count) {
        number = (uint32_t)locks->claims.count;
        ARRAY_PUSH(locks->claims, (struct claim){});
    } else {
        locks->spare_claim = locks->claims.items[number].next;
    }
    struct claim *claim = &locks->claims.items[number];
    *claim = (struct claim){.since = lock->now,
                            .owner = owner_of(place->task, place->track),
                            .state = state,
                            .previous = NO_CLAIM,
                            .next = lock->first[kind],
                            .zone = place->zone ? place->zone->site : 0,
                            .track = place->track,
                            .depth = 1,
                            .kind = (uint8_t)kind,
                            .shared = shared};
    if (claim->next != NO_CLAIM)
        locks->claims.items[claim->next].previous = number;
    lock->first[kind] = number;
    map_put(&locks->claim_numbers, state << 1 | kind, claim->owner, number);
    if (kind == CLAIM_WAIT) {
        lock->waiters[shared]++;
    } else {
        lock->holders++;
        lock->depths++;
        lock->shared = shared;
        claim->outside_zones = !place->zone;
        if (claim->outside_zones)
            map_put(&locks->holds_outside_zones, lock->label.process, claim->owner, number);
    }
    return claim;
}

static void drop_claim(struct locks *locks, struct claim *claim) {
    struct lock_state *lock = &locks->states.items[claim->state];
    uint32_t number = map_remove(&locks->claim_numbers, claim->state << 1 | claim->kind, claim->owner);
    if (claim->outside_zones && map_get(&locks->holds_outside_zones, lock->label.process, claim->owner) == number)
        map_remove(&locks->holds_outside_zones, lock->label.process, claim->owner);
    *(claim->previous == NO_CLAIM ? &lock->first[claim->kind] : &locks->claims.items[claim->previous].next) =
        claim->next;
    if (claim->next != NO_CLAIM)
        locks->claims.items[claim->next].previous = claim->previous;
    if (claim->kind == CLAIM_WAIT) {
        lock->waiters[claim->shared]--;
    } else {
        lock->holders--;
        lock->depths -= claim->depth;
    }
    claim->kind = CLAIM_SPARE;
    claim->next = locks->spare_claim;
    locks->spare_claim = number;
}

/* Returns MAP_NONE if the filter leaves out what began then and ends now. */
static uint32_t find_row(struct locks *locks, const struct lock_state *lock, const struct place *place, bool shared,
                         int64_t since) {
    const struct filter *filter = locks->misuse.filter;
    bool kept = filter_time(filter, since) && filter_time(filter, lock->now.time) &&
                filter_track(filter, place->track) &&
                (filter_site(filter, lock->label.site) || (place->zone && filter_site(filter, place->zone->site)));
    return kept ? lock_totals_row(&locks->totals, lock->label, shared) : MAP_NONE;
}

static void count_hold(struct locks *locks, const struct claim *hold, struct mark until, bool ended) {
    if (hold->row == MAP_NONE || !filter_time(locks->misuse.filter, until.time))
        return;
    int64_t length = ended ? until.time - hold->since.time : 0;
    double blame = until.blame - hold->since.blame + 0.5;
    if (ended)
        distribution_add(&locks->totals.locks.items[hold->row].holds, length);
    lock_totals_add(
        &locks->totals, hold->row, hold->zone,
        &(struct lock_sums){.hold = (uint64_t)length, .blocking = blame < 0x1p64 ? (uint64_t)blame : UINT64_MAX});
}

static bool is_held(const struct lock_state *lock) {
    return lock->depths > lock->proxy_releases;
}

static void end_all_holds(struct locks *locks, struct lock_state *lock) {
    struct mark until = is_held(lock) ? lock->now : lock->proxy_mark;
    lock->overdue += lock->depths - lock->proxy_releases;
    lock->proxy_releases = 0;
    while (lock->holders) {
        struct claim *hold = &locks->claims.items[lock->first[CLAIM_HOLD]];
        count_hold(locks, hold, until, true);
        drop_claim(locks, hold);
    }
}

/* Waits and holds may have ended unseen in a pause or a loss, so none is carried across one. */
static void forget_at_gap(struct locks *locks, struct lock_state *lock) {
    uint32_t gaps = locks->misuse.processes[lock->label.process].so_far;
    if (lock->gaps == gaps)
        return;
    lock->gaps = gaps;
    if (!is_held(lock))
        end_all_holds(locks, lock);
    for (enum claim_kind kind = CLAIM_WAIT; kind <= CLAIM_HOLD; kind++)
        while (lock->first[kind] != NO_CLAIM)
            drop_claim(locks, &locks->claims.items[lock->first[kind]]);
    lock->proxy_releases = lock->overdue = 0;
}

/* Readers keep other readers waiting only by way of a writer that waits. */
static void advance(struct locks *locks, struct lock_state *lock, int64_t time) {
    forget_at_gap(locks, lock);
    if (time <= lock->now.time)
        return;
    uint32_t waiters = lock->shared && !lock->waiters[false] ? 0 : lock->waiters[false] + lock->waiters[true];
    if (waiters && lock->holders)
        lock->now.blame += (double)(time - lock->now.time) * waiters / lock->holders;
    lock->now.time = time;
}

/* A forked child has its parent's locks, at the same addresses. */
static uint32_t inherited_name(const struct locks *locks, uint32_t process, uint64_t address) {
    enum { MAX_GENERATIONS = 16 };
    const struct trace *trace = locks->totals.trace;
    for (int i = 0; i < MAX_GENERATIONS && trace->processes.items[process].joined_late; i++) {
        process = map_get(&locks->process_numbers, trace->process_files.items[process],
                          (uint64_t)trace->processes.items[process].parent_pid);
        if (process == MAP_NONE)
            break;
        uint32_t state = map_get(&locks->state_numbers, process, address);
        if (state != MAP_NONE)
            return locks->states.items[state].label.site;
    }
    return 0;
}

static uint32_t find_state(struct locks *locks, uint32_t process, const struct trace_event *event) {
    uint64_t address = event->operands[0];
    uint32_t state = map_get(&locks->state_numbers, process, address);
    if (state == MAP_NONE) {
        struct lock_label label = {address, process, inherited_name(locks, process, address)};
        state = (uint32_t)locks->states.count;
        map_put(&locks->state_numbers, process, address, state);
        ARRAY_PUSH(locks->states,
                   (struct lock_state){.now = {.time = event->time}, .label = label, .first = {NO_CLAIM, NO_CLAIM}});
    }
    return state;
}

static uint64_t rivals_so_far(const struct lock_state *lock, bool shared) {
    return lock->acquired[false] + (shared ? 0 : lock->acquired[true]);
}

static void on_wait(struct locks *locks, uint32_t state, const struct place *place, bool shared) {
    struct lock_state *lock = &locks->states.items[state];
    struct claim *wait = find_claim(locks, state, CLAIM_WAIT, owner_of(place->task, place->track));
    /* A loop that tries again is still in its first wait, and a holder does not wait for itself. */
    if (wait || (is_held(lock) && find_hold(locks, state, place, shared)))
        return;
    wait = add_claim(locks, state, CLAIM_WAIT, place, shared);
    wait->rivals = rivals_so_far(lock, shared);
    wait->found_held = is_held(lock) && !(shared && lock->shared);
}

/* Ends the wait, if there is one, and counts the attempt. Returns its row, or MAP_NONE. */
static uint32_t end_wait(struct locks *locks, uint32_t state, const struct place *place, bool shared, bool acquired) {
    struct lock_state *lock = &locks->states.items[state];
    struct claim *wait = find_claim(locks, state, CLAIM_WAIT, owner_of(place->task, place->track));
    int64_t since = wait ? wait->since.time : lock->now.time;
    uint32_t row = find_row(locks, lock, place, shared, since);
    if (row != MAP_NONE) {
        bool contended = wait && (wait->found_held || wait->rivals != rivals_so_far(lock, wait->shared));
        if (wait || acquired)
            distribution_add(&locks->totals.locks.items[row].waits, lock->now.time - since);
        locks->totals.locks.items[row].failed += !acquired;
        lock_totals_add(
            &locks->totals, row, place->zone ? place->zone->site : 0,
            &(struct lock_sums){acquired, acquired && contended, .wait = (uint64_t)(lock->now.time - since)});
    }
    if (wait)
        drop_claim(locks, wait);
    return row;
}

static void on_acquired(struct locks *locks, uint32_t state, const struct place *place, bool shared) {
    struct lock_state *lock = &locks->states.items[state];
    uint32_t row = end_wait(locks, state, place, shared, true);
    struct claim *hold = is_held(lock) ? find_hold(locks, state, place, shared) : nullptr;
    if (hold) {
        hold->depth++;
        lock->depths++;
        if (row != MAP_NONE)
            locks->totals.locks.items[row].recursive++;
        return;
    }
    if (!is_held(lock) || !shared || !lock->shared)
        end_all_holds(locks, lock);
    lock->acquired[shared]++;
    add_claim(locks, state, CLAIM_HOLD, place, shared)->row = row;
}

static void report_release(struct locks *locks, const struct lock_state *lock, uint32_t zone, int64_t time,
                           uint32_t track) {
    if (!misuse_is_excused(&locks->misuse, MISTAKE_LOCK_NOT_HELD, track))
        misuse_report(&locks->misuse, MISTAKE_LOCK_NOT_HELD, lock->label.site ? lock->label.site : zone, time, track);
}

static void on_released(struct locks *locks, uint32_t state, const struct place *place, bool shared) {
    struct lock_state *lock = &locks->states.items[state];
    struct claim *hold = find_hold(locks, state, place, shared);
    if (hold) {
        if (!is_held(lock)) {
            lock->proxy_releases--;
            report_release(locks, lock, hold->zone, lock->proxy_time, lock->proxy_track);
        }
        lock->depths--;
        if (!--hold->depth) {
            count_hold(locks, hold, lock->now, true);
            drop_claim(locks, hold);
        }
    } else if (lock->overdue) {
        lock->overdue--;
        return;
    } else if (is_held(lock) && lock->shared == shared) {
        lock->proxy_releases++;
        lock->proxy_time = lock->now.time;
        lock->proxy_track = place->track;
    } else {
        report_release(locks, lock, place->zone ? place->zone->site : 0, lock->now.time, place->track);
        return;
    }
    lock->proxy_mark = lock->now;
}

void locks_add_event(struct locks *locks, const struct trace_event *event, const struct place *place) {
    if (event->kind < EVENT_LOCK_NAME || event->kind > EVENT_LOCK_RELEASED) {
        misuse_add_event(&locks->misuse, event, place->track);
        return;
    }
    const struct trace *trace = locks->totals.trace;
    uint32_t state = find_state(locks, trace->tracks.items[place->track].process, event);
    bool shared = event->operands[1];
    advance(locks, &locks->states.items[state], event->time);
    if (event->kind == EVENT_LOCK_NAME)
        locks->states.items[state].label.site = *trace->sites.items[event->site].name ? event->site : 0;
    else if (event->kind == EVENT_LOCK_WAIT)
        on_wait(locks, state, place, shared);
    else if (event->kind == EVENT_LOCK_ACQUIRED)
        on_acquired(locks, state, place, shared);
    else if (event->kind == EVENT_LOCK_FAILED)
        end_wait(locks, state, place, shared, false);
    else
        on_released(locks, state, place, shared);
}

/* A hold that began outside any zone goes by the longest zone inside it. */
void locks_add_span(struct locks *locks, const struct span *span, const struct place *place) {
    if (!locks->holds_outside_zones.count || span->kind != SPAN_ZONE || span->depth)
        return;
    uint32_t number = map_get(&locks->holds_outside_zones, locks->totals.trace->tracks.items[place->track].process,
                              owner_of(place->task, place->track));
    struct claim *hold = number == NO_CLAIM ? nullptr : &locks->claims.items[number];
    if (hold && span->end - span->start >= hold->longest_zone) {
        hold->longest_zone = span->end - span->start;
        hold->zone = span->site;
    }
}

static void on_event(void *context, const struct trace_event *event, const struct place *place) {
    locks_add_event(context, event, place);
}

static void on_span_end(void *context, const struct span *span, const struct place *place) {
    locks_add_span(context, span, place);
}

struct visitor locks_visitor(struct locks *locks) {
    return (struct visitor){.context = locks, .span_end = on_span_end, .event = on_event};
}

void locks_finish(struct locks *locks) {
    const struct filter *filter = locks->misuse.filter;
    for (size_t i = 0; i < locks->states.count; i++) {
        struct lock_state *lock = &locks->states.items[i];
        advance(locks, lock, process_final_time(filter->trace, lock->label.process));
        if (!is_held(lock))
            end_all_holds(locks, lock);
    }
    for (size_t i = 0; i < locks->claims.count; i++) {
        const struct claim *claim = &locks->claims.items[i];
        if (claim->kind == CLAIM_SPARE)
            continue;
        const struct lock_state *lock = &locks->states.items[claim->state];
        if (claim->kind == CLAIM_HOLD)
            count_hold(locks, claim, lock->now, false);
        if (filter_time(filter, claim->since.time) && filter_track(filter, claim->track) &&
            (filter_site(filter, lock->label.site) || filter_site(filter, claim->zone)))
            ARRAY_PUSH(locks->open, (struct open_claim){lock->label, claim->zone, claim->track, claim->since.time,
                                                        claim->shared, claim->kind == CLAIM_WAIT});
    }
}
