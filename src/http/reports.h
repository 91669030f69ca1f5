/* api/report/COMMAND: the JSON of a run of that command, so that the page and the command line cannot disagree. */
#ifndef ZONELINE_HTTP_REPORTS_H
#define ZONELINE_HTTP_REPORTS_H

#include "http/listener.h"

struct report_inputs {
    const char *const *paths;
    size_t count;
    const char *base; /* for diff; may be null */
};

struct http_response http_report(const struct report_inputs *inputs, const char *command,
                                 const struct http_request *request);

#endif
