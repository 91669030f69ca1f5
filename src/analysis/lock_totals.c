#include "analysis/lock_totals.h"

#include "analysis/statistics.h"

#include <stdlib.h>

uint32_t lock_totals_row(struct lock_totals *totals, struct lock_label label, bool shared) {
    uint32_t scope = (label.site ? 0 : label.process + 1) << 1 | shared;
    uint64_t key = label.site ? totals->trace->site_names.items[label.site] : label.address;
    uint32_t row = map_number(&totals->lock_numbers, scope, key, totals->locks.count);
    if (row == totals->locks.count)
        ARRAY_PUSH(totals->locks, (struct lock_row){.label = label, .shared = shared});
    return row;
}

static void add_sums(struct lock_sums *into, const struct lock_sums *from) {
    into->acquisitions += from->acquisitions;
    into->contended += from->contended;
    into->wait = add_saturating(into->wait, from->wait);
    into->hold = add_saturating(into->hold, from->hold);
    into->blocking = add_saturating(into->blocking, from->blocking);
}

void lock_totals_add(struct lock_totals *totals, uint32_t row, uint32_t zone, const struct lock_sums *sums) {
    uint32_t name = totals->trace->site_names.items[zone],
             number = map_number(&totals->zone_numbers, name, row, totals->zones.count);
    if (number == totals->zones.count)
        ARRAY_PUSH(totals->zones, (struct lock_zone_row){.lock = row, .site = zone});
    add_sums(&totals->zones.items[number].sums, sums);
    add_sums(&totals->locks.items[row].sums, sums);
}

void lock_totals_free(struct lock_totals *totals) {
    for (size_t i = 0; i < totals->locks.count; i++) {
        distribution_free(&totals->locks.items[i].waits);
        distribution_free(&totals->locks.items[i].holds);
    }
    free(totals->locks.items);
    free(totals->zones.items);
    map_free(&totals->lock_numbers);
    map_free(&totals->zone_numbers);
}
