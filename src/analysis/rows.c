#include "analysis/rows.h"

#include <stdlib.h>

#define KIND_BITS 3
#define EXCLUDED_TAG (1U << KIND_BITS)

const char *const row_kind_names[ROW_KINDS + 1] = {"zone", "range", "frame", "mark", "plot", nullptr};

void row_index_init(struct row_index *index, const struct filter *filter, struct grouping grouping) {
    const struct trace *trace = filter->trace;
    *index = (struct row_index){
        .filter = filter,
        .grouping = grouping,
        .track_tags = memory_zeroed(trace->tracks.count, sizeof *index->track_tags),
        .hints = memory_zeroed(trace->sites.count, sizeof *index->hints),
        .first_rows = memory_zeroed(grouping.by_source ? trace->sites.count : trace->names.count, sizeof(uint32_t)),
    };
    for (uint32_t track = 0; track < trace->tracks.count; track++)
        index->track_tags[track] =
            filter_track(filter, track) ? (grouping_place(&grouping, trace, track) + 2) << KIND_BITS : EXCLUDED_TAG;
}

void row_index_free(struct row_index *index) {
    free(index->keys.items);
    free(index->track_tags);
    free(index->hints);
    free(index->first_rows);
    map_free(&index->other_rows);
}

static uint32_t tag_of(const struct row_index *index, struct row_key key) {
    return index->track_tags[key.track] + key.kind;
}

static uint32_t find_or_add(struct row_index *index, struct row_key key) {
    uint32_t label = grouping_label(&index->grouping, index->filter->trace, key.site), tag = tag_of(index, key);
    uint32_t first = index->first_rows[label] - 1, added = (uint32_t)index->keys.count;
    if (first == NO_ROW) {
        index->first_rows[label] = added + 1;
    } else {
        uint32_t row = tag_of(index, index->keys.items[first]) == tag ? first : map_get(&index->other_rows, tag, label);
        if (row != NO_ROW)
            return row;
        map_put(&index->other_rows, tag, label, added);
    }
    ARRAY_PUSH(index->keys, key);
    return added;
}

uint32_t row_index_find(struct row_index *index, struct row_key key) {
    if (index->hints[key.site].tag == tag_of(index, key))
        return index->hints[key.site].row;
    bool kept = index->track_tags[key.track] != EXCLUDED_TAG && grouping_keeps(&index->grouping, key.kind) &&
                filter_site(index->filter, key.site);
    uint32_t row = kept ? find_or_add(index, key) : NO_ROW;
    index->hints[key.site] = (struct row_hint){tag_of(index, key), row};
    return row;
}
