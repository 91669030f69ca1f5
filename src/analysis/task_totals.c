#include "analysis/task_totals.h"

#include <stdlib.h>

static void add_wait(struct task_totals *totals, uint32_t site, const struct task_wait *wait) {
    const uint32_t *names = totals->lives->filter->trace->site_names.items;
    uint32_t row = map_number(&totals->suspension_rows, names[site], names[wait->reason], totals->suspensions.count);
    if (row == totals->suspensions.count) {
        ARRAY_PUSH(totals->suspensions, (struct suspension_row){site, *wait});
        return;
    }
    struct task_wait *sum = &totals->suspensions.items[row].wait;
    sum->count += wait->count;
    add_time(&sum->total, wait->total);
    sum->longest = wait->longest > sum->longest ? wait->longest : sum->longest;
}

static void add_times(struct task_times *sum, const struct task_times *times) {
    add_time(&sum->running, times->running);
    add_time(&sum->hosting, times->hosting);
    add_time(&sum->suspended, times->suspended);
    add_time(&sum->runnable, times->runnable);
    add_time(&sum->staged, times->staged);
    sum->phases += times->phases;
    sum->migrations += times->migrations;
    sum->steals += times->steals;
}

static void on_ended(void *context, const struct task_life *life) {
    struct task_totals *totals = context;
    const struct task_lives *lives = totals->lives;
    if (!task_life_chosen(lives, life))
        return;
    uint32_t *known = &totals->name_rows[lives->filter->trace->site_names.items[life->site]];
    if (!*known) {
        ARRAY_PUSH(totals->rows, (struct task_row){.site = life->site});
        *known = (uint32_t)totals->rows.count;
    }
    struct task_row *row = &totals->rows.items[*known - 1];
    row->count++;
    row->unfinished += !life->finished;
    add_times(&row->times, &life->times);
    if (life->times.running > row->longest_running)
        row->longest_running = life->times.running;
    for (uint32_t at = life->first_wait; at != NO_TASK; at = lives->waits.items[at].next)
        add_wait(totals, life->site, &lives->waits.items[at]);
}

void task_totals_observe(struct task_totals *totals, struct task_lives *lives) {
    *totals = (struct task_totals){.lives = lives,
                                   .name_rows = memory_zeroed(lives->filter->trace->names.count, sizeof(uint32_t))};
    task_lives_observe(lives, (struct task_observer){.context = totals, .ended = on_ended});
}

void task_totals_free(struct task_totals *totals) {
    free(totals->rows.items);
    free(totals->suspensions.items);
    free(totals->name_rows);
    map_free(&totals->suspension_rows);
}
