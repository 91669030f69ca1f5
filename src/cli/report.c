#include "cli/report.h"

#include "cli/choice.h"
#include "cli/terminal.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct report {
    const struct renderer *renderer;
    void *state;
    const char *only_section; /* null for all */
    struct health health;
    struct section section;
    char *title;
    ARRAY(struct column) columns;
    bool begun, section_open;
    uint64_t rows;
};

const struct renderer *const verdict_renderers[] = {&table_renderer, &json_renderer, &markdown_renderer,
                                                    &junit_renderer, &csv_renderer,  nullptr};

static const struct renderer *choose_renderer(const struct report_request *request, struct error *error) {
    static const struct renderer *const standard[] = {&table_renderer, &csv_renderer, &json_renderer, nullptr};
    const struct renderer *const *renderers = request->renderers ? request->renderers : standard;
    ARRAY(const char *) names = {};
    for (size_t i = 0; renderers[i]; i++)
        ARRAY_PUSH(names, renderers[i]->name);
    ARRAY_PUSH(names, nullptr);
    size_t chosen = 0;
    bool known = choose("--format", request->format, names.items, &chosen, error);
    free(names.items);
    return known ? renderers[chosen] : nullptr;
}

struct report *report_create(const struct report_request *request, const char *const *sections, struct error *error) {
    const struct renderer *renderer = choose_renderer(request, error);
    size_t section = 0;
    if (!renderer || !choose("--section", request->section, sections, &section, error))
        return nullptr;
    struct report *report = memory_zeroed(1, sizeof *report);
    report->renderer = renderer;
    report->state = memory_zeroed(1, renderer->state_size + 1);
    report->only_section = request->section || renderer->one_section ? sections[section] : nullptr;
    return report;
}

void report_destroy(struct report *report) {
    if (!report)
        return;
    if (report->renderer->release)
        report->renderer->release(report->state);
    free(report->state);
    free(report->title);
    free(report->columns.items);
    free(report);
}

const struct renderer *report_renderer(const struct report *report) {
    return report->renderer;
}

bool report_wants(const struct report *report, const char *section) {
    return !report->only_section || strcmp(report->only_section, section) == 0;
}

void report_begin(struct report *report, const struct health *health) {
    if (report->begun)
        return;
    report->begun = true;
    report->health = *health;
    if (report->renderer->begin)
        report->renderer->begin(report->state, health);
}

void report_begin_trace(struct report *report, const struct trace *trace) {
    struct health health = {};
    health_add(&health, trace);
    report_begin(report, &health);
}

static void add_note(struct report *report, const char *text) {
    if (!report->renderer->note)
        return;
    char *clean = terminal_clean(text, strlen(text));
    report->renderer->note(report->state, clean);
    free(clean);
}

static void close_section(struct report *report) {
    if (!report->section_open)
        return;
    report->section_open = false;
    const struct section *section = &report->section;
    if (report->renderer->close_section)
        report->renderer->close_section(report->state, section);
    if (section->table_rows && report->rows > section->table_rows) {
        char *text = memory_format("… and %s more; --section %s lists them all.",
                                   format_count(report->rows - section->table_rows).text, section->key);
        add_note(report, text);
        free(text);
    }
}

void report_section(struct report *report, const struct section *section) {
    close_section(report);
    if (!report_wants(report, section->key))
        return;
    report->columns.count = 0;
    for (size_t i = 0; i < section->column_count; i++)
        ARRAY_PUSH(report->columns, section->columns[i]);
    free(report->title);
    report->title = section->title ? terminal_clean(section->title, strlen(section->title)) : nullptr;
    report->section = *section;
    report->section.title = report->title;
    report->section.columns = report->columns.items;
    if (report->only_section || !report->renderer->for_people)
        report->section.table_rows = 0;
    report->section_open = true;
    report->rows = 0;
    if (report->renderer->open_section)
        report->renderer->open_section(report->state, &report->section);
}

void report_row(struct report *report, const struct cell *cells) {
    if (report->section_open && (++report->rows <= report->section.table_rows || !report->section.table_rows))
        report->renderer->row(report->state, &report->section, cells);
}

void report_note(struct report *report, const char *format, ...) {
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    close_section(report);
    add_note(report, text);
}

static bool stdout_is_stderr(void) {
    struct stat out, err;
    return fstat(STDOUT_FILENO, &out) == 0 && fstat(STDERR_FILENO, &err) == 0 && out.st_dev == err.st_dev &&
           out.st_ino == err.st_ino;
}

void report_finish(struct report *report) {
    close_section(report);
    struct notices notices = health_notices(&report->health);
    /* A table that is saved to a file keeps its warnings. */
    for (size_t i = 0; i < notices.count && !stdout_is_stderr(); i++)
        report_note(report, "Warning: %s.", notices.lines[i]);
    if (report->renderer->finish)
        report->renderer->finish(report->state);
    if (notices.count)
        fflush(stdout);
    for (size_t i = 0; i < notices.count; i++)
        complain("warning: %s", notices.lines[i]);
}
