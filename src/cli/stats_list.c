/* The views of `stats` that show single events. */
#include "analysis/zone_data.h"
#include "base/order.h"
#include "base/severity.h"
#include "cli/origin.h"
#include "cli/stats.h"

#include <stdio.h>
#include <stdlib.h>

/* A zone, range, frame, mark or plot sample. Only what has finished has durations. */
struct item {
    struct row_key key;
    uint32_t depth;
    bool finished;
    int64_t start, wall, active, self;
    uint64_t task, data;
    double plotted;
    uint64_t sequence;
};

struct listing {
    struct report *report;
    const struct filter *filter;
    const struct stats_settings *settings;
    struct zone_data_pool pool;
    ARRAY(struct field) fields;
    ARRAY(struct item) held; /* while they wait to be sorted */
    uint64_t seen;
};

static const struct column item_columns[] = {
    {"start_ns", "start", .type = COLUMN_TIME},
    {"duration_ns", "duration", .type = COLUMN_DURATION},
    {"active_ns", nullptr, .type = COLUMN_DURATION},
    {"self_ns", "self", COLUMN_DURATION, .spare = 1},
    NAME_COLUMNS,
    THREAD_COLUMNS,
    SOURCE_COLUMNS,
    {.key = "kind"},
    {.title = "kind", .if_used = true},
    {.key = "unfinished"},
    {"depth", nullptr, .type = COLUMN_NUMBER},
    {"task", "task", COLUMN_ID, .if_used = true, .spare = 2},
    {"color", "color", .if_used = true, .spare = 3},
    {"value", nullptr, .type = COLUMN_VALUE},
    {"args", nullptr, .type = COLUMN_VALUE},
    {.key = "text"},
    {.title = "data", .if_used = true},
};

enum {
    ITEM_CELLS = sizeof item_columns / sizeof *item_columns,
    NAME_AT = 4,
    KIND_AT = NAME_AT + NAME_CELLS + THREAD_CELLS + SOURCE_CELLS,
};

static struct cell color_cell(uint64_t color, struct unit_text *text) {
    if (!color)
        return cell_null();
    snprintf(text->text, sizeof text->text, "#%06x", (unsigned)(color & 0xffffff));
    return cell_text(text->text);
}

static struct cell argument_cell(const struct zone_argument *argument) {
    if (argument->text)
        return cell_text(argument->text);
    if (argument->kind == EVENT_ARG_DOUBLE)
        return cell_real(argument->real);
    return argument->kind == EVENT_ARG_INT ? cell_signed(argument->integer) : cell_unsigned(argument->natural);
}

/* Fills `fields` with the arguments, and then with the value and the text, which a table shows along with them. */
static void gather_fields(struct listing *listing, const struct zone_data *data, struct cell value, struct cell text) {
    listing->fields.count = 0;
    for (size_t i = 0; i < data->arguments.count; i++) {
        const struct zone_argument *argument = &data->arguments.items[i];
        const char *key = listing->filter->trace->names.items[argument->name].name;
        ARRAY_PUSH(listing->fields, (struct field){key, argument_cell(argument)});
    }
    if (value.kind != CELL_NULL)
        ARRAY_PUSH(listing->fields, (struct field){"value", value});
    if (text.kind != CELL_NULL)
        ARRAY_PUSH(listing->fields, (struct field){"text", text});
}

static void write_item(struct listing *listing, const struct item *item) {
    const struct trace *trace = listing->filter->trace;
    const struct zone_data *data = zone_data_get(&listing->pool, item->data);
    enum row_kind kind = item->key.kind;
    bool unfinished = !item->finished && kind < ROW_MARK;
    struct cell value =
        kind == ROW_PLOT ? cell_real(item->plotted) : cell_if(data->has_value, cell_signed(data->value));
    struct cell text = cell_if(data->text.count, cell_bytes(data->text.items, data->text.count));
    gather_fields(listing, data, value, text);
    struct unit_text color;
    struct cell cells[ITEM_CELLS] = {
        cell_signed(item->start),
        cell_if(item->finished, cell_signed(item->wall)),
        cell_if(item->finished, cell_signed(item->active)),
        cell_if(item->finished, cell_signed(item->self)),
        [KIND_AT] = cell_text(row_kind_names[kind]),
        unfinished ? cell_text("unfinished") : cell_if(kind != ROW_ZONE, cell_text(row_kind_names[kind])),
        cell_bool(unfinished),
        cell_if(kind == ROW_ZONE, cell_unsigned(item->depth)),
        cell_if(item->task, cell_unsigned(item->task)),
        color_cell(data->color ? data->color : trace->sites.items[item->key.site].color, &color),
        value,
        cell_fields(listing->fields.items, data->arguments.count),
        text,
        cell_fields(listing->fields.items, listing->fields.count),
    };
    struct origin_text origin;
    struct cell *next = name_cells(cells + NAME_AT, trace, item->key.site);
    source_cells(thread_cells(next, trace, item->key.track, &origin), trace, item->key.site, &origin);
    report_row(listing->report, cells);
}

static int64_t sort_weight(const struct item *item, size_t sort) {
    if (sort == SORT_START)
        return -item->start;
    return !item->finished ? -1 : sort == SORT_SELF ? item->self : item->wall;
}

static int compare_items(const void *left, const void *right, void *context) {
    const struct item *a = left, *b = right;
    size_t sort = ((const struct listing *)context)->settings->sort;
    int order = ORDER(sort_weight(b, sort), sort_weight(a, sort));
    if (!order)
        order = ORDER(a->depth, b->depth);
    return order ? order : ORDER(a->sequence, b->sequence);
}

