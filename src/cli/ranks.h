/* What the files of `zoneline ranks` share. */
#ifndef ZONELINE_CLI_RANKS_H
#define ZONELINE_CLI_RANKS_H

#include "analysis/imbalance.h"
#include "analysis/message_path.h"
#include "analysis/traffic.h"
#include "cli/report.h"

struct rank_survey {
    struct receipts receipts; /* first, since it is the context of the walk */
    struct imbalance imbalance;
    struct traffic traffic;
    struct message_path path;
};

void ranks_summary(struct report *report, struct rank_survey *survey, const struct filter *filter);

#endif
