#include "writer/press.h"

#include <stdlib.h>

#include "os/tools/tools.h"
#include "trace/bytes.h"

#define MAX_HELPERS 3u
#define MAX_JOBS (MAX_HELPERS + 3)

struct job {
    uint32_t track;
    struct trace_stack stack;
    struct trace_events events;
    byte_array block;
    bool done;
};

struct press {
    struct store *store;
    unsigned most_helpers, places;

    pthread_mutex_t lock; /* guards what follows, but for a job from its claim until it is done */
    pthread_cond_t job_added, job_done;
    pthread_t helpers[MAX_HELPERS];
    unsigned helper_count;
    bool dismissed;
    size_t stored, claimed, added;
    struct job jobs[MAX_JOBS];
};

struct press *press_create(struct store *store) {
    struct press *press = memory_zeroed(1, sizeof *press);
    unsigned spare = os_core_count() - 1, helpers = spare < MAX_HELPERS ? spare : MAX_HELPERS;
    *press = (struct press){.store = store,
                            .most_helpers = helpers,
                            .places = helpers + (MAX_JOBS - MAX_HELPERS),
                            .lock = PTHREAD_MUTEX_INITIALIZER,
                            .job_added = PTHREAD_COND_INITIALIZER,
                            .job_done = PTHREAD_COND_INITIALIZER};
    return press;
}

/* Called with the lock, which it drops meanwhile. Returns false if no job waits. */
static bool encode_next(struct press *press, struct trace_encoder *encoder) {
    if (press->claimed == press->added)
        return false;
    struct job *job = &press->jobs[press->claimed++ % press->places];
    pthread_mutex_unlock(&press->lock);
    struct trace_encoded block = trace_encode(encoder, job->track, &job->stack, &job->events, 0);
    job->block.count = 0;
    put_bytes(&job->block, block.bytes, block.size);
    trace_events_clear(&job->events);
    pthread_mutex_lock(&press->lock);
    job->done = true;
    pthread_cond_broadcast(&press->job_done);
    return true;
}

static void *help(void *context) {
    struct press *press = context;
    struct trace_encoder *encoder = trace_encoder_create();
    trace_encoder_hurry(encoder, true);
    pthread_mutex_lock(&press->lock);
    while (!press->dismissed)
        if (!encode_next(press, encoder))
            pthread_cond_wait(&press->job_added, &press->lock);
    pthread_mutex_unlock(&press->lock);
    trace_encoder_destroy(encoder);
    return nullptr;
}

/* Takes one step towards storing the oldest job. */
static void advance(struct press *press, struct trace_encoder *encoder) {
    struct job *oldest = &press->jobs[press->stored % press->places];
    if (oldest->done) {
        store_block(press->store, (struct trace_encoded){oldest->block.items, oldest->block.count});
        oldest->done = false;
        press->stored++;
    } else if (!encode_next(press, encoder)) {
        pthread_cond_wait(&press->job_done, &press->lock);
    }
}

static void fill(struct job *job, struct track *track) {
    struct trace_events emptied = job->events;
    job->track = track->id;
    job->events = track->events;
    job->stack.frames.count = 0;
    for (size_t i = 0; i < track->stack.frames.count; i++)
        ARRAY_PUSH(job->stack.frames, track->stack.frames.items[i]);
    trace_stack_advance(&track->stack, &track->events, nullptr, nullptr);
    track->events = emptied;
    track->wire_size = 0;
}

void press_add(struct press *press, struct track *track, struct trace_encoder *encoder) {
    pthread_mutex_lock(&press->lock);
    while (press->added - press->stored == press->places)
        advance(press, encoder);
    fill(&press->jobs[press->added % press->places], track);
    press->added++;
    if (press->helper_count < press->most_helpers &&
        pthread_create(&press->helpers[press->helper_count], nullptr, help, press) == 0)
        press->helper_count++;
    pthread_cond_signal(&press->job_added);
    pthread_mutex_unlock(&press->lock);
}

void press_finish(struct press *press, struct trace_encoder *encoder) {
    pthread_mutex_lock(&press->lock);
    for (size_t wanted = press->added; press->stored < wanted;)
        advance(press, encoder);
    pthread_mutex_unlock(&press->lock);
}

void press_dismiss(struct press *press) {
    pthread_mutex_lock(&press->lock);
    press->dismissed = true;
    pthread_cond_broadcast(&press->job_added);
    pthread_mutex_unlock(&press->lock);
    while (press->helper_count)
        pthread_join(press->helpers[--press->helper_count], nullptr);
    press->dismissed = false;
}

void press_destroy(struct press *press) {
    press_dismiss(press);
    for (struct job *job = press->jobs; job < press->jobs + MAX_JOBS; job++) {
        free(job->stack.frames.items);
        trace_events_free(&job->events);
        free(job->block.items);
    }
    free(press);
}
