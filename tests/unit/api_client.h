/* Asks the viewer's API without HTTP. A failure aborts the test program. */
#ifndef ZONELINE_TESTS_API_CLIENT_H
#define ZONELINE_TESTS_API_CLIENT_H

#include <yajl/yajl_tree.h>

#include "server/api.h"

struct client {
    const char *paths[2];
    struct api *api;
    unsigned status; /* of the latest answer */
    char *body;
    yajl_val answer;
};

/* Null if the files do not open. `other_path` may be null. */
struct client *client_open(const char *path, const char *other_path);
void client_close(struct client *client);
/* Returns once the index is complete, or has failed. */
void client_await_index(struct client *client);

/* Takes a request such as "rows" or "zone?row=thread.0&at=5". Its answer lasts until the next. */
yajl_val client_ask(struct client *client, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* A path is keys and indexes between slashes. This gives null if there is no such value; the others abort. */
yajl_val json_at(yajl_val value, const char *path_format, ...) __attribute__((format(printf, 2, 3)));
int64_t json_integer(yajl_val value, const char *path);
const char *json_text(yajl_val value, const char *path);
/* 0 if it is absent. */
size_t json_length(yajl_val value, const char *path);

#endif
