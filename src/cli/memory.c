#include "analysis/allocations.h"
#include "base/order.h"
#include "cli/inputs.h"
#include "cli/mistakes.h"
#include "cli/origin.h"

#include <stdlib.h>

#define TABLE_ROWS 30

static struct report_request request;

/* clang-format off */
#define POOL_COLUMNS {.key = "pool"}, {.title = "pool"}, PROCESS_COLUMNS
/* clang-format on */

enum { POOL_CELLS = 2 + PROCESS_CELLS };

static struct cell *pool_cells(struct cell *cells, const struct trace *trace, const struct allocation_pool *pool,
                               struct origin_text *text) {
    const char *name = trace->sites.items[pool->site].name;
    *cells++ = cell_text(name);
    *cells++ = cell_text(*name ? name : "(default)");
    return process_cells(cells, trace, pool->process, text);
}

static int compare_peaks(const void *left, const void *right) {
    const struct allocation_pool *a = left, *b = right;
    if (a->peak_bytes != b->peak_bytes)
        return ORDER(b->peak_bytes, a->peak_bytes);
    return a->process != b->process ? ORDER(a->process, b->process) : ORDER(a->site, b->site);
}

/* A pool with nothing allocated in the chosen part still matters for its peak, if it was itself chosen. */
static bool is_chosen(const struct filter *filter, const struct allocation_pool *pool) {
    return pool->totals.allocated.blocks ||
           ((pool->peak_bytes || pool->unknown_frees) && !filter->chosen[FILTER_THREAD] &&
            filter_passes(filter, FILTER_PROCESS, pool->process) && filter_site(filter, pool->site));
}

static void write_pools(struct report *report, const struct allocations *allocations) {
    static const struct column columns[] = {
        POOL_COLUMNS,
        {"peak_bytes", "peak", .type = COLUMN_SIZE},
        {"peak_ns", "at", COLUMN_TIME, .spare = 2},
        {"allocations", "allocations", .type = COLUMN_COUNT},
        {"allocated_bytes", "in all", COLUMN_SIZE, .spare = 1},
        {"unfreed", "never freed", .type = COLUMN_COUNT},
        {"unfreed_bytes", "of size", .type = COLUMN_SIZE},
        {"unsure", nullptr, .type = COLUMN_COUNT},
        {"unknown_frees", "unknown frees", COLUMN_COUNT, .if_used = true, .spare = 3},
    };
    const struct filter *filter = allocations->misuse.filter;
    struct allocation_pool *pools = memory_zeroed(allocations->pools.count, sizeof *pools);
    size_t count = 0;
    for (size_t i = 0; i < allocations->pools.count; i++)
        if (is_chosen(filter, &allocations->pools.items[i]))
            pools[count++] = allocations->pools.items[i];
    qsort(pools, count, sizeof *pools, compare_peaks);
    report_section(report, &(struct section){.key = "pools",
                                             COLUMNS(columns),
                                             .if_empty = "No allocation was recorded.",
                                             .table_rows = TABLE_ROWS});
    for (const struct allocation_pool *pool = pools; pool < pools + count; pool++) {
        struct cell cells[] = {
            [POOL_CELLS] = cell_unsigned(pool->peak_bytes),
            cell_if(pool->peak_bytes, cell_signed(pool->peak_time)),
            cell_unsigned(pool->totals.allocated.blocks),
            cell_unsigned(pool->totals.allocated.bytes),
            cell_unsigned(pool->totals.unfreed.blocks),
            cell_unsigned(pool->totals.unfreed.bytes),
            cell_unsigned(pool->totals.unsure),
            cell_unsigned(pool->unknown_frees),
        };
        struct origin_text text;
        pool_cells(cells, filter->trace, pool, &text);
        report_row(report, cells);
    }
    free(pools);
}

static int compare_counts(const struct allocation_group *a, const struct allocation_group *b, struct block_count first,
                          struct block_count second) {
    const int orders[] = {ORDER(second.bytes, first.bytes), ORDER(second.blocks, first.blocks), ORDER(a->pool, b->pool),
                          ORDER(a->zone, b->zone)};
    for (size_t i = 0; i < sizeof orders / sizeof *orders; i++)
        if (orders[i])
            return orders[i];
    return ORDER(a->site, b->site);
}

static int compare_allocated(const void *left, const void *right) {
    const struct allocation_group *a = left, *b = right;
    return compare_counts(a, b, a->totals.allocated, b->totals.allocated);
}

static int compare_unfreed(const void *left, const void *right) {
    const struct allocation_group *a = left, *b = right;
    return compare_counts(a, b, a->totals.unfreed, b->totals.unfreed);
}

