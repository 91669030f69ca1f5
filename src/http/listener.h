/* HTTP on the loopback address. This is the interface of <lib>/zoneline/http.so, which only the viewer loads, because
 * libmicrohttpd and the libraries behind it would slow the start of every recording. */
#ifndef ZONELINE_HTTP_LISTENER_H
#define ZONELINE_HTTP_LISTENER_H

#include <stddef.h>
#include <stdint.h>

struct http_parameter {
    const char *name, *value;
};

struct http_request {
    const char *method, *path, *host; /* the host is null without that header */
    const struct http_parameter *parameters;
    size_t parameter_count;
    int socket; /* to watch for the client's leaving */
};

struct http_response {
    unsigned status;
    const char *type;
    const char *location; /* may be null */
    char *body;           /* the listener frees it */
    size_t size;
};

struct http_service {
    /* Called on one thread for each connection. */
    struct http_response (*respond)(void *context, const struct http_request *request);
    void *context;
    const struct http_parameter *headers; /* for every response; they end in an empty one */
};

struct http_listener;

struct http_module {
    /* Port 0 is replaced by a free one. The service must last. Returns null, with errno set, on failure. */
    struct http_listener *(*listen)(const struct http_service *service, uint16_t *port);
    /* Closes the connections, and waits for the responses that are being made. */
    void (*stop)(struct http_listener *listener);
};

#define HTTP_MODULE_FILE "http.so"
#define HTTP_MODULE_SYMBOL "zoneline_http_1"

#endif
