#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/units.h"
#include "convert/chrome_import_state.h"
#include "convert/json_stream.h"

#define SORT_MEMORY (32u << 20)
/* A file whose first event is no later than this counts from the start of its recording already. */
#define OWN_ORIGIN_NS 1000000000
/* Reading takes about this part of the time, in thousandths. */
#define READING_SHARE 700u
#define ITEMS_PER_CHECK 65536u

const struct import_wording import_wordings[NOTE_COUNT] = {
    [NOTE_INVALID] = {"import.skipped.invalid", "skipped", "event with a missing or invalid ph, ts, dur or id",
                      "events with a missing or invalid ph, ts, dur or id"},
    [NOTE_UNKNOWN_PHASE] = {"import.skipped.other_phases", "skipped", "event of another phase, such as a sample",
                            "events of other phases, such as samples"},
    [NOTE_STRAY_END] = {"import.skipped.stray_ends", "skipped", "end with no begin", "ends with no begin"},
    [NOTE_LOOSE_FLOW] = {"import.skipped.loose_flows", "skipped", "flow event outside any zone",
                         "flow events outside any zone"},
    [NOTE_NOT_A_NUMBER] = {"import.skipped.counter_values", "skipped", "counter value that is no number",
                           "counter values that are no numbers"},
    [NOTE_LOOSE_ARGUMENTS] = {"import.skipped.arguments", "skipped the arguments of", "instant, async or flow event",
                              "instant, async or flow events"},
    [NOTE_EXCESS_DATA] = {"import.skipped.excess", "cut", "text or set of arguments that passes a limit",
                          "texts or sets of arguments that pass a limit"},
    [NOTE_UNREAD_SECTION] = {"import.skipped.sections", "skipped", "section of samples or system events",
                             "sections of samples or system events"},
    [NOTE_OVERLAP] = {"import.repaired.overlaps", "moved", "partly overlapping zone to a track of its own",
                      "partly overlapping zones to tracks of their own"},
    [NOTE_OVERLAP_AS_RANGE] = {"import.repaired.overlaps_as_ranges", "turned",
                               "zone that overlaps too many into a range", "zones that overlap too many into ranges"},
    [NOTE_MISNAMED_END] = {"import.repaired.misnamed_ends", "paired", "end with a begin of another name",
                           "ends with begins of other names"},
    [NOTE_NO_DURATION] = {"import.repaired.no_duration", "took", "X event with no duration as unfinished",
                          "X events with no duration as unfinished"},
    [NOTE_COMMA] = {"import.repaired.commas", "mended", "stray or missing comma", "stray or missing commas"},
    [NOTE_UNCLOSED] = {"import.repaired.unclosed", "added", "missing closing bracket", "missing closing brackets"},
};

bool chrome_import_recognises(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    char start[4096];
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return false;
    ssize_t size = read(fd, start, sizeof start);
    close(fd);
    return size > 0 && json_stream_recognises(start, (size_t)size);
}

void import_refuse(struct import *import, const char *what, uint64_t limit) {
    import->failed = !error_set(import->error, "more %s than the limit of %s", what, format_count(limit).text);
}

bool import_check(struct import *import) {
    struct sorter *const sorters[] = {import->unpaired, import->timeline, import->empty_zones, import->ranges_aside};
    for (size_t i = 0; i < sizeof sorters / sizeof *sorters && !import->failed; i++)
        import->failed = sorters[i] && !sorter_check(sorters[i], import->error);
    return !import->failed;
}

void import_show_reading(const struct import *import, uint64_t position) {
    if (import->options->progress && import->file_size)
        import->options->progress(position * READING_SHARE / import->file_size, 1000);
}

const struct item *import_next(struct import *import, struct sorter *sorter) {
    const struct item *item = import->failed ? nullptr : sorter_next(sorter);
    if (!item) {
        import->failed = import->failed || !sorter_check(sorter, import->error);
    } else if (++import->items_done % ITEMS_PER_CHECK == 0 && import_check(import) && import->options->progress) {
        import->options->progress(READING_SHARE + import->items_done * (1000 - READING_SHARE) / import->items_added,
                                  1000);
    }
    return item;
}

static bool has_events(const struct import *import) {
    const uint64_t *notes = import->result->notes;
    return import->first_time <= import->last_time || !notes[NOTE_INVALID] ||
           error_set(import->error, "not a Chrome trace: no element of its list has a valid ph, ts and dur");
}

static bool write_trace(struct import *import, struct trace_run *run) {
    map_free(&import->sites);
    import_pair(import);
    sorter_destroy(import->unpaired);
    import->unpaired = nullptr;
    if (import->first_time > import->last_time)
        import->first_time = import->last_time = 0;
    int64_t origin = import->first_time >= 0 && import->first_time <= OWN_ORIGIN_NS ? 0 : import->first_time;
    run->id = import->checksum;
    run->wall_origin = import->base_time + origin;
    run->start = import->first_time - origin;
    run->end = import->last_time - origin;
    run->lost_events = add_saturating(import->lost_events, import->result->notes[NOTE_INVALID]);
    trace_output_run(import->output, run);
    import_describe(import, run->start);
    import_write_tracks(import, origin);
    import_describe_facts(import);
    /* A trace without a seal is one that was cut short. */
    return import_check(import) &&
           (import->result->truncated ? trace_output_flush : trace_output_seal)(import->output, import->error);
}

bool chrome_import(int input, int output, const struct import_options *options, struct import_result *result,
                   struct error *error) {
    *result = (struct import_result){};
    struct stat status;
    struct trace_run run = {.rank = -1, .clock = TRACE_IMPORTED_CLOCK};
    size_t memory = options->sort_memory ? options->sort_memory : SORT_MEMORY;
    struct import import = {
        .result = result,
        .options = options,
        .error = error,
        .output = trace_output_create(output, &run),
        .unpaired = sorter_create(memory),
        .timeline = sorter_create(memory),
        .empty_zones = sorter_create(memory / 4),
        .ranges_aside = sorter_create(memory),
        .first_time = INT64_MAX,
        .last_time = INT64_MIN,
        .file_size = fstat(input, &status) == 0 && S_ISREG(status.st_mode) ? (uint64_t)status.st_size : 0,
    };
    bool ok = import_parse(&import, input) && has_events(&import) && write_trace(&import, &run);
    trace_output_destroy(import.output);
    sorter_destroy(import.unpaired);
    sorter_destroy(import.timeline);
    sorter_destroy(import.empty_zones);
    sorter_destroy(import.ranges_aside);
    import_free_names(&import);
    free(import.data.items);
    free(import.scratch.items);
    return ok;
}
