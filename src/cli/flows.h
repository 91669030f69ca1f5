/* The views of `zoneline flows`. */
#ifndef ZONELINE_CLI_FLOWS_H
#define ZONELINE_CLI_FLOWS_H

#include "analysis/flow_summary.h"
#include "cli/inputs.h"

/* clang-format off */
#define FLOW_ID_COLUMNS {"id", "id", .type = COLUMN_ID}, {.key = "id_type"}
/* clang-format on */

enum { FLOW_ID_CELLS = 2 };

/* Fills those cells, and returns the text that they point to. Free it. */
char *flow_id_cells(struct cell *cells, struct flow_id id);

/* A phase's name, `(send)` or `(receive)`. */
const char *step_name(const struct trace *trace, struct step_label label);
/* What a table calls a gap. Free it. */
char *gap_title(const struct trace *trace, struct step_label step, struct step_label next);

/* Both begin the report, unless they return STATUS_UNUSABLE. */
int flows_summary(struct report *report, const struct flows *flows, uint64_t slowest);
int flows_story(struct report *report, const struct flows *flows, const char *id);

#endif
