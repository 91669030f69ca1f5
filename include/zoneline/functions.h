/* The types and plain functions behind the macros of <zoneline/zoneline.h>, for bindings and generated code.
 *
 * Every function may be called on any thread at any time. None fails visibly unless it says so, none changes errno,
 * and all copy the text they are given. Without ZONELINE_ENABLE they are empty inline functions.
 */
#ifndef ZONELINE_FUNCTIONS_H
#define ZONELINE_FUNCTIONS_H

#include <stddef.h>
#include <stdint.h>

#include "detail/compiler.h"

/* Text that need not end in NUL. */
typedef struct zl_str {
    const char *data;
    size_t size;
} zl_str;

/* Domains are identified by name: two objects with one name are one domain. */
typedef struct zl_domain {
    const char *name;
} zl_domain;

/* A place in the source. It must outlive the calls that use it; `cache` starts as zeros and is the runtime's. */
typedef struct zl_site {
    uint64_t cache[2];
    const char *name;
    const char *function;
    const char *file;
    const zl_domain *domain;
    uint32_t line;
    uint32_t color; /* 0xRRGGBB, or 0 for none */
} zl_site;

/* Handles are plain values. All zeros is a handle that records nothing. */
typedef struct zl_range {
    uint64_t id;
} zl_range;

typedef struct zl_task {
    uint64_t id;
} zl_task;

/* Names a request, message or future: by `text` if text.data is set, else by number. */
typedef struct zl_id {
    uint64_t high, low;
    zl_str text;
} zl_id;

enum { ZL_TRACE, ZL_DEBUG, ZL_NOTE, ZL_WARNING, ZL_ERROR, ZL_FATAL };

enum { ZL_EXCLUSIVE, ZL_SHARED };

/* Assigned, because unoptimised Clang calls memset for an initialiser of zeros. */
ZL_I_INLINE zl_range zl_i_no_range(void) {
    zl_range none;
    none.id = 0;
    return none;
}

ZL_I_INLINE zl_task zl_i_no_task(void) {
    zl_task none;
    none.id = 0;
    return none;
}

/* NOLINTBEGIN(bugprone-easily-swappable-parameters) */
ZL_I_BEGIN_API

/* Where a function takes a site and a name, the site may be null, and a name with null data means the site's own. */

/* Returns a site that lives as long as the process, the same one for the same arguments; null if memory ran out. */
ZL_API zl_site *zl_site_create(zl_str domain, zl_str name, zl_str function, zl_str file, uint32_t line, uint32_t color)
    ZL_I_OFF(ZL_I_NULL);

/* Nonzero while annotations go to a recording or a backend, paused or not; 0 inside a backend. */
ZL_API int zl_active(void) ZL_I_OFF(0);

/* Zones nest per thread or task. Every zl_begin needs its zl_end, recorded or not. */
ZL_API void zl_begin(zl_site *site, zl_str name) ZL_I_OFF();
ZL_API void zl_next(zl_site *site, zl_str name) ZL_I_OFF();
ZL_API void zl_end(void) ZL_I_OFF();
/* In place of zl_end: ends the zone that has `inner` open zones inside it, recorded or not. Those stay open. */
ZL_API void zl_end_outer(uint32_t inner) ZL_I_OFF();

/* Data on the innermost zone. */
ZL_API void zl_text(zl_str text) ZL_I_OFF();
ZL_API ZL_I_PRINTF void zl_textf(const char *format, ...) ZL_I_OFF();
ZL_API void zl_value(int64_t value) ZL_I_OFF();
ZL_API void zl_color(uint32_t color) ZL_I_OFF();
ZL_API void zl_arg_int(zl_site *site, zl_str key, int64_t value) ZL_I_OFF();
ZL_API void zl_arg_uint(zl_site *site, zl_str key, uint64_t value) ZL_I_OFF();
ZL_API void zl_arg_double(zl_site *site, zl_str key, double value) ZL_I_OFF();
ZL_API void zl_arg_text(zl_site *site, zl_str key, zl_str value) ZL_I_OFF();

ZL_API zl_range zl_range_start(zl_site *site, zl_str name) ZL_I_OFF(zl_i_no_range());
ZL_API void zl_range_end(zl_range range) ZL_I_OFF();

