#include "http/site.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/memory.h"
#include "http/page_files.h"
#include "http/responses.h"

static const struct http_parameter headers[] = {
    {"Content-Security-Policy", "default-src 'self'; img-src 'self' data: blob:; base-uri 'none'; form-action 'none'; "
                                "frame-ancestors 'none'"},
    {"X-Content-Type-Options", "nosniff"},
    {"Referrer-Policy", "no-referrer"},
    {"Cache-Control", "no-store"},
    {},
};

/* Another site can point a name of its own at the loopback address. The port may be any, as ssh forwards it. */
static bool is_local(const char *host) {
    static const char *const names[] = {"127.0.0.1", "localhost", "[::1]", nullptr};
    for (const char *const *name = names; host && *name; name++) {
        if (strncasecmp(host, *name, strlen(*name)) != 0)
            continue;
        const char *port = host + strlen(*name);
        return !*port || (*port == ':' && !port[1 + strspn(port + 1, "0123456789")]);
    }
    return false;
}

/* Whether the path starts with the secret, less its last slash. It takes as long wherever they differ. */
static bool starts_with_secret(const char *path, const char *secret) {
    size_t size = strlen(secret) - 1;
    if (strnlen(path, size) < size)
        return false;
    volatile int difference = 0;
    for (size_t i = 0; i < size; i++)
        difference |= path[i] ^ secret[i];
    return !difference && (!path[size] || path[size] == '/');
}

static const char *after(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : nullptr;
}

static const char *find_parameter(void *context, const char *name) {
    const struct http_request *request = context;
    for (size_t i = 0; i < request->parameter_count; i++)
        if (strcmp(request->parameters[i].name, name) == 0)
            return request->parameters[i].value;
    return nullptr;
}

static struct http_response text_response(unsigned status, const char *type, const char *text) {
    return (struct http_response){status, type, nullptr, memory_copy_text(text, strlen(text)), strlen(text)};
}

static struct http_response lead_to(const char *path) {
    struct http_response response = text_response(HTTP_SEE_OTHER, "text/plain", "");
    response.location = path;
    return response;
}

static struct http_response serve(struct site *site, const char *path, const struct http_request *request) {
    const char *command = after(path, "api/report/");
    const char *replaced = command || strcmp(path, "api/state") == 0 ? watched_files_replaced(&site->files) : nullptr;
    if (replaced)
        return http_failure(HTTP_UNPROCESSABLE, "%s has been replaced. Run zoneline view again to see it.", replaced);
    if (command)
        return http_report(&site->reports, command, request);
    if (after(path, "api/")) {
        struct api_answer answer = api_answer(site->api, &(struct api_request){path, find_parameter, (void *)request});
        return http_json(answer.status, answer.body, answer.size);
    }
    const char *file = *path ? path : "index.html", *text = page_file_text(file);
    return text ? text_response(HTTP_OK, page_file_type(file), text) : http_failure(HTTP_NOT_FOUND, "no such file");
}

static struct http_response respond(void *context, const struct http_request *request) {
    struct site *site = context;
    if (!is_local(request->host))
        return text_response(HTTP_FORBIDDEN, "text/plain", "This server answers only to 127.0.0.1 and localhost.\n");
    if (strcmp(request->method, "GET") != 0 && strcmp(request->method, "HEAD") != 0)
        return http_failure(HTTP_BAD_METHOD, "only GET and HEAD are served");
    if (starts_with_secret(request->path, site->ticket) && !atomic_exchange(&site->ticket_used, true))
        return lead_to(site->token);
    if (!starts_with_secret(request->path, site->token))
        return text_response(HTTP_FORBIDDEN, "text/plain", "Open the whole address that zoneline printed.\n");
    const char *path = after(request->path, site->token);
    return path ? serve(site, path, request) : lead_to(site->token);
}

static bool make_secret(char *secret) {
    unsigned char bytes[SECRET_BYTES];
    if (getentropy(bytes, sizeof bytes) != 0)
        return false;
    *secret++ = '/';
    for (size_t i = 0; i < sizeof bytes; i++)
        secret += sprintf(secret, "%02x", bytes[i]);
    memcpy(secret, "/", sizeof "/");
    return true;
}

bool site_prepare(struct site *site, struct error *error) {
    site->service = (struct http_service){respond, site, headers};
    return (make_secret(site->token) && make_secret(site->ticket)) ||
           error_set(error, "cannot make a random token: %s", strerror(errno));
}
