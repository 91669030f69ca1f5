/* Zoneline's annotations, for C11 and C++17.
 *
 *     void parse(const char *path) {
 *         ZL_ZONE("parse");
 *         ZL_TEXT(path);
 *         ...
 *     }
 *
 *     $ cc app.c $(pkg-config --cflags --libs zoneline)
 *     $ zoneline record -o app.zlt ./a.out && zoneline stats app.zlt
 *
 * Without ZONELINE_ENABLE the macros emit no code and need no library. With it, while nothing records, they test one
 * flag and evaluate no argument. Any of them may be used on any thread, before main and after it.
 *
 * `name`, `key` and `reason` are string literals. A trailing `...` that stands for text takes a C string,
 * ZL_STR(pointer, length), a std::string or a std::string_view, which is copied. A macro's last argument may hold
 * commas. Macros with a name come in five forms:
 *
 *     X("name")    X_IN(domain, "name")    X_EX(domain, 0xRRGGBB, "name")
 *     X_DYN(text)                          X_DYN_EX(domain, 0xRRGGBB, text)
 *
 * A domain is a variable from ZL_DOMAIN, or zl_default_domain. The colour is a constant, with 0 for none.
 */
#ifndef ZONELINE_ZONELINE_H
#define ZONELINE_ZONELINE_H

#include "detail/expansion.h"

#define ZL_STR(pointer, ...) \
    ZL_I_VALUE(zl_i_sized("", 0), zl_i_sized(ZL_I_CHARS(pointer), ZL_I_NUMBER(size_t, __VA_ARGS__)))

/* Domains. ZL_DOMAIN stands at file scope, in a header if you like. */
#define ZL_DOMAIN(var, name) ZL_I_DEFINE_DOMAIN(var, ZL_I_LITERAL(name))
#define ZL_DOMAIN_ENABLE(var, ...) ZL_I_KEEP(zl_domain_enable(zl_i_from_chars((var).name), (__VA_ARGS__) ? 1 : 0))
ZL_DOMAIN(zl_default_domain, "");

/* A zone until the end of the scope. This is a declaration: with goto or longjmp use ZL_BEGIN and ZL_END. */
#define ZL_ZONE(name) ZL_ZONE_EX(zl_default_domain, 0, name)
#define ZL_ZONE_IN(domain, name) ZL_ZONE_EX(domain, 0, name)
#define ZL_ZONE_EX(domain, color, name) ZL_I_LITERAL_ZONE(domain, color, ZL_I_LITERAL(name))
#define ZL_ZONE_DYN(...) ZL_ZONE_DYN_EX(zl_default_domain, 0, __VA_ARGS__)
#define ZL_ZONE_DYN_EX(domain, color, ...) \
    ZL_I_SCOPE(ZL_I_ZONES, zl_i_zone_guard, zl_begin(ZL_I_SITE(ZL_I_ZONES, domain, color, ""), ZL_I_STR(__VA_ARGS__)))
#define ZL_FUNCTION() ZL_FUNCTION_EX(zl_default_domain, 0)
#define ZL_FUNCTION_IN(domain) ZL_FUNCTION_EX(domain, 0)
#define ZL_FUNCTION_EX(domain, color) ZL_I_LITERAL_ZONE(domain, color, ZL_I_FUNCTION(ZL_I_ZONES))

/* An explicit zone, nested per thread or task. */
#define ZL_BEGIN(name) ZL_BEGIN_EX(zl_default_domain, 0, name)
#define ZL_BEGIN_IN(domain, name) ZL_BEGIN_EX(domain, 0, name)
#define ZL_BEGIN_EX(domain, color, name) \
    ZL_I_IF(ZL_I_BEGINS(ZL_I_ZONES), zl_i_begin(ZL_I_SITE(ZL_I_ZONES, domain, color, ZL_I_LITERAL(name))))
