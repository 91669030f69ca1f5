/* api/messages: a page of the log. */
#include <stdlib.h>

#include "base/severity.h"
#include "server/answers.h"
#include "server/needle.h"
#include "server/records.h"
#include "zoneline/functions.h"

#define MAX_LINES 1000
#define MAX_PAGE_TEXT (8u << 20)

struct page {
    struct index *index;
    struct needle needle;
    uint64_t severity, skip, limit;
    size_t text_size;
    ARRAY(struct box) lines;
    bool more;
    byte_array record;
};

/* Returns its track. */
static uint32_t read_message(struct page *page, const struct box *box, struct trace_event *message) {
    store_read_record(&page->index->store, box->record, &page->record);
    struct cursor in = cursor_over(page->record.items, page->record.count);
    get_event(&in, message);
    return get_u32(&in);
}

static enum lane_step consider(void *context, const struct box *box, bool leaf) {
    struct page *page = context;
    index_step_aside(page->index);
    if (*page->index->interrupted)
        return LANE_STOP;
    if (page->severity >= ZL_WARNING &&
        !(box->flags & (page->severity == ZL_WARNING ? BOX_WARNING | BOX_ERROR : BOX_ERROR)))
        return LANE_PASS;
    if (!leaf)
        return LANE_OPEN;
    struct trace_event message;
    read_message(page, box, &message);
    if (message.operands[0] < page->severity || !needle_is_in(&page->needle, message.text, message.text_size))
        return LANE_PASS;
    if (page->skip) {
        page->skip--;
        return LANE_PASS;
    }
    page->more = page->lines.count == page->limit || page->text_size > MAX_PAGE_TEXT;
    if (page->more)
        return LANE_STOP;
    ARRAY_PUSH(page->lines, *box);
    page->text_size += message.text_size;
    return LANE_PASS;
}

static void write_line(struct question *question, struct page *page, const struct box *box) {
    struct trace_event message;
    uint32_t track = read_message(page, box, &message);
    reply_raw(question, nullptr, "{");
    reply_integer(question, "time", box->start);
    reply_text(question, "row", page->index->rows.items[track]->id);
    reply_text(question, "severity", severity_name(message.operands[0]));
    reply_color(question, "color", box->color);
    reply_site(question, "site", box->site);
    reply_bytes(question, "text", message.text, message.text_size);
    reply_close(question, "}");
}

static uint64_t asked_severity(struct question *question) {
    const char *names[ZL_FATAL + 2] = {};
    for (uint64_t severity = 0; severity <= ZL_FATAL; severity++)
        names[severity] = severity_name(severity);
    return asked_choice(question, "severity", names, 0);
}

void answer_messages(struct question *question) {
    struct index *index = question->index;
    struct page page = {.index = index,
                        .needle = needle_create(asked_text(question, "q", "")),
                        .severity = asked_severity(question),
                        .skip = (uint64_t)asked_integer(question, "skip", 0, INT64_MAX, 0),
                        .limit = (uint64_t)asked_integer(question, "limit", 0, MAX_LINES, 200)};
    bool backwards = asked_backwards(question);
    int64_t from = asked_time(question, "from", backwards ? INT64_MAX : INT64_MIN);
    struct lane_walk walk = {backwards ? INT64_MIN : from, backwards ? from : INT64_MAX, backwards, consider, &page};
    index_lock(index);
    if (question_stands(question) && index_await(index))
        lane_visit(&index->log, &index->store, &walk);
    reply_count(question, "total", lane_total(&index->log).count);
    reply_bool(question, "more", page.more);
    reply_raw(question, "messages", "[");
    for (size_t i = 0; i < page.lines.count; i++)
        write_line(question, &page, &page.lines.items[backwards ? page.lines.count - 1 - i : i]);
    reply_close(question, "]");
    index_unlock(index);
    reply_sites(question);
    needle_free(&page.needle);
    free(page.lines.items);
    free(page.record.items);
}
