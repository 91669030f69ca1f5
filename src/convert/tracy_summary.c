/* Tracy quotes nothing, so a row is read from the right: the numbers, then the file, and all the rest is the name. A
 * row that a spreadsheet or `zoneline stats` has quoted is ordinary CSV. */
#include "convert/tracy_summary.h"

#include "base/text_file.h"
#include "base/units.h"
#include "base/utf8.h"

#include <csv.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define MAX_FILE_SIZE (256u << 20)
#define HEADER "name,src_file,src_line,total_ns,total_perc,counts,mean_ns,min_ns,max_ns,std_ns"
#define TRUNCATED_MEAN_COLUMNS ",percentile_ns,truncated_mean_ns"

enum { NAME, SOURCE, LINE, TOTAL, PERCENT, COUNT, MEAN, MIN, MAX, DEVIATION, COLUMNS };

struct sheet {
    char separator;
    size_t columns;
    bool quoted; /* as its header is */
    ARRAY(char *) fields;
};

static void clear_fields(struct sheet *sheet) {
    while (sheet->fields.count)
        free(sheet->fields.items[--sheet->fields.count]);
}

static void add_field(void *text, size_t size, void *context) {
    ARRAY_PUSH(((struct sheet *)context)->fields, memory_copy_text(size ? text : "", size));
}

static int is_padding(unsigned char character) {
    return character == ' ';
}

static bool split_as_csv(struct sheet *sheet, const char *line) {
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
    csv_set_delim(&parser, (unsigned char)sheet->separator);
    csv_set_space_func(&parser, is_padding);
    clear_fields(sheet);
    bool valid = csv_parse(&parser, line, strlen(line), add_field, nullptr, sheet) == strlen(line) &&
                 csv_fini(&parser, add_field, nullptr, sheet) == 0;
    csv_free(&parser);
    while (sheet->fields.count && !*sheet->fields.items[sheet->fields.count - 1])
        free(sheet->fields.items[--sheet->fields.count]);
    return valid;
}

/* Else its quotes are part of the name. */
static bool split_if_quoted(struct sheet *sheet, const char *line) {
    if (!strchr(line, '"') || !split_as_csv(sheet, line) || sheet->fields.count != sheet->columns)
        return false;
    const char *name = sheet->fields.items[NAME];
    return sheet->quoted || *line != '"' || strpbrk(name, ",;\"\t\n") || strchr(name, sheet->separator) ||
           line[strlen(name) + 3] == '"';
}

static bool is_absolute(const char *path) {
    return *path == '/' || (isalpha((unsigned char)*path) && path[1] == ':' && (path[2] == '\\' || path[2] == '/'));
}

/* A folder may have the separator in its name too, as in `/ci/os=linux,cc=gcc/main.c`. */
static const char *find_source(const struct sheet *sheet, const char *line, const char *end) {
    const char *last = memrchr(line, sheet->separator, (size_t)(end - line));
    if (!last || strcspn(last, "/\\") >= (size_t)(end - last))
        return last;
    for (const char *at = last; at; at = memrchr(line, sheet->separator, (size_t)(at - line)))
        if (is_absolute(at + 1 + strspn(at + 1, " ")))
            return at;
    return last;
}

static bool split_from_right(struct sheet *sheet, const char *line) {
    clear_fields(sheet);
    ARRAY_EXTEND(sheet->fields, sheet->columns);
    const char *end = line + strlen(line);
    for (size_t column = sheet->columns - 1; column > NAME; column--) {
        const char *cut =
            column == SOURCE ? find_source(sheet, line, end) : memrchr(line, sheet->separator, (size_t)(end - line));
        if (!cut)
            return false;
        sheet->fields.items[column] = memory_copy_text(cut + 1, (size_t)(end - cut - 1));
        end = cut;
    }
    while (line < end && *line == ' ')
        line++;
    while (line < end && end[-1] == ' ')
        end--;
    sheet->fields.items[NAME] = memory_copy_text(line, (size_t)(end - line));
    return true;
}

static bool read_header(struct sheet *sheet, const char *line, struct error *error) {
    const char *first = line + strspn(line, " \"");
    const char *after = strncasecmp(first, "name", 4) == 0 ? first + 4 + strspn(first + 4, " \"") : "";
    sheet->separator = *after ? *after : ',';
    sheet->quoted = strchr(line, '"');
    split_as_csv(sheet, line);
    sheet->columns = sheet->fields.count;
    char header[256] = "";
    for (size_t i = 0, size = 0; i < sheet->columns && size < sizeof header; i++)
        size += (size_t)snprintf(header + size, sizeof header - size, "%s%s", i ? "," : "", sheet->fields.items[i]);
    /* Under another separator, fewer fields can hold the commas. */
    if (sheet->columns >= COLUMNS &&
        (strcasecmp(header, HEADER) == 0 || strcasecmp(header, HEADER TRUNCATED_MEAN_COLUMNS) == 0))
        return true;
    if (strcasestr(header, "ns_since_start") || strcasestr(header, "GPU execution time"))
        return error_set(error, "this is a per-event CSV; export the summary, without --unwrap or --gpu");
    if (strcasestr(header, "MessageName") || strcasestr(header, "no messages"))
        return error_set(error, "this is a list of messages; export the summary, without --messages");
    return error_set(error, "wrong header: this is neither a Zoneline trace nor a tracy-csvexport summary, which "
                            "begins with " HEADER);
}