#define ZL_BEGIN_DYN(...) ZL_BEGIN_DYN_EX(zl_default_domain, 0, __VA_ARGS__)
#define ZL_BEGIN_DYN_EX(domain, color, ...)                                             \
    ZL_I_IF(ZL_I_BEGINS(ZL_I_ZONES), zl_begin(ZL_I_SITE(ZL_I_ZONES, domain, color, ""), \
                                              ZL_I_AWAKE(ZL_I_ZONES) ? ZL_I_STR(__VA_ARGS__) : zl_i_own_name()))
#define ZL_END() ZL_I_DO(ZL_I_ZONES, zl_i_end())

/* Ends the innermost zone and begins the next in its place, with one clock read. */
#define ZL_NEXT(name) ZL_NEXT_EX(zl_default_domain, 0, name)
#define ZL_NEXT_IN(domain, name) ZL_NEXT_EX(domain, 0, name)
#define ZL_NEXT_EX(domain, color, name) \
    ZL_I_DO(ZL_I_ZONES, zl_i_next(ZL_I_SITE(ZL_I_ZONES, domain, color, ZL_I_LITERAL(name))))
#define ZL_NEXT_DYN(...) ZL_NEXT_DYN_EX(zl_default_domain, 0, __VA_ARGS__)
#define ZL_NEXT_DYN_EX(domain, color, ...) \
    ZL_I_DO(ZL_I_ZONES, zl_next(ZL_I_SITE(ZL_I_ZONES, domain, color, ""), ZL_I_STR(__VA_ARGS__)))

/* Data on the innermost zone. ZL_ARG takes an integer, a floating-point number or text. */
#define ZL_TEXT(...) ZL_I_DO(ZL_I_DATA, zl_text(ZL_I_STR(__VA_ARGS__)))
#define ZL_TEXTF(...) ZL_I_DO(ZL_I_DATA, ZL_I_TEXTF(__VA_ARGS__))
#define ZL_VALUE(...) ZL_I_DO(ZL_I_DATA, zl_value(ZL_I_NUMBER(int64_t, __VA_ARGS__)))
#define ZL_COLOR(...) ZL_I_DO(ZL_I_DATA, zl_color(ZL_I_NUMBER(uint32_t, __VA_ARGS__)))
#define ZL_ARG(key, ...)                                                                                    \
    ZL_I_DO(ZL_I_DATA, ZL_I_ARG(__VA_ARGS__)(ZL_I_SITE(ZL_I_DATA, zl_default_domain, 0, ZL_I_LITERAL(key)), \
                                             zl_i_own_name(), __VA_ARGS__))
#define ZL_ARG_DYN(text, ...) ZL_I_DO(ZL_I_DATA, ZL_I_ARG(__VA_ARGS__)(ZL_I_NULL, ZL_I_STR(text), __VA_ARGS__))

/* A range ends in any order, on any thread of the process. ZL_RANGE_START gives a zl_range. */
#define ZL_RANGE_START(name) ZL_RANGE_START_EX(zl_default_domain, 0, name)
#define ZL_RANGE_START_IN(domain, name) ZL_RANGE_START_EX(domain, 0, name)
#define ZL_RANGE_START_EX(domain, color, name) \
    ZL_I_HANDLE(ZL_I_RANGES, zl_i_no_range, zl_range_start, domain, color, ZL_I_LITERAL(name), zl_i_own_name())
#define ZL_RANGE_START_DYN(...) ZL_RANGE_START_DYN_EX(zl_default_domain, 0, __VA_ARGS__)
#define ZL_RANGE_START_DYN_EX(domain, color, ...) \
    ZL_I_HANDLE(ZL_I_RANGES, zl_i_no_range, zl_range_start, domain, color, "", ZL_I_STR(__VA_ARGS__))
#define ZL_RANGE_END(...) ZL_I_DO(ZL_I_RANGES, zl_range_end(__VA_ARGS__))

