/* What the macros expand to. A class of events is 1 if compiled in and 0 if not. Both expansions have one shape, so
 * that code which compiles off compiles on, and a variable that only a macro uses still counts as used. */
#ifndef ZONELINE_DETAIL_EXPANSION_H
#define ZONELINE_DETAIL_EXPANSION_H

#include "arguments.h"

#ifdef ZONELINE_ENABLE
#ifdef __clang__
#pragma clang diagnostic push
#if __has_warning("-Wunsafe-buffer-usage")
#pragma clang diagnostic ignored "-Wunsafe-buffer-usage"
#endif
#endif
#include "fast_path.h"
#ifdef __clang__
#pragma clang diagnostic pop
#endif
#define ZL_I_ENABLED 1
#else
#define ZL_I_ENABLED 0
#define zl_i_begin(site) zl_begin(site, zl_i_own_name())
#define zl_i_begin_if_awake(site) (zl_i_begin(site), 1)
#define zl_i_next(site) zl_next(site, zl_i_own_name())
#define zl_i_end zl_end
#define zl_i_task_create zl_task_create
#define zl_i_task_enter zl_task_enter
#define zl_i_task_finish zl_task_finish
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

/* Clang's analyser would call a variable dead that only unreachable code reads. */
#ifdef __clang_analyzer__
ZL_I_INLINE int zl_i_never(void) {
    return 0;
}
#define ZL_I_NEVER zl_i_never()
#else
#define ZL_I_NEVER (0)
#endif

#define ZL_I_COMPILED(class) ZL_I_JOIN(ZL_I_COMPILED_, class)
#define ZL_I_COMPILED_0 ZL_I_NEVER
#define ZL_I_COMPILED_1 (1)

#define ZL_I_AWAKE(class) ZL_I_JOIN(ZL_I_AWAKE_, class)
#define ZL_I_AWAKE_0 ZL_I_NEVER
#define ZL_I_AWAKE_1 zl_i_awake()

/* The first explicit begin of a dormant process reaches the library, so that a later recording expects its end. */
#define ZL_I_BEGINS(class) ZL_I_JOIN(ZL_I_BEGINS_, class)
#define ZL_I_BEGINS_0 ZL_I_NEVER
#define ZL_I_BEGINS_1 __builtin_expect(zl_i_state() != ZL_I_DORMANT, 0)

/* A statement that is off is allowed in a constexpr function, so one that is on must be too. */
#if defined(__cplusplus) && (defined(ZONELINE_ENABLE) || defined(__clang_analyzer__))
ZL_I_INLINE constexpr bool zl_i_at_run_time() {
    return !__builtin_is_constant_evaluated();
}
#define ZL_I_AT_RUN_TIME if (zl_i_at_run_time())
#else
#define ZL_I_AT_RUN_TIME
#endif

#define ZL_I_IF(condition, ...)                      \
    do {                                             \
        ZL_I_AT_RUN_TIME if (condition) __VA_ARGS__; \
    } while (0)
#define ZL_I_DO(class, ...) ZL_I_IF(ZL_I_AWAKE(class), __VA_ARGS__)
#define ZL_I_KEEP(...) ZL_I_IF(ZL_I_COMPILED(ZL_I_ENABLED), __VA_ARGS__)

/* The value of the expression while recording, else `none`. Unoptimised, Clang would emit both arms of a conditional
 * that gives a structure. */
#define ZL_I_IF_AWAKE(class, none, ...) ZL_I_JOIN(ZL_I_IF_AWAKE_, class)(none, __VA_ARGS__)
#define ZL_I_IF_AWAKE_0(none, ...) (ZL_I_NEVER ? (void)(__VA_ARGS__) : (void)0, none)
#define ZL_I_IF_AWAKE_1(none, ...) (zl_i_awake() ? __VA_ARGS__ : (none))

