/* The bridge to ITT, which VTune reads. */
#include <ittnotify.h>

#include "nesting.h"
#include "words.h"

#define MAX_TEXT (1u << 20)
#define DEFAULT_DOMAIN "zoneline"

enum { STYLE, SERIES };

struct style {
    __itt_domain *domain;
    __itt_string_handle *name;
};

/* What all sites of one qualified name share. */
struct series {
    pthread_mutex_t mutex;
    __itt_counter counter;
    __itt_heap_function heap;
    __itt_domain *frames;
};

static __itt_string_handle *name_key, *text_key, *value_key, *phase_key, *flow_key, *severity_key, *message_name;

static const char *domain_name(const zl_site *site) {
    return *site->domain->name ? site->domain->name : DEFAULT_DOMAIN;
}

static void *make_style(struct label *label) {
    struct style *style = zl_bridge_allocate(sizeof *style);
    if (style) {
        style->domain = __itt_domain_create(domain_name(label->site));
        style->name = __itt_string_handle_create(label->name);
    }
    return style;
}

/* ITT never frees a string, so names that do not last share one and are added as metadata. */
static __attribute__((noinline)) struct style shared_style(const struct label *label) {
    const struct style *style = label_handle(zl_bridge_label(label->site, str_of("(other)"), false), STYLE, make_style);
    return style ? *style : (struct style){nullptr, nullptr};
}

ALWAYS_INLINE struct style style_of(struct label *label) {
    const struct style *style = label_handle(label, STYLE, make_style);
    return LIKELY(style) ? *style : shared_style(label);
}

static __attribute__((noinline)) void add_text(const __itt_domain *domain, const __itt_id *id, __itt_string_handle *key,
                                               zl_str text) {
    if (text.size)
        __itt_metadata_str_add(domain, *id, key, text.data, text.size < MAX_TEXT ? text.size : MAX_TEXT);
}

static void add_number(const __itt_domain *domain, __itt_id id, __itt_string_handle *key, __itt_metadata_type type,
                       uint64_t bits) {
    __itt_metadata_add(domain, id, key, type, 1, &bits);
}

ALWAYS_INLINE void add_name(const __itt_domain *domain, const __itt_id *id, const struct label *label) {
    if (UNLIKELY(!label->lasting))
        add_text(domain, id, name_key, (zl_str){label->name, label->size});
}

ALWAYS_INLINE __itt_domain *domain_of(const struct zone *zone) {
    return (__itt_domain *)zone->handle[0];
}

ALWAYS_INLINE void begin_task(struct zone *zone, struct style style) {
    zone->handle[0] = (uintptr_t)style.domain;
    __itt_task_begin(style.domain, __itt_null, __itt_null, style.name);
}

static __attribute__((noinline)) void begin_slowly(struct zone *zone) {
    begin_task(zone, style_of(zone->label));
    add_name(domain_of(zone), &__itt_null, zone->label);
}

ALWAYS_INLINE void open_zone(struct bridge_thread *, struct zone *zone, bool) {
    const struct style *style = __atomic_load_n(&zone->label->handles[STYLE], __ATOMIC_ACQUIRE);
    if (LIKELY(style))
        begin_task(zone, *style);
    else
        begin_slowly(zone);
}

ALWAYS_INLINE void close_zone(struct bridge_thread *, struct zone *zone, bool) {
    __itt_task_end(domain_of(zone));
}

static __itt_id id_of(const struct entry *entry, uint64_t phase) {
    return __itt_id_make((void *)entry->key[0], phase);
}

static void begin_overlapped(struct zone *zone, __itt_id id) {
    struct style style = style_of(zone->label);
    zone->handle[0] = (uintptr_t)style.domain;
    __itt_id_create(style.domain, id);
    __itt_task_begin_overlapped(style.domain, id, __itt_null, style.name);
    add_name(style.domain, &id, zone->label);
}

static void end_overlapped(const struct zone *zone, __itt_id id) {
    __itt_task_end_overlapped(domain_of(zone), id);
    __itt_id_destroy(domain_of(zone), id);
}

static void enter(struct bridge_thread *, struct task *task, const zl_event *) {
    begin_overlapped(&task->segment, id_of(&task->entry, task->phase));
    add_number(domain_of(&task->segment), id_of(&task->entry, task->phase), phase_key, __itt_metadata_u64, task->phase);
}

