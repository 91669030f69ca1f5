#include "cli/mistakes.h"

#include "cli/origin.h"

#define TABLE_ROWS 40

void write_mistakes(struct report *report, const struct survey *survey) {
    static const struct column columns[] = {
        {.key = "mistake"},
        {.title = "mistake"},
        {"count", "count", .type = COLUMN_COUNT},
        {"name", "at or after", .if_used = true},
        {"domain", "domain", .if_used = true, .spare = 2},
        {"first_ns", "first", COLUMN_TIME, .spare = 1},
        THREAD_COLUMNS,
        SOURCE_COLUMNS,
    };
    report_section(report, &(struct section){.key = "mistakes", COLUMNS(columns), .table_rows = TABLE_ROWS});
    for (size_t i = 0; i < survey->mistakes.count; i++) {
        const struct mistake_tally *tally = &survey->mistakes.items[i];
        struct cell cells[sizeof columns / sizeof *columns] = {cell_text(mistake_key(tally->mistake)),
                                                               cell_text(mistake_explanation(tally->mistake)),
                                                               cell_unsigned(tally->count)};
        struct cell *next = name_cells(cells + 3, survey->trace, tally->site);
        *next++ = cell_signed(tally->first_time);
        struct origin_text text;
        source_cells(thread_cells(next, survey->trace, tally->first_track, &text), survey->trace, tally->site, &text);
        report_row(report, cells);
    }
}
