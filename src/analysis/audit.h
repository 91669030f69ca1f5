/* A survey that also finds the misuse of locks and memory. Its memory grows with the locks, and with the blocks that
 * are live at once. */
#ifndef ZONELINE_ANALYSIS_AUDIT_H
#define ZONELINE_ANALYSIS_AUDIT_H

#include "analysis/allocations.h"
#include "analysis/locks.h"
#include "analysis/survey.h"

/* It must not move once it is initialised. All but `survey` is private. */
struct audit {
    struct survey survey;
    struct filter no_names;
    struct locks locks;
    struct allocations allocations;
};

void audit_init(struct audit *audit, const struct trace *trace);
/* For a walk of the whole trace. */
struct visitor audit_visitor(struct audit *audit);
void audit_finish(struct audit *audit);
void audit_free(struct audit *audit);

#endif
