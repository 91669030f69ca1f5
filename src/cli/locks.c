#include "analysis/locks.h"
#include "base/order.h"
#include "cli/inputs.h"
#include "cli/mistakes.h"
#include "cli/origin.h"
#include "cli/spread.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define TABLE_ROWS 30

static struct report_request request;

/* clang-format off */
#define LOCK_COLUMNS                            \
    {"lock", "lock", .type = COLUMN_TEXT},      \
    {.key = "mode"},                            \
    {.title = "mode", .if_used = true}
/* clang-format on */

enum { LOCK_CELLS = 3 };

static struct cell *lock_cells(struct cell *cells, const struct trace *trace, struct lock_label label, bool shared,
                               struct unit_text *address) {
    snprintf(address->text, sizeof address->text, "0x%" PRIx64, label.address);
    *cells++ = cell_text(label.site ? trace->sites.items[label.site].name : address->text);
    *cells++ = cell_text(shared ? "shared" : "exclusive");
    *cells++ = cell_if(shared, cell_text("shared"));
    return cells;
}

/* A name can stand for locks of several processes. */
static void owner_cells(struct cell *cells, const struct trace *trace, struct lock_label label,
                        struct origin_text *text) {
    if (!label.site)
        process_cells(cells, trace, label.process, text);
}

static int compare_sums(const struct lock_sums *a, const struct lock_sums *b) {
    return a->wait != b->wait ? ORDER(b->wait, a->wait) : ORDER(b->hold, a->hold);
}

static int compare_locks(const void *left, const void *right) {
    const struct lock_row *a = left, *b = right;
    int order = compare_sums(&a->sums, &b->sums);
    return order ? order : ORDER(a->label.address, b->label.address);
}

static int compare_zones(const void *left, const void *right) {
    const struct lock_zone_row *a = left, *b = right;
    int order = a->sums.blocking != b->sums.blocking ? ORDER(b->sums.blocking, a->sums.blocking)
                                                     : compare_sums(&a->sums, &b->sums);
    return order ? order : a->lock != b->lock ? ORDER(a->lock, b->lock) : ORDER(a->site, b->site);
}

static int compare_open(const void *left, const void *right) {
    const struct open_claim *a = left, *b = right;
    return a->since != b->since ? ORDER(a->since, b->since) : ORDER(a->track, b->track);
}

static int compare_numbered_locks(const void *left, const void *right, void *rows) {
    const struct lock_row *all = rows;
    return compare_locks(&all[*(const uint32_t *)left], &all[*(const uint32_t *)right]);
}

static void write_locks(struct report *report, const struct lock_totals *totals) {
    static const struct column columns[] = {
        LOCK_COLUMNS,
        PROCESS_COLUMNS,
        {"acquisitions", "acquired", .type = COLUMN_COUNT},
        {"contended", "contended", .type = COLUMN_COUNT},
        {"failed", "failed", COLUMN_COUNT, .if_used = true, .spare = 1},
        {"recursive", "recursive", COLUMN_COUNT, .if_used = true, .spare = 5},
        {"wait_ns", "wait", .type = COLUMN_DURATION},
        SPREAD_COLUMNS("wait_", "wait "),
        {"hold_ns", "hold", .type = COLUMN_DURATION},
        SPREAD_COLUMNS("hold_", "hold "),
    };
    uint32_t *order = memory_zeroed(totals->locks.count, sizeof *order);
    for (uint32_t i = 0; i < totals->locks.count; i++)
        order[i] = i;
    qsort_r(order, totals->locks.count, sizeof *order, compare_numbered_locks, totals->locks.items);
    report_section(report,
                   &(struct section){
                       .key = "locks", COLUMNS(columns), .if_empty = "No lock was taken.", .table_rows = TABLE_ROWS});
    for (size_t i = 0; i < totals->locks.count; i++) {
        const struct lock_row *row = &totals->locks.items[order[i]];
        struct cell cells[sizeof columns / sizeof *columns] = {
            [LOCK_CELLS + PROCESS_CELLS] = cell_unsigned(row->sums.acquisitions),
            cell_unsigned(row->sums.contended),
            cell_unsigned(row->failed),
            cell_unsigned(row->recursive),
            cell_unsigned(row->sums.wait),
        };
        struct unit_text address;
        struct origin_text text;
        owner_cells(lock_cells(cells, totals->trace, row->label, row->shared, &address), totals->trace, row->label,
                    &text);
        struct cell *next = spread_cells(cells + LOCK_CELLS + PROCESS_CELLS + 5, &row->waits);
        *next++ = cell_unsigned(row->sums.hold);
        spread_cells(next, &row->holds);
        report_row(report, cells);
    }
    free(order);
}

