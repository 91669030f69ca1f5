/* Answers the requests of docs/viewer-api.md about one run, apart from api/report. It knows nothing of HTTP. */
#ifndef ZONELINE_SERVER_API_H
#define ZONELINE_SERVER_API_H

#include "trace/reader.h"

/* What these point to must outlive the API. */
struct api_source {
    const char *const *paths;
    size_t path_count;
    /* Such as `trace_open`. While the run grows it is called again, on another thread. */
    struct trace *(*open)(const char *const *paths, size_t count, struct error *error);
    bool has_base;
};

struct api_request {
    const char *path; /* such as "api/state" */
    /* The decoded value of a parameter, or null if it is absent. It has to last until the answer is made. */
    const char *(*parameter)(void *context, const char *name);
    void *context;
};

struct api_answer {
    unsigned status; /* HTTP's: 200, 400, 404 or 422 */
    char *body;      /* JSON, also after a failure, and ended by a NUL that `size` leaves out. Free it. */
    size_t size;
};

struct api;

/* Returns once the files are open. A thread of its own then indexes them, and follows them while they grow. */
struct api *api_open(const struct api_source *source, struct error *error);
/* Any number of threads may call this at once. Give each request its own: some read the whole trace. */
struct api_answer api_answer(struct api *api, const struct api_request *request);
/* Makes the indexing and every long answer, now or later, end early. Any thread may call it. */
void api_interrupt(struct api *api);
/* No answer may be under way. */
void api_close(struct api *api);

#endif
