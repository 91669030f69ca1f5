/* Records about COUNT things of an unusual shape, for shapes.py. What makes the shape hard grows with COUNT; the
 * comments give it for ten million.
 *
 *     shapes               prints the shapes
 *     shapes SHAPE COUNT
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zoneline/zoneline.h>

static uint64_t draw(void) {
    static thread_local uint64_t state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return state >> 33;
}

/* 100,000 names. */
static void names(uint64_t count) {
    for (uint64_t i = 0; i < count; i++) {
        char name[64];
        snprintf(name, sizeof name, "module::handler_%u", (unsigned)(draw() % (count / 100 + 1)));
        ZL_ZONE_DYN(name);
    }
}

/* 10,000 deep. */
static void deep(uint64_t count) {
    uint64_t depth = count / 1000 + 1;
    for (uint64_t done = 0; done < count; done += depth) {
        for (uint64_t i = 0; i < depth; i++)
            ZL_BEGIN_DYN(i % 3 ? "expression" : "statement");
        for (uint64_t i = 0; i < depth; i++)
            ZL_END();
    }
}

enum { ZONES_PER_THREAD = 5000 };
static pthread_barrier_t all_threads;

static void *one_thread(void *unused) {
    ZL_ZONE("thread");
    pthread_barrier_wait(&all_threads);
    for (int i = 1; i < ZONES_PER_THREAD; i++) {
        ZL_ZONE("step");
    }
    pthread_barrier_wait(&all_threads);
    return unused;
}

/* 2,000 alive at once. */
static void threads(uint64_t count) {
    unsigned number = (unsigned)((count + ZONES_PER_THREAD - 1) / ZONES_PER_THREAD);
    pthread_t *each = calloc(number, sizeof *each);
    pthread_barrier_init(&all_threads, nullptr, number);
    for (unsigned i = 0; i < number; i++)
        if (!each || pthread_create(&each[i], nullptr, one_thread, nullptr) != 0)
            abort();
    for (unsigned i = 0; i < number; i++)
        pthread_join(each[i], nullptr);
    free(each);
}

/* A zone, its text and a message count as ten things. */
static void text(uint64_t count) {
    for (uint64_t i = 0; i < count; i += 10) {
        ZL_ZONE("query");
        ZL_TEXTF("SELECT id, name, price FROM items WHERE owner = %u AND note LIKE '%%%x%%' ORDER BY %*u",
                 (unsigned)draw(), (unsigned)draw(), (int)(draw() % 200), 1u);
        ZL_MESSAGE(draw() % 2 ? "the cache held the rows" : "the rows came from the disk");
    }
}

/* 100,000 open at once, which end in any order. */
static void ranges(uint64_t count) {
    uint64_t places = count / 100 + 1;
    zl_range *open = calloc(places, sizeof *open);
    for (uint64_t i = 0; open && i < count; i++) {
        zl_range *place = &open[draw() % places];
        ZL_RANGE_END(*place);
        *place = ZL_RANGE_START("connection");
    }
    for (uint64_t i = 0; open && i < places; i++)
        ZL_RANGE_END(open[i]);
    free(open);
}

static void finish_task(zl_task task) {
    if (!task.id)
        return;
    ZL_TASK_WAKE(task);
    ZL_TASK_ENTER(task);
    ZL_END();
    ZL_TASK_FINISH(task);
}

/* 100,000 suspended at once, inside a zone. A task counts as four things. */
static void tasks(uint64_t count) {
    uint64_t places = count / 100 + 1;
    zl_task *suspended = calloc(places, sizeof *suspended);
    for (uint64_t i = 0; suspended && i < count; i += 4) {
        zl_task *place = &suspended[draw() % places];
        finish_task(*place);
        *place = ZL_TASK_CREATE("request");
        ZL_TASK_ENTER(*place);
        ZL_BEGIN("query");
        ZL_TASK_SUSPEND(*place, "database");
    }
    for (uint64_t i = 0; suspended && i < places; i++)
        finish_task(suspended[i]);
    free(suspended);
}

/* A request has a flow, a message, an allocation and a lock, and counts as ten things. */
static void requests(uint64_t count) {
    static char heap[1 << 16], locks[64];
    for (uint64_t i = 0; i < count; i += 10) {
        char *block = heap + draw() % sizeof heap, *lock = locks + draw() % sizeof locks;
        ZL_BEGIN("ask");
        ZL_FLOW(ZL_ID(i));
        ZL_ALLOC(block, 1 + draw() % 4096);
        ZL_SEND(ZL_ID(i), 64);
        ZL_NEXT("answer");
        ZL_RECEIVE(ZL_ID(i));
        ZL_FLOW(ZL_ID(i));
        ZL_LOCK_WAIT(lock);
        ZL_LOCK_ACQUIRED(lock);
        ZL_LOCK_RELEASED(lock);
        ZL_FREE(block);
        ZL_END();
    }
}

int main(int count, char **words) {
    static const struct {
        const char *name;
        void (*record)(uint64_t count);
    } shapes[] = {{"names", names},   {"deep", deep},   {"threads", threads},  {"text", text},
                  {"ranges", ranges}, {"tasks", tasks}, {"requests", requests}};
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        if (count != 3)
            puts(shapes[i].name);
        else if (strcmp(shapes[i].name, words[1]) == 0)
            shapes[i].record(strtoull(words[2], nullptr, 10));
    }
    return 0;
}
