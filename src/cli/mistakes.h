/* The section that names the mistakes which a program made with its annotations. */
#ifndef ZONELINE_CLI_MISTAKES_H
#define ZONELINE_CLI_MISTAKES_H

#include "analysis/survey.h"
#include "cli/report.h"

/* After `survey_finish`. */
void write_mistakes(struct report *report, const struct survey *survey);

#endif