static void leave(struct bridge_thread *, struct task *task, const zl_event *) {
    end_overlapped(&task->segment, id_of(&task->entry, task->phase));
}

static void start_range(struct bridge_thread *, struct range *range) {
    begin_overlapped(&range->zone, id_of(&range->entry, 0));
}

static void end_range(struct bridge_thread *, struct range *range) {
    end_overlapped(&range->zone, id_of(&range->entry, 0));
}

static __itt_string_handle *name_of(const zl_event *event) {
    struct label *label = label_of(event);
    __itt_string_handle *name = style_of(label).name;
    label_drop(label);
    return name;
}

static void add_flow(void *domain, const zl_event *, zl_str text) {
    add_text(domain, &__itt_null, flow_key, text);
}

static void add_data(__itt_domain *domain, const zl_event *event) {
    static const __itt_metadata_type types[] = {__itt_metadata_s64, __itt_metadata_u64, __itt_metadata_double};
    if (event->kind == ZL_EVENT_TEXT || event->kind == ZL_EVENT_ARG_TEXT)
        add_text(domain, &__itt_null, event->kind == ZL_EVENT_TEXT ? text_key : name_of(event), event->text);
    else if (event->kind == ZL_EVENT_VALUE)
        add_number(domain, __itt_null, value_key, __itt_metadata_s64, event->operands[0]);
    else if (event->kind == ZL_EVENT_FLOW)
        zl_bridge_with_description(event, MAX_TEXT, domain, add_flow);
    else
        add_number(domain, __itt_null, name_of(event), types[event->kind - ZL_EVENT_ARG_INT], event->operands[0]);
}

/* Text is without bound, so it is the metadata of a marker and not its name. */
static void mark_text(void *thread, const zl_event *event, zl_str text) {
    __itt_domain *domain = style_of(label_of_site(event)).domain;
    __itt_id id = __itt_id_make(thread, ++((struct bridge_thread *)thread)->own[0]);
    __itt_id_create(domain, id);
    __itt_marker(domain, id, message_name, __itt_scope_track);
    add_text(domain, &id, text_key, text);
    if (event->kind == ZL_EVENT_MESSAGE)
        add_number(domain, id, severity_key, __itt_metadata_u64, event->operands[0]);
    __itt_id_destroy(domain, id);
}

static void mark(struct bridge_thread *thread, const zl_event *event) {
    struct label *label = label_of(event);
    if (label->lasting) {
        struct style style = style_of(label);
        __itt_marker(style.domain, __itt_null, style.name, __itt_scope_track);
    } else {
        mark_text(thread, event, event->name);
    }
    label_drop(label);
}

static void *make_series(struct label *) {
    return zl_bridge_allocate(sizeof(struct series));
}

static void next_frame(struct series *series, const char *name) {
    if (series->frames)
        __itt_frame_end_v3(series->frames, nullptr);
    else
        series->frames = __itt_domain_create(*name ? name : DEFAULT_DOMAIN);
    __itt_frame_begin_v3(series->frames, nullptr);
}

static void follow_heap(__itt_heap_function heap, const zl_event *event) {
    void *address = (void *)event->operands[0];
    if (event->kind == ZL_EVENT_ALLOC) {
        __itt_heap_allocate_begin(heap, event->operands[1], 0);
        __itt_heap_allocate_end(heap, &address, event->operands[1], 0);
    } else {
        __itt_heap_free_begin(heap, address);
        __itt_heap_free_end(heap, address);
    }
}

