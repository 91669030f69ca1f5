/* What the stages of an import share. The JSON is parsed into events, and each event becomes items for a sorter. Begins
 * and ends are sorted and paired first; then everything is sorted by thread and time, nested, and written. */
#ifndef ZONELINE_CONVERT_CHROME_IMPORT_STATE_H
#define ZONELINE_CONVERT_CHROME_IMPORT_STATE_H

#include "base/map.h"
#include "convert/chrome_import.h"
#include "convert/sorter.h"
#include "trace/event_bytes.h"
#include "trace/output.h"

/* No time in the file is further from 0, so times still fit once the origin has moved. */
#define IMPORT_TIME_LIMIT (TRACE_TIME_LIMIT / 2)
#define NEVER_ENDS INT64_MAX

/* Not ended by NUL. */
struct text {
    const char *bytes;
    size_t size;
};

#define TEXT(literal) ((struct text){(literal), sizeof(literal) - 1})

static inline bool text_equal(struct text a, struct text b) {
    return a.size == b.size && (!a.size || memcmp(a.bytes, b.bytes, a.size) == 0);
}

static inline struct text text_of(const byte_array *bytes) {
    return (struct text){bytes->count ? (const char *)bytes->items : "", bytes->count};
}

enum json_type { JSON_ABSENT, JSON_NUMBER, JSON_STRING, JSON_WORD /* true, false or null */ };

struct json_value {
    enum json_type type;
    struct text text;
};

enum field {
    FIELD_NAME,
    FIELD_PHASE,
    FIELD_TIME,
    FIELD_PID,
    FIELD_TID,
    FIELD_CATEGORY,
    FIELD_DURATION,
    FIELD_ID,
    FIELD_LOCAL_ID,
    FIELD_SCOPE,
    FIELD_BINDING,
    FIELD_BIND_ID,
    FIELD_ZONELINE,
    FIELD_COUNT
};

struct chrome_event {
    struct json_value fields[FIELD_COUNT];
    struct cursor arguments; /* for arguments_next */
};

enum item_kind {
    /* Before pairing. `value` is a hash of the name, or 0 for an end that has none. */
    ITEM_BEGIN,
    ITEM_END,
    ITEM_ASYNC_BEGIN,
    ITEM_ASYNC_END,
    ITEM_FLOW_START,
    ITEM_FLOW_STEP,
    ITEM_FLOW_FINISH, /* `value` is 1 if it belongs to the next zone */
    /* After it. */
    ITEM_ZONE,          /* `value` is its end */
    ITEM_EVENTS,        /* its data is whole events, which have its time */
    ITEM_FOR_ZONE,      /* data for the zone around it */
    ITEM_FOR_NEXT_ZONE, /* data for the next zone to begin */
};

/* The key's group is the thread, or before pairing a hash of an id. Events for `get_event` follow the item. */
struct item {
    struct sort_key key;
    uint64_t value;
    uint32_t thread, site, data_size;
    unsigned kind : 8;
    unsigned depth : 24; /* among the B events of its thread, from 1; 0 for an X event */
};

/* The order of a thread's items at one time. Zones come second, the longest first. */
#define ORDER_BEFORE_ZONES 0u
#define ORDER_RANGE_START (UINT64_MAX - 1)
#define ORDER_LAST UINT64_MAX

struct import_thread {
    uint32_t process;
    bool disordered; /* its B and E events are not in time order in the file */
    int64_t tid, last_edge;
    char *name;
};

struct import_process {
    int64_t pid;
    uint32_t sample_rate;
    char *name;
};

struct import {
    struct import_result *result;
    const struct import_options *options;
    struct error *error;
    struct trace_output *output;
    struct sorter *unpaired, *timeline;
    /* Zones of length 0 from B and E events. Only the file tells where they nest, so they stay in its order. */
    struct sorter *empty_zones;
    /* Ranges for a further track of their thread: zones that found no lane, and all if there are stalls, since any
     * event during a stall would shorten it. */
    struct sorter *ranges_aside;
    bool has_stalls;
    uint64_t lost_events; /* as the file says, beyond its LOSS events */
    uint64_t items_added, items_done;
    int64_t first_time, last_time, base_time;
    uint64_t checksum, file_size;

