#include "server/question.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void question_fail(struct question *question, unsigned status, const char *format, ...) {
    if (!question_stands(question))
        return;
    question->status = status;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(question->failure.message, sizeof question->failure.message, format, arguments);
    va_end(arguments);
}

const char *asked_text(const struct question *question, const char *name, const char *fallback) {
    const char *value = question->request->parameter(question->request->context, name);
    return value ? value : fallback;
}

void asked_require(struct question *question, const char *name) {
    if (!asked_text(question, name, nullptr))
        question_fail(question, BAD_PARAMETER, "the parameter '%s' is missing", name);
}

/* A script's numbers can have a fraction or an exponent. A long double holds every 64-bit integer. */
static long double asked_number(struct question *question, const char *name) {
    const char *text = asked_text(question, name, nullptr);
    if (!text)
        return NAN;
    char *rest;
    long double number = strtold(text, &rest);
    if (rest != text && !*rest && !isnan(number))
        return floorl(number);
    question_fail(question, BAD_PARAMETER, "%s: '%s' is not a number", name, text);
    return NAN;
}

int64_t asked_integer(struct question *question, const char *name, int64_t low, int64_t high, int64_t fallback) {
    long double number = asked_number(question, name);
    if (number >= (long double)low && number <= (long double)high)
        return (int64_t)number;
    if (!isnan(number))
        question_fail(question, BAD_PARAMETER, "%s must be from %" PRId64 " to %" PRId64, name, low, high);
    return fallback;
}

int64_t asked_time(struct question *question, const char *name, int64_t fallback) {
    long double number = asked_number(question, name);
    return isnan(number) ? fallback : (int64_t)fminl(fmaxl(number, -TRACE_TIME_LIMIT), TRACE_TIME_LIMIT);
}

size_t asked_choice(struct question *question, const char *name, const char *const *choices, size_t fallback) {
    const char *text = asked_text(question, name, nullptr);
    for (size_t i = 0; text && choices[i]; i++)
        if (strcmp(text, choices[i]) == 0)
            return i;
    if (text)
        question_fail(question, BAD_PARAMETER, "there is no %s '%s'", name, text);
    return fallback;
}

bool asked_backwards(struct question *question) {
    return asked_choice(question, "direction", (const char *const[]){"next", "previous", nullptr}, 0);
}

void reply_key(struct question *question, const char *key) {
    struct buffer *json = &question->json;
    char *end = buffer_room(json, 1);
    if (json->count && end[-1] != '{' && end[-1] != '[' && end[-1] != ':')
        json->items[json->count++] = ',';
    if (key) {
        buffer_text(json, "\"");
        buffer_text(json, key);
        buffer_text(json, "\":");
    }
}

void reply_raw(struct question *question, const char *key, const char *literal) {
    reply_key(question, key);
    buffer_text(&question->json, literal);
}

void reply_close(struct question *question, const char *bracket) {
    buffer_text(&question->json, bracket);
}

void reply_integer(struct question *question, const char *key, int64_t value) {
    reply_key(question, key);
    buffer_signed(&question->json, value);
}

void reply_count(struct question *question, const char *key, uint64_t value) {
    reply_key(question, key);
    buffer_unsigned(&question->json, value);
}

void reply_real(struct question *question, const char *key, double value) {
    reply_raw(question, key, isfinite(value) ? "" : "null");
    if (isfinite(value))
        buffer_real(&question->json, value);
}

void reply_bool(struct question *question, const char *key, bool value) {
    reply_raw(question, key, value ? "true" : "false");
}

void reply_text(struct question *question, const char *key, const char *text) {
    reply_bytes(question, key, text, strlen(text));
}

void reply_bytes(struct question *question, const char *key, const char *bytes, size_t size) {
    reply_key(question, key);
    buffer_json(&question->json, bytes, size);
}

void reply_id(struct question *question, const char *key, uint64_t id) {
    reply_raw(question, key, "\"");
    buffer_unsigned(&question->json, id);
    reply_close(question, "\"");
}

void reply_color(struct question *question, const char *key, uint64_t color) {
    char text[sizeof "\"#rrggbb\""];
    snprintf(text, sizeof text, "\"#%06x\"", (unsigned)(color & 0xffffff));
    reply_raw(question, key, color ? text : "null");
}

void reply_site(struct question *question, const char *key, uint32_t site) {
    reply_count(question, key, site);
    if (map_get(&question->site_is_used, 0, site) == MAP_NONE) {
        map_put(&question->site_is_used, 0, site, 1);
        ARRAY_PUSH(question->used_sites, site);
    }
}

void reply_place(struct question *question, const struct row *row, size_t lane) {
    reply_text(question, "row", row->id);
    if (lane < MAX_LANES)
        reply_count(question, "lane", lane);
    else
        reply_text(question, "lane", side_names[lane - MAX_LANES]);
}

void reply_sites(struct question *question) {
    reply_raw(question, "sites", "{");
    for (size_t i = 0; i < question->used_sites.count; i++) {
        const struct trace_site *site = &question->index->trace->sites.items[question->used_sites.items[i]];
        reply_id(question, nullptr, question->used_sites.items[i]);
        buffer_text(&question->json, ":{");
        reply_text(question, "name", site->name);
        reply_text(question, "domain", site->domain);
        reply_text(question, "file", site->file);
        reply_count(question, "line", site->line);
        reply_text(question, "function", site->function);
        reply_color(question, "color", site->color);
        reply_close(question, "}");
    }
    reply_close(question, "}");
}

struct api_answer question_finish(struct question *question) {
    if (!question_stands(question)) {
        question->json.count = 0;
        reply_raw(question, nullptr, "{");
        reply_text(question, "error", question->failure.message);
    }
    reply_close(question, "}\n");
    buffer_string(&question->json);
    map_free(&question->site_is_used);
    free(question->used_sites.items);
    return (struct api_answer){question->status, question->json.items, question->json.count};
}