/* An instant. */
#define ZL_MARK(name) ZL_MARK_EX(zl_default_domain, 0, name)
#define ZL_MARK_IN(domain, name) ZL_MARK_EX(domain, 0, name)
#define ZL_MARK_EX(domain, color, name) \
    ZL_I_DO(ZL_I_MARKS, zl_mark(ZL_I_SITE(ZL_I_MARKS, domain, color, ZL_I_LITERAL(name)), zl_i_own_name()))
#define ZL_MARK_DYN(...) ZL_MARK_DYN_EX(zl_default_domain, 0, __VA_ARGS__)
#define ZL_MARK_DYN_EX(domain, color, ...) \
    ZL_I_DO(ZL_I_MARKS, zl_mark(ZL_I_SITE(ZL_I_MARKS, domain, color, ""), ZL_I_STR(__VA_ARGS__)))

/* The boundary between two frames of that name. */
#define ZL_FRAME(name) ZL_FRAME_EX(zl_default_domain, 0, name)
#define ZL_FRAME_IN(domain, name) ZL_FRAME_EX(domain, 0, name)
#define ZL_FRAME_EX(domain, color, name) \
    ZL_I_DO(ZL_I_FRAMES, zl_frame(ZL_I_SITE(ZL_I_FRAMES, domain, color, ZL_I_LITERAL(name)), zl_i_own_name()))
#define ZL_FRAME_DYN(...) ZL_FRAME_DYN_EX(zl_default_domain, 0, __VA_ARGS__)
#define ZL_FRAME_DYN_EX(domain, color, ...) \
    ZL_I_DO(ZL_I_FRAMES, zl_frame(ZL_I_SITE(ZL_I_FRAMES, domain, color, ""), ZL_I_STR(__VA_ARGS__)))

/* A sample of a counter. */
#define ZL_PLOT(name, ...) ZL_PLOT_EX(zl_default_domain, 0, name, __VA_ARGS__)
#define ZL_PLOT_IN(domain, name, ...) ZL_PLOT_EX(domain, 0, name, __VA_ARGS__)
#define ZL_PLOT_EX(domain, color, name, ...)                                                               \
    ZL_I_DO(ZL_I_PLOTS, zl_plot(ZL_I_SITE(ZL_I_PLOTS, domain, color, ZL_I_LITERAL(name)), zl_i_own_name(), \
                                ZL_I_NUMBER(double, __VA_ARGS__)))
#define ZL_PLOT_DYN(text, ...) ZL_PLOT_DYN_EX(zl_default_domain, 0, text, __VA_ARGS__)
#define ZL_PLOT_DYN_EX(domain, color, text, ...) \
    ZL_I_DO(ZL_I_PLOTS,                          \
            zl_plot(ZL_I_SITE(ZL_I_PLOTS, domain, color, ""), ZL_I_STR(text), ZL_I_NUMBER(double, __VA_ARGS__)))

/* A log line. The severity is ZL_TRACE, ZL_DEBUG, ZL_NOTE, ZL_WARNING, ZL_ERROR or ZL_FATAL. */
#define ZL_MESSAGE(...) ZL_MESSAGE_EX(zl_default_domain, 0, ZL_NOTE, __VA_ARGS__)
#define ZL_MESSAGE_IN(domain, ...) ZL_MESSAGE_EX(domain, 0, ZL_NOTE, __VA_ARGS__)
#define ZL_LOG(severity, ...) ZL_MESSAGE_EX(zl_default_domain, 0, severity, __VA_ARGS__)
#define ZL_MESSAGE_EX(domain, color, severity, ...)                                                                    \
    ZL_I_DO(ZL_I_MESSAGES, zl_message(ZL_I_SITE(ZL_I_MESSAGES, domain, 0, ""), severity, ZL_I_NUMBER(uint32_t, color), \
                                      ZL_I_STR(__VA_ARGS__)))

