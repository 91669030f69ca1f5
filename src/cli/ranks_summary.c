#include <stdlib.h>

#include "base/order.h"
#include "cli/origin.h"
#include "cli/ranks.h"
#include "cli/spread.h"

#define TABLE_ROWS 32
#define TABLE_ZONES 15

/* clang-format off */
#define RANK_COLUMNS(prefix, heading)                      \
    {.key = prefix "pid", .type = COLUMN_NUMBER},          \
    {.key = prefix "process"},                             \
    {.key = prefix "host"},                                \
    {.key = prefix "rank", .type = COLUMN_NUMBER},         \
    {.title = (heading), .if_used = true}
/* clang-format on */

struct rank_row {
    uint32_t process;
    int32_t rank;
    int64_t first, last, on_path;
};

static int compare_ranks(const void *left, const void *right) {
    const struct rank_row *a = left, *b = right;
    return a->rank != b->rank ? ORDER((uint32_t)a->rank, (uint32_t)b->rank) : ORDER(a->process, b->process);
}

/* Those with a chosen thread that did something in the window. To be freed. */
static struct rank_row *list_ranks(const struct rank_survey *survey, const struct filter *filter, size_t *count) {
    const struct trace *trace = filter->trace;
    struct rank_row *rows = memory_zeroed(trace->processes.count, sizeof *rows);
    for (uint32_t i = 0; i < trace->processes.count; i++)
        rows[i] = (struct rank_row){i, trace->processes.items[i].rank, INT64_MAX, INT64_MIN, 0};
    for (uint32_t track = 0; track < trace->tracks.count; track++) {
        const struct inbox *inbox = &survey->receipts.inboxes[track];
        struct rank_row *row = &rows[rank_of_track(trace, track)];
        if (filter_track(filter, track)) {
            row->first = inbox->first_active < row->first ? inbox->first_active : row->first;
            row->last = inbox->last_active > row->last ? inbox->last_active : row->last;
        }
    }
    for (size_t i = 0; i < survey->path.legs.count; i++) {
        const struct path_leg *leg = &survey->path.legs.items[i];
        rows[rank_of_track(trace, leg->track)].on_path += leg->end - leg->start;
    }
    *count = 0;
    for (size_t i = 0; i < trace->processes.count; i++)
        if (rows[i].first <= rows[i].last)
            rows[(*count)++] = rows[i];
    qsort(rows, *count, sizeof *rows, compare_ranks);
    return rows;
}

static void write_ranks(struct report *report, const struct trace *trace, const struct traffic *traffic,
                        const struct rank_row *rows, size_t count) {
    static const struct column columns[] = {
        PROCESS_COLUMNS,
        {"duration_ns", "duration", COLUMN_DURATION, .spare = 2},
        {"sent", "sent", COLUMN_COUNT, .spare = 3},
        {"sent_bytes", "bytes", COLUMN_SIZE, .spare = 3},
        {"received", "received", COLUMN_COUNT, .spare = 4},
        {"received_bytes", nullptr, .type = COLUMN_SIZE},
        {"unreceived", "never arrived", COLUMN_COUNT, .if_used = true},
        {"waited_ns", "waited", .type = COLUMN_DURATION},
        {"kept_waiting_ns", "kept waiting", .type = COLUMN_DURATION},
        {"on_path_ns", "on the path", COLUMN_DURATION, .spare = 1},
    };
    report_section(report, &(struct section){.key = "ranks",
                                             .title = "Ranks",
                                             COLUMNS(columns),
                                             .if_empty = "No zones or messages.",
                                             .table_rows = TABLE_ROWS});
    for (const struct rank_row *row = rows; row < rows + count; row++) {
        const struct rank_traffic *own = &traffic->ranks[row->process];
        struct cell cells[] = {
            [PROCESS_CELLS] = cell_signed(row->last - row->first),
            cell_unsigned(own->sent),
            cell_unsigned(own->bytes_sent),
            cell_unsigned(own->received),
            cell_unsigned(own->bytes_received),
            cell_unsigned(own->unreceived),
            cell_unsigned(own->waited),
            cell_unsigned(own->kept_waiting),
            cell_signed(row->on_path),
        };
        struct origin_text text;
        process_cells(cells, trace, row->process, &text);
        report_row(report, cells);
    }
}

