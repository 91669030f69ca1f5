/* ITT's tasks, regions, events, markers and frames, with their metadata and relations. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <time.h>

#include "collectors/itt.h"

/* NOLINTBEGIN(misc-unused-parameters): ITT fixes the signatures */
#pragma GCC diagnostic ignored "-Wunused-parameter"

typedef unsigned long long itt_time;

/* A name that is found by a number. */
struct numbered {
    struct key key;
    __itt_string_handle name;
    int number;
};

static bool is_null(const __itt_id *id) {
    return !(id->d1 | id->d2 | id->d3);
}

static uint32_t tag_of(const __itt_id *id) {
    return is_null(id) ? 0 : (uint32_t)itt_id_hash(id) | 1;
}

static void link_to(const __itt_id *id) {
    if (!is_null(id))
        zl_flow((zl_id){.high = id->d2 ^ hash_mix(0, id->d3), .low = id->d1});
}

static void task_begin(const __itt_domain *handle, __itt_id id, __itt_id parent, __itt_string_handle *name) {
    if (itt_ignored())
        return;
    const struct domain *domain = itt_domain(handle);
    const struct label *label = itt_label(domain, name);
    if (thread_begin(domain, label->site, label->name, tag_of(&id)) < 0)
        return;
    link_to(&id);
    link_to(&parent);
}

/* A program may switch a domain on in the middle of a task, so an end without a begin is no mistake. */
static void task_end(const __itt_domain *handle) {
    if (!inside_runtime())
        thread_end(itt_domain(handle));
}

static struct numbered *add_numbered(struct key key, zl_str name, int number) {
    const struct key *text = registry_text(name);
    return text ? REGISTER(struct numbered, key, {.strA = text->text.data}, number) : nullptr;
}

/* A function that exports no symbol is named by its module and offset, which addr2line takes. */
static __itt_string_handle *function_name(void *function) {
    struct key key = {.kind = ENTRY_ITT_FUNCTION, .owner = function};
    struct numbered *known = registry_find(key);
    if (!known) {
        int error = errno;
        Dl_info where = {};
        char name[512];
        const char *module = dladdr(function, &where) && where.dli_fname ? where.dli_fname : "";
        snprintf(name, sizeof name, "%s+%#zx", basename(module), (uintptr_t)function - (uintptr_t)where.dli_fbase);
        errno = error;
        known = add_numbered(key, text_of(where.dli_sname && where.dli_saddr == function ? where.dli_sname : name), 0);
    }
    return known ? &known->name : nullptr;
}

static void task_begin_fn(const __itt_domain *handle, __itt_id id, __itt_id parent, void *function) {
    task_begin(handle, id, parent, function_name(function));
}

static void begin_range(struct itt_pair pair, const struct domain *domain, __itt_string_handle *name) {
    if (itt_ignored())
        return;
    const struct label *label = itt_label(domain, name);
    itt_pair_begin(&pair, zl_range_start(label->site, label->name).id, false);
}

static void end_range(struct itt_pair pair) {
    if (!inside_runtime())
        zl_range_end((zl_range){itt_pair_end(&pair)});
}

static void task_begin_overlapped(const __itt_domain *handle, __itt_id id, __itt_id parent, __itt_string_handle *name) {
    begin_range((struct itt_pair){PAIR_TASK, itt_domain(handle), id}, itt_domain(handle), name);
}

static void task_end_overlapped(const __itt_domain *handle, __itt_id id) {
    end_range((struct itt_pair){PAIR_TASK, itt_domain(handle), id});
}

static void region_begin(const __itt_domain *handle, __itt_id id, __itt_id parent, __itt_string_handle *name) {
    begin_range((struct itt_pair){PAIR_REGION, itt_domain(handle), id}, itt_domain(handle), name);
}

static void region_end(const __itt_domain *handle, __itt_id id) {
    end_range((struct itt_pair){PAIR_REGION, itt_domain(handle), id});
}

static __itt_event event_create(const char *name, int size) {
    static _Atomic int events;
    zl_str text = name && size > 0 ? (zl_str){name, strnlen(name, (size_t)size)} : text_of(name);
    const struct numbered *event = add_numbered((struct key){.kind = ENTRY_ITT_EVENT, .text = text}, text, ++events);
    if (!event)
        return 0;
    add_numbered((struct key){.kind = ENTRY_ITT_EVENT_NUMBER, .number = (uint64_t)event->number}, text, 0);
    return event->number;
}