static void extend_series(struct bridge_thread *thread, const zl_event *event) {
    struct label *label = label_of(event), *qualified = zl_bridge_qualified(label);
    bool heap = event->kind == ZL_EVENT_ALLOC || event->kind == ZL_EVENT_FREE;
    if (!qualified && heap)
        qualified = label_named("(other)");
    struct series *series = qualified ? label_handle(qualified, SERIES, make_series) : nullptr;
    if (!series) {
        zl_bridge_with_description(event, MAX_TEXT, thread, mark_text);
        label_drop(label);
        return;
    }
    pthread_mutex_lock(&series->mutex);
    if (heap && !series->heap)
        series->heap = __itt_heap_function_create(qualified->size ? qualified->name : "default", DEFAULT_DOMAIN);
    else if (event->kind == ZL_EVENT_PLOT && !series->counter)
        series->counter = __itt_counter_create_typed(label->name, domain_name(label->site), __itt_metadata_double);
    else if (event->kind == ZL_EVENT_FRAME)
        next_frame(series, qualified->name);
    pthread_mutex_unlock(&series->mutex);
    double value = event_double(event);
    if (heap)
        follow_heap(series->heap, event);
    else if (event->kind == ZL_EVENT_PLOT && series->counter)
        __itt_counter_set_value(series->counter, &value);
    label_drop(label);
}

static void give_name(void *, const zl_event *event, zl_str name) {
    if (event->kind == ZL_EVENT_THREAD_NAME)
        __itt_thread_set_name(name.data);
    else
        __itt_sync_create((void *)event->operands[0], "lock", name.data, __itt_attr_mutex);
}

static void other(struct bridge_thread *thread, const zl_event *event) {
    void *lock = (void *)event->operands[0];
    switch (event->kind) {
    case ZL_EVENT_TEXT:
    case ZL_EVENT_VALUE:
    case ZL_EVENT_ARG_INT:
    case ZL_EVENT_ARG_UINT:
    case ZL_EVENT_ARG_DOUBLE:
    case ZL_EVENT_ARG_TEXT:
    case ZL_EVENT_FLOW:
        if (innermost_zone(thread))
            add_data(domain_of(innermost_zone(thread)), event);
        break;
    case ZL_EVENT_MARK:
    case ZL_EVENT_PAST_FRAME: /* the collector's clock has no known unit to submit it in */
        mark(thread, event);
        break;
    case ZL_EVENT_MESSAGE:
    case ZL_EVENT_FULFIL:
    case ZL_EVENT_AWAITED:
    case ZL_EVENT_SEND:
    case ZL_EVENT_RECEIVE:
    case ZL_EVENT_INFO:
        zl_bridge_with_description(event, MAX_TEXT, thread, mark_text);
        break;
    case ZL_EVENT_PLOT:
    case ZL_EVENT_FRAME:
    case ZL_EVENT_ALLOC:
    case ZL_EVENT_FREE:
        extend_series(thread, event);
        break;
    case ZL_EVENT_THREAD_NAME:
    case ZL_EVENT_LOCK_NAME:
        zl_bridge_with_description(event, MAX_TEXT, nullptr, give_name);
        break;
    case ZL_EVENT_LOCK_WAIT:
        __itt_sync_prepare(lock);
        break;
    case ZL_EVENT_LOCK_ACQUIRED:
        __itt_sync_acquired(lock);
        break;
    case ZL_EVENT_LOCK_FAILED:
        __itt_sync_cancel(lock);
        break;
    case ZL_EVENT_LOCK_RELEASED:
        __itt_sync_releasing(lock);
        break;
    case ZL_EVENT_PAUSE:
        __itt_pause();
        break;
    case ZL_EVENT_RESUME:
        __itt_resume();
        break;
    default:
        break;
    }
}

static const struct consumer consumer = {
    sizeof(struct task), open_zone, close_zone, enter, leave, nullptr, start_range, end_range, other, false,
};

static void forward(void *, const zl_event *event) {
    follow_event(&consumer, event);
}

static void ignore(void *, const zl_event *) {}

static zl_backend backend;

/* Asking for the state loads the collector. That comes first, because a failure frees every handle made before it. */
static const char *start(void **) {
    __itt_collection_state state = __itt_get_collection_state();
    if (state == __itt_collection_collector_absent || state == __itt_collection_init_fail)
        backend.event = ignore;
    name_key = __itt_string_handle_create("name");
    text_key = __itt_string_handle_create("text");
    value_key = __itt_string_handle_create("value");
    phase_key = __itt_string_handle_create("phase");
    flow_key = __itt_string_handle_create("flow");
    severity_key = __itt_string_handle_create("severity");
    message_name = __itt_string_handle_create("message");
    return nullptr;
}

static zl_backend backend = {ZL_BACKEND_VERSION, "itt", start, forward};
ZL_PLUGIN_BACKEND(backend);
