/* A section with a `status` column is a suite, and each of its rows a test case. The status is "passed", "failed" or
 * "error". The columns `kind`, `domain`, `name` and `rule` name the case; `reason` and `message` explain it. */
#include "cli/report.h"

#include <stdio.h>
#include <stdlib.h>

/* A suite's cases are held, since its counts come first. */
struct junit {
    FILE *cases;
    char *text;
    size_t size, tests, failures, errors;
};

static const struct cell *find_cell(const struct section *section, const struct cell *cells, const char *key) {
    for (size_t i = 0; i < section->column_count; i++)
        if (section->columns[i].key && strcmp(section->columns[i].key, key) == 0)
            return cell_used(cells[i]) ? &cells[i] : nullptr;
    return nullptr;
}

/* XML cannot hold U+FFFE, U+FFFF or most control characters, even as references. */
static void write_cell(FILE *out, const char *before, const struct cell *cell, const char *after) {
    if (!cell)
        return;
    char *text = cell_shown(COLUMN_TEXT, *cell);
    fputs(before, out);
    for (char *at = text; *at; at++) {
        if (strncmp(at, "\xef\xbf\xbe", 3) == 0 || strncmp(at, "\xef\xbf\xbf", 3) == 0)
            at[2] = '\xbd';
        const char *entity = *at == '<' ? "lt" : *at == '>' ? "gt" : *at == '&' ? "amp" : *at == '"' ? "quot" : nullptr;
        if (entity)
            fprintf(out, "&%s;", entity);
        else
            fputc(*at, out);
    }
    fputs(after, out);
    free(text);
}

static void begin(void *, const struct health *) {
    puts("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"zoneline\">");
}

static void add_row(void *state, const struct section *section, const struct cell *cells) {
    struct junit *junit = state;
    const struct cell *status = find_cell(section, cells, "status");
    if (!status)
        return;
    FILE *out = junit->cases = junit->cases ? junit->cases : open_memstream(&junit->text, &junit->size);
    const struct cell *name = find_cell(section, cells, "name"), *message = find_cell(section, cells, "message");
    write_cell(out, "    <testcase classname=\"zoneline.", find_cell(section, cells, "kind"), "\" name=\"");
    write_cell(out, "", find_cell(section, cells, "domain"), "/");
    write_cell(out, "", name, "");
    write_cell(out, name ? ": " : "", find_cell(section, cells, "rule"), "");
    junit->tests++;
    if (strcmp(status->text, "passed") == 0) {
        fputs("\"/>\n", out);
        return;
    }
    bool failed = strcmp(status->text, "failed") == 0;
    ++*(failed ? &junit->failures : &junit->errors);
    fprintf(out, "\">\n      <%s", failed ? "failure" : "error");
    write_cell(out, " type=\"", find_cell(section, cells, "reason"), "\"");
    write_cell(out, " message=\"", message, "\"");
    fputc('>', out);
    write_cell(out, "", message, "");
    fprintf(out, "</%s>\n    </testcase>\n", failed ? "failure" : "error");
}

static void release(void *state) {
    struct junit *junit = state;
    if (junit->cases)
        fclose(junit->cases);
    free(junit->text);
    *junit = (struct junit){};
}

static void close_section(void *state, const struct section *section) {
    struct junit *junit = state;
    if (junit->cases && fflush(junit->cases) == 0)
        printf("  <testsuite name=\"zoneline %s\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\">\n%s  </testsuite>\n",
               section->key, junit->tests, junit->failures, junit->errors, junit->text);
    release(junit);
}

static void finish(void *) {
    puts("</testsuites>");
}

const struct renderer junit_renderer = {
    .name = "junit",
    .state_size = sizeof(struct junit),
    .begin = begin,
    .row = add_row,
    .close_section = close_section,
    .finish = finish,
    .release = release,
};
