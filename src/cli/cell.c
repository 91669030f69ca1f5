#include "cli/cell.h"

#include "base/memory.h"
#include "base/utf8.h"
#include "cli/terminal.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define BAR_COLUMNS 30
#define MAX_INDENT 20

bool cell_used(struct cell cell) {
    if (cell.kind == CELL_TEXT || cell.kind == CELL_FIELDS)
        return cell.size;
    return cell.kind == CELL_REAL ? cell.real != 0 : cell.kind != CELL_NULL && cell.natural;
}

struct unit_text cell_digits(struct cell cell) {
    struct unit_text digits = {""};
    if (cell.kind == CELL_SIGNED)
        snprintf(digits.text, sizeof digits.text, "%" PRId64, cell.integer);
    else if (cell.kind == CELL_UNSIGNED)
        snprintf(digits.text, sizeof digits.text, "%" PRIu64, cell.natural);
    else if (cell.kind == CELL_BOOL)
        snprintf(digits.text, sizeof digits.text, "%s", cell.natural ? "true" : "false");
    else if (cell.kind == CELL_REAL && isfinite(cell.real))
        digits = format_exact(cell.real);
    return digits;
}

static char *copy(const char *text) {
    return memory_copy_text(text, strlen(text));
}

static char *scalar_text(struct cell cell) {
    if (cell.kind == CELL_REAL)
        return copy(isnan(cell.real) ? "nan" : format_exact(cell.real).text);
    return cell.kind == CELL_TEXT ? utf8_clean(cell.text, cell.size) : copy(cell_digits(cell).text);
}

char *cell_plain(struct cell cell) {
    if (cell.kind != CELL_FIELDS)
        return scalar_text(cell);
    char *text = copy("");
    for (size_t i = 0, size = 0; i < cell.size; i++) {
        char *value = scalar_text(cell.fields[i].value);
        size_t room = strlen(cell.fields[i].key) + strlen(value) + sizeof ", =";
        text = memory_resize(text, size + room, 1);
        size += (size_t)snprintf(text + size, room, "%s%s=%s", i ? ", " : "", cell.fields[i].key, value);
        free(value);
    }
    return text;
}

static char *draw_bar(double fraction) {
    static const char *const eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
    char *bar = memory_zeroed(BAR_COLUMNS, sizeof "█"), *out = bar;
    for (int left = (int)ceil(fmin(fmax(fraction, 0), 1) * BAR_COLUMNS * 8); left > 0; left -= 8)
        out = stpcpy(out, eighths[left < 8 ? left : 8]);
    return bar;
}

static char *show_number(enum column_type type, struct cell cell) {
    double real = cell.kind == CELL_REAL     ? cell.real
                  : cell.kind == CELL_SIGNED ? (double)cell.integer
                                             : (double)cell.natural;
    if (!(fabs(real) < 0x1p63)) /* NaN too */
        return type == COLUMN_NUMBER || type == COLUMN_VALUE || isfinite(real) ? scalar_text(cell) : copy("-");
    int64_t whole = cell.kind == CELL_REAL ? llround(real) : cell.integer;
    const char *sign = whole < 0 ? "-" : "";
    switch (type) {
    case COLUMN_COUNT:
        return memory_format("%s%s", sign, format_count((uint64_t)llabs(whole)).text);
    case COLUMN_SIZE:
        return memory_format("%s%s", sign, format_size((uint64_t)llabs(whole)).text);
    case COLUMN_DURATION:
        return copy(format_duration(whole).text);
    case COLUMN_TIME:
        return copy(format_time(whole).text);
    case COLUMN_FRACTION:
        return copy(format_percentage(real).text);
    case COLUMN_BAR:
        return draw_bar(real);
    case COLUMN_NUMBER:
        if (cell.kind == CELL_REAL)
            return memory_format(fabs(real) >= 1000 && fabs(real) < 1e15 ? "%.0f" : "%.4g", real);
        return scalar_text(cell);
    default:
        return scalar_text(cell);
    }
}

/* Deep levels are numbered instead of indented further. */
static char *indented(char *text, uint32_t levels) {
    if (!levels)
        return text;
    char *result = levels <= MAX_INDENT ? memory_format("%*s%s", (int)(2 * levels), "", text)
                                        : memory_format("%*s[%u] %s", 2 * MAX_INDENT, "", levels, text);
    free(text);
    return result;
}

char *cell_shown(enum column_type type, struct cell cell) {
    switch (cell.kind) {
    case CELL_NULL:
        return copy(type == COLUMN_TEXT || type == COLUMN_VALUE || type == COLUMN_BAR ? "" : "-");
    case CELL_BOOL:
        return copy(cell.natural ? "yes" : "no");
    case CELL_TEXT:
        return indented(terminal_clean(cell.text, cell.size), cell.indent);
    case CELL_FIELDS: {
        char *plain = cell_plain(cell), *shown = terminal_clean(plain, strlen(plain));
        free(plain);
        return shown;
    }
    default:
        return show_number(type, cell);
    }
}
