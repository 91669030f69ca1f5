#include "http/listener.h"

#include <microhttpd.h>
#include <netinet/in.h>
#include <stdlib.h>

enum { MAX_PARAMETERS = 64, MAX_CONNECTIONS = 256, MAX_REQUEST_BYTES = 128 * 1024, IDLE_SECONDS = 300 };

struct parameters {
    struct http_parameter items[MAX_PARAMETERS];
    size_t count;
};

static enum MHD_Result add_parameter(void *context, enum MHD_ValueKind, const char *name, const char *value) {
    struct parameters *parameters = context;
    if (parameters->count == MAX_PARAMETERS)
        return MHD_NO;
    parameters->items[parameters->count++] = (struct http_parameter){name, value ? value : ""};
    return MHD_YES;
}

static enum MHD_Result send_response(struct MHD_Connection *connection, struct http_response response,
                                     const struct http_parameter *headers) {
    struct MHD_Response *reply = MHD_create_response_from_buffer(response.size, response.body, MHD_RESPMEM_MUST_FREE);
    if (!reply) {
        free(response.body);
        return MHD_NO;
    }
    MHD_add_response_header(reply, MHD_HTTP_HEADER_CONTENT_TYPE, response.type);
    if (response.location)
        MHD_add_response_header(reply, MHD_HTTP_HEADER_LOCATION, response.location);
    for (; headers->name; headers++)
        MHD_add_response_header(reply, headers->name, headers->value);
    enum MHD_Result queued = MHD_queue_response(connection, response.status, reply);
    MHD_destroy_response(reply);
    return queued;
}

static enum MHD_Result on_request(void *context, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *, const char *, size_t *upload_size, void **begun) {
    /* An answer that comes before the request's end would close the connection. No request has a use for a body. */
    if (!*begun || *upload_size) {
        *begun = connection;
        *upload_size = 0;
        return MHD_YES;
    }
    struct parameters parameters = {};
    if (MHD_get_connection_values(connection, MHD_GET_ARGUMENT_KIND, add_parameter, &parameters) > MAX_PARAMETERS)
        return MHD_NO;
    const struct http_service *service = context;
    struct http_request request = {
        .method = method,
        .path = path,
        .host = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, MHD_HTTP_HEADER_HOST),
        .parameters = parameters.items,
        .parameter_count = parameters.count,
        .socket = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd,
    };
    return send_response(connection, service->respond(service->context, &request), service->headers);
}

static struct http_listener *listen_on_loopback(const struct http_service *service, uint16_t *port) {
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(*port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    struct MHD_OptionItem options[] = {
        {MHD_OPTION_SOCK_ADDR, 0, &address},
        {MHD_OPTION_CONNECTION_LIMIT, MAX_CONNECTIONS, nullptr},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, MAX_REQUEST_BYTES, nullptr},
        {MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS, nullptr},
        {MHD_OPTION_END, 0, nullptr},
    };
    struct MHD_Daemon *daemon =
        MHD_start_daemon(MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, *port, nullptr,
                         nullptr, on_request, (void *)service, MHD_OPTION_ARRAY, options, MHD_OPTION_END);
    if (daemon)
        *port = MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_BIND_PORT)->port;
    return (struct http_listener *)daemon;
}

static void stop(struct http_listener *listener) {
    MHD_stop_daemon((struct MHD_Daemon *)listener);
}

const struct http_module zoneline_http_1 = {listen_on_loopback, stop};