ZL_API void zl_mark(zl_site *site, zl_str name) ZL_I_OFF();
ZL_API void zl_message(zl_site *site, int severity, uint32_t color, zl_str text) ZL_I_OFF();
ZL_API void zl_plot(zl_site *site, zl_str name, double value) ZL_I_OFF();
ZL_API void zl_frame(zl_site *site, zl_str name) ZL_I_OFF();
/* A whole frame, which began and ended so many nanoseconds ago. Such frames may overlap and leave gaps. */
ZL_API void zl_past_frame(zl_site *site, zl_str name, uint64_t began, uint64_t ended) ZL_I_OFF();

/* These are kept while nothing records, for a later recording. */
ZL_API void zl_thread_name(zl_str name) ZL_I_OFF();
ZL_API void zl_process_name(zl_str name) ZL_I_OFF();
ZL_API void zl_executor_name(zl_str name) ZL_I_OFF();
ZL_API void zl_info(zl_str key, zl_str value) ZL_I_OFF();
ZL_API void zl_domain_enable(zl_str domain, int enabled) ZL_I_OFF();
ZL_API void zl_sample_tasks(uint32_t one_in) ZL_I_OFF();

ZL_API zl_task zl_task_create(zl_site *site, zl_str name) ZL_I_OFF(zl_i_no_task());
ZL_API zl_task zl_task_stage(zl_site *site, zl_str name) ZL_I_OFF(zl_i_no_task());
ZL_API zl_task zl_task_current(void) ZL_I_OFF(zl_i_no_task());
ZL_API void zl_task_ready(zl_task task) ZL_I_OFF();
ZL_API void zl_task_enter(zl_task task) ZL_I_OFF();
ZL_API void zl_task_suspend(zl_task task, zl_site *site, zl_str reason) ZL_I_OFF();
ZL_API void zl_task_yield(zl_task task) ZL_I_OFF();
ZL_API void zl_task_wake(zl_task task) ZL_I_OFF();
ZL_API void zl_task_stolen(zl_task task, int64_t victim) ZL_I_OFF();
ZL_API void zl_task_rename(zl_task task, zl_str name) ZL_I_OFF();
ZL_API void zl_task_finish(zl_task task) ZL_I_OFF();
/* Between these, tasks created without a name take this one. They nest per thread or task. */
ZL_API void zl_task_naming_begin(zl_str name) ZL_I_OFF();
ZL_API void zl_task_naming_end(void) ZL_I_OFF();
ZL_API void zl_worker_sleep(void) ZL_I_OFF();
ZL_API void zl_worker_wake(void) ZL_I_OFF();

ZL_API void zl_fulfil(zl_id id, int ok) ZL_I_OFF();
ZL_API void zl_awaited(zl_id id) ZL_I_OFF();
ZL_API void zl_flow(zl_id id) ZL_I_OFF();
ZL_API void zl_send(zl_id id, uint64_t bytes) ZL_I_OFF();
ZL_API void zl_receive(zl_id id) ZL_I_OFF();

/* `mode` is ZL_EXCLUSIVE or ZL_SHARED. */
ZL_API void zl_lock_name(uint64_t address, zl_str name) ZL_I_OFF();
ZL_API void zl_lock_wait(uint64_t address, int mode) ZL_I_OFF();
ZL_API void zl_lock_acquired(uint64_t address, int mode) ZL_I_OFF();
ZL_API void zl_lock_try(uint64_t address, int mode, int acquired) ZL_I_OFF();
ZL_API void zl_lock_released(uint64_t address, int mode) ZL_I_OFF();

/* The name is the pool's. A null address records nothing. */
ZL_API void zl_alloc(zl_site *site, zl_str pool, uint64_t address, uint64_t size) ZL_I_OFF();
ZL_API void zl_free(zl_site *site, zl_str pool, uint64_t address) ZL_I_OFF();

/* Returns 0 if a recording to `path` began. Otherwise it returns -1, and one line on stderr says why. */
ZL_API int zl_start(zl_str path) ZL_I_OFF(-1);
ZL_API void zl_stop(void) ZL_I_OFF();
ZL_API void zl_pause(void) ZL_I_OFF();
ZL_API void zl_resume(void) ZL_I_OFF();
ZL_API void zl_snapshot(zl_str reason) ZL_I_OFF();
/* Starts the backends in a list like that of ZONELINE_BACKENDS. Returns 0, or -1 if one could not start. */
ZL_API int zl_backends(zl_str list) ZL_I_OFF(-1);
/* Does now all that this thread's annotations could later allocate or fault for. */
ZL_API void zl_thread_prepare(void) ZL_I_OFF();

ZL_I_END_API
/* NOLINTEND(bugprone-easily-swappable-parameters) */

#endif
