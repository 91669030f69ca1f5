/* Routes requests to their answers, and replaces the index while the trace grows. */
#include "server/api.h"

#include <stdlib.h>
#include <time.h>

#include "os/os.h"
#include "server/answers.h"
#include "server/task_row.h"

/* A growing trace is read anew after this, and after twice as long as it last took, so that its program has the cores.
 */
#define SHORTEST_REST (SECOND / 4)

struct api {
    struct api_source source;
    _Atomic bool interrupted;
    pthread_t indexer;
    pthread_mutex_t lock; /* guards `index`, which only the indexer changes */
    pthread_cond_t interruption;
    struct index *index;
};

/* Returns false once interrupted. */
static bool rest(struct api *api, int64_t duration) {
    int64_t end = zl_os_monotonic() + duration;
    struct timespec until = {end / SECOND, end % SECOND};
    pthread_mutex_lock(&api->lock);
    for (int late = 0; !api->interrupted && !late;)
        late = pthread_cond_timedwait(&api->interruption, &api->lock, &until);
    pthread_mutex_unlock(&api->lock);
    return !api->interrupted;
}

static bool is_unchanged(const struct trace *trace, const struct trace *earlier) {
    bool same = trace->files.count == earlier->files.count;
    for (size_t i = 0; same && i < trace->files.count; i++)
        same = trace->files.items[i].size == earlier->files.items[i].size &&
               trace->files.items[i].growing == earlier->files.items[i].growing;
    return same;
}

static int64_t timed_fill(struct index *index) {
    int64_t start = zl_os_monotonic();
    index_fill(index);
    return zl_os_monotonic() - start;
}

/* The earlier index answers until the new one is complete. Returns how long the reading took. */
static int64_t read_anew(struct api *api) {
    struct index *earlier = api->index;
    struct error error;
    struct trace *trace = api->source.open(api->source.paths, api->source.path_count, &error);
    if (!trace) {
        index_lock(earlier);
        index_fail(earlier, &error);
        index_unlock(earlier);
    }
    if (!trace || is_unchanged(trace, earlier->trace)) {
        trace_close(trace);
        return 0;
    }
    struct index *index = index_create(trace, earlier, &api->interrupted);
    int64_t duration = timed_fill(index);
    task_rows_carry_over(index, earlier);
    pthread_mutex_lock(&api->lock);
    api->index = index;
    pthread_mutex_unlock(&api->lock);
    index_release(earlier);
    return duration;
}

static bool grows(struct index *index) {
    index_lock(index);
    bool growing = index_grows(index);
    index_unlock(index);
    return growing;
}

static void *keep_indexing(void *context) {
    struct api *api = context;
    int64_t duration = timed_fill(api->index);
    while (grows(api->index) && rest(api, SHORTEST_REST + 2 * duration))
        duration = read_anew(api);
    return nullptr;
}

static void destroy(struct api *api) {
    index_release(api->index);
    pthread_mutex_destroy(&api->lock);
    pthread_cond_destroy(&api->interruption);
    free(api);
}

struct api *api_open(const struct api_source *source, struct error *error) {
    struct trace *trace = source->open(source->paths, source->path_count, error);
    if (!trace)
        return nullptr;
    struct api *api = memory_zeroed(1, sizeof *api);
    api->source = *source;
    api->index = index_create(trace, nullptr, &api->interrupted);
    pthread_mutex_init(&api->lock, nullptr);
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&api->interruption, &attributes);
    pthread_condattr_destroy(&attributes);
    int failure = pthread_create(&api->indexer, nullptr, keep_indexing, api);
    if (!failure)
        return api;
    error_set(error, "cannot start a thread: %s", strerror(failure));
    destroy(api);
    return nullptr;
}

static void route(struct question *question) {
    static const struct {
        const char *path;
        void (*answer)(struct question *question);
    } routes[] = {
        {"api/state", answer_state},       {"api/rows", answer_rows},         {"api/task", answer_task},
        {"api/timeline", answer_timeline}, {"api/overview", answer_overview}, {"api/zone", answer_zone},
        {"api/search", answer_search},     {"api/messages", answer_messages}, {"api/instance", answer_instance},
    };
    for (size_t i = 0; i < sizeof routes / sizeof *routes; i++) {
        if (strcmp(routes[i].path, question->request->path) == 0) {
            routes[i].answer(question);
            return;
        }
    }
    question_fail(question, NOT_FOUND, "there is no such request");
}

struct api_answer api_answer(struct api *api, const struct api_request *request) {
    pthread_mutex_lock(&api->lock);
    struct question question = {.request = request, .index = api->index, .status = ANSWERED};
    question.index->users++;
    pthread_mutex_unlock(&api->lock);
    reply_raw(&question, nullptr, "{");
    route(&question);
    if (strcmp(request->path, "api/state") == 0)
        reply_bool(&question, "has_base", api->source.has_base);
    if (api->interrupted)
        question_fail(&question, UNANSWERABLE, "the server is ending");
    index_release(question.index);
    return question_finish(&question);
}

void api_interrupt(struct api *api) {
    pthread_mutex_lock(&api->lock);
    api->interrupted = true;
    pthread_cond_signal(&api->interruption);
    pthread_mutex_unlock(&api->lock);
}

void api_close(struct api *api) {
    api_interrupt(api);
    pthread_join(api->indexer, nullptr);
    destroy(api);
}