static void write_zones(struct report *report, const struct allocations *allocations) {
    static const struct column columns[] = {
        ZONE_COLUMNS,
        POOL_COLUMNS,
        {"allocations", "allocations", .type = COLUMN_COUNT},
        {"allocated_bytes", "in all", .type = COLUMN_SIZE},
        {"largest_bytes", "largest", COLUMN_SIZE, .spare = 1},
        {"unfreed", nullptr, .type = COLUMN_COUNT},
        {"unfreed_bytes", nullptr, .type = COLUMN_SIZE},
    };
    const struct trace *trace = allocations->misuse.filter->trace;
    struct allocation_group *zones = memory_zeroed(allocations->groups.count, sizeof *zones);
    struct map numbers = {};
    for (size_t i = 0; i < allocations->groups.count; i++) {
        const struct allocation_group *group = &allocations->groups.items[i];
        uint32_t name = trace->site_names.items[group->zone], number = map_get(&numbers, group->pool, name);
        if (number == MAP_NONE) {
            zones[numbers.count] = *group;
            map_put(&numbers, group->pool, name, (uint32_t)numbers.count);
        } else {
            allocation_totals_merge(&zones[number].totals, &group->totals);
        }
    }
    qsort(zones, numbers.count, sizeof *zones, compare_allocated);
    report_section(
        report,
        &(struct section){.key = "zones", .title = "Allocations by zone", COLUMNS(columns), .table_rows = TABLE_ROWS});
    for (const struct allocation_group *zone = zones; zone < zones + numbers.count; zone++) {
        struct cell cells[] = {
            [ZONE_CELLS + POOL_CELLS] = cell_unsigned(zone->totals.allocated.blocks),
            cell_unsigned(zone->totals.allocated.bytes),
            cell_unsigned(zone->totals.largest),
            cell_unsigned(zone->totals.unfreed.blocks),
            cell_unsigned(zone->totals.unfreed.bytes),
        };
        struct origin_text text;
        pool_cells(zone_cells(cells, trace, zone->zone), trace, &allocations->pools.items[zone->pool], &text);
        report_row(report, cells);
    }
    map_free(&numbers);
    free(zones);
}

static void write_unfreed(struct report *report, struct allocations *allocations) {
    static const struct column columns[] = {
        ZONE_COLUMNS,
        POOL_COLUMNS,
        SOURCE_COLUMNS,
        {"count", "blocks", .type = COLUMN_COUNT},
        {"bytes", "size", .type = COLUMN_SIZE},
        {"unsure", "perhaps freed unseen", COLUMN_COUNT, .if_used = true},
    };
    const struct trace *trace = allocations->misuse.filter->trace;
    ARRAY_SORT(allocations->groups, compare_unfreed);
    report_section(report, &(struct section){
                               .key = "unfreed", .title = "Never freed", COLUMNS(columns), .table_rows = TABLE_ROWS});
    for (size_t i = 0; i < allocations->groups.count && allocations->groups.items[i].totals.unfreed.blocks; i++) {
        const struct allocation_group *group = &allocations->groups.items[i];
        struct cell cells[] = {
            [ZONE_CELLS + POOL_CELLS + SOURCE_CELLS] = cell_unsigned(group->totals.unfreed.blocks),
            cell_unsigned(group->totals.unfreed.bytes),
            cell_unsigned(group->totals.unsure),
        };
        struct origin_text text;
        source_cells(
            pool_cells(zone_cells(cells, trace, group->zone), trace, &allocations->pools.items[group->pool], &text),
            trace, group->site, &text);
        report_row(report, cells);
    }
}

static int write_report(struct report *report, struct inputs *inputs, void *) {
    struct survey survey;
    struct allocations allocations;
    survey_init(&survey, inputs->trace);
    allocations_init(&allocations, &inputs->filter);
    allocations.misuse.sink = survey_visitor(&survey);
    bool whole = walk_whole_trace(inputs->trace, allocations_visitor(&allocations));
    if (whole) {
        allocations_finish(&allocations);
        survey_finish(&survey);
        report_begin_trace(report, inputs->trace);
        write_pools(report, &allocations);
        write_zones(report, &allocations);
        write_unfreed(report, &allocations);
        write_mistakes(report, &survey);
    }
    allocations_free(&allocations);
    survey_free(&survey);
    return whole ? STATUS_OK : STATUS_UNUSABLE;
}

static int run(const struct invocation *invocation) {
    static const char *const sections[] = {"pools", "zones", "unfreed", "mistakes", nullptr};
    return run_report(invocation, &request, sections, write_report, nullptr);
}

const struct command memory_command = {
    .name = "memory",
    .summary = "Show peaks, allocations by zone and leaks",
    .usage = "[OPTION...] FILE...",
    .description = "--name takes a pool's name or a zone's. A peak is always the whole pool's.\n"
                   "Several files form one run. The sections are pools (the first), zones, unfreed\n"
                   "and mistakes.",
    .options =
        (const struct poptOption[]){REPORT_OPTIONS(request, "table, csv or json"), FILTER_OPTIONS, POPT_TABLEEND},
    .examples =
        (const struct example[]){
            {"Peaks, and who allocated", "zoneline memory run.zlt"},
            {"What leaked after start-up", "zoneline memory run.zlt --from 2s --section unfreed"},
            {},
        },
    .run = run,
};
