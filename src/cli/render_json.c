#include "cli/report.h"
#include "cli/terminal.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <yajl/yajl_gen.h>

#define SCHEMA 1
#define LARGEST_EXACT (INT64_C(1) << 53)

struct json_output {
    yajl_gen generator;
    bool on_terminal, in_script;
    const char *line_break; /* goes before the next token but a comma, which gives each row a line */
};

/* yajl escapes only the controls of ASCII. */
static void print_escaped(const struct json_output *output, const char *text, const char *end) {
    while (text < end) {
        int32_t character;
        size_t size = terminal_next(text, end, &character);
        if (terminal_is_control(character) || (output->in_script && character == '<'))
            printf("\\u%04x", (unsigned)character);
        else
            fwrite(text, 1, size, stdout);
        text += size;
    }
}

static void print(void *context, const char *text, size_t size) {
    struct json_output *output = context;
    if (output->line_break && !(size == 1 && *text == ',')) {
        fputs(output->line_break, stdout);
        output->line_break = nullptr;
    }
    if (output->on_terminal || (output->in_script && memchr(text, '<', size)))
        print_escaped(output, text, text + size);
    else if (size == 1) /* most calls bring one quote, colon or comma */
        putchar_unlocked(*text);
    else
        fwrite_unlocked(text, 1, size, stdout);
}

static void write_string(yajl_gen generator, const char *text) {
    yajl_gen_string(generator, (const unsigned char *)text, strlen(text));
}

static bool past_exact(struct cell cell) {
    if (cell.kind == CELL_SIGNED)
        return cell.integer > LARGEST_EXACT || cell.integer < -LARGEST_EXACT;
    return cell.kind == CELL_UNSIGNED && cell.natural > LARGEST_EXACT;
}

static void write_scalar(yajl_gen generator, enum column_type type, struct cell cell) {
    if (cell.kind == CELL_TEXT) {
        char *text = cell_plain(cell);
        write_string(generator, text);
        free(text);
        return;
    }
    struct unit_text digits = cell_digits(cell);
    if (!*digits.text)
        yajl_gen_null(generator);
    else if (cell.kind == CELL_BOOL)
        yajl_gen_bool(generator, cell.natural != 0);
    else if (type == COLUMN_ID || (type == COLUMN_VALUE && past_exact(cell)))
        write_string(generator, digits.text);
    else
        yajl_gen_number(generator, digits.text, strlen(digits.text));
}

static void write_member(yajl_gen generator, const char *key, enum column_type type, struct cell cell) {
    write_string(generator, key);
    if (cell.kind != CELL_FIELDS) {
        write_scalar(generator, type, cell);
        return;
    }
    yajl_gen_map_open(generator);
    for (size_t i = 0; i < cell.size; i++) {
        write_scalar(generator, COLUMN_TEXT, cell_text(cell.fields[i].key));
        write_scalar(generator, type, cell.fields[i].value);
    }
    yajl_gen_map_close(generator);
}

static void begin(void *state, const struct health *health) {
    struct json_output *output = state;
    output->on_terminal = isatty(STDOUT_FILENO);
    output->generator = yajl_gen_alloc(nullptr);
    yajl_gen_config(output->generator, yajl_gen_print_callback, print, output);
    yajl_gen_map_open(output->generator);
    const struct field header[] = {
        {"schema", cell_signed(SCHEMA)},
        {"lost_events", cell_unsigned(health->lost_events)},
        {"truncated", cell_bool(health->truncated_files)},
        {"stalled_ns", cell_unsigned(health->stalled_ns)},
        {"sample_rate", cell_unsigned(health->sample_rate ? health->sample_rate : 1)},
        {"wrapped", cell_bool(health->wrapped)},
        {"damaged_streams", cell_unsigned(health->damaged_streams)},
        {"unrecorded_processes", cell_unsigned(health->unrecorded_processes)},
        {"missing_ranks", cell_unsigned(health->ranks.missing.count)},
    };
    for (size_t i = 0; i < sizeof header / sizeof *header; i++)
        write_member(output->generator, header[i].key, COLUMN_NUMBER, header[i].value);
}

static void begin_in_script(void *state, const struct health *health) {
    ((struct json_output *)state)->in_script = true;
    begin(state, health);
}

static bool is_list(const struct section *section) {
    return section->layout == LAYOUT_ROWS || section->layout == LAYOUT_CARDS;
}

static void open_section(void *state, const struct section *section) {
    struct json_output *output = state;
    output->line_break = "\n ";
    if (section->layout != LAYOUT_HEADER)
        write_string(output->generator, section->key);
    if (is_list(section))
        yajl_gen_array_open(output->generator);
}

static void write_row(void *state, const struct section *section, const struct cell *cells) {
    struct json_output *output = state;
    if (is_list(section))
        output->line_break = "\n  ";
    if (section->layout != LAYOUT_HEADER)
        yajl_gen_map_open(output->generator);
    for (size_t i = 0; i < section->column_count; i++)
        if (section->columns[i].key)
            write_member(output->generator, section->columns[i].key, section->columns[i].type, cells[i]);
    if (section->layout != LAYOUT_HEADER)
        yajl_gen_map_close(output->generator);
}

static void close_section(void *state, const struct section *section) {
    if (is_list(section))
        yajl_gen_array_close(((struct json_output *)state)->generator);
}

static void finish(void *state) {
    yajl_gen_map_close(((struct json_output *)state)->generator);
    putchar('\n');
}

static void release(void *state) {
    struct json_output *output = state;
    if (output->generator)
        yajl_gen_free(output->generator);
}

#define JSON_RENDERER(beginning)                  \
    {                                             \
        .name = "json",                           \
        .state_size = sizeof(struct json_output), \
        .begin = (beginning),                     \
        .open_section = open_section,             \
        .row = write_row,                         \
        .close_section = close_section,           \
        .finish = finish,                         \
        .release = release,                       \
    }

const struct renderer json_renderer = JSON_RENDERER(begin), script_json_renderer = JSON_RENDERER(begin_in_script);
