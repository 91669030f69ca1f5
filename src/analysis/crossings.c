/* Sends and receives are dealt into bins by the hash of their id, so that each bin can be paired alone, in the cache.
 */
#include "analysis/crossings.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "analysis/crossing_rules.h"
#include "analysis/flow_ids.h"
#include "os/tools/tools.h"

#define BINS 512u
#define PAGE_ENDS 400u
#define MAX_SCANNERS 8u
#define EVENTS_PER_SCANNER (4u * TRACE_BLOCK_EVENTS)

struct page {
    struct message_end *ends; /* null if they are in the scratch file */
    uint64_t offset;
    size_t count;
};

struct crossings {
    const struct trace *trace;
    struct crossing_options options;
    pthread_mutex_t lock; /* guards the next group */
    ARRAY(struct page) bins[BINS];
    size_t next_block, held;
    int scratch;
    uint64_t scratch_size;
    bool failed;
    struct error *error;

    ARRAY(struct message_end) ends, group; /* of one bin; of one id */
    ARRAY(uint32_t) slots, earlier;        /* one more than an id's latest end; than the end before each */
    struct crossing_rules rules;
};

struct scanner {
    struct crossings *crossings;
    pthread_t thread;
    bool shows_progress;
    struct page pages[BINS];
};

static void fail(struct crossings *crossings, const struct error *error) {
    if (!crossings->failed)
        *crossings->error = *error;
    crossings->failed = true;
}

static bool transferred(ssize_t done, size_t size, struct error *error) {
    return done == (ssize_t)size ||
           error_set(error, "the temporary file for aligning clocks: %s", strerror(done < 0 ? errno : ENOSPC));
}

static void spill(struct crossings *crossings, struct page *page, size_t size) {
    struct error error;
    page->offset = crossings->scratch_size;
    crossings->scratch_size += size;
    if ((crossings->scratch < 0 && (crossings->scratch = crossings->options.open_scratch(&error)) < 0) ||
        !transferred(pwrite(crossings->scratch, page->ends, size, (off_t)page->offset), size, &error))
        fail(crossings, &error);
    page->ends = nullptr;
}

/* Leaves the page empty. */
static void hand_in(struct crossings *crossings, size_t bin, struct page *page) {
    struct page kept = *page;
    size_t size = page->count * sizeof *page->ends;
    pthread_mutex_lock(&crossings->lock);
    if (crossings->held + size <= crossings->options.memory) {
        crossings->held += size;
        page->ends = nullptr;
    } else {
        spill(crossings, &kept, size);
    }
    ARRAY_PUSH(crossings->bins[bin], kept);
    pthread_mutex_unlock(&crossings->lock);
    page->count = 0;
}

static void add_end(struct scanner *scanner, const struct trace_event *event, uint32_t file) {
    struct flow_digest digest = flow_id_digest(flow_id_of(event));
    size_t bin = digest.high % BINS;
    struct page *page = &scanner->pages[bin];
    if (!page->ends)
        page->ends = memory_resize(nullptr, PAGE_ENDS, sizeof *page->ends);
    page->ends[page->count++] =
        (struct message_end){digest.low, event->time, file & INT32_MAX, event->kind == EVENT_RECEIVE};
    if (page->count == PAGE_ENDS)
        hand_in(scanner->crossings, bin, page);
}

static void add_ends(struct scanner *scanner, const struct trace_events *events, uint32_t file) {
    for (struct trace_position at = {}; at.event < events->ops.count;) {
        if (event_op_kind(events->ops.items[at.event]) <= EVENT_NEXT) {
            at.event++;
            continue;
        }
        struct trace_event event;
        trace_events_next(events, &at, &event);
        if (event.kind == EVENT_SEND || event.kind == EVENT_RECEIVE)
            add_end(scanner, &event, file);
    }
}

/* `failure` is that of the block before, or null. Returns SIZE_MAX at the end. */
static size_t claim_block(struct crossings *crossings, const struct error *failure) {
    pthread_mutex_lock(&crossings->lock);
    if (failure)
        fail(crossings, failure);
    bool more = !crossings->failed && crossings->next_block < crossings->trace->blocks.count;
    size_t block = more ? crossings->next_block++ : SIZE_MAX;
    pthread_mutex_unlock(&crossings->lock);
    return block;
}