static void keep_top(struct listing *listing) {
    ARRAY_SORT_WITH(listing->held, compare_items, listing);
    while (listing->held.count > listing->settings->top)
        zone_data_release(&listing->pool, listing->held.items[--listing->held.count].data);
}

static bool is_listed(const struct listing *listing, struct row_key key) {
    return grouping_keeps(&listing->settings->grouping, key.kind) && filter_site(listing->filter, key.site) &&
           filter_track(listing->filter, key.track);
}

static void add_item(struct listing *listing, struct item item) {
    const struct stats_settings *settings = listing->settings;
    item.sequence = listing->seen++;
    if (settings->sort == UNSORTED) {
        write_item(listing, &item);
        zone_data_release(&listing->pool, item.data);
    } else if (listing->seen / 2 > settings->top &&
               compare_items(&item, &listing->held.items[settings->top - 1], listing) > 0) {
        /* The first `top` have been sorted by now, and this one comes after them all. */
        zone_data_release(&listing->pool, item.data);
    } else {
        ARRAY_PUSH(listing->held, item);
        if (listing->held.count / 2 >= settings->top)
            keep_top(listing);
    }
}

static void on_span_end(void *context, const struct span *span, const struct place *place) {
    struct row_key key = {span->site, span->track, (enum row_kind)span->kind};
    if (is_listed(context, key))
        add_item(context, (struct item){.key = key,
                                        .depth = span->depth,
                                        .finished = span->finished,
                                        .start = span->start,
                                        .wall = span->end - span->start,
                                        .active = span->active,
                                        .self = span->self,
                                        .task = span->kind == SPAN_ZONE && place->task ? place->task->id : 0,
                                        .data = span->user});
}

static void on_event(void *context, const struct trace_event *event, const struct place *place) {
    struct listing *listing = context;
    bool plot = event->kind == EVENT_PLOT;
    struct row_key key = {event->site, place->track, plot ? ROW_PLOT : ROW_MARK};
    if (plot || event->kind == EVENT_MARK) {
        if (is_listed(listing, key))
            add_item(listing, (struct item){.key = key, .start = event->time, .plotted = plot ? event_real(event) : 0});
    } else if (place->zone && is_listed(listing, (struct row_key){place->zone->site, place->zone->track, ROW_ZONE})) {
        zone_data_add(&listing->pool, &place->zone->user, event);
    }
}

int stats_list(struct report *report, struct inputs *inputs, void *context) {
    struct stats_settings settings = *(const struct stats_settings *)context;
    if (!settings.grouping.kinds)
        settings.grouping.kinds = 1U << ROW_ZONE | 1U << ROW_RANGE | 1U << ROW_FRAME;
    struct listing listing = {report, &inputs->filter, &settings, .pool = {.trace = inputs->trace}};
    struct column columns[ITEM_CELLS];
    memcpy(columns, item_columns, sizeof columns);
    columns[KIND_AT - 1].spare = 4;
    report_begin_trace(report, inputs->trace);
    report_section(report, &(struct section){.key = "events", COLUMNS(columns), .if_empty = "Nothing to list."});
    struct visitor visitor = {.context = &listing, .span_end = on_span_end, .event = on_event};
    bool whole = (settings.sort == UNSORTED ? walk_events_printing : walk_events)(&inputs->filter, visitor);
    keep_top(&listing);
    for (size_t i = 0; whole && i < listing.held.count; i++)
        write_item(&listing, &listing.held.items[i]);
    free(listing.held.items);
    free(listing.fields.items);
    zone_data_pool_free(&listing.pool);
    return whole ? STATUS_OK : STATUS_UNUSABLE;
}

static const struct column message_columns[] = {
    {"time_ns", "time", .type = COLUMN_TIME},
    {"severity", "severity", .type = COLUMN_TEXT},
    {"domain", "domain", .if_used = true},
    {.key = "color"},
    THREAD_COLUMNS,
    {.key = "file"},
    {.key = "line", .type = COLUMN_NUMBER},
    {"text", "text", .type = COLUMN_TEXT},
};

static void on_message(void *context, const struct trace_event *event, const struct place *place) {
    struct listing *listing = context;
    if (event->kind != EVENT_MESSAGE || !filter_site(listing->filter, event->site) ||
        !filter_track(listing->filter, place->track) || listing->seen++ >= listing->settings->top)
        return;
    const struct trace_site *site = &listing->filter->trace->sites.items[event->site];
    struct unit_text color;
    struct cell cells[sizeof message_columns / sizeof *message_columns] = {
        cell_signed(event->time),
        cell_text(severity_name(event->operands[0])),
        cell_text(site->domain),
        color_cell(event->operands[1] ? event->operands[1] : site->color, &color),
        [4 + THREAD_CELLS] = cell_text(site->file),
        cell_if(site->line, cell_unsigned(site->line)),
        cell_bytes(event->text, event->text_size),
    };
    struct origin_text origin;
    thread_cells(cells + 4, listing->filter->trace, place->track, &origin);
    report_row(listing->report, cells);
}

int stats_messages(struct report *report, struct inputs *inputs, void *context) {
    struct listing listing = {.report = report, .filter = &inputs->filter, .settings = context};
    report_begin_trace(report, inputs->trace);
    report_section(report, &(struct section){.key = "messages", COLUMNS(message_columns), .if_empty = "No messages."});
    struct visitor visitor = {.context = &listing, .event = on_message};
    return walk_events_printing(&inputs->filter, visitor) ? STATUS_OK : STATUS_UNUSABLE;
}