#ifdef ZONELINE_ENABLE
#define ZL_I_VALUE(none, ...) __VA_ARGS__
#define ZL_I_DOMAIN_NAME(name) name
#else
#define ZL_I_VALUE ZL_I_IF_AWAKE_0
#define ZL_I_DOMAIN_NAME(name) (sizeof(name) ? "" : ZL_I_NULL)
#endif

#define ZL_I_LITERAL(name) "" name ""

/* A domain need not be used. In C, Clang warns of any use of what is marked unused, so there it uses itself instead. */
#ifdef __cplusplus
#define ZL_I_DEFINE_DOMAIN(var, name) [[maybe_unused]] static constexpr zl_domain var = {ZL_I_DOMAIN_NAME(name)}
#else
#define ZL_I_DEFINE_DOMAIN(var, name)         \
    enum { ZL_I_JOIN(var, _is_a_ZL_DOMAIN) }; \
    static const zl_domain var = {1 ? ZL_I_DOMAIN_NAME(name) : (const char *)&(var)}
#endif

ZL_I_INLINE zl_site *zl_i_no_site(const zl_domain *domain, uint32_t color, const char *name) {
    (void)domain;
    (void)color;
    (void)name;
    return ZL_I_NULL;
}

/* The line is part of the name because the linker merges the statics of an inline function by name and order, and
 * objects may differ in the classes that they compile out. */
#define ZL_I_STATIC_SITE(domain, color, name, function) \
    static zl_site ZL_I_THE_SITE = {{0, 0}, name, function, __FILE__, ZL_I_DOMAIN(domain), __LINE__, ZL_I_COLOR(color)}
#define ZL_I_THE_SITE ZL_I_JOIN(zl_i_site_, __LINE__)

#define ZL_I_SITE(class, domain, color, name) ZL_I_JOIN(ZL_I_SITE_, class)(domain, color, name)
#define ZL_I_NO_SITE(domain, color, name) zl_i_no_site(ZL_I_DOMAIN(domain), ZL_I_COLOR(color), name)
#if ZL_I_GNU
#define ZL_I_SITE_0(domain, color, name) __extension__({ ZL_I_NO_SITE(domain, color, name); })
#else
#define ZL_I_SITE_0 ZL_I_NO_SITE
#endif

/* The name of ZL_FUNCTION's site. */
#define ZL_I_FUNCTION(class) ZL_I_JOIN(ZL_I_FUNCTION_, class)
#define ZL_I_FUNCTION_0 ""

/* The site of a macro that gives a handle. In C++ that may stand outside a function, as a member's initialiser. */
#define ZL_I_HANDLE_SITE(class, domain, color, name) ZL_I_JOIN(ZL_I_HANDLE_SITE_, class)(domain, color, name)

#ifdef __cplusplus
/* A constexpr function may not have a static variable, but a lambda inside it may. Nothing is captured, but in a
 * template Clang asks for a default capture. */
#define ZL_I_LAMBDA_SITE(capture, domain, color, name, function) \
    [capture]() ZL_I_ALWAYS_INLINE {                             \
        ZL_I_STATIC_SITE(domain, color, name, function);         \
        return &ZL_I_THE_SITE;                                   \
    }()
#define ZL_I_SITE_1(domain, color, name)                                                            \
    __extension__({                                                                                 \
        constexpr const char *zl_i_function = __func__; /* NOLINT(bugprone-lambda-function-name) */ \
        ZL_I_LAMBDA_SITE(=, domain, color, name, zl_i_function);                                    \
    })
#define ZL_I_FUNCTION_1 zl_i_function
#define ZL_I_HANDLE_SITE_0(domain, color, name) [] { return ZL_I_NO_SITE(domain, color, name); }()
#define ZL_I_HANDLE_SITE_1(domain, color, name) ZL_I_LAMBDA_SITE(, domain, color, name, nullptr)
#else
#define ZL_I_SITE_1(domain, color, name)                 \
    __extension__({                                      \
        ZL_I_STATIC_SITE(domain, color, name, __func__); \
        &ZL_I_THE_SITE;                                  \
    })
