/* Serves the viewer, for `zoneline view` and `record --view`. */
#ifndef ZONELINE_CLI_VIEWER_H
#define ZONELINE_CLI_VIEWER_H

#include <stddef.h>
#include <stdint.h>

struct viewer_plan {
    const char *const *paths;
    size_t count;
    const char *base; /* may be null */
    uint16_t port;    /* 0 for any */
    bool open_browser;
    /* A socket to the recorder, or -1. Standard output is then the program's, and the viewer ends with the recorder. */
    int recorder;
};

/* Returns when it is told to stop; false once it has said why it cannot serve. */
bool viewer_serve(const struct viewer_plan *plan);

#endif
