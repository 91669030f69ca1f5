#include "server/index.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "server/replay.h"
#include "server/scene.h"

const char *const span_kind_names[SPAN_FRAME + 2] = {"zone", "range", "frame"};
const char *const side_names[SIDES] = {"marks", "messages", "waits", "arrows"};

const char *const timeline_row_kind_names[TASK_ROW + 1] = {"frames", "thread", "ranges", "plot", "task"};

struct row *row_create(enum timeline_row_kind kind, uint32_t process, uint64_t key, struct store *store) {
    struct row *row = memory_zeroed(1, sizeof *row);
    *row = (struct row){.kind = kind, .process = process, .key = key, .store = store};
    if (kind == THREAD_ROW || kind == RANGES_ROW)
        snprintf(row->id, sizeof row->id, "%s.%" PRIu64, timeline_row_kind_names[kind],
                 kind == THREAD_ROW ? key : process);
    else
        snprintf(row->id, sizeof row->id, "%s.%u.%" PRIu64, timeline_row_kind_names[kind], process, key);
    return row;
}

void row_destroy(struct row *row) {
    for (size_t i = 0; i < row->lanes.count; i++)
        lane_free(&row->lanes.items[i]);
    for (enum side side = 0; side < SIDES; side++) {
        if (row->sides[side])
            lane_free(row->sides[side]);
        free(row->sides[side]);
    }
    if (row->kind == TASK_ROW) {
        store_free(row->store);
        free(row->store);
    }
    free(row->lanes.items);
    free(row);
}

const struct lane *row_lane(const struct row *row, size_t lane) {
    if (lane >= MAX_LANES)
        return lane < SIDE_LANE(SIDES) ? row->sides[lane - MAX_LANES] : nullptr;
    return lane < row->lanes.count ? &row->lanes.items[lane] : nullptr;
}

void row_add(struct row *row, size_t lane, const struct box *box) {
    if (lane >= MAX_LANES)
        return;
    ARRAY_EXTEND(row->lanes, lane + 1);
    row->lanes.items[lane].kind = row->kind == PLOT_ROW ? LANE_PLOT : LANE_SPANS;
    lane_add(&row->lanes.items[lane], row->store, box);
}

void row_add_beside(struct row *row, enum side side, const struct box *box) {
    if (!row->sides[side]) {
        row->sides[side] = memory_zeroed(1, sizeof *row->sides[side]);
        row->sides[side]->kind = side == SIDE_ARROWS ? LANE_ARROWS : LANE_SPANS;
    }
    lane_add(row->sides[side], row->store, box);
}

static uint64_t row_code(enum timeline_row_kind kind, uint64_t key) {
    return key << 8 | kind;
}

struct row *index_find_row(const struct index *index, enum timeline_row_kind kind, uint32_t process, uint64_t key) {
    uint32_t number = map_get(&index->row_numbers, process, row_code(kind, key));
    return number == MAP_NONE ? nullptr : index->rows.items[number];
}

static struct row *add_row(struct index *index, enum timeline_row_kind kind, uint32_t process, uint64_t key) {
    struct row *row = row_create(kind, process, key, &index->store);
    row->number = (uint32_t)index->rows.count;
    return ARRAY_PUSH(index->rows, row);
}

struct row *index_row(struct index *index, enum timeline_row_kind kind, uint32_t process, uint32_t site) {
    uint32_t name = index->trace->site_names.items[site];
    struct row *row = index_find_row(index, kind, process, name);
    if (!row) {
        map_put(&index->row_numbers, process, row_code(kind, name), (uint32_t)index->rows.count);
        row = add_row(index, kind, process, name);
        row->site = site;
    }
    return row;
}

struct row *index_row_by_id(const struct index *index, const char *id) {
    for (size_t i = 0; i < index->task_rows.count; i++)
        if (strcmp(index->task_rows.items[i]->id, id) == 0)
            return index->task_rows.items[i];
    for (enum timeline_row_kind kind = 0; kind < TASK_ROW; kind++) {
        size_t size = strlen(timeline_row_kind_names[kind]);
        if (strncmp(id, timeline_row_kind_names[kind], size) != 0 || !id[size])
            continue;
        char *rest;
        uint64_t first = strtoull(id + size + 1, &rest, 10);
        struct row *row = nullptr;
        if (kind != THREAD_ROW)
            row = index_find_row(index, kind, (uint32_t)first, *rest ? strtoull(rest + 1, nullptr, 10) : 0);
        else if (first < index->trace->tracks.count)
            row = index->rows.items[first];
        return row && strcmp(row->id, id) == 0 ? row : nullptr;
    }
    return nullptr;
}

