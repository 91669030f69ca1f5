#include "base/csv_field.h"
#include "cli/report.h"
#include "cli/terminal.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct csv_output {
    bool on_terminal;
};

static void write_text(const char *text) {
    char *field = csv_field(text);
    fputs(field ? field : text, stdout);
    free(field);
}

static void open_section(void *state, const struct section *section) {
    ((struct csv_output *)state)->on_terminal = isatty(STDOUT_FILENO);
    for (size_t i = 0, written = 0; i < section->column_count; i++)
        if (section->columns[i].key)
            printf("%s%s", written++ ? "," : "", section->columns[i].key);
    putchar('\n');
}

static void write_row(void *state, const struct section *section, const struct cell *cells) {
    const struct csv_output *output = state;
    for (size_t i = 0, written = 0; i < section->column_count; i++) {
        if (!section->columns[i].key)
            continue;
        if (written++)
            putchar(',');
        struct cell cell = cells[i];
        if (cell.kind != CELL_TEXT && cell.kind != CELL_FIELDS) {
            fputs(cell_digits(cell).text, stdout);
            continue;
        }
        cell.indent = 0;
        char *text = output->on_terminal ? cell_shown(COLUMN_TEXT, cell) : cell_plain(cell);
        write_text(text);
        free(text);
    }
    putchar('\n');
}

const struct renderer csv_renderer = {
    .name = "csv",
    .state_size = sizeof(struct csv_output),
    .one_section = true,
    .open_section = open_section,
    .row = write_row,
};