/* Spreadsheets take a leading apostrophe to mean that no formula follows. */
static struct span_totals *find_zone(struct tracy_summary *summary, const char *name) {
    name += name[0] == '\'' && name[1] && strchr("=+-@", name[1]);
    char *clean = utf8_clean(name, strlen(name));
    uint32_t number = intern(&summary->names, 0, clean, strlen(clean));
    free(clean);
    if (number == summary->zones.count) {
        ARRAY_PUSH(summary->zones, (struct span_totals){});
        ARRAY_PUSH(summary->trace.names, (struct trace_name){summary->names.strings.items[number].bytes, ""});
    }
    return &summary->zones.items[number];
}

static bool read_row(struct tracy_summary *summary, struct sheet *sheet, const char *line, struct error *error) {
    static const char *const wanted[COLUMNS] = {
        [LINE] = "src_line", [TOTAL] = "total_ns", [COUNT] = "counts", [MEAN] = "mean_ns", [MAX] = "max_ns"};
    if (!split_if_quoted(sheet, line) && !split_from_right(sheet, line))
        return error_set(error, "the row has fewer than %zu fields; was the file cut short?", sheet->columns);
    uint64_t numbers[COLUMNS] = {};
    for (size_t column = 0; column < COLUMNS; column++)
        if (wanted[column] && !parse_count(sheet->fields.items[column], &numbers[column], error))
            return error_prefix(error, "%s", wanted[column]);
    /* This catches columns that have slipped, as under a decimal comma. */
    if (!numbers[COUNT] || numbers[TOTAL] / numbers[COUNT] != numbers[MEAN] || numbers[MAX] > INT64_MAX)
        return error_set(error, "mean_ns is not total_ns over counts, so the row is not as tracy-csvexport wrote it");
    struct span_totals *zone = find_zone(summary, sheet->fields.items[NAME]);
    zone->wall.count = add_saturating(zone->wall.count, numbers[COUNT]);
    zone->wall.moments.sum += numbers[TOTAL];
    zone->wall.max = (int64_t)numbers[MAX] > zone->wall.max ? (int64_t)numbers[MAX] : zone->wall.max;
    zone->total = add_saturating(zone->total, numbers[TOTAL]);
    return true;
}

/* A quoted name may hold line breaks; a line with all its numbers is a whole row, whatever its quotes. */
static size_t row_size(const char *text, char separator) {
    size_t size = strcspn(text, "\r\n"), separators = 0, quotes = 0;
    for (size_t i = 0; i < size; i++) {
        separators += text[i] == separator;
        quotes += text[i] == '"';
    }
    if (*text != '"' || quotes % 2 == 0 || (separators >= DEVIATION && isdigit((unsigned char)text[size - 1])))
        return size;
    for (; text[size] && (quotes % 2 || !strchr("\r\n", text[size])); size++)
        quotes += text[size] == '"';
    return size;
}

static bool read_rows(struct tracy_summary *summary, struct sheet *sheet, const char *text, unsigned *line,
                      struct error *error) {
    for (*line = 1; *text;) {
        size_t size = row_size(text, sheet->separator), used = size;
        while (used && (strchr(" \t,;", text[used - 1]) || text[used - 1] == sheet->separator))
            used--;
        char *row = memory_copy_text(text, used);
        bool read = !used || (!sheet->columns && strncasecmp(row, "sep=", 4) == 0) ||
                    (sheet->columns ? read_row(summary, sheet, row, error) : read_header(sheet, row, error));
        free(row);
        if (!read)
            return false;
        for (const char *end = text + size + strspn(text + size, "\r\n"); text < end; text++)
            *line += *text == '\n' || (*text == '\r' && text[1] != '\n' && text[1] != '\r');
    }
    return sheet->columns || error_set(error, "the file is empty");
}

bool tracy_summary_add(struct tracy_summary *summary, const char *path, struct error *error) {
    char *text = text_file_read(path, MAX_FILE_SIZE, error);
    if (!text)
        return false;
    struct sheet sheet = {};
    unsigned line;
    bool read = read_rows(summary, &sheet, text, &line, error) || error_prefix(error, "%s:%u", path, line);
    clear_fields(&sheet);
    free(sheet.fields.items);
    free(text);
    return read;
}

void tracy_summary_evidence(const struct tracy_summary *summary, const struct rules *rules, struct evidence *evidence) {
    evidence_init(evidence, &summary->trace, rules);
    evidence->is_summary = true;
    for (uint32_t name = 0; name < summary->zones.count; name++)
        evidence_add(evidence, (struct subject){ROW_ZONE, name, .spans = &summary->zones.items[name]});
}

void tracy_summary_free(struct tracy_summary *summary) {
    free(summary->trace.names.items);
    free(summary->zones.items);
    intern_free(&summary->names);
}
