#include "analysis/roll_call.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/order.h"

#define MORE ", ..."

struct presence {
    int64_t rank;
    uint32_t file;
};

typedef ARRAY(struct presence) presences;

static int compare_presences(const void *left, const void *right) {
    const struct presence *a = left, *b = right;
    return a->rank != b->rank ? ORDER(a->rank, b->rank) : ORDER(a->file, b->file);
}

/* A rank that ran no annotation has a file and no process. */
static presences list_presences(const struct trace *trace) {
    presences list = {};
    bool *has_process = memory_zeroed(trace->files.count, sizeof *has_process);
    for (size_t i = 0; i < trace->processes.count; i++) {
        has_process[trace->process_files.items[i]] = true;
        if (trace->processes.items[i].rank >= 0)
            ARRAY_PUSH(list, (struct presence){trace->processes.items[i].rank, trace->process_files.items[i]});
    }
    for (uint32_t i = 0; i < trace->files.count; i++)
        if (!has_process[i] && trace->files.items[i].run.rank >= 0)
            ARRAY_PUSH(list, (struct presence){trace->files.items[i].run.rank, i});
    free(has_process);
    ARRAY_SORT(list, compare_presences);
    return list;
}

static void add_ranks(struct rank_list *list, int64_t first, int64_t last) {
    if (first > last)
        return;
    size_t used = strlen(list->text), room = sizeof list->text - used;
    if (room >= sizeof ", 2147483647-2147483647" MORE)
        snprintf(list->text + used, room, first == last ? "%s%" PRId64 : "%s%" PRId64 "-%" PRId64, used ? ", " : "",
                 first, last);
    else if (list->text[used - 1] != '.')
        snprintf(list->text + used, room, MORE);
    list->count += (uint64_t)(last - first + 1);
}

static int64_t stated_size(const struct trace *trace, bool *differ) {
    int64_t largest = 0;
    for (size_t i = 0; i < trace->infos.count; i++) {
        int32_t size = trace_info_number(&trace->infos.items[i], "mpi.size");
        *differ |= size > 0 && largest && size != largest;
        largest = size > largest ? size : largest;
    }
    return largest;
}

struct roll_call roll_call_take(const struct trace *trace) {
    struct roll_call call = {};
    presences list = list_presences(trace);
    if (list.count && (trace->whole_job || list.items[0].rank != list.items[list.count - 1].rank)) {
        int64_t next = 0, size = stated_size(trace, &call.sizes_differ);
        for (size_t first = 0, last = 0; first < list.count; first = ++last) {
            int64_t rank = list.items[first].rank;
            while (last + 1 < list.count && list.items[last + 1].rank == rank)
                last++;
            add_ranks(&call.missing, next, rank - 1);
            if (list.items[first].file != list.items[last].file)
                add_ranks(&call.repeated, rank, rank);
            next = rank + 1;
        }
        add_ranks(&call.missing, next, size - 1);
        call.size = (uint64_t)(size > next ? size : next);
    }
    free(list.items);
    return call;
}