/* Names and facts. These run while nothing records too, and are kept for a later recording. */
#define ZL_THREAD_NAME(...) ZL_I_KEEP(zl_thread_name(ZL_I_STR(__VA_ARGS__)))
#define ZL_PROCESS_NAME(...) ZL_I_KEEP(zl_process_name(ZL_I_STR(__VA_ARGS__)))
#define ZL_INFO(key, ...) ZL_INFO_DYN(ZL_I_LITERAL(key), __VA_ARGS__)
#define ZL_INFO_DYN(text, ...) ZL_I_KEEP(zl_info(ZL_I_STR(text), ZL_I_STR(__VA_ARGS__)))

/* A fiber, coroutine or job, with its own stack of zones. ZL_TASK_CREATE gives a runnable zl_task. ZL_TASK_STAGE gives
 * one that is only described so far, until ZL_TASK_READY. */
#define ZL_TASK_CREATE(name) ZL_TASK_CREATE_EX(zl_default_domain, 0, name)
#define ZL_TASK_CREATE_IN(domain, name) ZL_TASK_CREATE_EX(domain, 0, name)
#define ZL_TASK_CREATE_EX(domain, color, name) \
    ZL_I_HANDLE(ZL_I_TASKS, zl_i_no_task, zl_i_task_create, domain, color, ZL_I_LITERAL(name), zl_i_own_name())
#define ZL_TASK_CREATE_DYN(...) ZL_TASK_CREATE_DYN_EX(zl_default_domain, 0, __VA_ARGS__)
#define ZL_TASK_CREATE_DYN_EX(domain, color, ...) \
    ZL_I_HANDLE(ZL_I_TASKS, zl_i_no_task, zl_i_task_create, domain, color, "", ZL_I_STR(__VA_ARGS__))
#define ZL_TASK_STAGE(name) ZL_TASK_STAGE_EX(zl_default_domain, 0, name)
#define ZL_TASK_STAGE_IN(domain, name) ZL_TASK_STAGE_EX(domain, 0, name)
#define ZL_TASK_STAGE_EX(domain, color, name) \
    ZL_I_HANDLE(ZL_I_TASKS, zl_i_no_task, zl_task_stage, domain, color, ZL_I_LITERAL(name), zl_i_own_name())
#define ZL_TASK_STAGE_DYN(...) ZL_TASK_STAGE_DYN_EX(zl_default_domain, 0, __VA_ARGS__)
#define ZL_TASK_STAGE_DYN_EX(domain, color, ...) \
    ZL_I_HANDLE(ZL_I_TASKS, zl_i_no_task, zl_task_stage, domain, color, "", ZL_I_STR(__VA_ARGS__))
#define ZL_TASK_READY(...) ZL_I_DO(ZL_I_TASKS, zl_task_ready(__VA_ARGS__))
#define ZL_TASK_ENTER(...) ZL_I_DO(ZL_I_TASKS, zl_i_task_enter(__VA_ARGS__))
#define ZL_TASK_SUSPEND(task, reason) \
    ZL_I_DO(ZL_I_TASKS,               \
            zl_task_suspend(task, ZL_I_SITE(ZL_I_TASKS, zl_default_domain, 0, ZL_I_LITERAL(reason)), zl_i_own_name()))
#define ZL_TASK_SUSPEND_DYN(task, ...) ZL_I_DO(ZL_I_TASKS, zl_task_suspend(task, ZL_I_NULL, ZL_I_STR(__VA_ARGS__)))
#define ZL_TASK_YIELD(...) ZL_I_DO(ZL_I_TASKS, zl_task_yield(__VA_ARGS__))
#define ZL_TASK_WAKE(...) ZL_I_DO(ZL_I_TASKS, zl_task_wake(__VA_ARGS__))
#define ZL_TASK_STOLEN(task, ...) ZL_I_DO(ZL_I_TASKS, zl_task_stolen(task, ZL_I_NUMBER(int64_t, __VA_ARGS__)))
#define ZL_TASK_RENAME(task, ...) ZL_I_DO(ZL_I_TASKS, zl_task_rename(task, ZL_I_STR(__VA_ARGS__)))
#define ZL_TASK_FINISH(...) ZL_I_DO(ZL_I_TASKS, zl_i_task_finish(__VA_ARGS__))
#define ZL_TASK_CURRENT() ZL_I_IF_AWAKE(ZL_I_TASKS, zl_i_no_task(), zl_task_current())

