/* GitHub's dialect, for a pull request or a job's summary. */
#include "cli/report.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

/* A section's rows are held, since a column that nothing uses is left out. */
struct markdown {
    ARRAY(char *) held; /* row by row */
    ARRAY(bool) shown;
};

/* True if nothing in it can become markup, a link, a mention or an emoji. */
static bool is_inert(const char *text) {
    for (const char *at = text; *at; at++)
        if (ispunct((unsigned char)*at) && !strchr(",.'\"()%+-=/;?", *at) && !(*at == ':' && at[1] == ' '))
            return false;
    return !strcasestr(text, "www.");
}

/* Escapes do not stop GitHub from making links and mentions, but code does. */
static void print_text(const char *text) {
    if (is_inert(text)) {
        fputs(text, stdout);
    } else if (!strpbrk(text, "`|")) {
        printf("`%s`", text);
    } else {
        fputs("<code>", stdout);
        for (; *text; text++)
            printf(ispunct((unsigned char)*text) ? "&#%d;" : "%c", *text);
        fputs("</code>", stdout);
    }
}

static void open_section(void *state, const struct section *section) {
    struct markdown *markdown = state;
    markdown->shown.count = 0;
    for (size_t i = 0; i < section->column_count; i++)
        ARRAY_PUSH(markdown->shown, section->columns[i].title && !section->columns[i].if_used);
}

static void add_row(void *state, const struct section *section, const struct cell *cells) {
    struct markdown *markdown = state;
    for (size_t i = 0; i < section->column_count; i++) {
        const struct column *column = &section->columns[i];
        ARRAY_PUSH(markdown->held, column->title ? cell_shown(column->type, cells[i]) : nullptr);
        markdown->shown.items[i] |= column->title && cell_used(cells[i]);
    }
}

static void print_note(void *, const char *text) {
    print_text(text);
    fputs("\n\n", stdout);
}

static void print_heading(const struct markdown *markdown, const struct section *section) {
    if (section->title) {
        fputs("### ", stdout);
        print_note(nullptr, section->title);
    }
    for (size_t i = 0; i < section->column_count; i++)
        if (markdown->shown.items[i])
            printf("| %s ", section->columns[i].title);
    puts("|");
    for (size_t i = 0; i < section->column_count; i++)
        if (markdown->shown.items[i])
            fputs(section->columns[i].type == COLUMN_TEXT ? "|---" : "|--:", stdout);
    puts("|");
}

static void release_held(struct markdown *markdown) {
    while (markdown->held.count)
        free(markdown->held.items[--markdown->held.count]);
}

static void close_section(void *state, const struct section *section) {
    struct markdown *markdown = state;
    if (!markdown->held.count && section->if_empty)
        print_note(nullptr, section->if_empty);
    if (markdown->held.count && memchr(markdown->shown.items, true, section->column_count)) {
        print_heading(markdown, section);
        for (size_t i = 0; i < markdown->held.count; i++) {
            if (markdown->shown.items[i % section->column_count]) {
                fputs("| ", stdout);
                print_text(markdown->held.items[i]);
                putchar(' ');
            }
            if ((i + 1) % section->column_count == 0)
                puts("|");
        }
        putchar('\n');
    }
    release_held(markdown);
}

static void release(void *state) {
    struct markdown *markdown = state;
    release_held(markdown);
    free(markdown->held.items);
    free(markdown->shown.items);
}

const struct renderer markdown_renderer = {
    .name = "markdown",
    .state_size = sizeof(struct markdown),
    .for_people = true,
    .open_section = open_section,
    .row = add_row,
    .close_section = close_section,
    .note = print_note,
    .release = release,
};
