/* One request while it is being answered: its parameters, and the JSON that is written in reply. */
#ifndef ZONELINE_SERVER_QUESTION_H
#define ZONELINE_SERVER_QUESTION_H

#include "convert/export_buffer.h"
#include "server/api.h"
#include "server/index.h"

enum { ANSWERED = 200, BAD_PARAMETER = 400, NOT_FOUND = 404, UNANSWERABLE = 422 };

struct question {
    const struct api_request *request;
    struct index *index;
    unsigned status;
    struct error failure;
    struct buffer json;
    struct map site_is_used;
    ARRAY(uint32_t) used_sites;
};

/* Keeps the first failure, which then replaces the reply. */
void question_fail(struct question *question, unsigned status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

static inline bool question_stands(const struct question *question) {
    return question->status == ANSWERED;
}

/* These fail the question where a value is not valid, and then give the fallback. */
const char *asked_text(const struct question *question, const char *name, const char *fallback);
void asked_require(struct question *question, const char *name);
int64_t asked_integer(struct question *question, const char *name, int64_t low, int64_t high, int64_t fallback);
int64_t asked_time(struct question *question, const char *name, int64_t fallback);
/* The place in a list that ends with null. */
size_t asked_choice(struct question *question, const char *name, const char *const *choices, size_t fallback);
bool asked_backwards(struct question *question);

/* Each writes one value, with the comma before it. The key is null inside an array, and is never the user's text. */
void reply_key(struct question *question, const char *key);
/* `literal` is JSON: also an opening bracket, which `reply_close` then ends. */
void reply_raw(struct question *question, const char *key, const char *literal);
void reply_close(struct question *question, const char *bracket);
void reply_integer(struct question *question, const char *key, int64_t value);
void reply_count(struct question *question, const char *key, uint64_t value);
/* Null unless it is finite. */
void reply_real(struct question *question, const char *key, double value);
void reply_bool(struct question *question, const char *key, bool value);
void reply_text(struct question *question, const char *key, const char *text);
void reply_bytes(struct question *question, const char *key, const char *bytes, size_t size);
void reply_id(struct question *question, const char *key, uint64_t id);
void reply_color(struct question *question, const char *key, uint64_t color);
void reply_site(struct question *question, const char *key, uint32_t site);
/* `row` and `lane` */
void reply_place(struct question *question, const struct row *row, size_t lane);
/* Describes every site that has been written. */
void reply_sites(struct question *question);

/* Frees the question. */
struct api_answer question_finish(struct question *question);

#endif
