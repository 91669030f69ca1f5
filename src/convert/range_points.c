#include "convert/range_points.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/write_all.h"
#include "convert/scratch_file.h"
#include "convert/sorter.h"

#define PAGE_POINTS 256u

struct record {
    struct sort_key key;
    uint32_t site;
};

/* Positions count through the points of all tracks. */
struct track_points {
    size_t next, end;
    struct range_point *page; /* from position `page_start` up to `page_end` */
    size_t page_start, page_end;
};

struct range_points {
    struct sorter *sorter;
    struct track_points *tracks;
    size_t track_count, most_held;
    int file;
    size_t in_file;                 /* the first so many */
    ARRAY(struct range_point) held; /* the rest */
    bool failed;
    struct error failure;
};

struct range_points *range_points_create(size_t tracks, size_t memory) {
    struct range_points *points = memory_zeroed(1, sizeof *points);
    points->sorter = sorter_create(memory);
    points->tracks = memory_zeroed(tracks, sizeof *points->tracks);
    points->track_count = tracks;
    points->most_held = memory / 4 / sizeof(struct range_point);
    points->file = -1;
    return points;
}

void range_points_destroy(struct range_points *points) {
    for (size_t i = 0; i < points->track_count; i++)
        free(points->tracks[i].page);
    if (points->file >= 0)
        close(points->file);
    sorter_destroy(points->sorter);
    free(points->tracks);
    free(points->held.items);
    free(points);
}

void range_points_add(struct range_points *points, uint32_t track, struct range_point point) {
    struct record *record =
        sorter_add(points->sorter, &(struct sort_key){track, point.time, point.number, 0}, sizeof *record);
    record->site = point.site;
}

static void spill(struct range_points *points) {
    size_t size = points->held.count * sizeof *points->held.items;
    if (points->file < 0 && (points->file = scratch_file_open(&points->failure)) < 0)
        points->failed = true;
    else if (!write_all(points->file, points->held.items, size))
        points->failed = !scratch_file_failed(&points->failure);
    points->in_file += points->held.count;
    points->held.count = 0;
}

void range_points_sort(struct range_points *points) {
    for (const struct record *record; !points->failed && (record = sorter_next(points->sorter));) {
        struct track_points *track = &points->tracks[record->key.group];
        if (!track->end)
            track->next = points->in_file + points->held.count;
        ARRAY_PUSH(points->held, (struct range_point){record->key.time, record->key.order, record->site});
        track->end = points->in_file + points->held.count;
        if (points->held.count > points->most_held)
            spill(points);
    }
    points->failed = points->failed || !sorter_check(points->sorter, &points->failure);
    sorter_destroy(points->sorter);
    points->sorter = nullptr;
}

static void load_page(struct range_points *points, struct track_points *track) {
    size_t left = (track->end < points->in_file ? track->end : points->in_file) - track->next;
    size_t count = left < PAGE_POINTS ? left : PAGE_POINTS, size = count * sizeof *track->page;
    if (!track->page)
        track->page = memory_zeroed(count, sizeof *track->page);
    track->page_start = track->next;
    track->page_end = track->next + count;
    errno = EIO;
    if (pread(points->file, track->page, size, (off_t)(track->next * sizeof *track->page)) != (ssize_t)size)
        points->failed = !scratch_file_failed(&points->failure);
}

const struct range_point *range_points_take(struct range_points *points, uint32_t id, int64_t until) {
    struct track_points *track = &points->tracks[id];
    if (track->next == track->end)
        return nullptr;
    bool in_file = track->next < points->in_file;
    if (in_file && track->next >= track->page_end && !points->failed)
        load_page(points, track);
    if (points->failed)
        return nullptr;
    const struct range_point *point =
        in_file ? &track->page[track->next - track->page_start] : &points->held.items[track->next - points->in_file];
    if (point->time > until)
        return nullptr;
    track->next++;
    return point;
}

bool range_points_check(const struct range_points *points, struct error *error) {
    if (points->failed)
        *error = points->failure;
    return !points->failed;
}
