/* The first rows of a section are held back to measure its columns. Later ones stream, and may widen a column. */
#include "cli/report.h"
#include "cli/terminal.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define HELD_ROWS 2000
#define HELD_BYTES (4U << 20)
#define GAP 2
#define MAX_PADDING 72 /* off a terminal no text is cut, but longer text does not widen its column */
#define MAX_TAIL 2000  /* on a terminal the text that ends a line may wrap, up to this many columns */

struct lane {
    size_t width;
    bool shown, used;
};

struct table {
    size_t screen; /* 0 off a terminal */
    bool styled, started, after_note, streaming;
    ARRAY(struct lane) lanes;
    size_t last_lane, text_width; /* the most that a text column may take */
    ARRAY(char *) held;           /* row by row; null for a column that has no title */
    size_t held_bytes;
    uint64_t rows;
};

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

static bool is_text(const struct column *column) {
    return column->type == COLUMN_TEXT || column->type == COLUMN_VALUE || column->type == COLUMN_BAR;
}

static void begin(void *state, const struct health *) {
    struct table *table = state;
    const char *terminal = getenv("TERM"), *no_color = getenv("NO_COLOR");
    table->screen = terminal_columns(STDOUT_FILENO);
    table->styled = table->screen && terminal && strcmp(terminal, "dumb") != 0 && !(no_color && *no_color);
}

static void style(const struct table *table, const char *code) {
    if (table->styled)
        printf("\033[%sm", code);
}

static void begin_paragraph(struct table *table, const char *title) {
    if (table->started)
        putchar('\n');
    table->started = true;
    table->after_note = false;
    if (!title)
        return;
    style(table, "1");
    fputs(title, stdout);
    style(table, "0");
    putchar('\n');
}

/* Prints at most `limit` columns of the text, and returns how many. The middle goes, as names differ at either end. */
static size_t print_cut(const char *text, size_t width, size_t limit) {
    if (width <= limit) {
        fputs(text, stdout);
        return width;
    }
    const char *tail = text + terminal_fit(text, width - limit / 2 + 1);
    size_t tail_width = terminal_width(tail);
    char *head = memory_copy_text(text, terminal_fit(text, limit - 1 - tail_width));
    printf("%s…%s", head, tail);
    width = terminal_width(head) + 1 + tail_width;
    free(head);
    return width;
}

static size_t text_limit(const struct table *table, size_t lane) {
    if (!table->screen)
        return SIZE_MAX;
    return lane == table->last_lane ? MAX_TAIL : table->text_width;
}

/* Spaces are owed until text follows them, so that no line ends in any. */
static void print_line(struct table *table, const struct section *section, const char *const *texts) {
    size_t owed = 0;
    for (size_t i = 0; i < section->column_count; i++) {
        struct lane *lane = &table->lanes.items[i];
        if (!lane->shown)
            continue;
        bool text = is_text(&section->columns[i]);
        size_t width = terminal_width(texts[i]);
        if (width > lane->width && (!text || width <= table->text_width))
            lane->width = width;
        owed += text ? 0 : lane->width - width;
        if (*texts[i]) {
            printf("%*s", (int)owed, "");
            width = print_cut(texts[i], width, text ? text_limit(table, i) : SIZE_MAX);
            owed = 0;
        }
        owed += GAP + (text && width < lane->width ? lane->width - width : 0);
    }
}

static size_t total_width(const struct table *table, const struct section *section, size_t text_width) {
    size_t total = 0;
    for (size_t i = 0; i < section->column_count; i++) {
        const struct lane *lane = &table->lanes.items[i];
        if (lane->shown)
            total += (total ? GAP : 0) + (is_text(&section->columns[i]) ? least(lane->width, text_width) : lane->width);
    }
    return total;
}

static bool drop_spare_column(struct table *table, const struct section *section) {
    struct lane *sparest = nullptr;
    for (size_t i = 0, highest = 1; i < section->column_count; i++) {
        if (table->lanes.items[i].shown && section->columns[i].spare >= highest) {
            highest = section->columns[i].spare;
            sparest = &table->lanes.items[i];
        }
    }
    if (sparest)
        sparest->shown = false;
    return sparest;
}

/* Spare columns go while texts would get less than a comfortable width; then the longest texts are cut. */
static size_t fit_to_screen(struct table *table, const struct section *section) {
    const size_t comfortable = table->screen * 3 / 10, narrowest = 12;
    while (total_width(table, section, comfortable) > table->screen && drop_spare_column(table, section))
        continue;
    size_t text_width = table->screen > narrowest ? table->screen : narrowest;
    while (text_width > narrowest && total_width(table, section, text_width) > table->screen)
        text_width--;
    return text_width;
}