static void write_zones(struct report *report, struct lock_totals *totals) {
    static const struct column columns[] = {
        LOCK_COLUMNS,
        PROCESS_COLUMNS,
        ZONE_COLUMNS,
        {"blocking_ns", "others waited", .type = COLUMN_DURATION},
        {"hold_ns", "hold", .type = COLUMN_DURATION},
        {"acquisitions", "acquired", COLUMN_COUNT, .spare = 2},
        {"contended", "contended", COLUMN_COUNT, .spare = 3},
        {"wait_ns", "own wait", COLUMN_DURATION, .spare = 1},
    };
    ARRAY_SORT(totals->zones, compare_zones);
    report_section(report, &(struct section){.key = "zones",
                                             .title = "Who held them while others waited",
                                             COLUMNS(columns),
                                             .table_rows = TABLE_ROWS});
    for (size_t i = 0; i < totals->zones.count; i++) {
        const struct lock_zone_row *row = &totals->zones.items[i];
        const struct lock_row *lock = &totals->locks.items[row->lock];
        struct cell cells[] = {
            [LOCK_CELLS + PROCESS_CELLS + ZONE_CELLS] = cell_unsigned(row->sums.blocking),
            cell_unsigned(row->sums.hold),
            cell_unsigned(row->sums.acquisitions),
            cell_unsigned(row->sums.contended),
            cell_unsigned(row->sums.wait),
        };
        struct unit_text address;
        struct origin_text text;
        owner_cells(lock_cells(cells, totals->trace, lock->label, lock->shared, &address), totals->trace, lock->label,
                    &text);
        zone_cells(cells + LOCK_CELLS + PROCESS_CELLS, totals->trace, row->site);
        report_row(report, cells);
    }
}

static void write_open(struct report *report, struct locks *locks) {
    static const struct column columns[] = {
        LOCK_COLUMNS,
        ZONE_COLUMNS,
        THREAD_COLUMNS,
        {"state", "state", .type = COLUMN_TEXT},
        {"since_ns", "since", COLUMN_TIME, .spare = 1},
    };
    const struct trace *trace = locks->totals.trace;
    ARRAY_SORT(locks->open, compare_open);
    report_section(report, &(struct section){.key = "unfinished",
                                             .title = "Still held or waited for at the end",
                                             COLUMNS(columns),
                                             .table_rows = TABLE_ROWS});
    for (size_t i = 0; i < locks->open.count; i++) {
        const struct open_claim *claim = &locks->open.items[i];
        struct cell cells[] = {[LOCK_CELLS + ZONE_CELLS + THREAD_CELLS] = cell_text(claim->waiting ? "waits" : "holds"),
                               cell_signed(claim->since)};
        struct unit_text address;
        struct origin_text text;
        thread_cells(zone_cells(lock_cells(cells, trace, claim->label, claim->shared, &address), trace, claim->zone),
                     trace, claim->track, &text);
        report_row(report, cells);
    }
}

static int write_report(struct report *report, struct inputs *inputs, void *) {
    struct survey survey;
    struct locks locks;
    survey_init(&survey, inputs->trace);
    locks_init(&locks, &inputs->filter);
    locks.misuse.sink = survey_visitor(&survey);
    bool whole = walk_whole_trace(inputs->trace, locks_visitor(&locks));
    if (whole) {
        locks_finish(&locks);
        survey_finish(&survey);
        report_begin_trace(report, inputs->trace);
        write_locks(report, &locks.totals);
        write_zones(report, &locks.totals);
        write_open(report, &locks);
        write_mistakes(report, &survey);
    }
    locks_free(&locks);
    survey_free(&survey);
    return whole ? STATUS_OK : STATUS_UNUSABLE;
}

static int run(const struct invocation *invocation) {
    static const char *const sections[] = {"locks", "zones", "unfinished", "mistakes", nullptr};
    return run_report(invocation, &request, sections, write_report, nullptr);
}

const struct command locks_command = {
    .name = "locks",
    .summary = "Show who waited for locks, and who held them",
    .usage = "[OPTION...] FILE...",
    .description = "Locks of one name share a row; shared use has a row of its own. --name takes a\n"
                   "lock's name or a zone's. Several files form one run. The sections are locks (the\n"
                   "first), zones, unfinished and mistakes.",
    .options =
        (const struct poptOption[]){REPORT_OPTIONS(request, "table, csv or json"), FILTER_OPTIONS, POPT_TABLEEND},
    .examples =
        (const struct example[]){
            {"The locks with the longest waits, and the zones to blame", "zoneline locks run.zlt"},
            {"Who holds what in a deadlock", "zoneline locks hung.zlt --section unfinished"},
            {},
        },
    .run = run,
};
