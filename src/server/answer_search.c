/* api/search. It reads all rows a slice of time at once, so that a near hit is found without a pass over any row. */
#include "base/order.h"
#include "os/os.h"
#include "server/answers.h"
#include "server/hunt.h"
#include "server/records.h"

#define SLICE_BLOCKS 32
#define PATIENCE_NS 500000000

struct search {
    struct hunt hunt;
    struct needle needle;
    bool backwards, names_match;
    int64_t from, from_track; /* a hit lies beyond these */
    int64_t first, last;      /* and begins in this slice */
};

/* Whether the first place comes later in the search than the second. */
static bool is_beyond(const struct search *search, int64_t time, int64_t track, int64_t other_time,
                      int64_t other_track) {
    int order = time != other_time ? ORDER(time, other_time) : ORDER(track, other_track);
    return search->backwards ? order < 0 : order > 0;
}

static bool text_matches(struct search *search, const struct box *box) {
    struct hunt *hunt = &search->hunt;
    if (!hunt->row->has_text)
        return false;
    box_details(hunt->question->index, hunt->row, hunt->lane, box, &hunt->details);
    struct trace_event event;
    while (get_event(&hunt->details.data, &event)) {
        if (needle_is_in(&search->needle, event.text, event.text_size))
            return true;
        if (event.kind == EVENT_MESSAGE)
            break;
    }
    return false;
}

static enum lane_step consider(void *context, const struct box *box, bool leaf) {
    struct search *search = context;
    struct hunt *hunt = &search->hunt;
    const struct hit *best = &hunt->hit;
    int64_t track = hunt_track(hunt->row, hunt->lane), earliest = search->backwards && !leaf ? box->end : box->start;
    if (best->row && !is_beyond(search, best->start, hunt_track(best->row, best->lane), earliest, track))
        return LANE_PASS;
    if (!leaf)
        return LANE_OPEN;
    if (box->start >= search->first && !(box->flags & BOX_RESUMED) &&
        is_beyond(search, box->start, track, search->from, search->from_track) &&
        (hunt->wanted_sites[box->site] || text_matches(search, box)))
        hunt->hit = (struct hit){hunt->row, hunt->lane, box->site, box->start, box->end};
    return LANE_PASS;
}

/* Where a slice that begins then ends, or the limit of time. Each costs a visit to every row. */
static int64_t slice_end(const struct search *search, int64_t time) {
    const struct trace *trace = search->hunt.question->index->trace;
    size_t low = 0, high = trace->blocks.count, step = SLICE_BLOCKS + trace->tracks.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (trace->blocks.items[middle].first_time < time)
            low = middle + 1;
        else
            high = middle;
    }
    if (search->backwards)
        return low > step ? trace->blocks.items[low - step].first_time : -TRACE_TIME_LIMIT;
    return low + step < trace->blocks.count ? trace->blocks.items[low + step].first_time : TRACE_TIME_LIMIT;
}

static void search_slice(struct search *search) {
    const struct index *index = search->hunt.question->index;
    struct lane_walk walk = {search->first, search->last, search->backwards, consider, nullptr};
    for (size_t i = 0; i < index->rows.count; i++) {
        const struct row *row = index->rows.items[i];
        if ((row->kind == THREAD_ROW || row->kind == RANGES_ROW) && (search->names_match || row->has_text))
            hunt_row(&search->hunt, row, walk);
    }
}

static void run(struct search *search) {
    struct question *question = search->hunt.question;
    int64_t deadline = zl_os_monotonic() + PATIENCE_NS;
    for (int64_t time = search->from;;) {
        int64_t end = slice_end(search, time);
        search->first = search->backwards ? end : time;
        search->last = search->backwards ? time : end;
        search_slice(search);
        if (search->hunt.hit.row || end == TRACE_TIME_LIMIT || end == -TRACE_TIME_LIMIT ||
            *question->index->interrupted) {
            reply_raw(question, "resume", "null");
            return;
        }
        time = search->backwards ? end - 1 : end + 1;
        if (zl_os_monotonic() > deadline) {
            reply_integer(question, "resume", time);
            return;
        }
    }
}

void answer_search(struct question *question) {
    const struct trace *trace = question->index->trace;
    struct search search = {.needle = needle_create(asked_text(question, "q", "")),
                            .backwards = asked_backwards(question)};
    search.from = asked_time(question, "from", search.backwards ? trace->end : trace->start);
    search.from_track = asked_integer(question, "track", 0, INT64_MAX, search.backwards ? INT64_MAX : -1);
    if (!search.needle.text.count)
        question_fail(question, BAD_PARAMETER, "give a text to search for as 'q'");
    if (hunt_begin(&search.hunt, question)) {
        search.hunt.needle = &search.needle;
        for (size_t i = 0; i < trace->sites.count; i++) {
            const char *name = trace->sites.items[i].name;
            search.hunt.wanted_sites[i] = needle_is_in(&search.needle, name, strlen(name));
            search.names_match |= search.hunt.wanted_sites[i];
        }
        run(&search);
    }
    hunt_end(&search.hunt);
    needle_free(&search.needle);
}
