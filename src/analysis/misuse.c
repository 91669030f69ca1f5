#include "analysis/misuse.h"

#include <stdlib.h>

void misuse_init(struct misuse *misuse, const struct filter *filter) {
    const struct trace *trace = filter->trace;
    *misuse = (struct misuse){filter, memory_zeroed(trace->processes.count, sizeof *misuse->processes), {}};
    for (size_t i = 0; i < trace->processes.count; i++)
        misuse->processes[i].anywhere = file_has_gaps(&trace->files.items[trace->process_files.items[i]]);
    for (size_t i = 0; i < trace->blocks.count; i++)
        misuse_gaps(misuse, trace->blocks.items[i].track)->anywhere |= trace->blocks.items[i].lost_events > 0;
}

void misuse_free(struct misuse *misuse) {
    free(misuse->processes);
}

bool misuse_is_excused(const struct misuse *misuse, enum mistake mistake, uint32_t track) {
    const struct trace *trace = misuse->filter->trace;
    const struct process_gaps *gaps = misuse_gaps(misuse, track);
    if (gaps->anywhere || gaps->so_far)
        return true;
    /* The others lack a beginning, which may lie before the process joined or before the window. */
    return mistake != MISTAKE_LIVE_ADDRESS && (trace->processes.items[trace->tracks.items[track].process].joined_late ||
                                               misuse->filter->window.from != INT64_MIN);
}

void misuse_report(const struct misuse *misuse, enum mistake mistake, uint32_t site, int64_t time, uint32_t track) {
    if (misuse->sink.mistake && filter_track(misuse->filter, track) && filter_time(misuse->filter, time))
        misuse->sink.mistake(misuse->sink.context, mistake, site, time, &(struct place){.track = track});
}
