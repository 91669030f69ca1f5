/* Stands in for a Tracy 0.13 client with fibers and on-demand capture, which the packaged one lacks. Like that client
 * it passes on the end and data of a zone from an earlier capture. It writes tracy.calls. */
#include <stdatomic.h>
#include <tracy/TracyC.h>

#include "bridges/tracy_connection.h"
#include "calls.h"

static atomic_uint connected, connections, zones, locks;

#define SEND(...) (connected ? note(__VA_ARGS__) : (void)0)
#define SEND_PLAIN(...) (connected ? note_plain(__VA_ARGS__) : (void)0)

void stand_in_set_connected(int now) {
    if (now && !connected)
        note_plain("connect", ++connections, "");
    connected = now != 0;
}

__attribute__((constructor)) static void start(void) {
    open_calls("tracy.calls");
    stand_in_set_connected(1);
}

uint64_t zl_tracy_connection(void) {
    return connected ? connections : 0;
}

TracyCZoneCtx ___tracy_emit_zone_begin_callstack(const struct ___tracy_source_location_data *where, int32_t depth,
                                                 int32_t active) {
    TracyCZoneCtx zone = {++zones, active && connected};
    SEND("begin", zone.id, where->name, "%p", (const void *)where);
    if (depth)
        SEND("callstack", zone.id, "", "%d", depth);
    return zone;
}

TracyCZoneCtx ___tracy_emit_zone_begin(const struct ___tracy_source_location_data *where, int32_t active) {
    return ___tracy_emit_zone_begin_callstack(where, 0, active);
}

void ___tracy_emit_zone_end(TracyCZoneCtx zone) {
    if (zone.active)
        SEND_PLAIN("end", zone.id, "");
}

static void add(TracyCZoneCtx zone, const char *what, const char *text, size_t size) {
    if (zone.active)
        SEND("data", zone.id, what, "%.*s", (int)size, text);
}

void ___tracy_emit_zone_text(TracyCZoneCtx zone, const char *text, size_t size) {
    add(zone, "text", text, size);
}

void ___tracy_emit_zone_name(TracyCZoneCtx zone, const char *text, size_t size) {
    add(zone, "name", text, size);
}

void ___tracy_emit_zone_color(TracyCZoneCtx zone, uint32_t color) {
    char text[32];
    add(zone, "color", text, (size_t)snprintf(text, sizeof text, "%06x", color));
}

void ___tracy_emit_zone_value(TracyCZoneCtx zone, uint64_t value) {
    char text[32];
    add(zone, "value", text, (size_t)snprintf(text, sizeof text, "%" PRIu64, value));
}

void ___tracy_fiber_enter(const char *fiber) {
    SEND_PLAIN("enter", (uintptr_t)fiber, fiber);
}

void ___tracy_fiber_leave(void) {
    SEND_PLAIN("leave", 0, "");
}

void ___tracy_emit_messageC(const char *text, size_t size, uint32_t color, int32_t) {
    SEND("message", color, "", "%.*s", (int)size, text);
}

void ___tracy_emit_message(const char *text, size_t size, int32_t depth) {
    ___tracy_emit_messageC(text, size, 0, depth);
}

/* The rest is the same with and without those features, and is tested with the real client. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

TracyCLockCtx ___tracy_announce_lockable_ctx(const struct ___tracy_source_location_data *where) {
    return (TracyCLockCtx)(uintptr_t)++locks;
}

int32_t ___tracy_before_lock_lockable_ctx(TracyCLockCtx lock) {
    return connected != 0;
}

/* clang-format off */
void ___tracy_after_lock_lockable_ctx(TracyCLockCtx lock) {}
void ___tracy_after_try_lock_lockable_ctx(TracyCLockCtx lock, int32_t acquired) {}
void ___tracy_after_unlock_lockable_ctx(TracyCLockCtx lock) {}
void ___tracy_custom_name_lockable_ctx(TracyCLockCtx lock, const char *name, size_t size) {}
void ___tracy_set_thread_name(const char *name) {}
void ___tracy_emit_message_appinfo(const char *text, size_t size) {}
void ___tracy_emit_plot(const char *name, double value) {}
void ___tracy_emit_frame_mark(const char *name) {}
void ___tracy_emit_frame_mark_start(const char *name) {}
void ___tracy_emit_frame_mark_end(const char *name) {}
void ___tracy_emit_memory_alloc_named(const void *address, size_t size, int32_t secure, const char *pool) {}
void ___tracy_emit_memory_alloc_callstack_named(const void *address, size_t size, int32_t depth, int32_t secure,
                                                const char *pool) {}
void ___tracy_emit_memory_free_named(const void *address, int32_t secure, const char *pool) {}
/* clang-format on */