static struct itt_pair event_pair(__itt_event event) {
    return (struct itt_pair){PAIR_EVENT, nullptr, {(unsigned)event, pthread_self(), 0}};
}

static int event_start(__itt_event event) {
    struct numbered *known = registry_find((struct key){.kind = ENTRY_ITT_EVENT_NUMBER, .number = (uint64_t)event});
    if (known)
        begin_range(event_pair(event), &default_domain, &known->name);
    return 0;
}

static int event_end(__itt_event event) {
    end_range(event_pair(event));
    return 0;
}

static void marker(const __itt_domain *handle, __itt_id id, __itt_string_handle *name, __itt_scope scope) {
    if (itt_ignored())
        return;
    const struct label *label = itt_label(itt_domain(handle), name);
    zl_mark(label->site, label->name);
}

static __itt_timestamp get_timestamp(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (itt_time)now.tv_sec * 1000000000u + (itt_time)now.tv_nsec;
}

static void frame_submit_v3(const __itt_domain *handle, __itt_id *id, __itt_timestamp begin, __itt_timestamp end) {
    if (itt_ignored())
        return;
    struct domain *domain = itt_domain(handle);
    zl_site *site = domain_site(domain);
    /* On a thread's first call the runtime takes a while, which must not move the frame. */
    zl_active();
    itt_time now = get_timestamp();
    end = end < now ? end : now;
    if (begin && begin <= end)
        zl_past_frame(site, domain->key.text, now - begin, now - end);
}

static struct itt_pair frame_pair(const __itt_domain *handle, const __itt_id *id) {
    return (struct itt_pair){PAIR_FRAME, itt_domain(handle), id ? *id : __itt_null};
}

static void frame_begin_v3(const __itt_domain *handle, __itt_id *id) {
    struct itt_pair pair = frame_pair(handle, id);
    if (!itt_ignored())
        itt_pair_begin(&pair, get_timestamp(), true);
}

static void frame_end_v3(const __itt_domain *handle, __itt_id *id) {
    itt_time now = get_timestamp();
    struct itt_pair pair = frame_pair(handle, id);
    if (!inside_runtime())
        frame_submit_v3(handle, id, itt_pair_end(&pair), now);
}

/* Records a value about the task with that id; a null id means the current task. */
static void annotate(const __itt_domain *handle, const __itt_id *id, zl_str key, struct value value) {
    if (itt_ignored())
        return;
    struct domain *domain = itt_domain(handle);
    const struct open_zone *zone = thread_innermost(domain);
    if (zone && (is_null(id) || zone->tag == tag_of(id))) {
        value_record(INNERMOST_ZONE, key, value);
        return;
    }
    char subject[64];
    snprintf(subject, sizeof subject, "%#llx/%#llx", id->d1, id->d2);
    value_record((struct value_target){domain_site(domain), is_null(id) ? domain->key.text : text_of(subject)}, key,
                 value);
}

/* Each item of an array has its own key, "key[index]". */
static void metadata_add(const __itt_domain *handle, __itt_id id, __itt_string_handle *key, __itt_metadata_type type,
                         size_t count, void *data) {
    struct number_type number = itt_number_type(type);
    for (size_t i = 0; data && number.size && i < count; i++) {
        char item[512];
        if (count > 1)
            snprintf(item, sizeof item, "%.480s[%zu]", itt_text(key).data, i);
        annotate(handle, &id, count > 1 ? text_of(item) : itt_text(key),
                 value_read(number, (char *)data + i * number.size));
    }
}

static zl_str metadata_text(const char *text, size_t size) {
    return text && size && size != SIZE_MAX ? (zl_str){text, strnlen(text, size)} : text_of(text);
}

static void metadata_str_add(const __itt_domain *handle, __itt_id id, __itt_string_handle *key, const char *text,
                             size_t size) {
    annotate(handle, &id, itt_text(key), text_value(metadata_text(text, size)));
}

static void metadata_add_with_scope(const __itt_domain *handle, __itt_scope scope, __itt_string_handle *key,
                                    __itt_metadata_type type, size_t count, void *data) {
    metadata_add(handle, __itt_null, key, type, count, data);
}

