#ifndef ZONELINE_HTTP_RESPONSES_H
#define ZONELINE_HTTP_RESPONSES_H

#include "http/listener.h"

enum http_status {
    HTTP_OK = 200,
    HTTP_SEE_OTHER = 303,
    HTTP_BAD_REQUEST = 400,
    HTTP_FORBIDDEN = 403,
    HTTP_NOT_FOUND = 404,
    HTTP_BAD_METHOD = 405,
    HTTP_UNPROCESSABLE = 422,
};

/* Takes the body. */
struct http_response http_json(unsigned status, char *body, size_t size);
/* {"error": text} */
struct http_response http_failure(unsigned status, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
