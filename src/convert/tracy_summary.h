/* Reads the summary that tracy-csvexport prints, summed by name over source locations and files. */
#ifndef ZONELINE_CONVERT_TRACY_SUMMARY_H
#define ZONELINE_CONVERT_TRACY_SUMMARY_H

#include "analysis/evidence.h"

/* All zeros is an empty one. */
struct tracy_summary {
    struct trace trace;              /* only its names */
    ARRAY(struct span_totals) zones; /* by name: only the count, sum, total and max */
    struct intern_table names;
};

/* An error names the file and the line. */
bool tracy_summary_add(struct tracy_summary *summary, const char *path, struct error *error);
/* The summary must outlive the evidence. */
void tracy_summary_evidence(const struct tracy_summary *summary, const struct rules *rules, struct evidence *evidence);
void tracy_summary_free(struct tracy_summary *summary);

#endif