size_t index_block_after(const struct index *index, uint32_t track, int64_t time) {
    size_t low = index->track_firsts[track], high = index->track_firsts[track + 1];
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (index->trace->blocks.items[index->track_blocks[middle]].last_time > time)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static void list_blocks_by_track(struct index *index) {
    const struct trace *trace = index->trace;
    size_t *firsts = index->track_firsts = memory_zeroed(trace->tracks.count + 1, sizeof *firsts);
    index->track_blocks = memory_zeroed(trace->blocks.count, sizeof *index->track_blocks);
    for (size_t i = 0; i < trace->blocks.count; i++)
        firsts[trace->blocks.items[i].track]++;
    for (size_t track = 0; track < trace->tracks.count; track++)
        firsts[track + 1] += firsts[track];
    for (size_t i = trace->blocks.count; i--;)
        index->track_blocks[--firsts[trace->blocks.items[i].track]] = i;
}

struct index *index_create(struct trace *trace, const struct index *earlier, const _Atomic bool *interrupted) {
    struct index *index = memory_zeroed(1, sizeof *index);
    index->trace = trace;
    index->generation = earlier ? earlier->generation + 1 : 1;
    index->first_revision = earlier ? index_revision(earlier) + 1 : 1;
    index->interrupted = interrupted;
    index->users = 1;
    pthread_mutex_init(&index->lock, nullptr);
    pthread_cond_init(&index->unlocked, nullptr);
    pthread_cond_init(&index->filled, nullptr);
    list_blocks_by_track(index);
    for (size_t i = 0; i < trace->tracks.count; i++)
        add_row(index, THREAD_ROW, trace->tracks.items[i].process, i);
    return index;
}

void index_release(struct index *index) {
    if (--index->users)
        return;
    for (size_t i = 0; i < index->rows.count; i++)
        row_destroy(index->rows.items[i]);
    for (size_t i = 0; i < index->task_rows.count; i++)
        row_destroy(index->task_rows.items[i]);
    for (enum span_kind kind = 0; kind <= SPAN_FRAME; kind++) {
        for (size_t i = 0; i < index->durations[kind].count; i++)
            distribution_free(&index->durations[kind].items[i]);
        free(index->durations[kind].items);
    }
    replays_free(index->replays);
    lane_free(&index->log);
    store_free(&index->store);
    map_free(&index->row_numbers);
    trace_close(index->trace);
    pthread_mutex_destroy(&index->lock);
    pthread_cond_destroy(&index->unlocked);
    pthread_cond_destroy(&index->filled);
    free(index->rows.items);
    free(index->task_rows.items);
    free(index->track_blocks);
    free(index->track_firsts);
    free(index);
}

void index_lock(struct index *index) {
    index->waiting++;
    pthread_mutex_lock(&index->lock);
    index->waiting--;
}

void index_unlock(struct index *index) {
    pthread_cond_broadcast(&index->unlocked);
    pthread_mutex_unlock(&index->lock);
}

bool index_await(struct index *index) {
    while (!index->complete) {
        pthread_cond_broadcast(&index->unlocked);
        pthread_cond_wait(&index->filled, &index->lock);
    }
    return !*index->interrupted;
}

bool index_grows(const struct index *index) {
    bool growing = false;
    for (size_t i = 0; i < index->trace->files.count; i++)
        growing |= index->trace->files.items[i].growing;
    return growing && !index->failed;
}

size_t index_lane_count(const struct index *index, const struct row *row) {
    size_t open = index->scene && row->kind == THREAD_ROW ? index->scene->threads[row->key].stack.count : 0;
    return open <= row->lanes.count ? row->lanes.count : open < MAX_LANES ? open : MAX_LANES;
}

void index_fail(struct index *index, const struct error *error) {
    if (!index->failed)
        index->failure = *error;
    index->failed = true;
}

/* Blocks finish in about the order in which they begin, so counting them tells how far the walk has come. */
static void on_progress(void *context, uint64_t done, uint64_t) {
    struct index *index = ((struct scene *)context)->index;
    index->events_done = done;
    index->blocks_done++;
    if (index->store.failed)
        index_fail(index, &index->store.failure);
    index_step_aside(index);
}

static bool gives_up(void *context) {
    const struct index *index = ((struct scene *)context)->index;
    return *index->interrupted || index->store.failed;
}

void index_fill(struct index *index) {
    index_lock(index);
    index->scene = scene_create(index);
    struct visitor visitor = scene_visitor(index->scene);
    visitor.progress = on_progress;
    visitor.gives_up = gives_up;
    struct error error;
    if (!pair_events(index->trace, WHOLE_TRACE, &visitor, &error))
        index_fail(index, &error);
    scene_finish(index->scene);
    if (index->store.failed)
        index_fail(index, &index->store.failure);
    index->scene = nullptr;
    index->complete = true;
    pthread_cond_broadcast(&index->filled);
    index_unlock(index);
}
