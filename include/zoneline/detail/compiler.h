/* What differs between compilers, between C and C++, and between the on and off modes. Names with zl_i_ or ZL_I_ are
 * internal. */
#ifndef ZONELINE_DETAIL_COMPILER_H
#define ZONELINE_DETAIL_COMPILER_H

#if defined(__GNUC__) || defined(__clang__)
#define ZL_I_GNU 1
/* Under -finstrument-functions, the return from one that begins a zone would end that zone. */
#define ZL_I_ALWAYS_INLINE __attribute__((always_inline, no_instrument_function))
#define ZL_I_PRINTF __attribute__((format(printf, 1, 2)))
#define ZL_I_QUIET_PARAMETERS _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wunused-parameter\"")
#define ZL_I_QUIET_END _Pragma("GCC diagnostic pop")
#else
#define ZL_I_GNU 0
#define ZL_I_ALWAYS_INLINE
#define ZL_I_PRINTF
#ifdef _MSC_VER
#define ZL_I_QUIET_PARAMETERS __pragma(warning(push)) __pragma(warning(disable : 4100))
#define ZL_I_QUIET_END __pragma(warning(pop))
#else
#define ZL_I_QUIET_PARAMETERS
#define ZL_I_QUIET_END
#endif
#endif

/* Every compiler has __COUNTER__, but Clang calls it an extension of C. A pragma in a macro comes too late for a zone
 * among another macro's arguments, and C++ has those in lambdas, so there the warning stays off. */
#if defined(__clang__) && defined(__has_warning)
#if __has_warning("-Wc2y-extensions") && defined(__cplusplus)
#pragma clang diagnostic ignored "-Wc2y-extensions"
#elif __has_warning("-Wc2y-extensions")
#define ZL_I_QUIET_COUNTER _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Wc2y-extensions\"")
#define ZL_I_QUIET_COUNTER_END _Pragma("clang diagnostic pop")
#endif
#endif
#ifndef ZL_I_QUIET_COUNTER
#define ZL_I_QUIET_COUNTER
#define ZL_I_QUIET_COUNTER_END
#endif

#define ZL_I_INLINE static inline ZL_I_ALWAYS_INLINE

#ifdef __cplusplus
#define ZL_I_NULL nullptr
#define ZL_I_CAST(type, value) static_cast<type>(value)
#define ZL_I_BEGIN_C extern "C" {
#define ZL_I_END_C }
#else
#define ZL_I_NULL NULL
#define ZL_I_CAST(type, value) ((type)(value))
#define ZL_I_BEGIN_C
#define ZL_I_END_C
#endif

#ifdef ZONELINE_ENABLE
#if !defined(__linux__) || !defined(__LP64__) || !(defined(__x86_64__) || defined(__aarch64__))
#error "Zoneline records on Linux for x86-64 and AArch64. Build without ZONELINE_ENABLE here."
#endif
/* The shared library's own build defines this as default visibility. */
#ifndef ZL_I_EXPORT
#define ZL_I_EXPORT
#endif
#define ZL_API extern ZL_I_EXPORT __attribute__((nothrow))
#define ZL_I_OFF(...)
#define ZL_I_BEGIN_API ZL_I_BEGIN_C
#define ZL_I_END_API ZL_I_END_C
#else
#define ZL_API static inline
/* The closing declaration takes the semicolon that follows. */
#define ZL_I_OFF(...)       \
    {                       \
        return __VA_ARGS__; \
    }                       \
    struct zl_site
#define ZL_I_BEGIN_API ZL_I_QUIET_PARAMETERS
#define ZL_I_END_API ZL_I_QUIET_END
#endif

#define ZL_I_PASTE(a, b) a##b
#define ZL_I_JOIN(a, b) ZL_I_PASTE(a, b)

#endif
