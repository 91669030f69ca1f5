/* Zones that do not take the inline path, and the data on all zones. */
#include <stdarg.h>
#include <stdio.h>

#include "runtime/quick.h"
#include "runtime/relay.h"

/* A lost begin takes its end with it. */
#define ZONE_EVENTS 2

static void note_dormant_begin(void) {
    KEEP_ERRNO;
    struct thread *thread = zl_thread_lock();
    if (!thread)
        return;
    zl_process->zones_may_be_open = true;
    struct recording *recording = zl_process->recording;
    if (recording) /* another thread has started it meanwhile */
        recording->session->processes[recording->slot].inherited_open = true;
    if (!process_awake())
        zl_process_announce_change();
    zl_thread_unlock(thread);
}

ALWAYS_INLINE uint32_t zone_wanted(struct thread *thread, zl_site *site) {
    uint32_t id = site_wanted(thread, site, true, ZONE_EVENTS);
    if (!id || LIKELY(skips_have_room(thread->skips, !thread->prepared)))
        return id;
    zl_stream_count_lost(thread, ZONE_EVENTS);
    return 0;
}

ALWAYS_INLINE bool emit_begin(struct thread *thread, enum event_kind kind, uint32_t site, zl_str name) {
    if (LIKELY(stream_emit(thread, kind, (struct emission){.site = site, .name = name})))
        return true;
    zl_stream_count_lost(thread, ZONE_EVENTS - 1);
    return false;
}

ALWAYS_INLINE void emit_end(struct thread *thread) {
    if (UNLIKELY(!stream_emit(thread, EVENT_END, (struct emission){})))
        thread->stream.lost_ends++;
}

SLOW_PATH void begin_slowly(zl_site *site, zl_str name) {
    uint32_t before = zl_i_state();
    struct thread *thread = thread_enter();
    if (!thread) {
        if (UNLIKELY(before == STATE_UNTOUCHED || zl_i_state() == STATE_UNTOUCHED))
            note_dormant_begin();
        return;
    }
    if (thread->skips) {
        uint32_t id = zone_wanted(thread, site);
        skips_push(thread->skips, id && emit_begin(thread, EVENT_BEGIN, id, name));
    }
    thread_leave(thread);
}

SLOW_PATH void begin_unrelayed(zl_site *site, zl_str name) {
    if (!quick_emit(EVENT_BEGIN, site_or_plain(site), (struct emission){.name = name}))
        begin_slowly(site, name);
}

void zl_begin(zl_site *site, zl_str name) {
    if (zl_i_state() != STATE_DORMANT && !relay_begin(site_or_plain(site), name))
        begin_unrelayed(site, name);
}

SLOW_PATH void next_slowly(zl_site *site, zl_str name) {
    struct thread *thread = thread_enter();
    if (!thread)
        return;
    if (thread->skips && !thread->muting && skips_top_recorded(thread->skips)) {
        skips_pop(thread->skips);
        uint32_t id = zone_wanted(thread, site);
        bool recorded = id && emit_begin(thread, EVENT_NEXT, id, name);
        if (!id)
            emit_end(thread);
        else if (!recorded)
            thread->stream.lost_ends++;
        skips_push(thread->skips, recorded);
    }
    thread_leave(thread);
}

void zl_next(zl_site *site, zl_str name) {
    if (!quick_emit(EVENT_NEXT, site_or_plain(site), (struct emission){.name = name}))
        next_slowly(site, name);
}

SLOW_PATH void end_slowly(void) {
    struct thread *thread = thread_enter();
    if (!thread)
        return;
    if (thread->skips && skips_pop(thread->skips) && !thread->muting)
        emit_end(thread);
    thread_leave(thread);
}

void zl_end(void) {
    uint32_t state = zl_i_state();
    if (!zl_i_append(state, ZL_I_END_EVENT) && !(state & STATE_DORMANT) && !relay_end())
        end_slowly();
}

