/* What the viewer's server answers, and to whom: see docs/viewer-api.md. */
#ifndef ZONELINE_HTTP_SITE_H
#define ZONELINE_HTTP_SITE_H

#include <stdatomic.h>

#include "http/reports.h"
#include "http/watched_files.h"
#include "server/api.h"

#define SECRET_BYTES 16

struct site {
    struct api *api;
    struct report_inputs reports;
    watched_files files;
    /* Each is a path: "/", random hexadecimal digits and "/". Other users can read a browser's command line, so that
     * gets the ticket, which leads to the token only once. */
    char token[2 * SECRET_BYTES + 3], ticket[2 * SECRET_BYTES + 3];
    atomic_bool ticket_used;
    struct http_service service;
};

/* Fills in what follows `files`. */
bool site_prepare(struct site *site, struct error *error);

#endif
