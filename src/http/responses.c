#include "http/responses.h"

#include <stdarg.h>
#include <stdio.h>

#include "convert/export_buffer.h"

struct http_response http_json(unsigned status, char *body, size_t size) {
    return (struct http_response){.status = status, .type = "application/json", .body = body, .size = size};
}

struct http_response http_failure(unsigned status, const char *format, ...) {
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    struct buffer body = {};
    buffer_text(&body, "{\"error\": ");
    buffer_json(&body, text, strlen(text));
    buffer_text(&body, "}\n");
    return http_json(status, body.items, body.count);
}