static void write_imbalance(struct report *report, const struct imbalance *imbalance, size_t ranks) {
    static const struct column columns[] = {
        NAME_COLUMNS,
        RANK_COLUMNS("slowest_", "slowest"),
        {"ranks", "ranks", COLUMN_COUNT, .spare = 3},
        {"min_ns", "min", COLUMN_DURATION, .spare = 2},
        {"mean_ns", "mean", .type = COLUMN_DURATION},
        {"max_ns", "max", .type = COLUMN_DURATION},
        {"excess_ns", "excess", .type = COLUMN_DURATION},
        {"imbalance", "of the mean", COLUMN_FRACTION, .spare = 1},
    };
    size_t count;
    struct imbalance_row *rows = imbalance_rows(imbalance, ranks, &count);
    report_section(report, &(struct section){.key = "imbalance",
                                             .title = "Imbalance: each rank's self time",
                                             COLUMNS(columns),
                                             .table_rows = TABLE_ZONES});
    for (const struct imbalance_row *row = rows; row < rows + count; row++) {
        struct cell cells[] = {
            [NAME_CELLS + PROCESS_CELLS] = cell_unsigned(row->ranks),
            cell_unsigned(row->min),
            cell_real(row->mean),
            cell_unsigned(row->max),
            cell_real((double)row->max - row->mean),
            cell_real((double)row->max / row->mean - 1),
        };
        struct origin_text text;
        process_cells(name_cells(cells, imbalance->filter->trace, row->site), imbalance->filter->trace, row->slowest,
                      &text);
        report_row(report, cells);
    }
    free(rows);
}

static int compare_pairs(const void *left, const void *right) {
    const struct rank_pair *a = left, *b = right;
    if (a->waited != b->waited || a->bytes != b->bytes)
        return a->waited != b->waited ? ORDER(b->waited, a->waited) : ORDER(b->bytes, a->bytes);
    return a->from != b->from ? ORDER(a->from, b->from) : ORDER(a->to, b->to);
}

static void write_matrix(struct report *report, const struct trace *trace, struct traffic *traffic) {
    static const struct column columns[] = {
        RANK_COLUMNS("from_", "from"),
        RANK_COLUMNS("to_", "to"),
        {"count", "messages", .type = COLUMN_COUNT},
        {"bytes", "bytes", .type = COLUMN_SIZE},
        {"waited_ns", "waited", .type = COLUMN_DURATION},
        SPREAD_COLUMNS("transit_", "transit "),
    };
    ARRAY_SORT(traffic->pairs, compare_pairs);
    report_section(
        report, &(struct section){.key = "matrix", .title = "Messages", COLUMNS(columns), .table_rows = TABLE_ZONES});
    for (size_t i = 0; i < traffic->pairs.count; i++) {
        const struct rank_pair *pair = &traffic->pairs.items[i];
        struct cell cells[sizeof columns / sizeof *columns];
        struct origin_text from, to;
        struct cell *cell = process_cells(process_cells(cells, trace, pair->from, &from), trace, pair->to, &to);
        *cell++ = cell_unsigned(pair->transit.count);
        *cell++ = cell_unsigned(pair->bytes);
        *cell++ = cell_unsigned(pair->waited);
        spread_cells(cell, &pair->transit);
        report_row(report, cells);
    }
}

static int compare_waits(const void *left, const void *right) {
    const struct waiting_zone *a = left, *b = right;
    return a->waited != b->waited ? ORDER(b->waited, a->waited) : ORDER(a->site, b->site);
}

