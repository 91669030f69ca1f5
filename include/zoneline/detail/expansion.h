/* What the macros expand to. A class of events is 1 if compiled in and 0 if not. Both expansions have one shape, so
 * that code which compiles off compiles on, and a variable that only a macro uses still counts as used. */
#ifndef ZONELINE_DETAIL_EXPANSION_H
#define ZONELINE_DETAIL_EXPANSION_H

#include "arguments.h"

#ifdef ZONELINE_ENABLE
#include "fast_path.h"
#define ZL_I_ENABLED 1
#else
#define ZL_I_ENABLED 0
#define zl_i_begin(site) zl_begin(site, zl_i_own_name())
#define zl_i_next(site) zl_next(site, zl_i_own_name())
#define zl_i_end zl_end
#endif

#ifdef ZONELINE_NO_ZONES
#define ZL_I_ZONES 0
#else
#define ZL_I_ZONES ZL_I_ENABLED
#endif
#if defined(ZONELINE_NO_DATA) || defined(ZONELINE_NO_ZONES)
#define ZL_I_DATA 0
#else
#define ZL_I_DATA ZL_I_ENABLED
#endif
#ifdef ZONELINE_NO_RANGES
#define ZL_I_RANGES 0
#else
#define ZL_I_RANGES ZL_I_ENABLED
#endif
#ifdef ZONELINE_NO_MARKS
#define ZL_I_MARKS 0
#else
#define ZL_I_MARKS ZL_I_ENABLED
#endif
#ifdef ZONELINE_NO_MESSAGES
#define ZL_I_MESSAGES 0
#else
#define ZL_I_MESSAGES ZL_I_ENABLED
#endif
#ifdef ZONELINE_NO_PLOTS
#define ZL_I_PLOTS 0
#else
#define ZL_I_PLOTS ZL_I_ENABLED
#endif
#ifdef ZONELINE_NO_FRAMES
#define ZL_I_FRAMES 0
#else
#define ZL_I_FRAMES ZL_I_ENABLED
#endif
#ifdef ZONELINE_NO_TASKS
#define ZL_I_TASKS 0
#else
#define ZL_I_TASKS ZL_I_ENABLED
#endif
#ifdef ZONELINE_NO_FLOWS
#define ZL_I_FLOWS 0
#else
#define ZL_I_FLOWS ZL_I_ENABLED
#endif
#ifdef ZONELINE_NO_LOCKS
#define ZL_I_LOCKS 0
#else
#define ZL_I_LOCKS ZL_I_ENABLED
#endif
#ifdef ZONELINE_NO_MEMORY
#define ZL_I_MEMORY 0
#else
#define ZL_I_MEMORY ZL_I_ENABLED
#endif

#define ZL_I_AWAKE(class) ZL_I_JOIN(ZL_I_AWAKE_, class)
#define ZL_I_AWAKE_0 (0)
#define ZL_I_AWAKE_1 zl_i_awake()

/* The first explicit begin of a dormant process reaches the library, so that a later recording expects its end. */
#define ZL_I_BEGINS(class) ZL_I_JOIN(ZL_I_BEGINS_, class)
#define ZL_I_BEGINS_0 (0)
#define ZL_I_BEGINS_1 __builtin_expect(zl_i_state() != ZL_I_DORMANT, 0)

#define ZL_I_IF(condition, ...) \
    do {                        \
        if (condition)          \
            __VA_ARGS__;        \
    } while (0)
#define ZL_I_DO(class, ...) ZL_I_IF(ZL_I_AWAKE(class), __VA_ARGS__)
#define ZL_I_KEEP(...) ZL_I_IF((ZL_I_ENABLED), __VA_ARGS__)

ZL_I_INLINE zl_site *zl_i_no_site(const zl_domain *domain, uint32_t color, const char *name) {
    (void)domain;
    (void)color;
    (void)name;
    return ZL_I_NULL;
}

#define ZL_I_STATIC_SITE(domain, color, name, function) \
    static zl_site zl_i_site = {{0, 0}, name, function, __FILE__, ZL_I_DOMAIN(domain), __LINE__, ZL_I_COLOR(color)}

#define ZL_I_SITE(class, domain, color, name) ZL_I_JOIN(ZL_I_SITE_, class)(domain, color, name)
#define ZL_I_SITE_0(domain, color, name) zl_i_no_site(ZL_I_DOMAIN(domain), ZL_I_COLOR(color), name)
#define ZL_I_SITE_1(domain, color, name)                 \
    __extension__({                                      \
        ZL_I_STATIC_SITE(domain, color, name, __func__); \
        &zl_i_site;                                      \
    })

/* The site of a macro that gives a handle. In C++ that may stand outside a function, as a member's initialiser. */
#define ZL_I_HANDLE_SITE(class, domain, color, name) ZL_I_JOIN(ZL_I_HANDLE_SITE_, class)(domain, color, name)
#define ZL_I_HANDLE_SITE_0 ZL_I_SITE_0
#ifdef __cplusplus
#define ZL_I_HANDLE_SITE_1(domain, color, name)         \
    [] {                                                \
        ZL_I_STATIC_SITE(domain, color, name, nullptr); \
        return &zl_i_site;                              \
    }()
#else
#define ZL_I_HANDLE_SITE_1 ZL_I_SITE_1
#endif

#define ZL_I_HANDLE(class, none, function, domain, color, literal, ...) \
    (ZL_I_AWAKE(class) ? function(ZL_I_HANDLE_SITE(class, domain, color, literal), __VA_ARGS__) : none())

#define ZL_I_LITERAL(name) "" name ""

ZL_I_INLINE void zl_i_end_zone(const int *begun) {
    if (*begun)
        zl_i_end();
}

ZL_I_INLINE void zl_i_end_naming(const int *begun) {
    if (*begun)
        zl_task_naming_end();
}

/* Declares a variable that calls `end` when its scope is left. */
#ifdef __cplusplus
struct zl_i_guard {
    void (*const end)(const int *);
    const int begun;
    ZL_I_ALWAYS_INLINE ~zl_i_guard() {
        end(&begun);
    }
};
#define ZL_I_GUARD(end, begun) [[maybe_unused]] const zl_i_guard ZL_I_JOIN(zl_i_scope_, __COUNTER__) = {end, begun}
#elif ZL_I_GNU
#define ZL_I_GUARD(end, begun) \
    const int ZL_I_JOIN(zl_i_scope_, __COUNTER__) __attribute__((cleanup(end), unused)) = begun
#else
#define ZL_I_GUARD(end, begun) enum { ZL_I_JOIN(zl_i_scope_, __LINE__) = sizeof(begun) }
#endif

#define ZL_I_SCOPE(class, end, ...) ZL_I_GUARD(end, (ZL_I_AWAKE(class) ? (__VA_ARGS__, 1) : 0))

#endif