/* A task with an empty name takes that of the ZL_TASK_NAMING scope that it was created in, else the ZL_EXECUTOR_NAME of
 * the worker thread that first runs it, else its creator's. */
#define ZL_TASK_NAMING(...) ZL_I_SCOPE(ZL_I_TASKS, zl_i_naming_guard, zl_task_naming_begin(ZL_I_STR(__VA_ARGS__)))
#define ZL_EXECUTOR_NAME(...) ZL_I_IF(ZL_I_COMPILED(ZL_I_TASKS), zl_executor_name(ZL_I_STR(__VA_ARGS__)))
#define ZL_WORKER_SLEEP() ZL_I_DO(ZL_I_TASKS, zl_worker_sleep())
#define ZL_WORKER_WAKE() ZL_I_DO(ZL_I_TASKS, zl_worker_wake())
#define ZL_SAMPLE_TASKS(...) ZL_I_IF(ZL_I_COMPILED(ZL_I_TASKS), zl_sample_tasks(ZL_I_NUMBER(uint32_t, __VA_ARGS__)))

/* Ids of futures, requests and messages. Where a macro takes one, a bare integer or pointer will do as well. */
#define ZL_ID(...) ZL_I_VALUE(zl_i_no_id(), zl_i_id128(0, ZL_I_ADDRESS(__VA_ARGS__)))
#define ZL_ID128(high, ...) \
    ZL_I_VALUE(zl_i_no_id(), zl_i_id128(ZL_I_NUMBER(uint64_t, high), ZL_I_NUMBER(uint64_t, __VA_ARGS__)))
#define ZL_ID_STR(...) ZL_I_VALUE(zl_i_no_id(), zl_i_id_text(ZL_I_STR(__VA_ARGS__)))
#define ZL_FULFIL(id, ...) ZL_I_DO(ZL_I_TASKS, zl_fulfil(ZL_I_ID(id), (__VA_ARGS__) ? 1 : 0))
#define ZL_AWAITED(...) ZL_I_DO(ZL_I_TASKS, zl_awaited(ZL_I_ID(__VA_ARGS__)))
#define ZL_FLOW(...) ZL_I_DO(ZL_I_FLOWS, zl_flow(ZL_I_ID(__VA_ARGS__)))
#define ZL_SEND(id, ...) ZL_I_DO(ZL_I_FLOWS, zl_send(ZL_I_ID(id), ZL_I_NUMBER(uint64_t, __VA_ARGS__)))
#define ZL_RECEIVE(...) ZL_I_DO(ZL_I_FLOWS, zl_receive(ZL_I_ID(__VA_ARGS__)))