    struct map sites, process_ids, thread_ids;
    uint32_t site_count, first_process;
    ARRAY(struct import_process) processes;
    ARRAY(struct import_thread) threads;
    ARRAY(struct trace_info) facts;
    size_t name_bytes, fact_bytes;
    uint64_t flow_label; /* a hash of the first flow's category and name */
    bool several_flow_labels;

    byte_array data, scratch;
    bool failed;
};

static inline void import_note(struct import *import, enum import_note note) {
    import->result->notes[note]++;
}

/* chrome_import.c */

/* Stops the import, with a message that names the limit. */
void import_refuse(struct import *import, const char *what, uint64_t limit);
/* Returns whether all is well so far. */
bool import_check(struct import *import);
void import_show_reading(const struct import *import, uint64_t position);
/* The next item, or null at the end or after a failure. */
const struct item *import_next(struct import *import, struct sorter *sorter);

/* chrome_import_items.c */

static inline struct cursor item_data(const struct item *item) {
    return cursor_over((const uint8_t *)(item + 1), item->data_size);
}

/* Adds a zone's arguments to `import->data`. */
void data_put_arguments(struct import *import, struct cursor arguments);

/* These take `import->data` as the item's data, and empty it. */
void add_item(struct import *import, struct sorter *sorter, struct item item);
void add_events(struct import *import, struct item item);
/* `zone` has its time, tie, thread, site and depth. */
void add_zone(struct import *import, struct item zone, int64_t end);
void add_range(struct import *import, struct sorter *sorter, const struct item *start, uint64_t id, int64_t end);

/* chrome_import_numbers.c */

/* Microseconds as a decimal number, to the nearest nanosecond. */
bool read_microseconds(struct text text, int64_t *nanoseconds);
bool read_natural(struct text text, uint64_t *number);
bool read_integer(struct text text, int64_t *number);
/* Sets the kind of an argument's event, and its operand. */
bool read_number(struct text text, struct trace_event *argument);
bool read_double(struct text text, double *number);

/* chrome_import_names.c */

uint64_t text_hash(struct text text, uint64_t seed);
uint32_t import_site(struct import *import, struct text domain, struct text name, uint64_t name_hash);
uint32_t import_process(struct import *import, struct json_value pid);
uint32_t import_thread(struct import *import, struct json_value pid, struct json_value tid);
void import_rename(struct import *import, char **name, struct text text);
/* With MAP_NONE for the process, the fact is about the whole file. */
void import_fact(struct import *import, uint32_t process, struct text key, struct text value);
/* Writes the processes and the threads. A thread's track has the thread's index. */
void import_describe(struct import *import, int64_t start);
/* The facts include the counts of what was skipped and repaired. */
void import_describe_facts(const struct import *import);
void import_describe_track(struct import *import, uint32_t thread, uint32_t track);
void import_free_names(struct import *import);

/* chrome_import_own.c */

/* Both return false for what is not as `zoneline export` writes it. */
bool import_own_event(struct import *import, const struct chrome_event *event, int64_t time);
bool import_own_metadata(struct import *import, uint32_t process, const struct chrome_event *event);

/* The stages, each in a file of its own. */

bool import_parse(struct import *import, int fd);
void import_event(struct import *import, const struct chrome_event *event);
/* Each argument becomes a fact, whose key follows the prefix. */
void import_facts(struct import *import, uint32_t process, struct text prefix, struct cursor arguments);
void import_pair(struct import *import);
/* `origin` is the time in the file that becomes 0. */
void import_write_tracks(struct import *import, int64_t origin);

#endif