static void write_late_senders(struct report *report, const struct trace *trace, struct traffic *traffic) {
    static const struct column columns[] = {
        ZONE_COLUMNS,
        {"count", "waits", .type = COLUMN_COUNT},
        {"waited_ns", "waited", .type = COLUMN_DURATION},
        {"longest_ns", "longest", .type = COLUMN_DURATION},
        {"longest_end_ns", "until", COLUMN_TIME, .spare = 1},
        RANK_COLUMNS("to_", "by"),
        RANK_COLUMNS("from_", "for"),
    };
    ARRAY_SORT(traffic->zones, compare_waits);
    report_section(report, &(struct section){.key = "late_senders",
                                             .title = "Waiting for late senders",
                                             COLUMNS(columns),
                                             .table_rows = TABLE_ZONES});
    for (size_t i = 0; i < traffic->zones.count; i++) {
        const struct waiting_zone *zone = &traffic->zones.items[i];
        struct cell cells[sizeof columns / sizeof *columns], *cell = zone_cells(cells, trace, zone->site);
        struct origin_text from, to;
        *cell++ = cell_unsigned(zone->count);
        *cell++ = cell_unsigned(zone->waited);
        *cell++ = cell_signed(zone->longest->waited);
        *cell++ = cell_signed(zone->longest->sent);
        cell = process_cells(cell, trace, rank_of_track(trace, zone->longest_track), &to);
        process_cells(cell, trace, rank_of_track(trace, zone->longest->sender), &from);
        report_row(report, cells);
    }
}

static int64_t path_length(const struct message_path *path) {
    return path->legs.count ? path->legs.items[path->legs.count - 1].end - path->legs.items[0].start : 0;
}

static void write_path(struct report *report, const struct message_path *path) {
    static const struct column columns[] = {
        {"length_ns", "length", .type = COLUMN_DURATION},
        {"messages", "messages", .type = COLUMN_COUNT},
        {"transit_ns", "in transit", .type = COLUMN_DURATION},
    };
    report_section(report,
                   &(struct section){
                       .key = "critical_path", .title = "Critical path", COLUMNS(columns), .layout = LAYOUT_SUMMARY});
    report_row(report,
               (struct cell[]){cell_signed(path_length(path)), cell_unsigned(path->legs.count - (path->legs.count > 0)),
                               cell_signed(path->transit)});
}

static int compare_shares(const void *left, const void *right) {
    const struct path_share *a = left, *b = right;
    return a->time != b->time ? ORDER(b->time, a->time) : ORDER(a->site, b->site);
}

static void write_path_zones(struct report *report, struct message_path *path) {
    static const struct column columns[] = {
        ZONE_COLUMNS,
        {"self_ns", "self", .type = COLUMN_DURATION},
        {"share", "share", .type = COLUMN_FRACTION},
    };
    size_t names = path->trace->names.count;
    qsort(path->shares, names, sizeof *path->shares, compare_shares);
    report_section(report, &(struct section){.key = "path_zones",
                                             .title = "Zones on the critical path",
                                             COLUMNS(columns),
                                             .table_rows = TABLE_ZONES});
    for (const struct path_share *share = path->shares; share < path->shares + names && share->time > 0; share++) {
        struct cell cells[] = {[ZONE_CELLS] = cell_signed(share->time),
                               cell_real((double)share->time / (double)path_length(path))};
        zone_cells(cells, path->trace, share->site);
        report_row(report, cells);
    }
}

static void write_legs(struct report *report, const struct message_path *path) {
    static const struct column columns[] = {
        THREAD_COLUMNS,
        {"start_ns", "start", .type = COLUMN_TIME},
        {"duration_ns", "duration", .type = COLUMN_DURATION},
    };
    /* It is long, so people get it only when they ask. */
    if (report_renderer(report)->for_people && report_wants(report, "ranks"))
        return;
    report_section(report, &(struct section){.key = "path", COLUMNS(columns)});
    for (size_t i = 0; i < path->legs.count && report_wants(report, "path"); i++) {
        const struct path_leg *leg = &path->legs.items[i];
        struct cell cells[] = {[THREAD_CELLS] = cell_signed(leg->start), cell_signed(leg->end - leg->start)};
        struct origin_text text;
        thread_cells(cells, path->trace, leg->track, &text);
        report_row(report, cells);
    }
}

void ranks_summary(struct report *report, struct rank_survey *survey, const struct filter *filter) {
    size_t count;
    struct rank_row *ranks = list_ranks(survey, filter, &count);
    report_begin_trace(report, filter->trace);
    write_ranks(report, filter->trace, &survey->traffic, ranks, count);
    write_imbalance(report, &survey->imbalance, count);
    write_matrix(report, filter->trace, &survey->traffic);
    write_late_senders(report, filter->trace, &survey->traffic);
    write_path(report, &survey->path);
    write_path_zones(report, &survey->path);
    write_legs(report, &survey->path);
    free(ranks);
}