void zl_end_outer(uint32_t inner) {
    struct thread *thread = thread_enter();
    if (!thread)
        return;
    /* No zone is that far out, so this is a stray end. A backend might take it for a plain one. */
    if (inner >= EVENT_MAX_DEPTH) {
        if (thread->recording && !thread->muting)
            zl_stream_write(thread, EVENT_END_OUTER, &(struct emission){.operands = {inner}});
    } else if (thread->skips && skips_remove(thread->skips, &inner) && !thread->muting &&
               !zl_stream_emit(thread, EVENT_END_OUTER, &(struct emission){.operands = {inner}})) {
        thread->stream.lost_ends++;
    }
    thread_leave(thread);
}

ALWAYS_INLINE bool in_recorded_zone(struct thread *thread) {
    return !thread->muting && skips_top_recorded(thread->skips);
}

/* Data follows its zone, so neither a pause nor the domain of a key's site matters. */
SLOW_PATH void add_data_slowly(enum event_kind kind, zl_site *site, struct emission *data) {
    struct thread *thread = thread_enter();
    if (!thread)
        return;
    if (LIKELY(in_recorded_zone(thread))) {
        if (event_shape(kind).traits & EVENT_HAS_SITE)
            data->site = site_use(thread, site).id;
        zl_stream_emit(thread, kind, data);
    }
    thread_leave(thread);
}

ALWAYS_INLINE void add_data(enum event_kind kind, zl_site *site, struct emission data) {
    if (UNLIKELY(!quick_emit(kind, event_shape(kind).traits & EVENT_HAS_SITE ? site_or_plain(site) : nullptr, data))) {
        struct emission copy = data;
        add_data_slowly(kind, site, &copy);
    }
}

void zl_text(zl_str text) {
    if (text.size)
        add_data(EVENT_TEXT, nullptr, (struct emission){.text = text});
}

void zl_textf(const char *format, ...) {
    struct thread *thread = thread_enter();
    if (!thread)
        return;
    bool wanted = in_recorded_zone(thread), may_allocate = !thread->prepared;
    thread_leave(thread);
    if (!wanted)
        return;

    KEEP_ERRNO;
    char small[1024];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(small, sizeof small, format, arguments);
    va_end(arguments);
    if (length < (int)sizeof small) {
        zl_text((zl_str){small, length > 0 ? (size_t)length : 0});
        return;
    }
    /* One byte past the limit shows that the text is to be cut. */
    size_t size = (size_t)length <= EVENT_MAX_TEXT ? (size_t)length : EVENT_MAX_TEXT + 1;
    char *large = may_allocate ? zl_os_map(size + 1) : nullptr;
    if (!large) {
        size = zl_text_cut((zl_str){small, sizeof small}, sizeof small - 1);
        memcpy(small + size, ELLIPSIS, ELLIPSIS_SIZE);
        zl_text((zl_str){small, size + ELLIPSIS_SIZE});
        return;
    }
    errno = kept_errno; /* for %m */
    va_start(arguments, format);
    vsnprintf(large, size + 1, format, arguments);
    va_end(arguments);
    zl_text((zl_str){large, size});
    zl_os_unmap(large, size + 1);
}

void zl_value(int64_t value) {
    add_data(EVENT_VALUE, nullptr, (struct emission){.operands = {(uint64_t)value}});
}

void zl_color(uint32_t color) {
    add_data(EVENT_COLOR, nullptr, (struct emission){.operands = {color}});
}

void zl_arg_int(zl_site *site, zl_str key, int64_t value) {
    add_data(EVENT_ARG_INT, site, (struct emission){.name = key, .operands = {(uint64_t)value}});
}

void zl_arg_uint(zl_site *site, zl_str key, uint64_t value) {
    add_data(EVENT_ARG_UINT, site, (struct emission){.name = key, .operands = {value}});
}

void zl_arg_double(zl_site *site, zl_str key, double value) {
    add_data(EVENT_ARG_DOUBLE, site, (struct emission){.name = key, .operands = {double_bits(value)}});
}

void zl_arg_text(zl_site *site, zl_str key, zl_str value) {
    add_data(EVENT_ARG_TEXT, site, (struct emission){.name = key, .text = value});
}

void zl_flow(zl_id id) {
    if (id_links(id))
        add_data(EVENT_FLOW, nullptr, id_emission(id, 0));
}