static void release_held(struct table *table) {
    for (size_t i = 0; i < table->held.count; i++)
        free(table->held.items[i]);
    table->held.count = table->held_bytes = 0;
}

static void print_heading(struct table *table, const struct section *section, bool all_rows_seen) {
    const char **titles = memory_zeroed(section->column_count, sizeof *titles);
    for (size_t i = 0; i < section->column_count; i++) {
        const struct column *column = &section->columns[i];
        struct lane *lane = &table->lanes.items[i];
        lane->shown = column->title && (lane->used || !column->if_used || !all_rows_seen);
        titles[i] = column->title;
    }
    table->text_width = table->screen ? fit_to_screen(table, section) : MAX_PADDING;
    for (size_t i = 0; i < section->column_count; i++) {
        struct lane *lane = &table->lanes.items[i];
        lane->width = is_text(&section->columns[i]) ? least(lane->width, table->text_width) : lane->width;
        table->last_lane = lane->shown ? i : table->last_lane;
    }
    begin_paragraph(table, section->title);
    style(table, "4");
    print_line(table, section, titles);
    style(table, "0");
    putchar('\n');
    free(titles);
}

static void print_held(struct table *table, const struct section *section) {
    for (size_t i = 0; i < table->held.count; i += section->column_count) {
        print_line(table, section, (const char *const *)&table->held.items[i]);
        putchar('\n');
    }
    release_held(table);
}

static void open_section(void *state, const struct section *section) {
    struct table *table = state;
    table->lanes.count = table->rows = 0;
    table->streaming = false;
    for (size_t i = 0; i < section->column_count; i++) {
        const char *title = section->columns[i].title;
        ARRAY_PUSH(table->lanes, (struct lane){.width = title && *title ? terminal_width(title) : 1});
    }
}

static void print_card(struct table *table, const struct section *section, const struct cell *cells) {
    size_t title_width = 0;
    for (size_t i = 0; i < section->column_count; i++)
        if (table->lanes.items[i].width > title_width)
            title_width = table->lanes.items[i].width;
    begin_paragraph(table, table->rows == 1 ? section->title : nullptr);
    for (size_t i = 0; i < section->column_count; i++) {
        const struct column *column = &section->columns[i];
        if (!column->title || (column->if_used && !cell_used(cells[i])))
            continue;
        char *text = cell_shown(column->type, cells[i]);
        printf("%s%*s", column->title, *text ? (int)(title_width + GAP - table->lanes.items[i].width) : 0, "");
        print_cut(text, terminal_width(text), table->screen ? MAX_TAIL : SIZE_MAX);
        putchar('\n');
        free(text);
    }
}

static void add_row(void *state, const struct section *section, const struct cell *cells) {
    struct table *table = state;
    table->rows++;
    if (section->layout != LAYOUT_ROWS) {
        print_card(table, section, cells);
        return;
    }
    for (size_t i = 0; i < section->column_count; i++) {
        char *text = section->columns[i].title ? cell_shown(section->columns[i].type, cells[i]) : nullptr;
        ARRAY_PUSH(table->held, text);
        if (!text || table->streaming)
            continue;
        struct lane *lane = &table->lanes.items[i];
        size_t width = terminal_width(text);
        lane->width = width > lane->width ? width : lane->width;
        lane->used |= cell_used(cells[i]);
        table->held_bytes += strlen(text);
    }
    if (!table->streaming && (table->rows > HELD_ROWS || table->held_bytes > HELD_BYTES)) {
        print_heading(table, section, false);
        table->streaming = true;
    }
    if (table->streaming)
        print_held(table, section);
}

static void add_note(void *state, const char *text) {
    struct table *table = state;
    if (!table->after_note)
        begin_paragraph(table, nullptr);
    table->after_note = true;
    puts(text);
}

static void close_section(void *state, const struct section *section) {
    struct table *table = state;
    if (table->held.count) {
        print_heading(table, section, true);
        print_held(table, section);
    }
    if (!table->rows && section->if_empty)
        add_note(table, section->if_empty);
}

static void release(void *state) {
    struct table *table = state;
    release_held(table);
    free(table->held.items);
    free(table->lanes.items);
}

const struct renderer table_renderer = {
    .name = "table",
    .state_size = sizeof(struct table),
    .for_people = true,
    .begin = begin,
    .open_section = open_section,
    .row = add_row,
    .close_section = close_section,
    .note = add_note,
    .release = release,
};
