/* The output of every report: sections of typed rows, written once and rendered as a table, CSV or JSON.
 *
 *     struct report *report = report_create(&request, (const char *[]){"locks", NULL}, &error);
 *     report_begin(report, &health);
 *     report_section(report, &(struct section){.key = "locks", .title = "Locks", COLUMNS(columns)});
 *     report_row(report, (struct cell[]){cell_text(name), cell_signed(wait)});
 *     report_finish(report);
 *     report_destroy(report);
 *
 * Rows stream to stdout, so a list of any length takes fixed memory. `main` fails the command if a write failed. */
#ifndef ZONELINE_CLI_REPORT_H
#define ZONELINE_CLI_REPORT_H

#include "analysis/health.h"
#include "cli/cell.h"

enum layout {
    LAYOUT_ROWS,    /* a table; a list of objects in JSON */
    LAYOUT_CARDS,   /* the same in JSON, but people get each row as lines of title and value */
    LAYOUT_SUMMARY, /* exactly one row, shown as a card; an object in JSON */
    LAYOUT_HEADER,  /* the same, but its keys join the top level of the JSON */
};

struct section {
    const char *key;
    const char *title; /* may be null */
    const struct column *columns;
    size_t column_count;
    enum layout layout;
    const char *if_empty; /* what a table says when there is no row; with null it leaves the section out */
    size_t table_rows;    /* unless 0, a table only counts the rows after these, except under --section */
};

#define COLUMNS(array) .columns = (array), .column_count = sizeof(array) / sizeof *(array)

/* An output format. `state` is `state_size` bytes that start as zeros. All but `row` may be null. */
struct renderer {
    const char *name;
    size_t state_size;
    bool one_section; /* it can hold only one: that of --section, else the first */
    bool for_people;  /* it gets notes, and obeys `table_rows` */
    void (*begin)(void *state, const struct health *health);
    void (*open_section)(void *state, const struct section *section);
    void (*row)(void *state, const struct section *section, const struct cell *cells);
    void (*close_section)(void *state, const struct section *section);
    void (*note)(void *state, const char *text);
    void (*finish)(void *state);
    void (*release)(void *state);
};

extern const struct renderer table_renderer, csv_renderer, json_renderer, markdown_renderer, junit_renderer;

/* JSON without a "<", which could end the script element that holds it. */
extern const struct renderer script_json_renderer;

/* For the commands that pass or fail. */
extern const struct renderer *const verdict_renderers[];
#define VERDICT_FORMATS "table, json, markdown, junit or csv"

/* What the user asked for. */
struct report_request {
    char *format, *section;
    const struct renderer *const *renderers; /* ends in null, with the default first; null means the three above */
};

/* Two entries of an option table. `formats` is for the help, such as "table|csv|json". */
/* clang-format off */
#define REPORT_OPTIONS(request, formats)                                                                  \
    {"format", 'f', POPT_ARG_STRING, &(request).format, 0, formats, "FORMAT"},                            \
    {"section", '\0', POPT_ARG_STRING, &(request).section, 0,                                             \
     "print only this section, in full; CSV holds one, by default the first", "NAME"}
/* clang-format on */

struct report;

/* Checks the request and prints nothing, so call it before any long work. `sections` lists their keys, ends in null
 * and must outlive the report. An error is bad usage. */
struct report *report_create(const struct report_request *request, const char *const *sections, struct error *error);
/* Without `report_finish` the output stays visibly incomplete, as it should after a failure. Takes null. */
void report_destroy(struct report *report);

const struct renderer *report_renderer(const struct report *report);
/* False if the rows of that section would be dropped. */
bool report_wants(const struct report *report, const char *section);

/* Only the first call counts, so several writers can fill one report. */
void report_begin(struct report *report, const struct health *health);
/* The same, for a report on one run. */
void report_begin_trace(struct report *report, const struct trace *trace);

/* Ends the section before it. The section, its title and its columns are copied; other strings must last. */
void report_section(struct report *report, const struct section *section);
/* One cell for each column. They are not kept. */
void report_row(struct report *report, const struct cell *cells);
/* Ends the section, and adds a line that only people get. */
void report_note(struct report *report, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Completes the output, and warns on stderr of losses, stalls, truncation, wrapping and sampling. */
void report_finish(struct report *report);

#endif