static void *scan(void *argument) {
    struct scanner *scanner = argument;
    struct crossings *crossings = scanner->crossings;
    const struct trace *trace = crossings->trace;
    struct trace_decoder *decoder = trace_decoder_create(trace);
    struct trace_decoded decoded = {};
    struct error error;
    bool ok = true;
    for (size_t block; (block = claim_block(crossings, ok ? nullptr : &error)) != SIZE_MAX;) {
        ok = trace_decode_for_messages(decoder, block, &decoded, &error);
        if (ok)
            add_ends(scanner, &decoded.events, trace->blocks.items[block].file);
        if (scanner->shows_progress)
            crossings->options.progress(block, trace->blocks.count);
    }
    for (size_t bin = 0; bin < BINS; bin++) {
        if (scanner->pages[bin].count)
            hand_in(crossings, bin, &scanner->pages[bin]);
        free(scanner->pages[bin].ends);
    }
    trace_decoded_free(&decoded);
    trace_decoder_destroy(decoder);
    return nullptr;
}

struct crossings *crossings_gather(const struct trace *trace, const struct crossing_options *options,
                                   struct error *error) {
    struct crossings *crossings = memory_zeroed(1, sizeof *crossings);
    *crossings = (struct crossings){.trace = trace, .options = *options, .scratch = -1, .error = error};
    pthread_mutex_init(&crossings->lock, nullptr);
    struct scanner *scanners = memory_zeroed(MAX_SCANNERS, sizeof *scanners);
    unsigned count = 1, cores = os_core_count();
    for (; count < MAX_SCANNERS && count < cores && count <= trace->event_count / EVENTS_PER_SCANNER; count++) {
        scanners[count].crossings = crossings;
        if (pthread_create(&scanners[count].thread, nullptr, scan, &scanners[count]) != 0)
            break;
    }
    scanners[0].crossings = crossings;
    scanners[0].shows_progress = options->progress;
    scan(&scanners[0]);
    for (unsigned i = 1; i < count; i++)
        pthread_join(scanners[i].thread, nullptr);
    free(scanners);
    if (!crossings->failed)
        return crossings;
    crossings_destroy(crossings);
    return nullptr;
}

void crossings_destroy(struct crossings *crossings) {
    for (size_t bin = 0; bin < BINS; bin++) {
        for (size_t i = 0; i < crossings->bins[bin].count; i++)
            free(crossings->bins[bin].items[i].ends);
        free(crossings->bins[bin].items);
    }
    if (crossings->scratch >= 0)
        close(crossings->scratch);
    pthread_mutex_destroy(&crossings->lock);
    free(crossings->ends.items);
    free(crossings->group.items);
    free(crossings->slots.items);
    free(crossings->earlier.items);
    crossing_rules_free(&crossings->rules);
    free(crossings);
}

static bool load_bin(struct crossings *crossings, size_t bin, struct error *error) {
    crossings->ends.count = 0;
    for (size_t i = 0; i < crossings->bins[bin].count; i++) {
        const struct page *page = &crossings->bins[bin].items[i];
        size_t size = page->count * sizeof *page->ends;
        ARRAY_RESERVE(crossings->ends, crossings->ends.count + page->count);
        struct message_end *room = crossings->ends.items + crossings->ends.count;
        if (page->ends)
            memcpy(room, page->ends, size);
        else if (!transferred(pread(crossings->scratch, room, size, (off_t)page->offset), size, error))
            return false;
        crossings->ends.count += page->count;
    }
    return crossings->ends.count < UINT32_MAX || error_set(error, "one id has over 2^32 sends and receives");
}

static void pair_bin(struct crossings *crossings, struct crossing_sink sink) {
    const struct message_end *ends = crossings->ends.items;
    size_t count = crossings->ends.count, capacity = 1;
    while (capacity < count + count / 2 + 1)
        capacity *= 2;
    crossings->slots.count = 0;
    ARRAY_EXTEND(crossings->slots, capacity);
    ARRAY_RESERVE(crossings->earlier, count);
    uint32_t *slots = crossings->slots.items, *earlier = crossings->earlier.items;
    for (uint32_t i = 0; i < count; i++) {
        size_t at = ends[i].id & (capacity - 1);
        while (slots[at] && ends[slots[at] - 1].id != ends[i].id)
            at = (at + 1) & (capacity - 1);
        earlier[i] = slots[at];
        slots[at] = i + 1;
    }
    for (size_t at = 0; at < capacity; at++) {
        crossings->group.count = 0;
        for (uint32_t next = slots[at]; next; next = earlier[next - 1])
            ARRAY_PUSH(crossings->group, ends[next - 1]);
        if (crossings->group.count > 1)
            crossing_rules_apply(&crossings->rules, crossings->group.items, crossings->group.count, sink);
    }
}

bool crossings_replay(struct crossings *crossings, struct crossing_sink sink, struct error *error) {
    for (size_t bin = 0; bin < BINS; bin++) {
        if (!load_bin(crossings, bin, error))
            return false;
        pair_bin(crossings, sink);
    }
    return true;
}
