#include "api_client.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_PARAMETERS 16

static void require(bool condition, const char *what) {
    if (!condition) {
        fprintf(stderr, "the API's answer is not as expected: %s\n", what);
        abort();
    }
}

struct client *client_open(const char *path, const char *other_path) {
    struct client *client = memory_zeroed(1, sizeof *client);
    *client = (struct client){.paths = {path, other_path}};
    struct error error;
    client->api = api_open(&(struct api_source){client->paths, other_path ? 2 : 1, trace_open, false}, &error);
    if (client->api)
        return client;
    free(client);
    return nullptr;
}

static void forget_answer(struct client *client) {
    yajl_tree_free(client->answer);
    free(client->body);
}

void client_close(struct client *client) {
    api_close(client->api);
    forget_answer(client);
    free(client);
}

/* The log is answered only then. */
void client_await_index(struct client *client) {
    client_ask(client, "messages?limit=0");
}

static const char *find_parameter(void *context, const char *name) {
    size_t size = strlen(name);
    for (char **parameter = context; *parameter; parameter++)
        if (strncmp(*parameter, name, size) == 0 && (*parameter)[size] == '=')
            return *parameter + size + 1;
    return nullptr;
}

yajl_val client_ask(struct client *client, const char *format, ...) {
    char url[4096] = "api/", *rest = url, *parameters[MAX_PARAMETERS + 1] = {};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(url + strlen(url), sizeof url - strlen(url), format, arguments);
    va_end(arguments);
    const char *path = strsep(&rest, "?");
    for (size_t i = 0; rest && i < MAX_PARAMETERS; i++)
        parameters[i] = strsep(&rest, "&");
    struct api_answer answer = api_answer(client->api, &(struct api_request){path, find_parameter, parameters});
    forget_answer(client);
    client->status = answer.status;
    client->body = answer.body;
    client->answer = yajl_tree_parse(answer.body, nullptr, 0);
    require(YAJL_IS_OBJECT(client->answer) && strlen(answer.body) == answer.size, answer.body);
    return client->answer;
}

yajl_val json_at(yajl_val value, const char *path_format, ...) {
    char path[256], *rest = path;
    va_list arguments;
    va_start(arguments, path_format);
    vsnprintf(path, sizeof path, path_format, arguments);
    va_end(arguments);
    while (value && rest) {
        const char *step = strsep(&rest, "/");
        size_t index = strtoul(step, nullptr, 10);
        if (YAJL_IS_ARRAY(value))
            value = index < value->u.array.len ? value->u.array.values[index] : nullptr;
        else
            value = yajl_tree_get(value, (const char *[]){step, nullptr}, yajl_t_any);
    }
    return value;
}

int64_t json_integer(yajl_val value, const char *path) {
    value = json_at(value, "%s", path);
    require(YAJL_IS_INTEGER(value), path);
    return YAJL_GET_INTEGER(value);
}

const char *json_text(yajl_val value, const char *path) {
    value = json_at(value, "%s", path);
    require(YAJL_IS_STRING(value), path);
    return value->u.string;
}

size_t json_length(yajl_val value, const char *path) {
    value = json_at(value, "%s", path);
    require(!value || YAJL_IS_ARRAY(value), path);
    return value ? value->u.array.len : 0;
}