static void metadata_str_add_with_scope(const __itt_domain *handle, __itt_scope scope, __itt_string_handle *key,
                                        const char *text, size_t size) {
    if (scope == __itt_scope_global || scope == __itt_scope_track_group)
        zl_info(itt_text(key), metadata_text(text, size));
    else
        metadata_str_add(handle, __itt_null, key, text, size);
}

/* The current task joins the flow of the other. Tasks that are not current can no longer be linked. */
static void relation_add(const __itt_domain *handle, __itt_id head, __itt_relation relation, __itt_id tail) {
    static const char *const names[] = {"is related to",   "is dependent on",    "is sibling of",
                                        "is parent of",    "is continuation of", "is child of",
                                        "is continued by", "is predecessor to"};
    if (itt_ignored())
        return;
    char other[64];
    snprintf(other, sizeof other, "%#llx/%#llx", tail.d1, tail.d2);
    annotate(handle, &head, text_of(names[(size_t)relation < sizeof names / sizeof *names ? relation : 0]),
             text_value(text_of(other)));
    const struct open_zone *zone = thread_innermost(itt_domain(handle));
    if (zone && (is_null(&head) || zone->tag == tag_of(&head)))
        link_to(&tail);
    else if (zone && zone->tag == tag_of(&tail))
        link_to(&head);
}

static void relation_add_to_current(const __itt_domain *handle, __itt_relation relation, __itt_id tail) {
    relation_add(handle, __itt_null, relation, tail);
}

/* These take a time on a clock of the program's own. They are recorded at the time of the call. */
#define TIMED const __itt_domain *handle, __itt_clock_domain *clock, itt_time time

static void task_begin_ex(TIMED, __itt_id id, __itt_id parent, __itt_string_handle *name) {
    task_begin(handle, id, parent, name);
}

static void task_begin_fn_ex(TIMED, __itt_id id, __itt_id parent, void *function) {
    task_begin_fn(handle, id, parent, function);
}

static void task_end_ex(TIMED) {
    task_end(handle);
}

static void task_begin_overlapped_ex(TIMED, __itt_id id, __itt_id parent, __itt_string_handle *name) {
    task_begin_overlapped(handle, id, parent, name);
}

static void task_end_overlapped_ex(TIMED, __itt_id id) {
    task_end_overlapped(handle, id);
}

static void marker_ex(TIMED, __itt_id id, __itt_string_handle *name, __itt_scope scope) {
    marker(handle, id, name, scope);
}

static void relation_add_ex(TIMED, __itt_id head, __itt_relation relation, __itt_id tail) {
    relation_add(handle, head, relation, tail);
}

static void relation_add_to_current_ex(TIMED, __itt_relation relation, __itt_id tail) {
    relation_add_to_current(handle, relation, tail);
}

const struct itt_binding itt_task_bindings[] = {
    ITT_BIND(task_begin),
    ITT_BIND(task_begin_fn),
    ITT_BIND(task_end),
    ITT_BIND(task_begin_overlapped),
    ITT_BIND(task_end_overlapped),
    ITT_BIND(region_begin),
    ITT_BIND(region_end),
    ITT_BIND(event_create),
    ITT_BIND(event_start),
    ITT_BIND(event_end),
    ITT_BIND(marker),
    ITT_BIND(get_timestamp),
    ITT_BIND(frame_begin_v3),
    ITT_BIND(frame_end_v3),
    ITT_BIND(frame_submit_v3),
    ITT_BIND(metadata_add),
    ITT_BIND(metadata_str_add),
    ITT_BIND(metadata_add_with_scope),
    ITT_BIND(metadata_str_add_with_scope),
    ITT_BIND(relation_add),
    ITT_BIND(relation_add_to_current),
    ITT_BIND(task_begin_ex),
    ITT_BIND(task_begin_fn_ex),
    ITT_BIND(task_end_ex),
    ITT_BIND(task_begin_overlapped_ex),
    ITT_BIND(task_end_overlapped_ex),
    ITT_BIND(marker_ex),
    ITT_BIND(relation_add_ex),
    ITT_BIND(relation_add_to_current_ex),
    {nullptr, nullptr},
};

/* NOLINTEND(misc-unused-parameters) */
