#include "cli/clocks.h"

#include "analysis/clocks.h"

#include <math.h>

#define TABLE_ROWS 40

static const struct {
    const char *key, *shown;
} methods[ALIGNMENT_METHODS] = {
    [ALIGNED_BY_WALL_CLOCK] = {"wall_clock", "wall clock"}, [ALIGNED_ONE_WAY] = {"one_way", "wall clock, one way"},
    [ALIGNED_REFERENCE] = {"reference", "(reference)"},     [ALIGNED_SAME_CLOCK] = {"same_clock", "same clock"},
    [ALIGNED_BY_MESSAGES] = {"messages", "messages"},
};

static struct cell known(int64_t duration) {
    return cell_if(duration != ALIGNMENT_UNKNOWN, cell_signed(duration));
}

static void write_clock(struct report *report, const struct trace *trace, uint32_t id) {
    const struct trace_file *file = &trace->files.items[id];
    const struct trace_alignment *alignment = &file->alignment;
    struct clock_difference difference = clocks_difference(trace, id);
    bool measured = alignment->method >= ALIGNED_REFERENCE;
    report_row(report, (struct cell[]){
                           cell_text(file->source),
                           cell_text(file->run.host),
                           cell_if(file->run.rank >= 0, cell_signed(file->run.rank)),
                           cell_text(methods[alignment->method].key),
                           cell_text(methods[alignment->method].shown),
                           cell_if(measured, cell_text(trace->files.items[alignment->reference].source)),
                           cell_signed(time_map_apply(&alignment->map, 0)),
                           cell_if(measured, cell_signed(difference.monotonic)),
                           cell_if(measured, cell_signed(difference.wall)),
                           cell_if(measured, cell_real(round(difference.drift * 1e9) / 1e3 + 0.0)),
                           known(alignment->uncertainty),
                           known(alignment->edge_uncertainty),
                           known(alignment->round_trip),
                           cell_unsigned(alignment->messages),
                           cell_unsigned(alignment->early),
                       });
}

/* The table may not show every file. */
static void note_worst(struct report *report, const struct trace *trace) {
    const struct trace_file *worst = trace->files.items;
    bool shared = true;
    for (const struct trace_file *file = worst; file < trace->files.items + trace->files.count; file++) {
        worst = file->alignment.uncertainty > worst->alignment.uncertainty ? file : worst;
        shared &= file->alignment.method == ALIGNED_REFERENCE || file->alignment.method == ALIGNED_SAME_CLOCK;
    }
    if (shared)
        report_note(report, "All files read one host's clock, so neither messages nor wall clocks were needed.");
    else if (worst->alignment.uncertainty > 0)
        report_note(report, "The largest uncertainty is %s, of %s against %s.",
                    format_duration(worst->alignment.uncertainty).text, worst->source,
                    trace->files.items[worst->alignment.reference].source);
}

void write_clocks(struct report *report, const struct trace *trace) {
    static const struct column columns[] = {
        {"path", "file", .type = COLUMN_TEXT},
        {"host", "host", .if_used = true, .spare = 3},
        {"rank", "rank", COLUMN_NUMBER, .if_used = true, .spare = 6},
        {.key = "method"},
        {.title = "aligned by"},
        {.key = "reference"},
        {"origin_ns", nullptr, .type = COLUMN_TIME},
        {"offset_ns", "offset", COLUMN_DURATION, .if_used = true},
        {"wall_offset_ns", "wall offset", COLUMN_DURATION, .if_used = true, .spare = 5},
        {"drift_ppm", "drift ppm", COLUMN_NUMBER, .if_used = true, .spare = 1},
        {"uncertainty_ns", "uncertainty", COLUMN_DURATION, .if_used = true},
        {"edge_uncertainty_ns", "at edges", COLUMN_DURATION, .if_used = true, .spare = 4},
        {"round_trip_ns", "round trip", COLUMN_DURATION, .if_used = true, .spare = 2},
        {"messages", "messages", COLUMN_COUNT, .spare = 2},
        {"early", "early", COLUMN_COUNT, .if_used = true},
    };
    if (trace->files.count == 1 && report_renderer(report)->for_people)
        return;
    report_section(report,
                   &(struct section){.key = "clocks", .title = "Clocks", COLUMNS(columns), .table_rows = TABLE_ROWS});
    for (uint32_t id = 0; id < trace->files.count; id++)
        write_clock(report, trace, id);
    if (report_wants(report, "clocks"))
        note_worst(report, trace);
}