/* Locks, by address. A successful ZL_LOCK_TRY acquires the lock. Put ZL_LOCK_RELEASED just before the unlock. */
#define ZL_LOCK_NAME(lock, ...) ZL_I_DO(ZL_I_LOCKS, zl_lock_name(ZL_I_ADDRESS(lock), ZL_I_STR(__VA_ARGS__)))
#define ZL_LOCK_WAIT(...) ZL_I_DO(ZL_I_LOCKS, zl_lock_wait(ZL_I_ADDRESS(__VA_ARGS__), ZL_EXCLUSIVE))
#define ZL_LOCK_ACQUIRED(...) ZL_I_DO(ZL_I_LOCKS, zl_lock_acquired(ZL_I_ADDRESS(__VA_ARGS__), ZL_EXCLUSIVE))
#define ZL_LOCK_TRY(lock, ...) ZL_I_DO(ZL_I_LOCKS, zl_lock_try(ZL_I_ADDRESS(lock), ZL_EXCLUSIVE, (__VA_ARGS__) ? 1 : 0))
#define ZL_LOCK_RELEASED(...) ZL_I_DO(ZL_I_LOCKS, zl_lock_released(ZL_I_ADDRESS(__VA_ARGS__), ZL_EXCLUSIVE))
#define ZL_LOCK_WAIT_SHARED(...) ZL_I_DO(ZL_I_LOCKS, zl_lock_wait(ZL_I_ADDRESS(__VA_ARGS__), ZL_SHARED))
#define ZL_LOCK_ACQUIRED_SHARED(...) ZL_I_DO(ZL_I_LOCKS, zl_lock_acquired(ZL_I_ADDRESS(__VA_ARGS__), ZL_SHARED))
#define ZL_LOCK_TRY_SHARED(lock, ...) \
    ZL_I_DO(ZL_I_LOCKS, zl_lock_try(ZL_I_ADDRESS(lock), ZL_SHARED, (__VA_ARGS__) ? 1 : 0))
#define ZL_LOCK_RELEASED_SHARED(...) ZL_I_DO(ZL_I_LOCKS, zl_lock_released(ZL_I_ADDRESS(__VA_ARGS__), ZL_SHARED))

/* Memory. Put ZL_FREE just before the memory is released, while no other thread can be given its address. */
#define ZL_ALLOC(pointer, ...) ZL_POOL_ALLOC("", pointer, __VA_ARGS__)
#define ZL_FREE(...) ZL_POOL_FREE("", __VA_ARGS__)
#define ZL_POOL_ALLOC(name, pointer, ...)                                                                            \
    ZL_I_DO(ZL_I_MEMORY, zl_alloc(ZL_I_SITE(ZL_I_MEMORY, zl_default_domain, 0, ZL_I_LITERAL(name)), zl_i_own_name(), \
                                  ZL_I_ADDRESS(pointer), ZL_I_NUMBER(uint64_t, __VA_ARGS__)))
#define ZL_POOL_FREE(name, ...)                                                                                     \
    ZL_I_DO(ZL_I_MEMORY, zl_free(ZL_I_SITE(ZL_I_MEMORY, zl_default_domain, 0, ZL_I_LITERAL(name)), zl_i_own_name(), \
                                 ZL_I_ADDRESS(__VA_ARGS__)))
#define ZL_POOL_ALLOC_DYN(text, pointer, ...)                                                       \
    ZL_I_DO(ZL_I_MEMORY, zl_alloc(ZL_I_SITE(ZL_I_MEMORY, zl_default_domain, 0, ""), ZL_I_STR(text), \
                                  ZL_I_ADDRESS(pointer), ZL_I_NUMBER(uint64_t, __VA_ARGS__)))
#define ZL_POOL_FREE_DYN(text, ...) \
    ZL_I_DO(ZL_I_MEMORY,            \
            zl_free(ZL_I_SITE(ZL_I_MEMORY, zl_default_domain, 0, ""), ZL_I_STR(text), ZL_I_ADDRESS(__VA_ARGS__)))

/* Control from inside the program. */
#define ZL_START(...) ZL_I_KEEP((void)zl_start(ZL_I_STR(__VA_ARGS__)))
#define ZL_STOP() ZL_I_KEEP(zl_stop())
#define ZL_PAUSE() ZL_I_KEEP(zl_pause())
#define ZL_RESUME() ZL_I_KEEP(zl_resume())
#define ZL_SNAPSHOT(...) ZL_I_DO(ZL_I_ENABLED, zl_snapshot(ZL_I_STR(__VA_ARGS__)))
#define ZL_BACKENDS(...) ZL_I_KEEP((void)zl_backends(ZL_I_STR(__VA_ARGS__)))
#define ZL_THREAD_PREPARE() ZL_I_KEEP(zl_thread_prepare())

#endif
