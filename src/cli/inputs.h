/* What the commands that read traces share: opening the files, the filter options and the walk over the events. */
#ifndef ZONELINE_CLI_INPUTS_H
#define ZONELINE_CLI_INPUTS_H

#include "analysis/filter.h"
#include "cli/command.h"
#include "cli/report.h"

/* --name, --domain, --process, --thread, --host, --rank, --from and --to. */
extern const struct poptOption filter_options[];
#define FILTER_OPTIONS OPTION_GROUP(filter_options, "Filters (repeat one to allow more):")

/* Adds a pattern to the filter, and says so on stderr, with a near name, if it matches nothing. */
bool add_pattern(struct filter *filter, enum filter_field field, const char *pattern);

/* The operands as one run, with the filter options applied. */
struct inputs {
    struct trace *trace;
    struct filter filter;
};

/* Returns false once it has said why. Close them in either case. */
bool inputs_open(struct inputs *inputs, const struct invocation *invocation);
void inputs_close(struct inputs *inputs);

/* `pair_events` over the filter's window, with a progress bar. Returns false once it has said why. The rest of the
 * filter is for the visitor to apply. */
bool walk_events(const struct filter *filter, struct visitor visitor);
/* The same without a window, for a visitor that needs what lies outside it. */
bool walk_whole_trace(const struct trace *trace, struct visitor visitor);
/* The same for a visitor that prints as it goes, which a bar on the same terminal would garble. */
bool walk_events_printing(const struct filter *filter, struct visitor visitor);

/* Fills a report from inputs: calls `report_begin_trace`, adds sections, and returns an exit status. */
typedef int report_writer(struct report *report, struct inputs *inputs, void *context);

/* The whole of a reporting command, once it has checked its own options. The report is finished unless `write` returns
 * STATUS_UNUSABLE. */
int run_report(const struct invocation *invocation, const struct report_request *request, const char *const *sections,
               report_writer *write, void *context);

#endif