#define ZL_I_FUNCTION_1 __func__
#define ZL_I_HANDLE_SITE_0 ZL_I_SITE_0
#define ZL_I_HANDLE_SITE_1 ZL_I_SITE_1
#endif

#define ZL_I_HANDLE(class, none, function, domain, color, literal, ...) \
    ZL_I_IF_AWAKE(class, none(), function(ZL_I_HANDLE_SITE(class, domain, color, literal), __VA_ARGS__))

/* ZL_I_GUARD declares a variable that ends its zone or naming when the scope is left. The idle one does nothing, but
 * is refused in the same places: where a jump would cross it, and in a constexpr function. */
#ifdef __cplusplus

struct zl_i_idle_guard {
    ZL_I_ALWAYS_INLINE explicit zl_i_idle_guard(int) noexcept {}
};

#ifdef ZONELINE_ENABLE
struct zl_i_zone_guard {
    const int begun;
    ZL_I_ALWAYS_INLINE ~zl_i_zone_guard() {
        if (begun)
            zl_i_end();
    }
};

struct zl_i_naming_guard {
    const int begun;
    ZL_I_ALWAYS_INLINE ~zl_i_naming_guard() {
        if (begun)
            zl_task_naming_end();
    }
};
#endif

#define ZL_I_GUARD(guard, name, ...)    \
    [[maybe_unused]] const guard name { \
        __VA_ARGS__                     \
    }

#else

ZL_I_INLINE void zl_i_idle_guard(const int *begun) {
    (void)begun;
}

ZL_I_INLINE void zl_i_zone_guard(const int *begun) {
    if (*begun)
        zl_i_end();
}

ZL_I_INLINE void zl_i_naming_guard(const int *begun) {
    if (*begun)
        zl_task_naming_end();
}

/* clang-format off */
#if defined(__clang__)
#define ZL_I_GUARD(guard, name, ...)                                                                   \
    _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Wdeclaration-after-statement\"") \
    _Pragma("clang diagnostic ignored \"-Wused-but-marked-unused\"")                                   \
    const int name __attribute__((cleanup(guard), unused)) _Pragma("clang diagnostic pop") = __VA_ARGS__
#elif ZL_I_GNU
#define ZL_I_GUARD(guard, name, ...) const int name __attribute__((cleanup(guard), unused)) = __VA_ARGS__
#else
#define ZL_I_GUARD(guard, name, ...) enum { name = sizeof(__VA_ARGS__) }
#endif
/* clang-format on */

#endif

#define ZL_I_GUARD_0(guard) zl_i_idle_guard
#define ZL_I_GUARD_1(guard) guard
/* clang-format off */
#define ZL_I_SCOPE_IF(class, guard, condition, ...)                                       \
    ZL_I_QUIET_COUNTER                                                                    \
    ZL_I_GUARD(ZL_I_JOIN(ZL_I_GUARD_, class)(guard), ZL_I_JOIN(zl_i_scope_, __COUNTER__), \
               ((condition) ? __VA_ARGS__ : 0))                                           \
    ZL_I_QUIET_COUNTER_END
/* clang-format on */
#define ZL_I_SCOPE(class, guard, ...) ZL_I_SCOPE_IF(class, guard, ZL_I_AWAKE(class), (__VA_ARGS__, 1))
/* With no argument to evaluate, one look at the state word serves for the test and the begin. */
#define ZL_I_LITERAL_ZONE(domain, color, name)                            \
    ZL_I_SCOPE_IF(ZL_I_ZONES, zl_i_zone_guard, ZL_I_COMPILED(ZL_I_ZONES), \
                  zl_i_begin_if_awake(ZL_I_SITE(ZL_I_ZONES, domain, color, name)))

#endif
